//! However the reference is reworded it passes, and with one result changed it fails just that one.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::*;

const LABELS: [&[&str]; 4] = [
    &["Minimum", "min", "The lowest mark is", "Smallest one", "minumum"],
    &["Maximum", "MAX", "The highest mark was", "Your biggest"],
    &["Average", "mean", "On average you got", "Avarage mark"],
    &["Doubled", "Each mark doubled", "twice each"],
];
const VERDICTS: [[&str; 2]; 4] = [
    ["Fail", "Pass"],
    ["You have not passed.", "You have passed."],
    ["Result: FAILED", "Result: PASSED"],
    ["Sorry, that is a fail", "Well done, that is a pass"],
];

#[derive(Clone, Debug)]
struct Wording {
    banner: String,
    prompt: String,
    labels: Vec<&'static str>,
    mark: &'static str,
    between: &'static str,
    verdicts: [&'static str; 2],
    order: Vec<usize>,
    echoes: bool,
}

fn wordings() -> impl Strategy<Value = Wording> {
    let texts = (
        "([A-Z][a-z]{2,8} [0-9]{1,3}\n)?",
        "(Enter |Please type )?[a-z]{2,9}( [0-9])?(: |\\? |:\n|> )",
    );
    let marks = (
        select(&[": ", " = ", " -> ", " ", ":\t", "... "][..]),
        select(&[" ", ", ", " | ", ";"][..]),
    );
    let order = Just(vec![0, 1, 2, 3, 4]).prop_shuffle();
    (texts, LABELS.map(select).to_vec(), marks, select(&VERDICTS[..]), order, any::<bool>())
        .prop_map(|((banner, prompt), labels, (mark, between), verdicts, order, echoes)| Wording {
            banner,
            prompt,
            labels,
            mark,
            between,
            verdicts,
            order,
            echoes,
        })
}

/// `changed` is the result that is wrong on a fifth of the inputs.
fn marks(i: &Input, wording: &Wording, changed: Option<usize>) -> String {
    let Wording { banner, prompt, labels, mark, between, verdicts, order, echoes } = wording;
    let (all, off) =
        (sorted(i.list()), |result| i64::from(changed == Some(result) && i.n(1) % 5 == 0));
    let average = all.iter().sum::<i64>() as f64 / all.len() as f64;
    let values = [
        (all[0] + off(0)).to_string(),
        (all[all.len() - 1] - off(1)).to_string(),
        format!("{:.2}", average + off(2) as f64),
        join(i.list().iter().map(|it| 2 * it + off(3)), between),
    ];
    let line = |&result: &usize| match labels.get(result) {
        Some(label) => format!("{label}{mark}{}\n", values[result]),
        None => format!("{}\n", verdicts[usize::from((average >= 20.0) != (off(4) == 1))]),
    };
    let echo = pick(*echoes, format!("You typed {}\n", join(i.list(), between)), String::new());
    format!("{banner}{prompt}^{prompt}^{echo}{}", order.iter().map(line).collect::<String>())
}

#[test]
fn any_rewording_passes_and_any_changed_result_fails() {
    let (labels, order) = (LABELS.map(|it| it[0]).into(), (0..5).collect());
    let (banner, prompt) = (String::new(), "Marks: ".into());
    let own = Wording {
        banner,
        prompt,
        labels,
        mark: ": ",
        between: " ",
        verdicts: VERDICTS[0],
        order,
        echoes: false,
    };
    let source = format!("{own:?}");
    let lab =
        Lab::new(&counted, "number number number list verdict", &|i| marks(i, &own, None), &source);
    let config = Config { cases: 40, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let tried = runner.run(&(wordings(), 0..5usize), |(wording, changed)| {
        lab.right(&|i| marks(i, &wording, None));
        let expected: String = (0..5).map(|it| pick(it == changed, '-', '+')).collect();
        lab.gets(&expected, &|i| marks(i, &wording, Some(changed)));
        Ok(())
    });
    tried.unwrap();
}
