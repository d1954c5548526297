//! Which calls are tried: corner cases are, and those that the reference answers by luck are not.

use predicates::str::contains;

use crate::common::{self, folder, ids, labcheck, named};

/// Marks the reference with all of the edits made, and gives the result.
fn marked(calls: &str, reference: &str, edits: &[(&str, &str)]) -> serde_json::Value {
    let edited = edits.iter().fold(reference.to_string(), |text, (from, to)| {
        assert_eq!(text.matches(from).count(), 1, "{from}");
        text.replace(from, to)
    });
    let spec = format!("reference = 'a.py'\n[calls]\n{calls}");
    let lab = folder(&[("lab.toml", &spec), ("a.py", reference)]);
    common::check(lab.path(), folder(&[("a.py", &edited)]).path(), &[])
}

#[test]
fn faults_that_need_a_coincidence_are_found() {
    let reference = "
def is_date(day: int, month: int, year: int) -> bool:
    leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    last = 28 + leap if month == 2 else 30 if month in (4, 6, 9, 11) else 31
    return year > 0 and 1 <= month <= 12 and 1 <= day <= last
def is_right(a: int, b: int, c: int) -> bool:
    return min(a, b, c) > 0 and (a*a + b*b == c*c or a*a + c*c == b*b or b*b + c*c == a*a)
def is_armstrong(n: int) -> bool:
    return n >= 0 and n == sum(int(d) ** len(str(n)) for d in str(n))
def beats(a: str, b: str) -> bool:
    return (a, b) in [('rock', 'scissors'), ('paper', 'rock'), ('scissors', 'paper')]
def is_anagram(a: str, b: str) -> bool:
    return sorted(a) == sorted(b)
def is_strong(word: str) -> bool:
    return len(word) >= 18 and all(any(map(it, word)) for it in (str.isupper, str.islower, str.isdigit))
";
    let edits = [
        (" or year % 400 == 0", ""),
        (" or a*a + c*c == b*b", ""),
        ("len(str(n))", "min(3, len(str(n)))"),
        ("('paper', 'rock'), ", ""),
        ("sorted(a) == sorted(b)", "len(a) == len(b) and set(a) == set(b)"),
        (">= 18", "> 18"),
    ];
    let result = marked("", reference, &edits);
    let all = ["is_date", "is_right", "is_armstrong", "beats", "is_anagram", "is_strong"];
    assert_eq!(ids(&result, "failed"), all);
    assert_eq!(named(&result, "is_date")["input"], "print(is_date(29, 2, 400))");
}

#[test]
fn an_object_is_made_at_the_corners_of_its_getters() {
    let reference = "
class Time:
    def __init__(self, hour: int, minute: int):
        self.hour, self.minute = hour, minute
    def is_open(self) -> bool:
        return 9 <= self.hour < 17 or (self.hour == 17 and self.minute <= 45)
";
    let result = marked("", reference, &[("<= 45", "< 45")]);
    assert_eq!(ids(&result, "failed"), ["Time.is_open"]);
}

#[test]
fn a_game_is_played_to_each_of_its_ends() {
    let reference = "
class Board:
    def __init__(self):
        self.cells = {}
    def play(self, row: int, column: int) -> bool:
        if not (0 <= row < 3 and 0 <= column < 3) or (row, column) in self.cells or self.is_won():
            return False
        self.cells[row, column] = len(self.cells) % 2
        return True
    def is_won(self) -> bool:
        lines = [[(i, j) for j in range(3)] for i in range(3)] + [[(i, i) for i in range(3)]]
        return any({self.cells.get(it) for it in line} in ({0}, {1}) for line in lines)
    def is_drawn(self) -> bool:
        return len(self.cells) == 9 and not self.is_won()
";
    let result = marked("", reference, &[(" and not self.is_won()", "")]);
    assert_eq!(ids(&result, "failed"), ["Board.is_drawn"]);
}

#[test]
fn a_call_that_should_change_nothing_pays_for_what_it_changes() {
    let reference = "
class Marks:
    def __init__(self):
        self.all = {}
    def enrol(self, name: str) -> None:
        self.all.setdefault(name, [])
    def record(self, name: str, mark: int) -> None:
        self.all.get(name, []).append(mark)
    def total(self, name: str) -> int:
        return sum(self.all.get(name, []))
";
    let result = marked("", reference, &[(".setdefault(name, [])", "[name] = []")]);
    assert_eq!(ids(&result, "failed"), ["Marks.enrol"]);
}

const GRIDS: &str = "
def dot(a: list[int], b: list[int]) -> int:
    return sum(a[i] * b[i] for i in range(len(a)))
def trace(m: list[list[int]]) -> int:
    return sum(m[i][i] for i in range(len(m)))
def pick(values: list[int], places: list[int]) -> list[int]:
    return [values[it] for it in places]
def total(m: list[list[int]]) -> int:
    return sum(map(sum, m))
class Grid:
    def __init__(self, rows: list[list[int]]):
        self.rows = rows
    def top(self) -> int:
        return max(row[j] for row in self.rows for j in range(len(self.rows[0])))
";

#[test]
fn sizes_that_the_reference_assumes_are_kept_to_and_no_others() {
    let edits = [
        ("range(len(a))", "range(len(b))"),
        ("m[i][i] for i in range(len(m))", "m[i][i] for row in m[:1] for i in range(len(row))"),
        ("range(len(self.rows[0]))", "range(len(row))"),
        ("in places]", "in places[:len(values)]]"),
        ("sum(map(sum, m))", "sum(sum(row[:len(m[0])]) for row in m)"),
    ];
    assert_eq!(ids(&marked("", GRIDS, &edits), "failed"), ["pick", "total"]);
}

#[test]
fn an_assumption_about_sizes_is_shown_and_an_example_overrides_it() {
    let lab = folder(&[("lab.toml", "reference = 'a.py'\nruns = 20\n[calls]"), ("a.py", GRIDS)]);
    let said = contains("`dot` is only called where `a` is as long as `b`");
    labcheck().arg("bless").arg(lab.path()).assert().success().stdout(said);

    let dot = GRIDS.split("def trace").next().unwrap();
    let wrong = marked("", dot, &[("sum(", "1000 * (len(a) > 1) + sum(")]);
    assert_eq!(named(&wrong, "dot")["input"], "print(dot([0, 0], [0, 0]))");
    let example = "dot.examples = ['dot([1], [2, 3])']";
    let result = marked(example, dot, &[("range(len(a))", "range(len(b))")]);
    assert_eq!(ids(&result, "failed"), ["dot"]);
}

#[test]
fn a_tie_that_rounding_decides_is_tried_only_as_an_example() {
    let reference = "
def passes(exam: int, project: int) -> bool:
    return 0.3 * exam + 0.7 * project >= 12
def has_honours(average: float) -> bool:
    return average >= 3.7
def with_tax(price: float) -> str:
    return f'{price * 1.1}'
";
    let exact = ("0.3 * exam + 0.7 * project >= 12", "3 * exam + 7 * project >= 120");
    let edits = [exact, (">= 3.7", "> 3.7"), ("* 1.1", "* 1.1 if price < 1 else price")];
    assert_eq!(ids(&marked("", reference, &edits), "failed"), ["has_honours", "with_tax"]);
    let result = marked("passes.examples = ['passes(40, 0)']", reference, &[(">= 12", "> 12")]);
    assert_eq!(ids(&result, "failed"), ["passes"]);
}
