//! `[calls]`: functions and classes, marked from the reference alone.

mod author;
mod faults;
mod inputs;
mod students;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::{self, ids};

const FEW_RUNS: [&str; 2] = ["--runs", "30"];

fn lab(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/calls").join(name)
}

/// The reference with some of its text replaced, and the checks that it should then fail.
struct Change<'a> {
    edits: &'a [(&'a str, &'a str)],
    fails: &'a [&'a str],
}

/// Marks each change as one of a class, and gives the results.
#[track_caller]
fn assert_marked(name: &str, changes: &[Change]) -> Vec<Value> {
    let files = fs::read_dir(lab(name).join("reference")).unwrap().map(|entry| {
        let entry = entry.unwrap();
        (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
    });
    let files: Vec<(String, String)> = files.collect();
    let changed = changes.iter().map(|change| {
        let mut own: Vec<(&str, String)> = files.iter().map(|it| (&*it.0, it.1.clone())).collect();
        for (from, to) in change.edits {
            assert!(own.iter().any(|(_, text)| text.contains(from)), "{from}");
            own.iter_mut().for_each(|(_, text)| *text = text.replace(from, to));
        }
        own
    });
    let results = common::check_each(lab(name), changed, &FEW_RUNS);
    let mut wrong = Vec::new();
    for (result, Change { edits, fails }) in results.iter().zip(changes) {
        let mut lost =
            [ids(result, "failed"), ids(result, "skipped"), ids(result, "pending")].concat();
        lost.sort();
        if lost != *fails || result["attention"] != serde_json::json!([]) {
            let checks =
                result["checks"].as_array().unwrap().iter().filter(|it| it["status"] != "passed");
            let said: String = checks
                .map(|it| {
                    format!(
                        "{} {}: {}\n{}\n",
                        it["id"], it["status"], it["message"], it["evidence"]
                    )
                })
                .collect();
            wrong.push(format!("{edits:?} should fail {fails:?}:\n{said}{}", result["attention"]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    results
}

fn message<'a>(result: &'a Value, id: &str) -> &'a str {
    common::named(result, id)["message"].as_str().unwrap()
}
