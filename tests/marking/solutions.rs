//! Every solution in `fixtures/solutions/EXERCISE/VERDICT/` gets the verdict that it is filed under,
//! and a snapshot pins the ids of the checks that it loses.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::common::{check, ids, labcheck, snapshot};

const KINDS: [&str; 6] = ["build", "logic", "edge", "wording", "chance", "source"];

fn entries(folder: PathBuf) -> impl Iterator<Item = (String, PathBuf)> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir());
    let named = entries.map(|path| (path.file_name().unwrap().to_str().unwrap().into(), path));
    named.collect::<BTreeSet<_>>().into_iter()
}

fn mark_all(exercise: &str, part: &str, wanted: impl Fn(&str) -> bool) {
    let (mut wrong, mut lost) = (Vec::new(), String::new());
    for (verdict, folder) in
        entries(crate::solution(exercise)).filter(|(verdict, _)| wanted(verdict))
    {
        for (name, path) in entries(folder) {
            // Uneven chances and rare faults need more runs than the others, which would only be slower.
            let needs_many = verdict == "chance" || name.contains("at-most");
            let result = check(exercise, path, &["--runs", if needs_many { "1000" } else { "80" }]);
            let checks = result["checks"].as_array().unwrap().iter();
            let kinds = |status: &str| -> BTreeSet<&str> {
                let kinds = checks
                    .clone()
                    .filter(|check| check["status"] == status)
                    .map(|check| check["kind"].as_str().unwrap());
                kinds.filter(|kind| KINDS.contains(kind)).collect()
            };
            let expected: BTreeSet<&str> =
                verdict.split('+').filter(|kind| KINDS.contains(kind)).collect();
            let may_skip = expected.contains("build") || expected.contains("logic");
            if kinds("failed") != expected || !(may_skip || kinds("skipped").is_empty()) {
                wrong.push(format!(
                    "{verdict}/{name}: failed {:?}, skipped {:?}",
                    kinds("failed"),
                    kinds("skipped")
                ));
            }
            lost += &format!("{verdict}/{name}\n");
            for status in ["failed", "skipped"] {
                let ids = ids(&result, status).join(" ");
                lost.extend(
                    (!ids.is_empty() && verdict != "build")
                        .then(|| format!("    {status}: {ids}\n")),
                );
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
    snapshot(&format!("lost-{exercise}{part}"), &lost);
}

#[test]
fn falling_stars() {
    mark_all("falling-stars", "", |_| true);
}

#[test]
fn papaz_kacti_with_rigged_chances() {
    mark_all("papaz-kacti", "-chance", |verdict| verdict == "chance");
}

#[test]
fn papaz_kacti_otherwise() {
    mark_all("papaz-kacti", "", |verdict| verdict != "chance");
}

#[test]
fn stack() {
    mark_all("stack", "", |_| true);
}

#[test]
fn war() {
    mark_all("war", "", |_| true);
}

#[test]
fn seeded_variants_as_cargo_projects() {
    mark_all("papaz-kacti-seeded", "", |_| true);
    mark_all("war-seeded", "", |_| true);
}

#[test]
fn every_exercise_is_listed_and_has_solutions() {
    let listed = crate::stdout(labcheck().arg("list"));
    let exercises: Vec<_> = entries(crate::solution("")).map(|(name, _)| name).collect();
    assert_eq!(exercises.len(), 6);
    assert!(exercises.iter().all(|name| listed.contains(&format!("{name} "))));
}
