use super::*;
use crate::lab::Lab;

const MAIN: &str = "class A { public static void main(String[] a) {} }";

/// For each exercise of the lab, each rival's files.
fn found(lab: &str, files: &[(&str, &str)]) -> Vec<Vec<String>> {
    let (lab, mut submission) = (Lab::open(lab).unwrap(), Submission::default());
    files.iter().for_each(|(path, text)| submission.add(path, &mut text.as_bytes(), false));
    let paths = |source: &Source| {
        source.files.iter().map(|(path, _)| path.as_str()).collect::<Vec<_>>().join(" ")
    };
    let of = |exercise| {
        find(&submission, exercise, &lab.exercises).unwrap_or_default().iter().map(paths).collect()
    };
    lab.exercises.iter().map(of).collect()
}

#[test]
fn the_exact_name_wins_over_a_revision_that_looks_just_like_it() {
    let files =
        [("lab5/Lab05_Q1.java", MAIN), ("Lab05_Q1_Revision.java", MAIN), ("Lab5_Q2.java", MAIN)];
    assert_eq!(found("cs101-lab5", &files), [["lab5/Lab05_Q1.java"], ["Lab5_Q2.java"]]);
    assert_eq!(found("cs101-lab5", &files[..2])[1], [""; 0]);
}

#[test]
fn two_files_that_fit_equally_are_both_given_unless_they_are_copies() {
    let other = MAIN.replace('A', "B");
    assert_eq!(
        found("falling-stars", &[("A.java", MAIN), ("B.java", &other)]),
        [["A.java", "B.java"]]
    );
    assert_eq!(found("falling-stars", &[("A.java", MAIN), ("old/A.java", MAIN)]), [["A.java"]]);
}

#[test]
fn an_eclipse_export_gives_only_this_homework() {
    let files = [
        ("p/src/module-info.java", "module p {}"),
        ("p/src/h06/Stack.java", "package edu.ics211.h06; class Stack {}"),
        ("p/src/h06/Node.java", "package edu.ics211.h06; class Node {}"),
        ("p/src/h07/Stack.java", "package edu.ics211.h07; class Stack { Node top; /* Scratch */ }"),
        ("p/src/h07/Node.java", "package edu.ics211.h07; class Node {}"),
        ("p/src/h07/Card.java", "package edu.ics211.h07; class Card {}"),
        ("p/src/h07/Scratch.java", "package edu.ics211.h07; class Scratch { Stack"),
        ("p/src/h07/GameOfWar.java", "package edu.ics211.h07; class GameOfWar { Stack<Card> s; }"),
    ];
    let stack = "p/src/h07/Stack.java p/src/h07/Node.java";
    assert_eq!(
        found("ics211-h07", &files),
        [[stack.into()], [format!("p/src/h07/GameOfWar.java {stack}")]]
    );
}

#[test]
fn helpers_are_followed_in_each_language() {
    let c = [
        ("a.c", "#include \"g.h\"\nint main() { go(); }"),
        ("g.h", "void go();"),
        ("go.c", "void go() {}"),
        ("x.c", "oops"),
    ];
    assert_eq!(found("falling-stars", &c), [["a.c g.h go.c"]]);
    assert_eq!(
        found(
            "falling-stars",
            &[("a.py", "import grid"), ("grid.py", ""), ("test_a.py", "import a")]
        ),
        [["a.py grid.py"]]
    );
    let rust = [
        ("src/main.rs", "mod grid; fn main() {}"),
        ("src/grid.rs", ""),
        ("tests/t.rs", "fn main() {}"),
    ];
    assert_eq!(found("falling-stars", &rust), [["src/main.rs src/grid.rs"]]);
}

#[test]
fn backups_and_what_tools_made_are_never_the_program() {
    for aside in [
        ".ipynb_checkpoints/a-checkpoint.py",
        "backup/main.py",
        "Week 3 - Copy/main.py",
        "build/lib/main.py",
        "env/lib/python3.11/site-packages/pip/main.py",
        "a_old.py",
        "Copy of a.py",
    ] {
        assert_eq!(found("falling-stars", &[("a.py", "1"), (aside, "2")]), [["a.py"]], "{aside}");
    }
    for work in ["backup/a.py", "Old Maid/a.py", "file_copy.py"] {
        assert_eq!(found("falling-stars", &[("notes.txt", ""), (work, "")]), [[work]]);
    }
}
