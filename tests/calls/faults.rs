//! In each language, a right change costs nothing, and a fault costs its own check.

use std::path::Path;

use super::{Change, assert_marked, message};
use crate::common::{self, ids, named};

#[test]
fn a_lab_of_a_few_lines_tells_every_right_stack_from_every_wrong_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let lab = root.join("examples/stack");
    assert!(std::fs::read_to_string(lab.join("lab.toml")).unwrap().lines().count() <= 10);
    for (verdict, faults) in [("correct", 0), ("logic", 1)] {
        let mut results =
            common::grade(&lab, &root.join("fixtures/solutions/stack").join(verdict), &[]);
        results.retain(|name, _| name.starts_with("java"));
        assert_eq!(results.len(), 3);
        for result in results.values() {
            assert_eq!(
                (ids(result, "failed").len(), ids(result, "skipped").len()),
                (faults, 0),
                "{result:#}"
            );
            assert_eq!(ids(result, "passed").len(), 7 - faults);
        }
    }
}

#[test]
fn java_functions_of_many_types() {
    let results = assert_marked(
        "java-tools",
        &[
            // It does not overflow where the reference does.
            Change {
                edits: &[
                    ("static int factorial", "static long factorial"),
                    ("int product", "long product"),
                ],
                fails: &[],
            },
            Change {
                edits: &[
                    ("new HashMap<>()", "new TreeMap<>()"),
                    ("int i = from;", "int i = show(from);"),
                    (
                        "public static int twice",
                        "static int show(int n) { System.out.println(\"from=\" + n); return n; } public static int twice",
                    ),
                ],
                fails: &[],
            },
            Change {
                edits: &[
                    (">= 18.5", "> 18.5"),
                    (
                        "order.compare(item, best) > 0",
                        "item.toString().compareTo(best.toString()) > 0",
                    ),
                    ("answer.equals(\"yes\")", "answer == \"yes\""),
                ],
                fails: &["best", "isYes", "sizeOf"],
            },
            Change { edits: &[("return n + n", "return n * n")], fails: &["twice"] },
            Change {
                edits: &[("return n + n", "return n * n"), ("twice(twice(n))", "twice(n)")],
                fails: &["fourTimes", "twice"],
            },
            Change {
                edits: &[("\"Step \"", "\"Now at \""), ("shared(", "Shared(")],
                fails: &["names", "wording"],
            },
            Change {
                edits: &[
                    ("i > 0; i--", "i >= 0; i--"),
                    ("(Size size, long count)", "(Size size, long count, int more)"),
                ],
                fails: &["countDown", "price"],
            },
        ],
    );
    assert_eq!(named(&results[2], "sizeOf")["input"], "System.out.println(Tools.sizeOf(18.5));");
    assert_eq!(message(&results[3], "fourTimes"), "It fails only through the fault in `twice`.");
    assert!(
        message(&results[6], "price")
            .contains("It should be `public static int price(Size size, long count)`")
    );
}

#[test]
#[ignore = "needs a minute"]
fn java_classes_that_extend_take_and_return_each_other() {
    assert_marked(
        "java-shapes",
        &[
            Change {
                edits: &[("Integer.compare(area(), other.area())", "area() - other.area()")],
                fails: &[],
            },
            Change {
                edits: &[("this.side = side;", "this.side = side + 1;")],
                fails: &["Square.new"],
            },
            Change {
                edits: &[("return side * side", "return side + side")],
                fails: &["Square.area"],
            },
            Change { edits: &[("area() > area", "area() >= area")], fails: &["Shelf.largerThan"] },
            Change {
                edits: &[("return name;", "return \"name\";"), ("shapes.size()", "1")],
                fails: &["Shape.getName", "Shelf.count"],
            },
            Change {
                edits: &[("private final List", "private static final List")],
                fails: &["Shelf.new"],
            },
            Change {
                edits: &[("throw new BadSize()", "throw new IllegalStateException()")],
                fails: &["Square.setSide"],
            },
            Change {
                edits: &[("shapes.add(shape)", "shapes.add(0, shape)")],
                fails: &["Shelf.largerThan"],
            },
        ],
    );
}

#[test]
fn a_class_whose_objects_never_change() {
    assert_marked(
        "python-ratio",
        &[
            Change {
                edits: &[("self._top / self._bottom", "self._top // self._bottom")],
                fails: &["Ratio.value"],
            },
            Change {
                edits: &[("self._top * other._top", "self._top + other._top + 1")],
                fails: &["Ratio.times"],
            },
            Change { edits: &[("isinstance(other, Ratio) and ", "")], fails: &["Ratio.__eq__"] },
        ],
    );
}

