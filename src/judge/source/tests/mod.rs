mod methods;

use super::{Rules, judge};
use crate::language::Language::{self, C, Cpp, Java, Python, Rust};
use crate::result::{Evidence, Status, Verdict};

fn rules(table: &str) -> Rules {
    toml::from_str(table).unwrap()
}

fn verdict(table: &str, language: Language, files: &[(&str, &str)]) -> Verdict {
    assert_eq!(rules(table).mistakes(&[language]), [""; 0]);
    let files: Vec<_> = files.iter().map(|&(path, text)| (path.into(), text.into())).collect();
    judge(&rules(table), language, &files).unwrap()
}

/// Asserts which one-file programs keep the rules, and which break them.
#[track_caller]
fn sorts(table: &str, language: Language, keep: &[&str], broken: &[&str]) {
    for (sources, status) in [(keep, Status::Passed), (broken, Status::Failed)] {
        for source in sources {
            // In Java, `imports @ statements` is short for a class with those in a method.
            let text = match source.split_once(" @ ").filter(|_| language == Java) {
                Some((imports, body)) => format!("{imports} class A {{ void f() {{ {body} }} }}"),
                None => source.to_string(),
            };
            let verdict = verdict(table, language, &[("A.txt", &text)]);
            assert_eq!(verdict.status, status, "{table}: {source}: {verdict:?}");
        }
    }
}

#[test]
fn do_while_comments_strings_and_longer_names_are_not_while() {
    let ban = "ban = ['while']";
    let keep = [" @ do { } while (a);", " @ int whileX; /* while (a) {} */ g(\"while (a) {}\");"];
    sorts(ban, Java, &keep, &[" @ while (a) { }", " @ // old Mac\rwhile (a) { }\r"]);
    sorts(ban, Python, &["# while\nx = 'while'"], &["while x:\n  pass"]);
    let keep = ["#define F do { g(\"while\"); } while (0)\n", "void f() { do {} while (1); }"];
    sorts(ban, C, &keep, &["#define F while (1)\n", "void f() { while (1); }"]);
    sorts(ban, Cpp, &["void f() { for (;;); }"], &["void f() { while (1); }"]);
    let broken = ["fn f() { loop {} }", "fn f() { m!(while a {}); }"];
    sorts(ban, Rust, &["fn f() { m!(\"while\"); } // while"], &broken);
    sorts("ban = ['do-while']", Java, &[" @ while (a) { }"], &[" @ do { } while (a);"]);
}

#[test]
fn constructs_are_found_in_each_language() {
    let keep = [" @ for (;;) switch (a) { case 1: break; }"];
    let broken = [
        " @ switch (a) { case 1: for (;;) break; }",
        " @ x: for (;;) switch (a) { case 1: break x; }",
    ];
    sorts("ban = ['break']", Java, &keep, &broken);
    sorts("ban = ['break']", Rust, &[], &["fn f() { loop { match a { _ => break } } }"]);
    sorts("require = ['for']", Java, &[" @ for (int a : b) { }"], &[" @ while (a) { }"]);
    sorts("ban = ['loop']", Python, &["x = 1"], &["x = [a for a in b]"]);
    sorts(
        "ban = ['goto', 'continue']",
        C,
        &[],
        &["void f() { goto a; }", "void f() { for (;;) continue; }"],
    );
    sorts(
        "ban = ['switch', 'lambda']",
        Python,
        &["match = 1"],
        &["match a:\n  case 1: pass", "f = lambda: 1"],
    );
    sorts(
        "ban = ['ternary', 'try']",
        Cpp,
        &[],
        &["int a = b ? 1 : 2;", "void f() { try {} catch (...) {} }"],
    );
    let global = "ban = ['global']";
    sorts(
        global,
        Java,
        &["class A { static final int B = 1; int c; }"],
        &["class A { static int b; }"],
    );
    sorts(
        global,
        C,
        &["const int A = 1; int *f(int); void g() { int b; }"],
        &["int a;", "int (*f)(int);"],
    );
    sorts(global, Python, &["A = 1"], &["def f():\n  global a"]);
    sorts(global, Rust, &["static A: u8 = 1;"], &["static mut A: u8 = 1;"]);
}

