//! Every solution in `fixtures/solutions/EXERCISE/VERDICT/` gets the verdict that it is filed under,
//! and a snapshot pins the ids of the checks that it loses. Failing inputs are shrunk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::{copy, grade, ids, labcheck, named, snapshot};

const KINDS: [&str; 6] = ["build", "logic", "edge", "wording", "chance", "source"];

fn entries(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let named = paths.map(|path| (path.file_name().unwrap().to_str().unwrap().into(), path));
    named.collect::<BTreeSet<_>>().into_iter()
}

/// Each result by its `VERDICT/NAME`. They are marked as one class, which shares a compiler.
pub fn mark_together(
    lab: &str,
    solutions: &Path,
    wanted: impl Fn(&str) -> bool,
    options: &[&str],
) -> BTreeMap<String, Value> {
    let class = tempfile::tempdir().unwrap();
    for (verdict, folder) in entries(solutions) {
        for (name, path) in entries(&folder).filter(|(it, _)| wanted(&format!("{verdict}/{it}"))) {
            copy(&path, &class.path().join(format!("{verdict} {name}")));
        }
    }
    let results = grade(lab, class.path(), options).into_iter();
    results.map(|(student, result)| (student.replace(' ', "/"), result)).collect()
}

/// Uneven chances and rare faults need more runs than the others, which would only be slower.
fn runs_for(path: &str) -> &'static str {
    match path {
        "logic/java-at-most-20-draws" => "1000",
        "chance/java-never-last" | "chance/java-rounds-the-position" => "500",
        _ if path.starts_with("chance/") => "100",
        _ => "40",
    }
}

/// Marks the solutions whose `runs_for` is among `runs`, and snapshots the checks that they lose as
/// `lost-<name>`.
fn mark(exercise: &str, runs: &[&str], name: &str) -> BTreeMap<String, Value> {
    let (mut wrong, mut lost) = (Vec::new(), String::new());
    let marked = |runs: &&str| {
        let wanted = |path: &str| runs_for(path) == *runs;
        mark_together(exercise, &super::solution(exercise), wanted, &["--runs", runs])
    };
    let results: BTreeMap<_, _> = runs.iter().flat_map(marked).collect();
    for (path, result) in &results {
        let checks = result["checks"].as_array().unwrap().iter();
        let kinds = |status: &str| -> BTreeSet<&str> {
            let checks = checks.clone().filter(|check| check["status"] == status);
            checks
                .map(|check| check["kind"].as_str().unwrap())
                .filter(|it| KINDS.contains(it))
                .collect()
        };
        let verdict = path.split('/').next().unwrap();
        let expected: BTreeSet<&str> =
            verdict.split('+').filter(|kind| KINDS.contains(kind)).collect();
        let may_skip = expected.contains("build") || expected.contains("logic");
        let [failed, skipped, pending] = ["failed", "skipped", "pending"].map(kinds);
        if failed != expected || !(may_skip || skipped.is_empty()) || !pending.is_empty() {
            wrong.push(format!(
                "{path}: failed {failed:?}, skipped {skipped:?}, pending {pending:?}"
            ));
        }
        if verdict != "build" {
            assert_eq!(result["exercises"][0]["way"], "fast", "{path} is an ordinary program");
        }
        lost += &format!("{path}\n");
        for status in
            ["failed", "skipped"].into_iter().filter(|it| *it == "failed" || verdict != "build")
        {
            let ids = ids(result, status).join(" ");
            lost.extend((!ids.is_empty()).then(|| format!("    {status}: {ids}\n")));
        }
    }
    assert_eq!(wrong, [""; 0]);
    snapshot(&format!("lost-{name}"), &lost);
    results
}

fn mark_all(exercise: &str) -> BTreeMap<String, Value> {
    mark(exercise, &["40"], exercise)
}

/// The input that is shown for a failed check.
fn shrunk<'a>(result: &'a Value, id: &str) -> &'a str {
    named(result, id)["input"].as_str().unwrap()
}

#[test]
fn falling_stars() {
    assert_eq!(shrunk(&mark_all("falling-stars")["logic/java-stops-at-eight"], "grid"), "9");
}

#[test]
fn papaz_kacti_with_rigged_chances_and_rare_faults() {
    mark("papaz-kacti", &["100", "500", "1000"], "papaz-kacti-many-runs");
}

#[test]
fn papaz_kacti_otherwise() {
    mark_all("papaz-kacti");
}

#[test]
fn stack() {
    let results = mark_all("stack");
    assert_eq!(shrunk(&results["logic/java-push-returns-null"], "push").lines().count(), 2);
}

#[test]
fn war() {
    let results = mark_all("war");
    let deck = shrunk(&results["logic/java-ace-is-low"], "higher-card");
    assert!(deck.lines().nth(1).unwrap().split(' ').count() <= 4 + 4, "{deck}");
}

#[test]
fn seeded_variants_as_cargo_projects() {
    mark_all("papaz-kacti-seeded");
    mark_all("war-seeded");
}

/// Some of them need a supervisor to tell when their threads wait.
#[cfg(target_os = "linux")]
#[test]
fn unusual_programs_fail_only_the_checks_that_they_are_filed_under() {
    let solutions = Path::new("fixtures/unusual/solutions");
    for (path, result) in mark_together("fixtures/unusual", solutions, |_| true, &[]) {
        let filed = path.split('/').next().unwrap().replace("correct", "");
        assert_eq!(ids(&result, "failed").join("+"), filed, "{path}: {result:#}");
        assert_eq!(result["attention"], serde_json::json!([]), "{path}");
        assert_eq!(result["score"] == 2, filed.is_empty(), "{path}");
    }
}

/// The library's own tests do the same for the other languages, with no supervisor.
#[cfg(target_os = "linux")]
#[test]
fn python_gets_the_same_checks_from_a_fork_server_and_the_plain_way() {
    for exercise in ["falling-stars", "papaz-kacti"] {
        let [fast, plain] = [&["--runs", "4"][..], &["--runs", "4", "--plain"]].map(|options| {
            let results = mark_together(
                exercise,
                &super::solution(exercise),
                |it| it.contains("python"),
                options,
            );
            let statuses =
                |result| ["passed", "failed"].map(|status| ids(result, status).join(" "));
            (
                results.values().map(statuses).collect::<Vec<_>>(),
                results.values().next().unwrap()["exercises"][0]["way"].clone(),
            )
        });
        assert_eq!((fast.0, fast.1, plain.1), (plain.0, "fast".into(), "plain".into()));
    }
}

#[test]
fn every_exercise_is_listed_and_has_solutions() {
    let listed = super::stdout(labcheck().arg("list"));
    let exercises: Vec<_> =
        entries(&super::solution("")).filter(|it| it.1.is_dir()).map(|it| it.0).collect();
    assert_eq!(exercises.len(), 6);
    assert!(exercises.iter().all(|name| listed.contains(&format!("{name} "))));
}
