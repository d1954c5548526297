//! What the exercises' tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::judge::exchange::{Exchange, Launch, Program};
use crate::judge::referee::Observations;
use crate::judge::transcript::Transcript;
use crate::judge::{Referee, Run, Trial};
use crate::language::Language;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

pub fn refereed(
    referee: &mut dyn Referee,
    program: &mut dyn Program,
    trial: &Trial,
) -> (Transcript, Observations) {
    let exchange = Exchange::new(program.start(&Launch::of(trial)).unwrap(), 1 << 24);
    let mut run = Run::new(exchange, trial, Language::Java);
    referee.judge(&mut run).unwrap();
    run.close().unwrap()
}
