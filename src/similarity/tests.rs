use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::result::WrongAnswer;

const LANGUAGES: [(&str, &str); 5] =
    [("python", "py"), ("java", "java"), ("c", "c"), ("cpp", "cpp"), ("rust", "rs")];

fn program(path: &str, text: &str) -> Program {
    let language = Language::of_path(path).unwrap();
    Program { language, files: vec![(path.into(), text.into())], behaviour: Behaviour::default() }
}

fn fixture(path: &str) -> Program {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/similar").join(path);
    program(path, &fs::read_to_string(file).unwrap())
}

fn independent() -> Vec<Program> {
    let names = ["ada", "bo", "cy", "di", "ed", "flo"];
    names.map(|name| fixture(&format!("python/independent/{name}.py"))).into()
}

/// These come first, and the six independent Python programs after them.
fn class_with(first: &[Program]) -> Vec<Program> {
    [first, &independent()].concat()
}

fn copied_pair() -> [Program; 2] {
    ["original", "disguised"].map(|name| fixture(&format!("python/{name}.py")))
}

fn entries(programs: &[Program]) -> Vec<Entry> {
    let entry = |(group, program): (usize, &Program)| {
        let (language, features) = (program.language, program.features());
        Entry { language, features, group, is_earlier: false, was_run: true }
    };
    programs.iter().enumerate().map(entry).collect()
}

fn ranked(programs: &[Program], given: &Given) -> (Vec<Match>, Vec<Cohort>) {
    rank(&Corpus::new(entries(programs), given))
}

fn flagged(programs: &[Program], given: &Given) -> Vec<(usize, usize)> {
    ranked(programs, given).0.iter().filter(|it| it.is_flagged).map(|it| (it.a, it.b)).collect()
}

fn score_of(programs: &[Program], pair: (usize, usize)) -> f64 {
    let matches = ranked(programs, &Given::default()).0;
    matches.iter().find(|it| (it.a, it.b) == pair).map_or(0.0, |it| it.score)
}

#[test]
fn no_disguise_takes_away_anything_that_tells_programs_apart_in_any_language() {
    for (folder, extension) in LANGUAGES {
        let [original, disguised] =
            ["original", "disguised"].map(|name| fixture(&format!("{folder}/{name}.{extension}")));
        let (kept, mut lost, mut all) = (disguised.features(), BTreeSet::new(), 0);
        features::of_source(original.language, &original.files, &mut |feature, _, tokens| {
            all += usize::from(feature.kind.tells_apart());
            if feature.kind.tells_apart() && !kept.contains(&feature) {
                lost.insert((
                    feature.kind,
                    Vec::from_iter(tokens.iter().map(|it| it.text)).join(" "),
                ));
            }
        });
        assert!(all > 80 && lost.is_empty(), "{folder} lost {lost:?} of {all}");
    }
}

#[test]
fn a_disguised_copy_is_first_and_is_the_only_pair_that_is_flagged() {
    let class = class_with(&copied_pair());
    let (matches, cohorts) = ranked(&class, &Given::default());
    assert!(matches[0].score > 0.9 && matches[1].score < 0.5, "{matches:?}");
    assert_eq!(flagged(&class, &Given::default()), [(0, 1)]);
    assert_eq!(cohorts[0].reliability, Reliability::CanTell);
    assert_eq!(cohorts[0].spread.iter().fold([0, 0], |a, b| [a[0] + b[0], a[1] + b[1]]), [8, 2]);
    assert_eq!(flagged(&class[1..], &Given::default()), []);
}

#[test]
fn a_ring_of_copies_does_not_hide_its_members() {
    let [original, disguised] = copied_pair();
    let class = class_with(&[vec![original; 3], vec![disguised; 3]].concat());
    let matches = ranked(&class, &Given::default()).0;
    assert_eq!(clusters(&matches), [[0, 1, 2, 3, 4, 5]]);
    assert_eq!(matches.iter().filter(|it| it.is_flagged).count(), 15);
}

#[test]
fn what_was_given_or_most_of_the_class_holds_counts_for_nothing() {
    let [original, _] = copied_pair();
    let mut given = Given::default();
    given.add_source(original.language, &original.files);
    let matches = ranked(&class_with(&[original.clone(), original.clone()]), &given).0;
    assert!(matches.iter().all(|it| it.a > 1), "{matches:?}");
    assert_eq!(score_of(&class_with(&vec![original; 7]), (0, 1)), 0.0);
}

#[test]
fn the_reference_counts_for_nothing_unless_it_has_been_handed_in() {
    let [reference, disguised] = copied_pair();
    let mut given = Given::default();
    given.add_reference(reference.language, &reference.files);
    let helpers = reference.files[0].1.split("def report").next().unwrap();
    let class = class_with(&[program("a.py", helpers), program("a.py", helpers)]);
    assert_eq!(flagged(&class, &Given::default()), [(0, 1)]);
    assert_eq!(flagged(&class, &given), []);

    let class = class_with(&[reference, disguised]);
    assert_eq!(flagged(&class, &given), [(0, 1)]);
    let corpus = Corpus::new(entries(&class), &given);
    assert!(Shared::of(&corpus, [(0, &class[0]), (1, &class[1])]).are_like_reference);
}