#[test]
fn arrays_are_found_however_made_but_mains_parameter_is_free() {
    let keep = [
        "class A { public static void main(String[] args) { g(args[0]); } }",
        "class A { public static void main(String args[]) { new StringBuilder(); } }",
        "class A { public static void main(final String... args) { g(args[0]); } }",
        "class A { @SuppressWarnings({\"a\"}) void split() { split(); A.split(); new A().split(); } }",
    ];
    let broken = [
        " @ int[] a;",
        " @ int a[];",
        " @ var a = new int[3];",
        " @ for (char c : s.toCharArray()) { }",
        " @ int n = s.trim().split(\"\").length;",
        "class A { void split(String s) { s.split(\"\"); } }",
        "class A { void f(int... a) { } }",
        "class A { public static void main(String[] args) { String[] a = args; } }",
    ];
    let ban = "ban = ['array']";
    sorts(ban, Java, &keep, &broken);
    sorts(ban, Python, &["a = s[0]"], &["a = []", "a = s.split()", "a = list(s)"]);
    sorts(
        ban,
        C,
        &["int main(int n, char *v[]) { return v[0][0]; }"],
        &["int main() { int a[3]; }"],
    );
    sorts(ban, Cpp, &[], &["void f() { auto a = new int[3]; }"]);
    sorts(ban, Rust, &["#[a] fn f() { s[0]; }"], &["fn f() { let a = [0; 3]; }"]);
}

#[test]
fn java_collections_are_found_however_they_are_named() {
    let keep = [
        "import java.util.ArrayList; @ int a;",
        "import static java.util.List.of; @ int a;",
        "import java.util.*; @ new Random(); new Scanner(System.in); Arrays.copyOf(a, 1);",
        "import java.util.*; @ throw new EmptyStackException();",
        "import java.util.*; @ String List = \"ArrayList\"; List.length();",
        "import java.util.*; class Stack<Map> { class LinkedList { } LinkedList a; Stack<Map> b; }",
        "import java.awt.*; @ List a;",
    ];
    let broken = [
        "import java.util.*; @ ArrayList<String> a;",
        "import java.util.HashMap; @ var a = new HashMap<>();",
        " @ java.util.Map.Entry<A, A> a;",
        " @ var a = java.util.List.of(1);",
        "import java.util.*; @ g(Set.of(1));",
        "import java.util.*; @ g(TreeSet::new);",
        "import java.util.*; @ var a = Arrays.asList(1, 2);",
        "import java.util.concurrent.*; @ new ConcurrentLinkedDeque<A>();",
        "import static java.util.List.of; @ g(of(1));",
        "import static java.util.Collections.*; @ g(nCopies(1, 2));",
        "import java.util.*; class Stack<E> extends Vector<E> { }",
        "class Stack<E> { java.util.Stack<E> items; }",
    ];
    sorts("ban_types = ['collections']", Java, &keep, &broken);
}

#[test]
fn a_wildcard_bans_only_what_is_in_the_package() {
    let keep =
        ["import java.util.*; import java.io.*; @ String a; File b; Card c; Scanner d; int e;"];
    let table = "ban_types = ['java.util.*']\nallow_types = ['Scanner']";
    sorts(table, Java, &keep, &["import java.util.*; @ new Random();"]);
    sorts(
        "ban_types = ['StringBuilder', 'double']",
        Java,
        &[],
        &[" @ new StringBuilder();", " @ double a;"],
    );
}

#[test]
fn a_class_in_another_file_is_the_students_own_unless_an_import_hides_it() {
    for (import, status) in [("*", Status::Passed), ("Stack", Status::Failed)] {
        let war = format!("import java.util.{import}; class War {{ Stack a; }}");
        let files = [("War.java", &*war), ("Stack.java", "class Stack { }")];
        assert_eq!(verdict("ban_types = ['collections']", Java, &files).status, status);
    }
}

#[test]
fn other_languages_have_collections_too() {
    let ban = "ban_types = ['collections']";
    let broken =
        ["a = {}", "import collections as c\nc.deque()", "from collections import *\ndeque()"];
    sorts(ban, Python, &["from collections import deque", "class deque: pass\ndeque()"], &broken);
    let keep = ["#include <vector>\nusing namespace std; class stack {}; stack a; string b;"];
    let broken = [
        "std::vector<int> a;",
        "using namespace std; map<int, int> a;",
        "auto a = std::set<int>();",
    ];
    sorts(ban, Cpp, &keep, &broken);
    let keep = ["use std::collections::*; struct LinkedList; fn f(a: LinkedList, b: String) {}"];
    let broken = [
        "fn f() { let a = vec![1]; }",
        "use std::{collections::HashMap as M}; fn f() { M::new(); }",
        "use std::collections::*; fn f() { println!(\"{:?}\", BTreeSet::from([1])); }",
        "fn f() { a.collect::<Vec<_>>(); }",
    ];
    sorts(ban, Rust, &keep, &broken);
}

