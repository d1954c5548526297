use super::*;
use crate::judge::transcript::Typed;

/// `|` is where a line was typed, and `$` where the program found that input had ended.
fn run(marked: &str) -> Transcript {
    let mut run = Transcript { input_positions_known: true, ..Transcript::default() };
    for byte in marked.bytes() {
        match byte {
            b'|' => run.typed.push(Typed { at: run.output.len(), text: "7".into() }),
            b'$' => run.input_ended_at = Some(run.output.len()),
            _ => run.output.push(byte),
        }
    }
    run
}

fn mismatch(rules: &str, reference: &str, printed: &Transcript) -> Option<Mismatch> {
    let expected = Printout::of_reference(&run(reference));
    Comparer::new(&toml::from_str(rules).unwrap()).unwrap().compare(&expected, printed)
}

fn agrees(rules: &str, reference: &str, printed: &str) -> bool {
    mismatch(rules, reference, &run(printed)).is_none()
}

#[test]
fn only_the_listed_differences_are_always_forgiven() {
    assert!(agrees("", "it's...\nb\n", "it’s…  \r\nb\n\n\n"));
    for printed in ["A\nb", " a\nb", "a\n\nb", "a b", "a", "a\nb\nc", "\na\nb"] {
        assert!(!agrees("", "a\nb", printed), "{printed:?}");
    }
}

#[test]
fn a_line_break_after_a_prompt_is_free() {
    assert!(agrees("", "Number: Sum 5", "Number:\n|Sum 5"));
    assert!(agrees("", "Number:\nSum 5", "Number: |Sum 5"));
    assert!(agrees("", "A: B: Sum 5", "A:\n|B:\n|Sum 5"));
    assert!(!agrees("", "Number: Sum 5", "Number:\n|Sum 6"));
    assert!(!agrees("", "Sum: 5", "|Sum:\n5"));
}

#[test]
fn numbers_agree_within_the_tolerance_and_words_must_still_match() {
    assert!(agrees("tolerance = 0.01", "area 0.30 m", "area .31 m"));
    assert!(agrees("relative_tolerance = 0.01", "1000", "1.005e3"));
    for printed in ["area 0.32 m", "Area 0.30 m", "area NaN m", "area -0.30 m", "area 0.30 m 1"] {
        assert!(!agrees("tolerance = 0.01", "area 0.30 m", printed), "{printed}");
    }
}

#[test]
fn spaces_case_and_order_can_be_ignored() {
    assert!(agrees("ignore_spaces = true\nignore_case = true", "a b\nc", "  A   b\n\nC"));
    assert!(agrees("ignore_order = true\ntolerance = 0.1", "10\n9\n2", "2\n9.95\n9"));
    assert!(!agrees("ignore_order = true", "a\na\nb", "a\nb\nb"));
}

#[test]
fn a_pattern_matches_whole_values() {
    assert!(agrees("patterns = ['5']", "", "15, then 5."));
    for printed in ["15", "50", "-5", "5.5", "0.5", "x5"] {
        assert!(!agrees("patterns = ['5']", "", printed), "{printed}");
    }
    assert!(agrees("patterns = ['5']\npartial = true", "", "15"));
    assert!(!agrees("patterns = ['1', '2']", "", "2 1"));
}

#[test]
fn a_result_is_marked_apart_from_its_wording() {
    let values = "result_values = '-?[0-9]+'\nlast = 1";
    assert!(agrees(values, "Sum: -12", "Give 2 numbers: |That makes -12!"));
    assert!(!agrees(values, "Sum: 12", "Sum: 112"));
    let rows = r"result_lines = '[ *]*\*'";
    assert!(agrees(rows, "Digits: Stars\n **\n *", "****\nGo: | **\n *"));
    assert!(agrees(rows, "Digits: Stars\n **\n *", "|Go:  **\n *"));
    assert!(!agrees(rows, "Stars\n**\n*", "|Go: ***\n*"));
    assert!(!agrees(rows, "Stars\n **\n *", "Go: |**\n*"));
}

#[test]
fn every_way_to_end_a_prompt_agrees_with_every_other() {
    for prompt in ["Enter a number:", "Width", ">", "Again (y/n)", "Sayı 1"] {
        for rest in ["Sum 5", "\nSum 5", "  indented", "\n\n"] {
            let ways =
                [" |", "|", "\n|", " \r\n|"].map(|end| format!("{prompt}{end}").repeat(2) + rest);
            for (reference, printed) in ways.iter().flat_map(|a| ways.iter().map(move |b| (a, b))) {
                assert!(agrees("", reference, printed), "{reference:?} {printed:?}");
                assert!(
                    !agrees("", reference, &format!("{printed}6")),
                    "{reference:?} {printed:?}"
                );
            }
        }
    }
    assert!(agrees("", "N: |Sum 5", "N: |\nSum 5"));
    assert!(!agrees("", "N: |Sum 5", "N:\n|\nSum 5"));
}