#[test]
fn a_small_task_or_a_small_class_cannot_tell() {
    let ways = ["2 * n", "n * 2", "n + n", "n << 1", "2 * n", "2 * n", "n + n", "2 * n", "n << 1"];
    let class = ways.map(|way| program("a.py", &format!("n = int(input())\nprint({way})\n")));
    let [original, _] = copied_pair();
    let few = [original.clone(), original, independent().remove(1)];
    for (class, why) in
        [(&class[..], Reliability::TaskTooSmall), (&few, Reliability::TooFewPrograms)]
    {
        let (matches, cohorts) = ranked(class, &Given::default());
        assert_eq!(cohorts[0].reliability, why);
        assert!(!matches.is_empty() && matches.iter().all(|it| !it.is_flagged));
    }
}

#[test]
fn two_programs_are_not_flagged_for_being_the_only_ones_in_their_language() {
    let class = class_with(&[fixture("java/original.java"), fixture("java/disguised.java")]);
    let (matches, cohorts) = ranked(&class, &Given::default());
    assert_eq!((matches[0].a, matches[0].b, matches[0].is_flagged), (0, 1, false));
    assert_eq!(cohorts[0].reliability, Reliability::TooFewPrograms);
}

#[test]
fn behaviour_counts_by_how_rare_it_is_and_flags_nobody_alone() {
    let wrong = |one: &mut Program| {
        let answers = (0..9).map(|input| WrongAnswer::new(&input.to_string(), "7", "7"));
        one.behaviour.wrong_answers.extend(answers);
    };
    let misspelt = |one: &mut Program| one.behaviour.words.extend(["heighest".into()]);
    for behave in [&wrong as &dyn Fn(&mut Program), &misspelt] {
        let scores = [0, 2, 3, 4].map(|holders| {
            let mut class = independent();
            class.iter_mut().take(holders).for_each(behave);
            assert_eq!(flagged(&class, &Given::default()), []);
            score_of(&class, (0, 1))
        });
        let [none, two, three, most] = scores;
        assert!(two > three && three > none && most == none, "{scores:?}");
    }
}

#[test]
fn a_group_is_not_compared_with_itself_nor_an_earlier_year_with_itself() {
    let pairs = |change: &dyn Fn(&mut [Entry])| {
        let mut entries = entries(&class_with(&copied_pair()));
        change(&mut entries);
        Vec::from_iter(
            rank(&Corpus::new(entries, &Given::default())).0.iter().map(|it| (it.a, it.b)),
        )
    };
    assert!(!pairs(&|all| all[1].group = 0).contains(&(0, 1)));
    assert_eq!(pairs(&|all| all[0].is_earlier = true)[0], (1, 0));
    let both = pairs(&|all| all[..2].iter_mut().for_each(|it| it.is_earlier = true));
    assert!(!both.is_empty() && both.iter().all(|(a, _)| *a > 1));
}

#[test]
fn a_copy_is_found_in_a_class_too_large_to_compare_every_pair() {
    let others = independent();
    let variant = |number: usize| {
        let own =
            (0..9).map(|line| format!("x = x * {} + {line}\n", (number * 37 + line * 11) % 997));
        program("a.py", &(others[number % 6].files[0].1.clone() + &String::from_iter(own)))
    };
    let ([original, disguised], mut class) = (copied_pair(), Vec::from_iter((0..200).map(variant)));
    class.insert(3, original);
    class.push(disguised);
    let first = ranked(&class, &Given::default()).0[0];
    assert_eq!((first.a, first.b, first.is_flagged), (3, 201, true));
}

#[test]
fn what_is_shared_is_highlighted_and_leads_to_its_line_in_the_other_program() {
    let class = class_with(&copied_pair());
    let corpus = Corpus::new(entries(&class), &Given::default());
    let shared = Shared::of(&corpus, [(0, &class[0]), (1, &class[1])]);
    let line = |number: usize| &shared.sides[1][0].lines[number - 1];
    assert_eq!(line(27).pieces, ["  ", "while j>0 and xs[j-1]>x", ":"]);
    assert_eq!(line(27).partner, Some((0, 5)));
    assert_eq!(line(5).pieces, ["  unused = math.floor(3.7) ** 2"]);
    assert_eq!(line(5).partner, None);
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn broken_source_is_still_shown_whole(
        language in 0..LANGUAGES.len(),
        edits in prop::collection::vec((0..600usize, "[\"'{}()é\\\\#/*\n\r\t İ]{0,3}"), 0..8),
    ) {
        let (folder, extension) = LANGUAGES[language];
        let mut broken = fixture(&format!("{folder}/original.{extension}"));
        let text = &mut broken.files[0].1;
        for (at, inserted) in edits {
            text.insert_str(text.floor_char_boundary(at), &inserted);
        }
        let corpus = Corpus::new(entries(&[broken.clone(), broken.clone()]), &Given::default());
        let shared = Shared::of(&corpus, [(0, &broken), (1, &broken)]);
        let shown = shared.sides[0][0].lines.iter().map(|line| line.pieces.concat());
        prop_assert!(shown.eq(broken.files[0].1.lines().map(str::trim_end)));
    }
}