#[test]
fn imports_are_banned_with_all_inside_them() {
    let table = "ban_imports = ['java.util.*']\nallow_types = ['java.util.Scanner']";
    let broken = ["import java.util.*;", "import static java.util.List.of;"];
    sorts(table, Java, &["import java.util.Scanner; import java.utility.A;"], &broken);
    let broken = ["import a, numpy as np", "from numpy.linalg import inv"];
    sorts("ban_imports = ['numpy']", Python, &["import numpy2"], &broken);
    sorts("ban_imports = ['string']", Cpp, &["#include <string.h>\n"], &["#include <string>\n"]);
    sorts(
        "ban_imports = ['std::fs']",
        Rust,
        &["use std::io;"],
        &["use std::{io, fs::{self, File}};"],
    );
}

#[test]
fn library_calls_are_banned_and_the_students_own_are_not() {
    let keep = ["class A { int pow() { return pow(); } }", " @ int pow; Math.abs(pow);"];
    let broken =
        [" @ Math.pow(1, 2);", "import static java.lang.Math.*; @ pow(1, 2);", " @ g(Math::pow);"];
    sorts("ban_calls = ['Math.pow']", Java, &keep, &broken);
    sorts("ban_calls = ['String.split']", Java, &[], &[" @ String s; s.split(\"\");"]);
    let keep = ["def sort(a): pass\nsort(1)", "from math import *\nprint(1)"];
    let broken = ["a.sort()", "from math import sqrt as s\ns(1)", "import math\nf'{math.sin(1)}'"];
    sorts("ban_calls = ['sort', 'math.*']", Python, &keep, &broken);
    sorts("ban_calls = ['gets']", C, &["void f() { fgets(a); }"], &["void f() { gets(a); }"]);
    sorts(
        "ban_calls = ['std::sort']",
        Cpp,
        &[],
        &["using namespace std; void f() { sort(a, b); }"],
    );
    let broken = ["fn f() { println!(\"{}\", a.unwrap()); }", "fn f() { todo!() }"];
    sorts("ban_calls = ['unwrap', 'todo!']", Rust, &["fn f() { a.unwrap_or(1); }"], &broken);
}

#[test]
fn recursion_is_a_cycle_of_calls_not_a_repeated_name() {
    let cases: [(Language, &[&str], &[&str]); 5] = [
        (
            Java,
            &[
                "class A { List b; int size() { return b.size(); } }",
                "class A { void f() { f(1); super.f(); } void f(int a) { } }",
            ],
            &[
                "class A { void f() { g(); } void g() { this.f(); } }",
                "class A { int size() { return next.size(); } A next; }",
            ],
        ),
        (
            Python,
            &["class A:\n  def len(self): return len(self.a)"],
            &["def f(n): return f(n - 1)"],
        ),
        (C, &["void g(void) {} void f(void) { g(); g(); }"], &["int *f(void) { return f(); }"]),
        (Cpp, &["int abs(int a) { return std::abs(a); }"], &["int A::f(int a) { return f(a); }"]),
        (Rust, &["impl A { fn new() { B::new() } }"], &["fn f() { println!(\"{}\", f()); }"]),
    ];
    for (language, plain, recursive) in cases {
        sorts("ban = ['recursion']", language, plain, recursive);
        sorts("require = ['recursion']", language, recursive, plain);
    }
}

#[test]
fn a_call_that_may_be_recursive_is_read_in_the_students_favour() {
    let unsure = ["class A:\n  def size(self): return self.rest.size()"];
    sorts("ban = ['recursion']", Python, &unsure, &[]);
    sorts("require = ['recursion']", Python, &unsure, &[]);
}

#[test]
fn declarations_are_required_by_exact_name() {
    sorts("package = 'a.b'", Java, &["package a . b;"], &["package a;", "// package a.b;"]);
    sorts("package = ''", Java, &["class A { }"], &["package a;"]);
    sorts(
        "class_named_as_file = true",
        Java,
        &["class B { } class A { }"],
        &["class B { class A { } }"],
    );
    sorts("class = ['A']", C, &["typedef struct { int a; } A;"], &["struct A *a;"]);
    let table = "implements = { A = 'I' }\nmethod = ['A.f']";
    let keep = [
        "class A<E> implements J, p.I<E> { void f() { } }",
        "class A extends B { } class B implements I { void f() { } }",
    ];
    let broken = [
        "class A implements J<I> { void f() { } }",
        "class A implements I { } class B { void f() { } }",
    ];
    sorts(table, Java, &keep, &broken);
    sorts(
        table,
        Python,
        &["class A(I[T]):\n  def f(self): pass"],
        &["class A(I): pass\ndef f(): pass"],
    );
    sorts(
        table,
        Cpp,
        &["class A : public I<int> { }; void A::f() { }"],
        &["class A { void f() { } };"],
    );
    sorts(
        table,
        Rust,
        &["struct A<T>(T); impl<T> I<T> for A<T> { fn f() {} }"],
        &["struct A; impl A { fn f() {} }"],
    );
}