#[test]
fn python_functions_and_a_class() {
    let results = assert_marked(
        "python-tools",
        &[
            Change {
                edits: &[(
                    "VOWELS = \"aeiou\"",
                    "VOWELS = []\nfor it in 'aeiou':\n    VOWELS.append(it)\nprint(parity(int(input())))\nwhile True: pass",
                )],
                fails: &[],
            },
            Change {
                edits: &[
                    ("values[:] =", "values ="),
                    ("[item for row in rows for item in row]", "tuple(sum(rows, []))"),
                    ("\"odd\" if n % 2 else \"even\"", "\"even\" if n % 2 else \"odd\""),
                ],
                fails: &["flatten", "keep", "parity"],
            },
            Change {
                edits: &[
                    ("self._balance += amount", "self._balance = amount"),
                    ("max(age for _, age in people)", "people[1][1]"),
                ],
                fails: &["Account.deposit", "oldest"],
            },
        ],
    );
    assert!(message(&results[1], "flatten").contains("It should be a list, and not a tuple."));
    assert_eq!(named(&results[2], "oldest")["evidence"][0]["text"], "    return people[1][1]");
}

#[test]
#[ignore = "needs a minute"]
fn a_hang_an_exit_and_plain_recursion_in_python() {
    const LOOP: &str =
        "    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a";
    let results = assert_marked(
        "python-tools",
        &[
            Change {
                edits: &[(LOOP, "    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)")],
                fails: &[],
            },
            Change {
                edits: &[
                    ("    a, b = 0, 1", "    while n == 3: pass\n    a, b = 0, 1"),
                    ("raise ValueError(\"not positive\")", "exit()"),
                ],
                fails: &["Account.deposit", "fibonacci"],
            },
        ],
    );
    assert!(results[0]["notes"][0].as_str().unwrap().contains("takes too long"));
    assert!(message(&results[1], "fibonacci").starts_with("`fibonacci(3)` was stopped"));
}

#[test]
fn c_structs_pointers_and_lists() {
    let results = assert_marked(
        "c-tools",
        &[
            // The reference overflows, and reads outside an empty array, where these do not.
            Change {
                edits: &[
                    ("int cube(int n) { return n", "long cube(long n) { return n"),
                    ("int best = values[0];", "int best = n ? values[0] : 7;"),
                    ("return grid[rows", "return rows == 0 ? 7 : grid[rows"),
                ],
                fails: &[],
            },
            Change {
                edits: &[
                    ("*b = kept", "*b = *a"),
                    ("n * n * n", "n * n * n + 9 / n"),
                    ("const char *text", "const int *text"),
                ],
                fails: &["cube", "has", "swap"],
            },
            Change {
                edits: &[("1 + length(", "2 + length("), ("side == LEFT", "side == RIGHT")],
                fails: &["length", "mirror"],
            },
            Change { edits: &[("{value, list}", "{value, NULL}")], fails: &["push"] },
        ],
    );
    assert_eq!(named(&results[1], "cube")["evidence"][0]["line"], 36);
}

#[test]
#[ignore = "needs a minute"]
fn cpp_classes_operators_and_containers() {
    assert_marked(
        "cpp-tools",
        &[
            Change {
                edits: &[
                    ("(const std::string& text)", "(std::string text)"),
                    ("std::runtime_error", "std::range_error"),
                ],
                fails: &[],
            },
            Change {
                edits: &[
                    ("amount -= cents", "amount += cents"),
                    ("halve(double& value)", "halve(double value)"),
                ],
                fails: &["Money.spend", "halve"],
            },
            Change {
                edits: &[
                    ("(const std::string& text)", "(std::vector<char> text)"),
                    ("\" cents\"", "\"c\""),
                    ("amount < other", "amount <= other"),
                ],
                fails: &["Money.operator<", "letters", "wording"],
            },
        ],
    );
}

#[test]
#[ignore = "needs a minute"]
fn rust_enums_results_closures_and_generics() {
    let results = assert_marked(
        "rust-tools",
        &[
            Change {
                edits: &[
                    ("\"no divisor\"", "\"zero\""),
                    ("use std::fmt;", "use std::fmt;\nfn main() { loop {} }"),
                ],
                fails: &[],
            },
            Change {
                edits: &[
                    ("(a / b, a % b)", "(a / b, a.rem_euclid(b))"),
                    ("words: &[&str]", "words: &[i32]"),
                    ("word.len()", "1"),
                ],
                fails: &["divide", "lengths"],
            },
            Change {
                edits: &[
                    ("self.items.last()", "Some(&self.items[self.items.len() - 1])"),
                    ("count_if", "countIf"),
                ],
                fails: &["Pile.top", "names"],
            },
        ],
    );
    assert_eq!(named(&results[2], "Pile.top")["evidence"][0]["file"], "tools.rs");
}
