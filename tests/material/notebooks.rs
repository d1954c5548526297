//! Jupyter notebooks, installed packages and plots.

use serde_json::{Value, json};

use super::{assert_full_marks, assert_says, doubling, mark_each};
use crate::common::{self, Desk, ids, named};

/// A cell of text, and then these of code. Each has saved the right answer.
fn notebook(cells: &[&str]) -> String {
    let saved = json!([{"output_type": "stream", "name": "stdout", "text": ["42\n"]}]);
    let code = cells.iter().map(|it| json!({"cell_type": "code", "source": it, "outputs": saved}));
    let all: Vec<Value> =
        [json!({"cell_type": "markdown", "source": ["# Lab"]})].into_iter().chain(code).collect();
    json!({"nbformat": 4, "cells": all}).to_string()
}

/// With the machine's own Python, and so its packages.
fn check_with_tools(desk: &Desk, name: &str, text: &str) -> Value {
    desk.write(name, text);
    common::result_of(
        common::labcheck_with_tools().arg("check").args([desk.path("lab"), desk.path(name)]),
    )
}

#[test]
fn a_notebook_is_run_afresh_and_a_failure_names_its_cell() {
    let read = "%matplotlib inline\n!pip install numpy\nn = int(input())";
    let work = [
        notebook(&[read, "n\ndisplay(2 * n)"]),
        notebook(&[read, "twice = 2 * n", "pass\nprint(twise)"]),
        notebook(&[read, "print(3 * n)", "n = 0"]),
        notebook(&[read, "print(2 * n"]),
        "{\"cells\": [".into(),
    ];
    let results = mark_each(&doubling(""), "Lab 1.ipynb", work);
    assert_full_marks(&results[0]);
    assert_says(named(&results[1], "a"), &["NameError", "cell 4, line 2"]);
    assert_says(named(&results[2], "a"), &["Cell 3 of the notebook printed it"]);
    assert_says(named(&results[3], "build"), &["failed", "cell 3"]);
    assert_says(named(&results[4], "build"), &["failed", "Save it again"]);
}

#[test]
fn what_works_in_jupyter_and_colab_works_here() {
    let desk = doubling("program.data = ['factor.txt']");
    desk.write("lab/factor.txt", "2");
    let last = "print(int(factor) * int(input()))";
    let work = [
        [
            "from google.colab import drive\ndrive.mount('/content/drive')",
            "factor = open('/content/drive/MyDrive/Lab 1/factor.txt').read()",
            last,
        ],
        ["from google.colab import files", "factor = files.upload()['factor.txt']", last],
        ["%%writefile helper.py\nfactor = 2", "from helper import factor", last],
        [
            "%%capture\nprint('noise')\nall = !ls",
            "from __future__ import annotations\nfactor: Later = 2",
            last,
        ],
        [
            "ls",
            "from IPython.display import Markdown, display\nget_ipython().system('ls')",
            "display(Markdown('42'))",
        ],
    ];
    mark_each(&desk, "lab.ipynb", work.map(|cells| notebook(&cells)))
        .iter()
        .for_each(assert_full_marks);
    assert_says(named(&desk.check("lab.ipynb", &notebook(&["42"])), "a"), &["`print(...)`"]);

    let writes = doubling("reference = 'a.py'\ncases.a.output_files = ['out.txt']");
    writes.write("lab/a.py", "print(42)\nopen('out.txt', 'w').write('a')");
    writes.expect("bless lab", 0, &[]);
    let said = named(&writes.check("lab.ipynb", &notebook(&["print(42)"])), "a").to_string();
    assert!(said.contains("out.txt") && !said.contains("`print(...)`"), "{said}");
}

#[test]
fn a_starter_has_a_notebook_if_the_reference_is_one_and_a_blank_never_hides_the_work() {
    let (desk, right) =
        (doubling("reference = 'twice.ipynb'"), notebook(&["print(2 * int(input()))"]));
    desk.write("lab/twice.ipynb", &right);
    let source = env!("CARGO_MANIFEST_DIR");
    desk.expect(&format!("starter lab own --language python --labcheck-source {source}"), 0, &[]);
    let blank: Value = serde_json::from_str(&desk.read("own/main.ipynb")).unwrap();
    assert_says(&blank["cells"][0]["source"], &["not written yet"]);
    desk.write("own/main.py", "");
    desk.write("own/Untitled0.ipynb", &right);
    desk.expect("check own/.labcheck own", 0, &["Untitled0.ipynb"]);
}

