//! Free wording, boundaries and proposed inputs.

use super::Desk;
use crate::common::{ids, named};

const PARCEL: &str = "\
grams = int(input('Weight: '))
print('Price:', 2 + grams // 100)
print('Large parcel' if grams > 7300 else 'Small parcel')
";
const GENERATE: &str = "[generate]\ninput = ['{grams}']\nvalues.grams = { min = 1, max = 20000 }\n";

fn lab(wording: &str, more: &str) -> Desk {
    let spec =
        format!("reference = 'parcel.py'\nruns = 30\n[compare]\nwording = '{wording}'\n{more}");
    Desk::with(&[("lab/lab.toml", &spec), ("lab/parcel.py", PARCEL), ("lab/cases/one.in", "950\n")])
}

/// A solution that is worded unlike the reference. `price` and `is_large` are Python expressions.
fn student(price: &str, is_large: &str) -> String {
    format!(
        "g = int(input('Grams? '))\nprint('That is a', 'big' if {is_large} else 'small', 'box')\n\
         print(f'{{g}} g will cost ${{{price}:.2f}}')\n"
    )
}

#[test]
fn each_result_is_a_check_and_a_boundary_is_told_in_the_students_words() {
    let desk = lab("free", GENERATE);
    desk.expect(
        "check lab lab/parcel.py",
        2,
        &["snapshots/results.json is missing", "labcheck bless"],
    );
    desk.expect(
        "bless lab",
        0,
        &[
            "price   number   1 point  Price: 11",
            "Large parcel | Small parcel",
            "`7300` and `7301`",
        ],
    );
    desk.expect("bless lab --check", 0, &[]);
    let result = desk.fails("a.py", &student("2 + g // 100", "g > 7300"), &[]);
    assert_eq!(ids(&result, "passed"), ["build", "price", "parcel"]);
    desk.fails("a.py", &student("2 + g / 100", "g > 7300"), &["price"]);

    let result = desk.fails("a.py", &student("2 + g // 100", "g >= 7300"), &["parcel"]);
    let told = "for 7300 your program says `That is a big box`; it should say what it says for 7299, `That is a small box`";
    assert!(named(&result, "parcel")["message"].as_str().unwrap().contains(told), "{result:#}");
    let trial = named(&result, "parcel")["trial"].as_str().unwrap();
    desk.expect(&format!("run lab a.py --trial {trial}"), 1, &[&format!("^^^ lab/parcel: {told}")]);
}

#[test]
fn a_crash_costs_the_results_that_it_kept_from_being_printed() {
    let desk = lab("free", GENERATE);
    desk.expect("bless lab", 0, &[]);
    let result =
        desk.fails("a.py", &student("2 + g // 100 + 0 // (g - 7301)", "g > 7300"), &["price"]);
    assert!(named(&result, "price")["message"].as_str().unwrap().contains("ZeroDivisionError"));
    desk.fails("a.py", &(student("2 + g // 100", "g > 7300") + "1 / 0\n"), &["parcel"]);
    desk.fails("a.py", "while True: print('Price: 5')\n", &["price", "parcel"]);
    desk.fails("a.py", "pass\n", &["price", "parcel"]);
}

#[test]
fn a_person_is_shown_both_wordings_where_only_words_could_decide() {
    let desk = lab("free", GENERATE);
    desk.expect("bless lab", 0, &[]);
    let source =
        "g = int(input())\nprint('Ücret', 2 + g // 100)\nprint('Büyük' if g > 7300 else 'Küçük')\n";
    let result = desk.fails("a.py", source, &[]);
    assert_eq!(ids(&result, "pending"), ["parcel"]);
    let asked = result["attention"][0].as_str().unwrap();
    assert!(asked.contains("`Küçük`") && asked.contains("`Small parcel`"), "{asked}");
}

#[test]
fn output_that_is_too_long_to_search_goes_to_a_person() {
    let desk = lab("free", GENERATE);
    desk.expect("bless lab", 0, &[]);
    let result = desk.fails("a.py", &format!("print('debug' * 60000)\n{PARCEL}"), &[]);
    assert_eq!(ids(&result, "pending"), ["price", "parcel"]);
}

#[test]
fn marked_wording_is_one_more_check_that_a_wrong_result_does_not_cost() {
    let desk = lab("marked", GENERATE);
    desk.expect("bless lab", 0, &[]);
    desk.fails("a.py", &student("2 + g // 100", "g > 7300"), &["wording"]);
    let result = desk.fails("a.py", &PARCEL.replace("2 +", "3 +"), &["price"]);
    assert_eq!(ids(&result, "passed"), ["build", "parcel", "wording"]);
}

#[test]
fn an_author_renames_weighs_hides_and_drops_results_whose_ids_do_not_drift() {
    let results = "[results.price]\nname = 'postage due'\npoints = 3\nhidden = true\n[results.parcel]\nskip = true\n";
    let desk = lab("free", &format!("{GENERATE}{results}"));
    desk.expect("bless lab", 0, &["as postage-due, 3 points", "skipped"]);
    let result = desk.fails("a.py", "print(2 + int(input()) // 100)\n", &[]);
    assert_eq!(result["score"], 3);
    let result = desk.fails("a.py", "print(int(input()) // 100)\n", &["postage-due"]);
    assert_eq!(named(&result, "postage-due")["hidden"], true);

    desk.write("lab/parcel.py", &PARCEL.replace("Price:", "To pay:"));
    desk.expect("check lab a.py", 2, &["results.json is from another reference"]);
    desk.expect("bless lab --check", 1, &["Would write"]);
    desk.expect("bless lab", 0, &["as postage-due, 3 points"]);
    desk.write(
        "lab/lab.toml",
        &desk.read("lab/lab.toml").replace("results.parcel", "results.size"),
    );
    desk.expect(
        "check lab a.py",
        2,
        &["there is no result `size`; the lab has `price` and `parcel`"],
    );
}

#[test]
fn a_hidden_case_counts_and_is_not_shown() {
    let desk = lab("free", &format!("{GENERATE}[cases.secret]\nhidden = true\n"));
    desk.write("lab/cases/secret.in", "31415\n");
    desk.expect("bless lab", 0, &[]);
    let result = desk.fails("a.py", &student("2 + g % 30000 // 100", "g > 7300"), &["price"]);
    assert!(!result.to_string().contains("31415") && result.to_string().contains("hidden case"));
}

#[test]
fn too_few_cases_are_named_with_what_to_add() {
    let desk = lab("free", "");
    desk.expect(
        "bless lab",
        2,
        &["too few to tell its results from its wording", "[generate]\ninput = [\"{weight}\"]"],
    );
    desk.write("lab/cases/two.in", "8000\n");
    desk.expect(
        "bless lab",
        0,
        &["warning: 2 cases are too few", "Too few cases show `Small parcel`"],
    );
    desk.fails("a.py", &student("2 + g // 100", "g > 7300"), &[]);
    desk.fails("a.py", &student("2 + g // 100", "g < 7300"), &["parcel"]);
}

#[test]
fn an_exact_lab_tries_boundaries_only_if_it_asks_to() {
    let (desk, wrong) = (lab("exact", GENERATE), PARCEL.replace('>', ">="));
    desk.expect("bless lab", 0, &[]);
    desk.fails("a.py", &wrong, &[]);
    desk.write("lab/lab.toml", &(desk.read("lab/lab.toml") + "boundaries = true\n"));
    desk.expect("bless lab", 0, &["Boundaries: "]);
    let result = desk.fails("a.py", &wrong, &["generated"]);
    assert_eq!(named(&result, "generated")["input"], "7300");
}

#[test]
fn a_boundary_that_the_order_of_the_arithmetic_decides_is_not_tried() {
    let program = |bmi: &str| {
        format!("w = int(input())\nh = float(input())\nprint('Over' if {bmi} >= 25 else 'Fine')\n")
    };
    let spec = "reference = 'a.py'\nruns = 1\n[generate]\ninput = ['{w}', '{h}']\nboundaries = true\n\
                values.w = { min = 50, max = 90 }\nvalues.h = { min = 1.6, max = 1.6, decimals = 1 }\n";
    let desk = Desk::with(&[("lab/lab.toml", spec), ("lab/a.py", &program("w / (h * h)"))]);
    desk.expect("bless lab", 0, &[]);
    desk.fails("b.py", &program("w / h / h"), &[]);
    desk.fails("b.py", &program("w / h / h - 1"), &["generated"]);
}

#[test]
fn settings_that_free_wording_cannot_have_are_mistakes() {
    let desk = lab(
        "free",
        "last = 1\n[cases.one]\npoints = 2\ncompare.wording = 'free'\n[cases.two]\nargs = [1]\npoints = 2\n",
    );
    desk.expect(
        "bless lab",
        2,
        &["leave the patterns and `last` out", "set for the whole lab", "go under `[results.ID]`"],
    );
    let desk = lab("exact", "[results.price]\npoints = 2\n");
    desk.expect("bless lab", 2, &["`[results]` needs `wording = \"free\"`"]);
}

#[test]
fn what_was_learned_by_a_newer_release_or_damaged_is_refused() {
    let desk = lab("free", GENERATE);
    desk.expect("bless lab", 0, &[]);
    let stored = desk.read("lab/snapshots/results.json");
    desk.write("lab/snapshots/results.json", &stored.replace("\"format\": 1", "\"format\": 2"));
    desk.expect("check lab lab/parcel.py", 2, &["comes from a newer labcheck"]);
    desk.write("lab/snapshots/results.json", &stored[..100]);
    desk.expect("check lab lab/parcel.py", 2, &["results.json is damaged"]);
}

/// The `[generate]` table that `new` writes, without its first and last lines.
fn proposed(reference: &str, cases: &[&str]) -> String {
    let desk = Desk::with(&[("a.py", reference)]);
    cases.iter().enumerate().for_each(|(nth, it)| desk.write(&format!("old/{nth}.in"), it));
    desk.expect("new lab --reference a.py --cases old", 0, &[]);
    let spec = desk.read("lab/lab.toml");
    let table = spec.split_once("\n[generate]\n").map_or("boundaries = true\n", |(_, it)| it);
    table.strip_suffix("boundaries = true\n").unwrap().into()
}

#[test]
fn new_proposes_a_count_and_its_list() {
    let reference =
        "n = int(input('How many? '))\nprint(sum(float(input('Price: ')) for _ in range(n)))\n";
    assert_eq!(
        proposed(reference, &["2\n1.5\n20\n", "3\n7\n0.25\n3\n"]),
        "input = [\"{n}\", \"{price}\"]\nvalues.n = { min = 2, max = 3 }\n\
         values.price = { min = 0.25, max = 20, decimals = 2, count = \"n\", separator = \"\\n\" }\n"
    );
}

#[test]
fn new_proposes_the_words_of_a_menu() {
    let reference = "total = 0\nwhile (word := input('Command: ')) != 'quit':\n    \
                     if word == 'add': total += int(input('Amount: '))\n    if word == 'show': print(total)\n";
    assert_eq!(
        proposed(reference, &["add\n5\nshow\nquit\n", "show\nadd\n9\nadd\n2\nshow\nquit\n"]),
        "input = [\"{steps}\", \"quit\"]\nvalues.n = { min = 2, max = 4 }\n\
         values.steps = { choices = [\"show\", \"add\\n{amount}\"], count = \"n\", separator = \"\\n\" }\n\
         values.amount = { min = 2, max = 9 }\n"
    );
}

#[test]
fn new_keeps_only_what_the_reference_runs_well_on() {
    let divides = "a, b = map(int, input().split())\nprint(a / b)\n";
    assert_eq!(
        proposed(divides, &["8 -2\n", "30 3\n", "1 9\n"]),
        "input = [\"{number} {number2}\"]\nvalues.number = { min = 1, max = 30 }\n\
         values.number2 = { min = 3, max = 9 }\n"
    );
    assert_eq!(proposed("print(eval(input()))\n", &["1 + 2\n", "8 * 3 - 1\n"]), "");
}
