//! A run repeats, and runs with different seeds differ, whatever the program takes its seed from.

use std::collections::BTreeSet;

use super::{solution, stdout};
use crate::common::{check, folder, ids, labcheck};

/// The program's lines under each of these options.
fn runs<const N: usize>(name: &str, program: &str, options: [&[&str]; N]) -> [Vec<String>; N] {
    runs_of(&[(name, program)], options)
}

fn runs_of<const N: usize>(files: &[(&str, &str)], options: [&[&str]; N]) -> [Vec<String>; N] {
    let (lab, files) = (folder(&[("lab.toml", "")]), folder(files));
    options.map(|options| {
        stdout(labcheck().arg("run").args([lab.path(), files.path()]).args(options))
            .lines()
            .map(String::from)
            .collect()
    })
}

/// Each of the program's `lines` comes from another source of randomness.
fn assert_pinned(name: &str, program: &str, lines: usize) {
    let [one, other] = runs(name, program, [&["--seed", "1"], &["--seed", "2"]]);
    // `run` is the plain way, and `check` the fast way, which C takes only for many runs.
    let cases = if name.contains(".c") { 41 } else { 1 };
    let spec: String = (0..cases).map(|case| format!("cases.{case}.seed = 1\n")).collect();
    let lab = folder(&[("lab.toml", &spec), ("cases/0.in", "")]);
    for case in 0..cases {
        std::fs::write(lab.path().join(format!("cases/{case}.ans")), one.join("\n")).unwrap();
    }
    let again = check(lab.path(), folder(&[(name, program)]).path(), &[]);
    assert_eq!((one.len(), ids(&again, "passed").len()), (lines, cases + 1), "{again:#}");
    assert!(again["exercises"][0]["way"] == "fast" || !cfg!(target_os = "linux"), "{again:#}");
    assert!(one.iter().zip(&other).all(|(one, other)| one != other), "{one:?} {other:?}");
}

fn java(values: &[&str]) -> String {
    let prints: String =
        values.iter().map(|value| format!("System.out.println({value});")).collect();
    format!(
        "import java.util.*; import java.util.concurrent.*; public class A {{\n\
         static Object shuffled() {{ List<String> l = Arrays.asList(\"abcdefghijk\".split(\"\")); Collections.shuffle(l); return l; }}\n\
         public static void main(String[] a) {{ {prints} }} }}"
    )
}

#[test]
fn java_is_pinned() {
    let values = [
        "new Random().nextLong()",
        "Math.random()",
        "shuffled()",
        "ThreadLocalRandom.current().nextInt(1, 999999)",
        "new java.security.SecureRandom().nextInt()",
        "new Random(System.currentTimeMillis()).nextInt()",
        "System.nanoTime()",
        "new Date().getTime()",
        "java.time.Instant.now()",
        "java.time.LocalDate.now()",
        "Calendar.getInstance().getTimeInMillis()",
        "UUID.randomUUID()",
    ];
    assert_pinned("A.java", &java(&values), values.len());
}

#[test]
fn python_is_pinned() {
    let program = "import datetime, os, random, secrets, time\nfrom random import randint\n\
        print(randint(1, 10**9), random.random(), random.Random().random(), secrets.randbelow(10**9), time.time(),\n\
        datetime.datetime.now(), os.urandom(8), time.ctime(), sep='\\n')\nprint(set('abcdefghijk'), random.sample(range(99), 9))";
    assert_pinned("a.py", program, 9);
}

#[cfg(target_os = "linux")]
#[test]
fn native_programs_are_pinned() {
    let c = "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n#include <unistd.h>\n\
             int main() { srand(time(0)); printf(\"%d\\n%d\\n%ld\\n\", rand(), getpid(), clock()); }";
    assert_pinned("a.c", c, 3);
    let cpp = "#include <chrono>\n#include <iostream>\n#include <random>\nint main() { std::cout << std::mt19937(std::random_device{}())()\n\
               << '\\n' << std::chrono::system_clock::now().time_since_epoch().count(); }";
    assert_pinned("a.cpp", cpp, 2);
    let rust = "use std::hash::*; fn main() { println!(\"{}\\n{:?}\\n{}\", RandomState::new().hash_one(1),\n\
                std::time::SystemTime::now(), rand::random::<u64>()); }";
    assert_pinned("a.rs", rust, 3);
}

#[test]
fn steering_dictates_each_kind_of_call_but_not_a_generator_with_a_fixed_seed() {
    let steerings = [&["--trial", "t1.1.r0-0-64"][..], &["--trial", "t1.1.r65535-0-64"]];
    let values = [
        "new Random(42).nextInt(10)",
        "new Random().nextInt(6)",
        "(int) (Math.random() * 6)",
        "ThreadLocalRandom.current().nextInt(1, 7)",
        "shuffled()",
    ];
    let [low, high] = runs("A.java", &java(&values), steerings);
    assert_eq!(low, ["0", "0", "0", "1", "[b, c, d, e, f, g, h, i, j, k, a]"]);
    assert_eq!(high, ["0", "5", "5", "6", "[a, b, c, d, e, f, g, h, i, j, k]"]);
    let python = "from random import *\nprint(Random(42).randint(1, 100), randint(1, 6), choice('abc'), int(random() * 6), random() > 0)";
    assert_eq!(runs("a.py", python, steerings), [["82 1 a 0 True"], ["82 6 c 5 True"]]);
    let c = "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n\
             int main() { srand(time(0)); printf(\"%d\", (int)(rand() / (double)RAND_MAX * 6)); }";
    assert!(!cfg!(unix) || runs("a.c", c, steerings) == [["0"], ["5"]]);
}

