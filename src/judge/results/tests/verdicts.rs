use super::*;

/// A program that prints the first wording for marks under 50, and the second for the rest.
fn two(wordings: [&str; 2]) -> impl Fn(&Input) -> String {
    move |i| {
        format!("Enter a mark: ^{}\n", wordings[usize::from(i.n(0) >= 50)].replace("{}", &i.0[0]))
    }
}

/// A wording for each twenty marks.
fn five(wordings: [&str; 5]) -> impl Fn(&Input) -> String {
    move |i| format!("Enter a mark: ^{}\n", wordings[i.n(0) as usize / 20])
}

#[test]
fn a_verdict_is_understood_through_negation_synonyms_and_remarks() {
    let lab = lab!(numbers(1, 0, 99), "verdict", two(["Fail", "Pass"]));
    for wordings in [
        ["Sorry, you failed.", "Congratulations, you passed!"],
        ["{} is not a passing mark", "{} is a passing mark"],
        ["Passed: false", "Passed: true"],
        ["Did you fail? Yes", "Did you fail? No"],
        ["FAIL\nYou need a few more points to pass", "PASS"],
        ["Try again next year", "Pass"],
        ["Pass or fail? The result is: fail", "Pass or fail? The result is: pass"],
    ] {
        lab.right(&two(wordings));
    }
    for wordings in [
        ["Pass", "Fail"],
        ["Great work, you have passed the course", "Bad luck, you have failed the course"],
        ["Passed: true", "Passed: false"],
        ["Fail", "Pass\nFail"],
        ["Fail\nPass", "Fail\nPass"],
        ["Pass", "Pass"],
        ["", "Pass"],
        ["Your mark is {}", "Your mark is {}"],
    ] {
        lab.gets("-", &two(wordings));
    }
    lab.gets("?", &two(["Kaldı", "Geçti"]));
}

#[test]
fn a_wrong_split_fails_in_any_language_and_is_told_in_the_students_words() {
    let lab = lab!(numbers(1, 45, 54), "verdict", two(["Fail", "Pass"]));
    let told = lab.gets("-", &|i| format!("^{}", pick(i.n(0) > 50, "Geçti", "Kaldı")));
    assert_eq!(
        told,
        "for 50 your program says `Kaldı`; it should say what it says for 51, `Geçti`"
    );
}

#[test]
fn yes_and_no_answer_what_is_and_is_not() {
    let lab = lab!(numbers(1, 0, 99), "verdict", two(["{} is not valid", "{} is valid"]));
    for wordings in
        [["No", "Yes"], ["false", "true"], ["Invalid!", "Valid!"], ["Rejected", "Valid"]]
    {
        lab.right(&two(wordings));
    }
    lab.gets("-", &two(["Yes", "No"]));
    lab.gets("-", &two(["valid", "invalid"]));
    let lab = lab!(numbers(1, 0, 99), "verdict", two(["NO", "YES"]));
    lab.right(&two(["{} is not big enough", "{} is big enough"]));
    lab.right(&two(["False", "True"]));
    lab.gets("-", &two(["True", "False"]));
    lab.gets("?", &two(["{} is big enough", "{} is not big enough"]));
}

#[test]
fn each_of_several_outcomes_must_have_its_own_name() {
    let lab = lab!(
        numbers(1, 0, 99),
        "verdict",
        five(["Grade: F", "Grade: D", "Grade: C", "Grade: B", "Grade: A"])
    );
    lab.right(&five(["You got an F", "You got a D", "You got a C", "You got a B", "You got an A"]));
    lab.right(&five(["F", "D", "C", "B", "A"]));
    lab.right(&five(["Student has failed the course", "grade d", "grade c", "grade b", "grade A"]));
    lab.gets("-", &five(["E", "D", "C", "B", "A"]));
    lab.gets("-", &five(["F", "C", "D", "B", "A"]));
    lab.gets("-", &five(["F", "D", "C", "B", "B"]));
    lab.gets("-", &five(["F", "D\nF", "C\nD\nF", "B\nC\nD\nF", "A\nB\nC\nD\nF"]));
    let lab =
        lab!(numbers(1, 0, 99), "verdict", five(["Freezing", "Cold", "Mild", "Hot", "Very hot"]));
    lab.right(&five([
        "It is freezing",
        "It is cold",
        "It is pleasant",
        "It is hot",
        "It is very hot",
    ]));
    lab.gets("-", &five(["Freezing", "Cold", "Mild", "Very hot", "Hot"]));
    lab.gets("-", &five(["Freezing", "Cold", "Mild", "Hot", "Hot"]));
    lab.gets("?", &five(["Icy", "Cold", "Pleasant", "Hot", "Very hot"]));
    lab.gets("?", &five(["Unknown", "Cold", "Mild", "Hot", "Very hot"]));
}