#[test]
fn a_prompt_is_known_where_the_program_did_not_wait() {
    assert!(agrees("", "Mark: |Mark: $Sum 5", "Mark:\n|Mark:\n$Sum 5"));
    assert!(agrees("", "Enter a: |Enter b: Sum 5", "Enter a:\n|Enter b:\nSum 5"));
    assert!(agrees("", "Enter a:\n|Enter b:\nSum 5", "Enter a: |Enter b: Sum 5"));
    assert!(agrees("", "Width |Height |Area 5", "||Width\nHeight\nArea 5"));
    // A Rust program that never flushes.
    assert!(agrees("", "A:\n|B:\n|Sum 5", "||A: B: Sum 5"));
    let unplaced = |text| Transcript { input_positions_known: false, ..run(text) };
    assert_eq!(mismatch("", "A:\n|B:\n|Sum 5", &unplaced("||A: B: Sum 5")), None);
    assert_eq!(mismatch("result_lines = 'Sum .*'", "A: |Sum 5", &unplaced("|Give: Sum 5")), None);
}

#[test]
fn a_result_that_comes_before_more_input_is_no_prompt() {
    assert!(!agrees("", "|2\n|4\n", "|2|4"));
    assert!(!agrees("", "|Case 1: yes\n|Case 2: no\n", "|Case 1: yes |Case 2: no "));
    assert!(!agrees("", "|a b |c d", "|a b\n|c d"));
    assert!(!agrees("", "Numbers:\n|odd\n|even\n", "Numbers:\n|odd|even"));
    assert!(!agrees("result_lines = '[0-9]+'", "|1\n|2\n", "|9\n|1\n2\n"));
}

#[test]
fn a_result_on_the_line_of_the_references_prompt_is_still_compared() {
    let rules = "result_lines = 'Name: .+'";
    for reference in ["Name: |Name: Bob", "Mark: |Mark: $Name: Bob", "A: |B: Name: Bob"] {
        assert!(agrees(rules, reference, "Who?\n|Name: Bob"), "{reference}");
        assert!(!agrees(rules, reference, "Who?\n|Name: Rob"), "{reference}");
        assert!(!agrees(rules, reference, ""), "{reference}");
    }
    assert!(!agrees("result_lines = 'prime'", "N: |prime", "N: |not prime"));
    assert!(agrees("ignore_order = true", "N: |a\nb", "N: |b\na"));
}

#[test]
fn a_number_is_read_whole() {
    assert!(agrees("tolerance = 0.01", "It is 5. Then 1000.30", "It is 5.0. Then 1000.31"));
    assert!(!agrees("tolerance = 0.01", "2432902008176640000", "2432902008176640001"));
    assert!(!agrees("tolerance = 0.01", &"9".repeat(50), &format!("{}8", "9".repeat(49))));
    assert!(agrees("tolerance = 0.01", "Has 5.00. Next: |Bye", "Has 5. Next:\n|Bye"));
    for (reference, printed) in [("-5", "-6"), ("3.14", "3.15"), ("25C", "26C")] {
        assert!(agrees("result_values = '[0-9]+'", reference, &format!("It is {reference}.")));
        assert!(!agrees("result_values = '[0-9]+'", reference, printed), "{printed}");
    }
    assert!(agrees("patterns = ['5', '^Bye$']", "", "It is 5cm.\nBye\nall"));
    assert!(!agrees("patterns = ['5']", "", "the 5th is 5e3"));
}

#[test]
fn a_fault_is_on_its_line_of_the_screen() {
    assert_eq!(mismatch("", "A: |B: |x\ny", &run("A: |B:\n|x\nz")).unwrap().line, Some(5));
}

#[test]
fn a_number_is_the_same_however_it_is_dressed() {
    let numbers = r"result_values = '-?[0-9]+(?:\.[0-9]+)?'";
    for (reference, right, wrong) in [
        ("2000.00", "2,000.00", "12,000.00"),
        ("1,234,567", "1234567", "1,234,568"),
        ("234", "234", "1,234"),
        ("100, 200, 300", "100,200,300", "100,200,301"),
        ("is 0.4 of 1.4", "is0.4 of 1.4", "is10.4 of 1.4"),
        ("is0.4 of 1.4", "is 0.4 of 1.4", "is0.5 of 1.4"),
        ("Sum 5", "Sum5", "Sum15"),
        ("Sum 5", "Q1 v1.0: 5", "Q1 v1.0: 6"),
        ("5 m", "5m2", "6m2"),
        ("12", "\x1b[1;31m12\x1b[0m", "\x1b[12m13"),
        ("-254.00", "-€254.00", "€254.00"),
        ("254.00", "£254.00", "-£254.00"),
        ("4.00", "4.0", "4.1"),
        ("10.33", "10.3333", "10.3"),
        ("10.333333333333334", "10.33", "10.3"),
        ("3", "3.0", "3.3"),
        ("09:05", "09:05", "9:5"),
    ] {
        assert!(agrees(numbers, reference, right), "{right}");
        assert!(!agrees(numbers, reference, wrong), "{wrong}");
    }
    let grouped = r"result_values = '€([0-9]{1,3}(?:,[0-9]{3})*\.[0-9]+)'";
    assert!(
        agrees(grouped, "It is €2,000.00", "€2,000.0")
            && !agrees(grouped, "€2,000.00", "€2,001.00")
    );
}

#[test]
fn a_run_that_was_cut_off_is_excused_only_for_what_is_missing() {
    let is_short = |printed| {
        let ending = crate::judge::transcript::Ending::Status(1);
        mismatch(r"result_lines = '\*+'", "***\n**", &Transcript { ending, ..run(printed) })
            .unwrap()
            .is_only_incomplete
    };
    assert!(["", "**", "***\n", "***\n*"].into_iter().all(is_short));
    assert!(!["****", "*\n", "*\nbye", "***\n**\n*"].into_iter().any(is_short));
}