#[test]
fn its_functions_are_called_and_tested() {
    let suite = "import unittest\nfrom halves import half\n\
        class Test(unittest.TestCase):\n    def test_odd(self):\n        self.assertEqual(half(5), 2)\n";
    let spec =
        "reference = 'halves.py'\n[calls]\n[[check]]\nid = 'course'\nsuite.file = 'test_halves.py'";
    let desk = Desk::with(&[
        ("lab/lab.toml", spec),
        ("lab/halves.py", "def half(n: int) -> int:\n    return n // 2\n"),
        ("lab/test_halves.py", suite),
    ]);
    let of = |body| {
        notebook(&[
            "import math",
            &format!("def half(n):\n    display(n)\n    return {body}"),
            "half(8)",
        ])
    };
    let results = mark_each(&desk, "halves.ipynb", [of("n >> 1"), of("n // 0")]);
    assert_full_marks(&results[0]);
    assert_eq!(ids(&results[1], "failed").len(), 2, "{:#}", results[1]);
    for id in ids(&results[1], "failed") {
        assert_says(named(&results[1], id), &["cell 3"]);
    }
}

#[test]
#[ignore = "needs ruff"]
fn its_style_is_that_of_its_cells() {
    let desk = doubling("[[check]]\nid = 'style'\nkind = 'style'\nstyle.linter = 'ruff'");
    let cells =
        ["%matplotlib inline\nn = int(input())", "import math\n\ndisplay(math.floor(2 * n))"];
    assert_full_marks(&check_with_tools(&desk, "lab.ipynb", &notebook(&cells)));
    let unused =
        check_with_tools(&desk, "lab.ipynb", &notebook(&[cells[0], cells[1], "import os"]));
    assert_says(named(&unused, "style"), &["failed", "F401", "cell 4, line 1"]);
    let spare = notebook(&[cells[0], cells[1], "def f():\n    display_total = 1"]);
    assert_says(named(&check_with_tools(&desk, "lab.ipynb", &spare), "style"), &["F841"]);
}

#[test]
#[ignore = "needs NumPy"]
fn numpy_runs_confined_with_its_generators_seeded() {
    let desk = doubling("");
    desk.write(
        "main.py",
        "import numpy as np\nprint(np.random.rand(), np.random.default_rng().random(), sep='\\n')",
    );
    let run = |seed: &str| {
        let mut run = common::labcheck_with_tools();
        run.current_dir(desk.path(""))
            .args(["run", "lab", "main.py", "--input", "1", "--seed", seed]);
        let printed =
            String::from_utf8(run.assert().success().get_output().stdout.clone()).unwrap();
        Vec::from_iter(printed.lines().filter_map(|line| line.parse::<f64>().ok()))
    };
    let (first, other) = (run("1"), run("2"));
    assert_eq!(first, run("1"));
    assert!(
        first.len() == 2 && first[0] != other[0] && first[1] != other[1],
        "{first:?} {other:?}"
    );
}

#[test]
#[ignore = "needs Matplotlib"]
fn plots_are_drawn_with_no_display_and_shown_on_the_students_page() {
    let desk = doubling("[[check]]\nid = 'plot'\nkind = 'manual'");
    let start = "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt\nn = int(input())";
    desk.write(
        "class/ada/lab.ipynb",
        &notebook(&[start, "plt.plot([1, n])", "plt.bar(['a'], [n])\nprint(2 * n)"]),
    );
    let mut grade = common::labcheck_with_tools();
    grade
        .current_dir(desk.path(""))
        .args(["grade", "lab", "class", "--out", "out"])
        .assert()
        .success();
    let results: Value = serde_json::from_str(&desk.read("out/results.json")).unwrap();
    let ada = &results["students"][0];
    assert_eq!((ids(ada, "passed"), ids(ada, "pending")), (vec!["build", "a"], vec!["plot"]));
    assert_eq!(
        desk.read("out/students/ada.html").matches("data:image/png;base64,iVBOR").count(),
        2
    );
}

#[test]
fn a_package_that_the_grader_lacks_goes_to_a_person_and_is_no_mark_if_the_lab_uses_it() {
    let (desk, program) = (doubling(""), "import numpy\nprint(2 * int(input()))");
    assert_says(&desk.check("main.py", program)["attention"], &["module"]);
    desk.write("lab/lab.toml", "reference = 'reference.py'");
    desk.write("lab/reference.py", program);
    desk.expect("check lab main.py", 2, &["numpy is needed", "install"]);
}
