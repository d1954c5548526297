//! Rules that are limited to one method.

use super::{rules, sorts, verdict};
use crate::language::Language::{self, C, Cpp, Java, Python, Rust};
use crate::result::{Evidence, Status};

const NO_POW: &str = "only_in_method = ['power']\nban_calls = ['pow']";

/// Asserts what becomes of each body of `power`, which takes the place of `BODY` in the program.
#[track_caller]
fn bodies(language: Language, program: &str, keep: &[&str], broken: &[&str], unsure: &[&str]) {
    let all = [(keep, Status::Passed), (broken, Status::Failed), (unsure, Status::Pending)];
    let mut wrong = Vec::new();
    for (bodies, status) in all {
        for body in bodies {
            let verdict = verdict(NO_POW, language, &[("A.txt", &program.replace("BODY", body))]);
            wrong.extend((verdict.status != status).then_some((body, verdict.status)));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn a_java_method_is_judged_with_its_helpers() {
    let program = "import java.util.*;
        class A extends Base {
            static IntUnaryOperator square = x -> (int) Math.pow(x, 2);
            static final double LIMIT = Math.pow(2, 31);
            int power(int b, Shape shape, Other other, List<Integer> list) { BODY }
            int slow(int b) { return (int) Math.pow(b, 2); }
            int slow(int b, int c) { return b * c; }
            int indirect(int b) { return b == 0 ? slow(b) : indirect(b - 1); }
            int add(int b) { return slow(b); }
            int twin(int b) { return b; }
            int twin(double b) { return slow(1); }
            class Inner { int go() { return slow(1); } }
        }
        class Base { int inherited() { return (int) Math.pow(1, 2); } }
        class Other {
            Other() { }
            Other(int b) { Math.pow(b, 2); }
            Other(int b, int c) { this(b); }
            int slow(int b) { return b; }
            static int cube(int b) { return (int) Math.pow(b, 3); }
        }
        interface Shape { int area(); }
        class Disc implements Shape { public int area() { return (int) Math.pow(1, 2); } }";
    let keep = [
        "return LIMIT;",
        "slow(b, b);",
        "other.slow(b);",
        "list.add(b);",
        "new Other();",
        "int square = b; f(square);",
    ];
    let broken = [
        "Math.pow(b, 2);",
        "indirect(b);",
        "this.slow(b);",
        "inherited();",
        "super.inherited();",
        "Other.cube(b);",
        "list.forEach(Other::cube);",
        "new Other(b);",
        "new Other(b, b);",
        "new Inner().go();",
        "square.applyAsInt(b);",
        "shape.area(); slow(b);",
    ];
    bodies(Java, program, &keep, &broken, &["shape.area();", "twin(b);", "list.get(0).cube(b);"]);
}

#[test]
fn a_python_function_is_judged_with_its_helpers() {
    let program = "import math
class Box:
    def __init__(self): self.size = math.pow(2, 3)
    def grow(self): return math.pow(2, 3)
def slow(b): return math.pow(b, 2)
def elsewhere():
    def step(b): return math.pow(b, 2)
square = lambda b: math.pow(b, 2)
def power(b, box):
    def step(b): return b
    BODY
print(math.pow(2, 3))";
    let keep = [
        "step(b)",
        "slow = b; print(slow)",
        "for slow in b: print(slow)",
        "box.slow(b)",
        "f(slow=1)",
    ];
    let broken = [
        "math.pow(b, 2)",
        "slow(b)",
        "map(slow, b)",
        "f = slow",
        "max(b, key=slow)",
        "square(b)",
        "Box()",
        "Box.grow(box)",
        "map(Box.grow, b)",
    ];
    bodies(Python, program, &keep, &broken, &["box.grow()"]);

    let class = "class A:\n  def power(self): BODY\n  @property\n  def big(self): return pow(2, 9)\n  \
                 def slow(self): return pow(2, 3)";
    bodies(Python, class, &["slow()"], &["self.slow()", "return self.big"], &[]);
    let decorated = "def checked(f): return lambda b: pow(b, 2)\nBODY\ndef power(b): return b";
    bodies(Python, decorated, &["@cache"], &["@checked"], &[]);
}

#[test]
fn a_c_function_is_judged_with_its_helpers_and_macros() {
    let program = "#define SQUARE(b) pow(b, 2)
        #define BIG pow(2, 31)
        #define TWICE(b) (2 * slow(b))
        int slow(int b);
        int power(int b) { BODY }
        int slow(int b) { return pow(b, 2); }";
    let broken =
        ["pow(b, 2);", "slow(b);", "SQUARE(b);", "TWICE(b);", "return BIG - 1;", "each(&slow);"];
    for language in [C, Cpp] {
        bodies(language, program, &["return b * b;", "int slow = b; return slow;"], &broken, &[]);
    }
}

#[test]
fn a_cpp_function_is_judged_with_namespaces_and_constructors() {
    let program = "namespace util { int slow(int b) { return std::pow(b, 2); } }
        int min(int a, int b) { return std::pow(a, b); }
        auto square = [](int b) { return std::pow(b, 2); };
        struct Box { Box() {} Box(int b) { grow(); } int grow(); };
        int Box::grow() { return std::pow(2, 3); }
        int power(int b, Box &box) { BODY }";
    let keep = ["std::min(b, 1);", "Box empty;", "Box copy = box;", "Box *none;"];
    let broken =
        ["util::slow(b);", "square(b);", "Box big(b);", "Box big{1};", "new Box(b);", "f(Box(b));"];
    bodies(Cpp, program, &keep, &broken, &["box.grow();"]);
}

#[test]
fn a_rust_function_is_judged_with_its_helpers_and_macros() {
    let program = "macro_rules! square { ($b:expr) => { $b.pow(2) }; }
        mod util { pub fn cube(b: u32) -> u32 { b.pow(3) } }
        fn slow(b: u32) -> u32 { b.pow(2) }
        impl A {
            fn power(&self, b: u32, other: A) { BODY }
            fn grow(&self) -> u32 { self.grow.pow(2) }
        }";
    let keep = ["b * b", "let slow = b; f(slow)", "f(self.grow)", "f(|slow| g(slow))", "b.slow()"];
    let broken = [
        "b.pow(2)",
        "slow(b)",
        "println!(\"{}\", slow(b))",
        "util::cube(b)",
        "square!(b)",
        "self.grow()",
        "A::grow(self)",
        "all.map(slow)",
        "all.map(Self::grow)",
    ];
    bodies(Rust, program, &keep, &broken, &["other.grow()"]);
}

#[test]
fn helpers_are_followed_into_other_files() {
    let python = ("pkg/util.py", "def sum(b): return pow(b, 2)");
    let rust = ("src/util/mod.rs", "pub fn slow(b: u32) -> u32 { b.pow(2) }");
    let java = ("Util.java", "class Util { static void slow() { Math.pow(2, 2); } }");
    let c = ("util.c", "int slow() { return pow(2, 2); }");
    for (language, main, other, is_broken) in [
        (Python, "import util\ndef power(b): util.sum(b)", python, true),
        (Python, "from pkg.util import sum as s\ndef power(b): s(b)", python, true),
        (Python, "from util import *\ndef power(b): sum(b)", python, true),
        (Python, "import util\ndef power(b): sum(b)", python, false),
        (Rust, "mod util; use util::slow; fn power() { slow(1); }", rust, true),
        (Rust, "mod util; fn slow() {} fn power() { slow(); }", rust, false),
        (Java, "import static p.Util.*; class A { void power() { slow(); } }", java, true),
        (C, "int power() { return slow(); }", c, true),
        (C, "static int slow() { return 1; } int power() { return slow(); }", c, false),
    ] {
        let status = if is_broken { Status::Failed } else { Status::Passed };
        assert_eq!(
            verdict(NO_POW, language, &[("main.txt", main), other]).status,
            status,
            "{main}"
        );
    }
}

#[test]
fn a_class_picks_its_own_method_or_the_one_it_inherits() {
    let table = "only_in_method = ['B.power']\nban = ['loop']";
    let keep = [
        "class A { void power() { for (;;); } } class B { void power() { } }",
        "class A { void power() { for (;;); } } class B extends A { void power() { } }",
    ];
    let broken = [
        "class A { void power() { for (;;); } } class B extends A { }",
        "class B { void power() { } void power(int b) { for (;;); } }",
        "class A extends B { } class B extends A { }",
    ];
    sorts(table, Java, &keep, &broken);
    let table = "only_in_method = ['B::power']\nban = ['loop']";
    sorts(table, Cpp, &["void B::power() { }"], &["void B::power() { for (;;); }"]);
    sorts(table, Rust, &["impl B { fn power() { } }"], &["impl B { fn power() { loop { } } }"]);
}

#[test]
fn each_method_must_meet_a_requirement_itself_or_through_a_helper() {
    let table = "only_in_method = ['f', 'g']\nrequire = ['recursion']";
    let keep = ["def f(): f()\ndef g(): h()\ndef h(): h()"];
    sorts(table, Python, &keep, &["def f(): f()\ndef g(): pass\ndef h(): h()"]);
    let unsure = "class A:\n  def h(self): self.h()\ndef f(): f()\ndef g(a): a.h()";
    assert_eq!(verdict(table, Python, &[("a.py", unsure)]).status, Status::Pending);
    let table =
        "only_in_method = ['f']\nban_query = [{ query = '(pass_statement) @x', message = 'No.' }]";
    sorts(table, Python, &["def f(): 1\ndef g(): pass"], &["def f(): g()\ndef g(): pass"]);
}

#[test]
fn a_failure_names_the_method_and_shows_the_helper() {
    let program = "def power(b): return slow(b)\ndef slow(b): return pow(b, 2)\npow(2, 3)";
    let verdict = verdict(NO_POW, Python, &[("a.py", program)]);
    assert_eq!(verdict.cause.as_deref(), Some("calls `pow` in `power`"));
    assert_eq!(
        verdict.message,
        "Your `power` calls `pow`, which this exercise does not allow there."
    );
    let [Evidence::Source { line: 2, note, .. }] = &verdict.evidence[..] else {
        panic!("{verdict:?}")
    };
    assert_eq!(note, "this calls `pow`, and `power` leads to `slow`");
}

#[test]
fn a_doubt_names_the_line_for_a_person_to_read() {
    let program = "def power(b): return b.go()\nclass B:\n  def go(self): return pow(2, 3)";
    let verdict = verdict(NO_POW, Python, &[("a.py", program)]);
    assert_eq!(verdict.status, Status::Pending);
    assert!(verdict.message.ends_with("does not allow there. See a.py:3."), "{verdict:?}");
}

#[test]
fn a_missing_method_fails_once_and_a_slip_of_case_is_still_judged() {
    for table in [NO_POW.to_string(), format!("{NO_POW}\nmethod = ['power']")] {
        let verdict = verdict(&table, Python, &[("a.py", "def powr(b): return b")]);
        let message = "Your program needs a method or function named exactly `power`. Yours is spelled `powr`.";
        assert_eq!((verdict.status, &*verdict.message), (Status::Failed, message));
    }
    sorts(NO_POW, Python, &["def Power(b): return b"], &["def Power(b): return pow(b, 2)"]);
    sorts(NO_POW, C, &[], &["#define POWER 2\n"]);
}

#[test]
fn a_limit_that_would_leave_a_rule_idle_is_a_mistake() {
    for (rule, why) in [
        ("", "needs a ban or a requirement"),
        ("ban_imports = ['math']", "cannot limit `ban_imports`"),
        ("ban = ['global']", "cannot limit `global`"),
    ] {
        let mistakes = rules(&format!("only_in_method = ['f']\n{rule}")).mistakes(&[Python]);
        assert!(matches!(&mistakes[..], [only] if only.contains(why)), "{mistakes:?}");
    }
}
