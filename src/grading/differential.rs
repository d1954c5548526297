//! Every fixture gives the same runs and the same faults in the fast way and the plain way.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{Outcome, Plan, Settings, bench, prepare};
use crate::judge::Trial;
use crate::judge::trial::{Strategy, Stretch};
use crate::lab::Lab;
use crate::result::Way;
use crate::runner::{Confinement, Machine, Options};
use crate::submission::Submission;

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    std::collections::BTreeSet::from_iter(paths).into_iter()
}

/// All that a verdict is made from.
fn verdict_inputs(Outcome { transcript, said, faults, .. }: Outcome) -> String {
    let faults: Vec<_> = faults.iter().map(|(payer, it)| (payer, &it.message, &it.place)).collect();
    // With no supervisor, only a warm JVM can tell where a line was typed.
    format!("{faults:?}\n{said:?}\n{}", transcript.output.escape_ascii())
}

/// A test's program cannot be its own supervisor, so nothing is confined, and Python has no fast way.
static MACHINE: LazyLock<Machine> = LazyLock::new(|| {
    Machine::new(Options { confinement: Some(Confinement::None), plain: false }).unwrap()
});

fn assert_both_ways_agree(name: &str) {
    let (lab, settings) = (Lab::open(name).unwrap(), Settings::new(0, None));
    let solutions = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/solutions").join(name);
    let paths = entries(&solutions).filter(|it| !it.ends_with("build")).flat_map(|it| entries(&it));
    for (index, path) in paths.filter(|it| !it.to_string_lossy().contains("/python")).enumerate() {
        let (exercise, submission) = (&lab.exercises[0], Submission::read(&path).unwrap());
        let prepared = prepare(exercise, &[], &submission, &MACHINE).unwrap();
        let (mut program, language) =
            (prepared.program.ok().unwrap(), prepared.source.unwrap().language);
        let bench = bench(exercise, language, &mut *program, &settings, &MACHINE).unwrap();
        let mut plan = Plan::new(bench, 0).unwrap();
        let steering = vec![Stretch { start: 0, length: 26, strategy: Strategy::Repeat(0) }];
        let steering = if plan.steers() && index % 2 == 0 { steering } else { Vec::new() };
        let trial = Trial { steering, ..plan.trial(index).unwrap() };
        let [fast, plain] = [Way::Fast, Way::Plain].map(|way| {
            assert!(plan.bench.program.switch(way), "{} has no {way:?} way", path.display());
            // The fast way runs it after another trial, which must leave nothing behind.
            if way == Way::Fast {
                let other = plan.trial(index + 50).unwrap();
                plan.bench.run(&other).unwrap();
            }
            verdict_inputs(plan.bench.run(&trial).unwrap())
        });
        assert_eq!(fast, plain, "{}", path.display());
    }
}

#[test]
fn falling_stars() {
    assert_both_ways_agree("falling-stars");
}

#[test]
fn papaz_kacti() {
    assert_both_ways_agree("papaz-kacti");
    assert_both_ways_agree("papaz-kacti-seeded");
}

#[test]
fn stack() {
    assert_both_ways_agree("stack");
}

#[test]
fn war() {
    assert_both_ways_agree("war");
    assert_both_ways_agree("war-seeded");
}