#[test]
fn two_verdicts_are_two_results_on_one_line_or_on_two() {
    let parity = |i: &Input| pick(i.n(0) % 2 == 0, "even", "odd");
    let sign = |i: &Input| ["negative", "zero", "positive"][(i.n(0).signum() + 1) as usize];
    let lab = lab!(numbers(1, -9, 9), "verdict verdict", |i: &Input| {
        let _ = ["even", "odd", "negative", "zero", "positive"];
        format!("^{} is {} and {}\n", i.n(0), parity(i), sign(i))
    });
    lab.right(&|i| format!("^Sign: {}\nParity: {}", sign(i), parity(i)));
    lab.right(&|i| format!("^That is a {} {} number", sign(i), parity(i)));
    lab.gets("+-", &|i| format!("^{}", parity(i)));
    lab.gets("-+", &|i| format!("^{}, {}", sign(i), pick(i.n(0) % 2 == 1, "odd", "even")));
    let lab = lab!(
        numbers(1, 0, 99),
        "verdict verdict",
        five(["F\nFail", "D\nPass", "C\nPass", "B\nPass", "A\nPass"])
    );
    lab.right(&five([
        "You fail with an F",
        "You pass with a D",
        "You pass with a C",
        "You pass with a B",
        "You pass with an A",
    ]));
    lab.gets("+-", &five(["F", "D", "C", "B", "A"]));
    lab.gets("+-", &five(["F, fail", "D, fail", "C, pass", "B, pass", "A, pass"]));
}

#[test]
fn a_warning_must_come_when_it_should_and_only_then() {
    let total = |i: &Input, warning: &str, limit| {
        format!("^Total: {}\n{}", i.n(0) * 3, pick(i.n(0) > limit, warning, ""))
    };
    let lab = lab!(numbers(1, 0, 30), "number verdict", |i: &Input| total(
        i,
        "Warning: over budget\n",
        20
    ));
    lab.right(&|i| total(i, "That is too expensive", 20));
    lab.right(&|i| {
        total(i, "You are over budget", 20) + pick(i.n(0) > 20, "", "You are within budget")
    });
    lab.right(&|i| {
        total(i, "You are over budget", 20) + pick(i.n(0) > 20, "", "You are not over budget")
    });
    lab.gets("+-", &|i| total(i, "Over budget", 19));
    lab.gets("+-", &|i| total(i, "Too dear", 19));
    lab.gets("+-", &|i| total(i, "Over budget", 21));
    lab.gets("+-", &|i| total(i, "Over budget", -1));
    lab.gets("+-", &|i| total(i, "", 20));
}

#[test]
fn bad_input_is_an_outcome_and_has_no_result() {
    let root = |i: &Input, error: &str| {
        pick(i.n(0) < 0, format!("^{error}\n"), format!("^The root is {:.2}\n", i.x(0).sqrt()))
    };
    let lab = lab!(numbers(1, -9, 60), "number verdict", |i: &Input| root(i, "Invalid input"));
    lab.right(&|i| root(i, "Please enter a valid number, from 0 up"));
    lab.right(&|i| root(i, "A negative number has no root"));
    lab.gets("+-", &|i| root(i, ""));
    lab.gets("-+", &|i| root(i, &format!("Error\nThe root is {:.2}", i.x(0).abs().sqrt())));
}

#[test]
fn a_sign_between_two_numbers_is_a_verdict() {
    let order = |i: &Input, words: [&str; 3]| {
        format!("^^{} {} {}\n", i.n(0), words[(i.n(0).cmp(&i.n(1)) as i32 + 1) as usize], i.n(1))
    };
    let lab = lab!(numbers(2, 1, 6), "verdict", |i: &Input| order(
        i,
        ["is less than", "is equal to", "is greater than"]
    ));
    lab.right(&|i| order(i, ["<", "=", ">"]));
    lab.right(&|i| order(i, ["is smaller than", "is the same as", "is bigger than"]));
    lab.gets("-", &|i| order(i, [">", "=", "<"]));
}

#[test]
fn a_hint_may_say_which_way_to_go() {
    let lab = lab!(numbers(1, 0, 99), "verdict", two(["Too low", "Too high"]));
    for wordings in [["Go higher!", "Go lower!"], ["Higher", "Lower"], ["too small", "too big"]] {
        lab.right(&two(wordings));
        lab.gets("-", &two([wordings[1], wordings[0]]));
    }
    lab.gets("?", &two(["The secret is greater", "The secret is less"]));
}

#[test]
fn a_word_may_be_written_apart_and_a_part_of_a_verdict_is_no_verdict() {
    let lab = lab!(
        numbers(1, 0, 99),
        "verdict",
        five(["Age unknown", "underweight", "normal", "overweight", "obese"])
    );
    lab.right(&five([
        "Unknown",
        "Age 9 -> Under weight",
        "Age 9 -> Normal",
        "Age 9 -> Over-weight",
        "Age 9 -> Obesity",
    ]));
    lab.gets("-", &five(["Unknown", "Over weight", "Normal weight", "Under weight", "Obesity"]));
}

