//! Rare faults are found and replayed, and the same work always gets the same checks.

use super::solutions::mark_together;
use super::{replay, solution};
use crate::common::{check, ids, named};

#[test]
fn a_fault_in_one_deal_of_4000_is_found_in_30_runs_and_replays() {
    let result = check(
        "papaz-kacti",
        solution("papaz-kacti/edge/java-draws-before-looking"),
        &["--runs", "30"],
    );
    let failed = named(&result, "empty-start");
    assert!(failed["message"].as_str().unwrap().contains("This is rare: none of 21 fair runs"));
    assert!(result["exercises"][0]["situations"]["empty-start"].as_u64().unwrap() > 0);
    assert!(replay(failed).contains("^^^ papaz-kacti/empty-start: the program crashed"));
}

#[cfg(unix)]
#[test]
#[ignore = "builds four programs 20 times"]
fn rust_and_cpp_reach_the_rare_deal_within_100_runs_under_each_of_20_seeds() {
    let names = ["rust-shuffles", "rust-draws-before-looking", "cpp", "cpp-draws-before-looking"];
    let wanted = |path: &str| names.contains(&path.split_once('/').unwrap().1);
    for seed in 0..20 {
        let options = ["--runs", "100", "--seed", &seed.to_string()];
        let results = mark_together("papaz-kacti", &solution("papaz-kacti"), wanted, &options);
        assert_eq!(results.len(), names.len());
        for (name, result) in results {
            let failed = Vec::from_iter(name.starts_with("edge/").then_some("empty-start"));
            assert_eq!(ids(&result, "failed"), failed, "{name} under seed {seed}");
            assert_eq!(result["runs"], 100, "{name} under seed {seed}");
        }
    }
}

#[test]
fn a_replay_marks_the_faulty_line() {
    let result =
        check("papaz-kacti", solution("papaz-kacti/logic/java-loser-is-named"), &["--runs", "5"]);
    assert!(replay(named(&result, "winner")).contains(" Wins!\n^^^ papaz-kacti/winner: "));
}

#[test]
fn programs_that_retry_shuffle_or_make_new_generators_are_never_blamed() {
    let names = ["java-retries-dealt-cards", "java-shuffles", "java-new-generator-per-draw"];
    let wanted = |path: &str| names.iter().any(|name| path == format!("correct/{name}"));
    let results = mark_together("papaz-kacti", &solution("papaz-kacti"), wanted, &["--seed", "7"]);
    assert_eq!(results.len(), names.len());
    for (name, result) in results {
        assert_eq!((ids(&result, "failed"), &result["runs"]), (vec![], &1000.into()), "{name}");
    }
}

#[test]
fn marking_at_the_same_time_in_any_mode_gives_identical_checks() {
    for name in ["chance/java-always-last", "edge/python-shuffles", "logic/c-turn-never-changes"] {
        let mark = |mode| {
            check(
                "papaz-kacti",
                solution("papaz-kacti").join(name),
                &["--runs", "40", "--confinement", mode],
            )
        };
        let [one, two, three] = std::thread::scope(|scope| {
            ["namespaces", "landlock", "none"]
                .map(|mode| scope.spawn(move || mark(mode)))
                .map(|marking| marking.join().unwrap())
        });
        assert!(!ids(&one, "failed").is_empty());
        assert_eq!((&one["checks"], &two["checks"]), (&two["checks"], &three["checks"]), "{name}");
    }
}
