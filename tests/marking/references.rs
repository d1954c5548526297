//! The references' output on fixed inputs and seeds, and `judge` on saved runs.

use predicates::str::contains;

use super::stdout;
use crate::common::{folder, ids, labcheck, result_of, snapshot};

#[test]
fn each_reference_prints_what_it_always_has() {
    for (name, args) in [
        ("reference_falling_stars", &["falling-stars", "--input", "4858948200569652121"][..]),
        ("reference_papaz_kacti", &["papaz-kacti", "--seed", "42"]),
        (
            "reference_stack",
            &["stack", "--input", "push a 1\npush a 2\npeek a\npop a\npop a\nempty a\npop a"],
        ),
        (
            "reference_war",
            &["war", "--input", "cards 5C 5D\ncards 2C 3C\ncards AS KS\ncards 9H 4H\nplay"],
        ),
        ("reference_war_seeded", &["war-seeded", "--seed", "1"]),
    ] {
        let run = stdout(labcheck().arg("run").args(args));
        snapshot(name, &run.lines().take(60).collect::<Vec<_>>().join("\n"));
    }
}

fn judge(lab: &str, transcript: &str) -> serde_json::Value {
    result_of(labcheck().args(["judge", lab, "-"]).write_stdin(transcript))
}

#[test]
fn a_saved_game_is_accepted_until_its_winner_is_changed() {
    let game = stdout(labcheck().args(["run", "papaz-kacti", "--seed", "3"]));
    let result = judge("papaz-kacti", &game.replace('\n', "\r\n").replace("...", "…"));
    assert_eq!((&result["score"], &result["max_score"]), (&47.into(), &47.into()));
    let swapped = game.replace("1 Wins", "x").replace("2 Wins", "1 Wins").replace("-x", "-2 Wins");
    assert_eq!(ids(&judge("papaz-kacti", &swapped), "failed"), ["winner"]);
}

#[test]
fn saved_stars_are_judged_on_the_digits_that_were_typed() {
    let run = "Please enter 'falling stars' as string: 21\nFalling stars:\n21\n**\n*\n";
    assert_eq!(judge("falling-stars", run)["score"], 26);
    assert_eq!(ids(&judge("falling-stars", &run.replace("\n*\n", "\n *\n")), "failed"), ["grid"]);
    let file = folder(&[("run.txt", "**\n*\n")]);
    labcheck()
        .args(["judge", "falling-stars"])
        .arg(file.path().join("run.txt"))
        .assert()
        .code(2)
        .stderr(contains("--input"));
}