#[test]
fn each_rule_that_is_broken_is_a_verdict_and_so_is_the_whole() {
    let rules = |i: &Input, [short, digit, valid, invalid]: [&str; 4]| {
        let (is_short, lacks) = (i.n(0) < 3, i.n(1) < 3);
        format!(
            "^^{}\n{}\n{}\n",
            pick(is_short, short, ""),
            pick(lacks, digit, ""),
            pick(is_short || lacks, invalid, valid)
        )
    };
    let lab = lab!(numbers(2, 0, 9), "verdict verdict verdict", |i: &Input| rules(
        i,
        ["Too short", "No digit", "Password is valid", "Password is invalid"]
    ));
    lab.right(&|i| rules(i, ["not long enough", "missing digit", "Valid", "Not valid"]));
    lab.right(&|i| rules(i, ["length: FAIL", "digit: FAIL", "Good password", "Bad password"]));
    lab.gets("+-+", &|i| rules(i, ["Too short", "", "Valid", "Not valid"]));
}

#[test]
fn a_verdicts_label_is_wording_even_if_an_error_takes_its_place() {
    let grade = |i: &Input, text: &dyn Fn(&str, bool) -> String, error: &str| match i.n(0) {
        score @ 0..=100 => {
            format!("^{}\n", text(["F", "C", "B", "A"][(score / 26) as usize], score >= 40))
        }
        _ => format!("^{error}\n"),
    };
    let lab = lab!(numbers(1, -20, 120), "verdict verdict", |i: &Input| {
        let _ = ["F", "C", "B", "A"];
        grade(
            i,
            &|it, is_pass| format!("Grade: {it}\nYou {}.", pick(is_pass, "passed", "failed")),
            "Error: out of range",
        )
    });
    lab.right(&|i| {
        grade(i, &|it, is_pass| format!("Passed: {is_pass}\nLetter: {it}"), "Invalid score")
    });
    lab.gets("+-", &|i| {
        grade(i, &|it, is_pass| format!("Passed: {}\nLetter: {it}", !is_pass), "Invalid score")
    });
    lab.gets("-+", &|i| grade(i, &|it, is_pass| format!("Passed: {is_pass}\nLetter: {it}"), ""));
}

#[test]
fn what_is_lacking_may_be_said_as_what_is_needed() {
    let rules = |i: &Input, texts: [[&str; 2]; 2]| {
        format!("^^{}\n{}\n", texts[0][i.n(0) as usize], texts[1][i.n(1) as usize])
    };
    let lab = lab!(numbers(2, 0, 1), "verdict verdict", |i: &Input| rules(
        i,
        [["No upper-case letter", ""], ["No lower-case letter", ""]]
    ));
    let (upper, lower) = (["needs an upercase leter", ""], ["needs a lowercase leter", ""]);
    for texts in [
        [upper, lower],
        [["It must contain a capital letter", ""], ["It must contain a small letter", ""]],
        [["uppercase  FAIL", "uppercase  PASS"], ["lowercase  FAIL", "lowercase  PASS"]],
    ] {
        lab.right(&|i| rules(i, texts));
    }
    lab.gets("--", &|i| rules(i, [lower, upper]));
}

#[test]
fn a_refusal_shares_its_subject_with_the_answer_and_is_not_taken_for_it() {
    let post = |i: &Input, [price, refusal]: [&str; 2]| {
        format!("^{}\n", pick(i.n(0) > 20, refusal.into(), format!("{price} {}", 3 * i.n(0) + 2)))
    };
    let lab = lab!(numbers(1, 1, 30), "number verdict", |i: &Input| post(
        i,
        ["Price:", "Parcel refused"]
    ));
    lab.right(&|i| post(i, ["Your parcel will cost", "Sorry, too heavy"]));
    lab.gets("+-", &|i| post(i, ["REJECTED\nTo pay:", "ACCEPTED"]));
}

#[test]
fn a_denial_may_fall_on_another_word_of_the_verdict() {
    let lab = lab!(
        numbers(1, 0, 99),
        "verdict",
        two(["They do not make a triangle", "They make a triangle"])
    );
    lab.right(&two(["Invalid triangle", "Valid triangle"]));
    lab.right(&two(["No triangle, one is too long", "You can build a triangle"]));
    lab.gets("-", &two(["A triangle is possible", "A triangle is impossible"]));
    let built = "You can build a triangle";
    lab.gets("-", &|i| {
        two([pick(i.n(0) < 10, &format!("No triangle\n{built}"), "No triangle"), built])(i)
    });
}

#[test]
fn a_sign_between_two_typed_words_is_no_part_of_the_wording() {
    use crate::judge::results::{Learned, Outcome, Shape};

    let outcome = |key: &str| Outcome { phrases: vec![key.into()], ..Outcome::default() };
    let order = Learned {
        id: "order".into(),
        name: "order".into(),
        own_name: None,
        sample: String::new(),
        shape: Shape::Verdict { outcomes: ["less", "greater"].map(outcome).into(), repeats: false },
    };
    let results = Results { results: vec![order], ..Results::default() };
    let input = ["apple", "banana"].map(String::from);
    assert!(results.are_worded_alike(&input, ["apple < banana\n", "banana < apple\n"]));
    assert!(!results.are_worded_alike(&input, ["apple < banana.\n", "apple < banana!\n"]));
}