/// The lowest and the highest answer to every call, and then the same in tokens of the version
/// before, which steered neither Rust nor `<random>`.
const EXTREME_TRIALS: [&[&str]; 4] = [
    &["--trial", "t3.1.r0-0-64"],
    &["--trial", "t3.1.r65535-0-64"],
    &["--trial", "t2.1.r0-0-64"],
    &["--trial", "t2.1.r65535-0-64"],
];

/// The program prints a fixed seed's number, and then a die, a fraction times 6 and a letter of
/// `abc`, each from a generator that the system or the clock has seeded.
#[track_caller]
fn assert_steered_since_t3(files: &[(&str, &str)]) {
    let [low, high, old_low, old_high] = runs_of(files, EXTREME_TRIALS);
    assert_eq!([&low[1..], &high[1..]], [["1", "0", "a"], ["6", "5", "c"]], "{files:?}");
    assert!(low[0] == old_low[0] && high[0] == old_low[0], "{files:?}");
    assert!(old_low == old_high || !cfg!(target_os = "linux"), "{files:?}");
}

#[test]
fn each_version_of_rand_is_steered() {
    for (version, own, system, range, any) in [
        ("0.8", "thread_rng()", "StdRng::from_entropy()", "gen_range", "gen"),
        ("0.9", "rng()", "StdRng::from_os_rng()", "random_range", "random"),
        ("0.10", "rng()", "rand::make_rng::<StdRng>()", "random_range", "random"),
    ] {
        let main = format!(
            r#"use rand::prelude::*;
            fn main() {{
                println!("{{}}", StdRng::seed_from_u64(42).{any}::<u64>());
                println!("{{}}", rand::{own}.{range}(1..=6));
                println!("{{}}", ({system}.{any}::<f64>() * 6.0) as u8);
                println!("{{}}", ["a", "b", "c"].choose(&mut rand::{own}).unwrap());
            }}"#
        );
        let manifest = format!(
            "package = {{ name = 'a', edition = '2021' }}\ndependencies.rand = '{version}'"
        );
        assert_steered_since_t3(&[("Cargo.toml", &manifest), ("src/main.rs", &main)]);
    }
}

#[cfg(unix)]
#[test]
fn the_engines_of_cpp_are_steered() {
    let main = r#"#include <ctime>
        #include <iostream>
        #include <random>
        using namespace std;
        int main() {
            random_device device;
            mt19937 fixed(42), system(device());
            default_random_engine clock(time(nullptr));
            cout << fixed() << endl;
            cout << uniform_int_distribution<int>(1, 6)(system) << endl;
            cout << int(uniform_real_distribution<double>(0, 6)(clock)) << endl;
            cout << "abc"[uniform_int_distribution<int>(0, 2)(device)] << endl;
        }"#;
    assert_steered_since_t3(&[("a.cpp", main)]);
}

#[test]
fn randomness_that_escapes_is_still_judged_and_said_not_to_replay() {
    let game = std::fs::read_dir(solution("papaz-kacti/correct/python"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let program = format!(
        "import _random, random\nrandom.seed(_random.Random().random())\n{}",
        std::fs::read_to_string(game).unwrap()
    );
    let result = check("papaz-kacti", folder(&[("a.py", &program)]).path(), &["--runs", "20"]);
    assert_eq!((ids(&result, "failed"), &result["runs"]), (vec![], &20.into()));
    let notes: BTreeSet<_> =
        result["notes"].as_array().unwrap().iter().map(|note| note.as_str().unwrap()).collect();
    assert!(notes.iter().any(|note| note.contains("cannot be replayed")), "{notes:?}");
}

/// Each prints two readings of the clock in milliseconds, and a third after a line of input.
#[cfg(target_os = "linux")]
const READINGS: [(&str, &str); 3] = [
    (
        "A.java",
        "class A { static long ms() { return System.currentTimeMillis(); } public static void main(String[] x) throws Exception {\n\
         long a = ms(), b = ms(); System.in.read(); System.out.println((b - a) + \" \" + (ms() - a)); } }",
    ),
    (
        "a.py",
        "from time import time_ns as t\na, b = t(), t()\ninput()\nprint((b - a) // 10**6, (t() - a) // 10**6)",
    ),
    (
        "a.c",
        "#include <stdio.h>\n#include <time.h>\nint main() { long a = clock(), b = clock(); getchar();\n\
         printf(\"%ld %ld\", (b - a) / 1000, (clock() - a) / 1000); }",
    ),
];

#[cfg(target_os = "linux")]
#[test]
fn the_clock_hardly_moves_between_two_statements_and_does_while_a_line_is_typed() {
    for (name, program) in READINGS {
        let (lab, files) =
            (folder(&[("lab.toml", ""), ("cases/a.in", "x")]), folder(&[(name, program)]));
        let printed = stdout(labcheck().arg("run").args([lab.path(), files.path()]));
        assert_eq!(printed, "x\n0 1618\n", "{name}");
    }
}
