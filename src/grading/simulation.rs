//! Whole gradings of simulated Papaz Kaçtı players, to measure the chance checks.

use super::{Bench, Settings, judge_runs};
use crate::error::Result;
use crate::exercises;
use crate::judge::Dice;
use crate::judge::exchange::{Launch, Program, Recording, Session};
use crate::lab::{Exercise, Lab};
use crate::language::Language;
use crate::result::{ExerciseFindings, Kind, Status};

/// Picks a position in a sorted hand, whose King is last.
type Draw = fn(&mut Dice, &[u8]) -> usize;

const FAIR: Draw = |dice, hand| dice.below(hand.len());
const RIGGED: [(&str, Draw); 5] = [
    ("always the first card", |_, _| 0),
    ("never the first card", |dice, hand| hand.len() - 1 - dice.below((hand.len() - 1).max(1))),
    ("never the last card", |dice, hand| dice.below((hand.len() - 1).max(1))),
    ("only the first half", |dice, hand| dice.below(hand.len().div_ceil(2))),
    ("first and last half as often", |dice, hand| {
        dice.below((2 * hand.len() - 2).max(1)).div_ceil(2).min(hand.len() - 1)
    }),
];

struct Player(Draw);

impl Program for Player {
    fn start(&mut self, launch: &Launch) -> Result<Box<dyn Session + '_>> {
        let mut game = String::new();
        exercises::play_papaz(&mut Dice::new(launch.trial.seed), self.0, &mut game);
        Ok(Box::new(Recording(game.into())))
    }
}

/// The lab with only its 700 fair games, which are all that count for chance.
fn fair_part() -> Exercise {
    let mut exercise = Lab::open("papaz-kacti").unwrap().exercises.remove(0);
    exercise.spec.referee.as_mut().unwrap().steer = Some(false);
    (exercise.spec.runs, exercise.spec.wording) = (Some(700), None);
    exercise
}

fn is_accused(exercise: &Exercise, draw: Draw, seed: u64) -> bool {
    let referee =
        exercises::referee("papaz-kacti", &exercise.spec.referee.as_ref().unwrap().settings);
    let (mut player, mut findings) = (Player(draw), ExerciseFindings::new("", Language::Java));
    let bench =
        Bench::new(exercise, Language::Java, &mut player, referee.ok(), Box::new(|_, _| Ok(None)));
    judge_runs(bench.unwrap(), &Settings::new(seed, None), &[], &mut findings).unwrap();
    let mut chance = exercise.checks.iter().filter(|check| check.kind == Kind::Chance);
    chance.any(|check| findings.verdicts[&check.id].status == Status::Failed)
}

/// In how many gradings, under the seeds from 0, the player is accused.
fn accused(draw: Draw, gradings: u64) -> u64 {
    let cores = std::thread::available_parallelism().unwrap().get();
    let share = |first: usize| {
        let exercise = fair_part();
        let seeds = (first as u64..gradings).step_by(cores);
        seeds.filter(|&seed| is_accused(&exercise, draw, seed)).count() as u64
    };
    std::thread::scope(|scope| {
        let shares: Vec<_> = (0..cores).map(|first| scope.spawn(move || share(first))).collect();
        shares.into_iter().map(|share| share.join().unwrap()).sum()
    })
}

#[test]
fn a_fair_player_is_not_accused_and_a_slightly_rigged_one_is() {
    let exercise = fair_part();
    assert!(!is_accused(&exercise, FAIR, 0));
    assert!(is_accused(&exercise, RIGGED[4].1, 0));
}

#[test]
#[ignore = "takes long; GRADINGS sets how many"]
fn false_alarms_and_power() {
    let gradings = std::env::var("GRADINGS").map_or(20, |count| count.parse().unwrap());
    for (name, draw) in RIGGED {
        let (caught, tried) = (accused(draw, gradings / 100 + 1), gradings / 100 + 1);
        println!("{name}: caught in {caught} of {tried} gradings");
        assert_eq!(caught, tried);
    }
    let alarms = accused(FAIR, gradings);
    println!("fair: {alarms} false alarms in {gradings} gradings");
    assert_eq!(alarms, 0);
}