#[test]
fn a_misnamed_file_is_told_its_name_and_shares_a_cause() {
    let [a, b] = ["src/Lab5.java", "Main.java"]
        .map(|it| verdict("file = ['Lab05.java']", Java, &[(it, "")]));
    assert_eq!(a.message, "Your file is named Lab5.java. It must be named exactly Lab05.java.");
    assert_eq!((a.status, a.cause), (Status::Failed, b.cause));
    assert_eq!(verdict("file = ['A.java']", Java, &[("a/A.java", "")]), Verdict::passed());
}

#[test]
fn only_in_limits_rules_to_a_file_or_class() {
    let table = "only_in = ['Stack']\nban = ['array']";
    let status = |files: &[(&str, &str)]| verdict(table, Java, files).status;
    assert_eq!(
        status(&[("War.java", "class War { int[] a; }"), ("Stack.java", "")]),
        Status::Passed
    );
    assert_eq!(status(&[("All.java", "class War { int[] a; } class Stack { }")]), Status::Passed);
    assert_eq!(status(&[("All.java", "class Stack { int[] a; }")]), Status::Failed);
    assert_eq!(status(&[("War.java", "class War { }")]), Status::Failed);
}

#[test]
fn a_failure_shows_the_first_lines_with_columns_in_characters() {
    let text =
        format!("class A {{ void f() {{\r\n{}}} }}", "/*ç*/ while (a); while (b);\r\n".repeat(5));
    let verdict = verdict("ban = ['while']", Java, &[("A.java", &text)]);
    assert!(verdict.message.ends_with("This is on 5 lines; the first 3 are shown."));
    let shown = [2, 3, 4].map(|line| Evidence::Source {
        file: "A.java".into(),
        line,
        column: 7,
        text: "/*ç*/ while (a); while (b);".into(),
        note: "a `while` loop".into(),
    });
    assert_eq!(verdict.evidence, shown);
}

#[test]
fn queries_ban_and_require() {
    let rule = r#"[{ query = '((identifier) @here (#eq? @here "x"))', message = 'About x.' }]"#;
    sorts(&format!("ban_query = {rule}"), Python, &["y = 1"], &["x = 1"]);
    sorts(&format!("require_query = {rule}"), Python, &["x = 1"], &["y = 1"]);
}

#[test]
fn an_authors_mistakes_are_named() {
    for (table, expected) in [
        ("only_in = ['A']", "has no rule"),
        ("ban = ['loop']\nrequire = ['for']", "both banned and required"),
        ("require = ['do-while']", "Python has none"),
        ("package = 'a'", "only for Java"),
        ("ban_calls = ['sort()']", "not `sort()`"),
        ("file = ['a/b.py']", "without folders"),
        ("class = ['A']\nallow_types = ['B']", "to relax"),
        ("ban_query = [{ query = '(wile) @a', message = 'm' }]", "no node"),
        ("ban_query = [{ query = '(call)', message = 'm' }]", "captures nothing"),
        ("ban_query = [{ query = '((call) @a (#eqq? @a \"b\"))', message = 'm' }]", "`#eqq?`"),
    ] {
        let mistakes = rules(table).mistakes(&[Python]);
        assert!(matches!(&mistakes[..], [one] if one.contains(expected)), "{table}: {mistakes:?}");
    }
    assert!(toml::from_str::<Rules>("bann = ['while']").is_err());
}

#[test]
fn deep_nesting_is_judged_up_to_the_limit_and_then_left_to_a_person() {
    for (depth, status) in [(4000, Status::Failed), (100_000, Status::Pending)] {
        let (open, close) = ("{".repeat(depth), "}".repeat(depth));
        let text = format!("class A {{ void f() {open} while (a); {close} }}");
        assert_eq!(verdict("ban = ['while']", Java, &[("A.java", &text)]).status, status);
    }
}
