//! The package's example submissions as `solutions/`, and its included code as `[program]`'s.

use std::collections::BTreeMap;

use super::package::Package;
use super::problem::{Problem, language_of};
use super::settings::Settings;
use super::{UniqueNames, listed, unusable};
use crate::author::new::{Files, has_program};
use crate::error::Result;
use crate::language::Language;
use crate::text;

const ACCEPTED: &str = "accepted";
/// Folders whose submissions all fail some case.
const REJECTED: [&str; 6] = [
    "wrong_answer",
    "time_limit_exceeded",
    "run_time_error",
    "partially_accepted",
    "rejected",
    "brute_force",
];
const SETTINGS: &str = "submissions/submissions.yaml";

pub struct Solution {
    /// Its path in the package.
    pub origin: String,
    /// Its path in the lab. It is always a folder, since a Java file must keep its name.
    pub folder: String,
    pub is_accepted: bool,
    pub files: Files,
}

impl Solution {
    pub fn files_in(&self, folder: &str) -> Files {
        self.files.iter().map(|(path, bytes)| (format!("{folder}/{path}"), bytes.clone())).collect()
    }
}

pub fn solutions(
    package: &Package,
    problem: &Problem,
    notes: &mut Vec<String>,
) -> Result<Vec<Solution>> {
    let (mut solutions, mut names) = (Vec::new(), UniqueNames::default());
    let (mut foreign, mut unlabelled) = (Vec::new(), Vec::new());
    for verdict in package.names_in("submissions") {
        let folder = format!("submissions/{verdict}");
        let is_accepted = verdict == ACCEPTED;
        if !is_accepted && !REJECTED.contains(&verdict) {
            unlabelled.extend((folder != SETTINGS).then_some(folder));
            continue;
        }
        for name in package.names_in(&folder) {
            let origin = format!("{folder}/{name}");
            let alone = package.files.get(&origin).map(|bytes| (name, bytes));
            let files = alone.into_iter().chain(package.under(&origin));
            let files: Files =
                files.map(|(path, bytes)| (usual_name(path), bytes.clone())).collect();
            if !files.iter().any(|(path, bytes)| can_run(path, bytes, problem)) {
                foreign.push(format!("{verdict}/{name}"));
                continue;
            }
            let name = name.replace('.', "-");
            let folder = match is_accepted {
                true => format!("solutions/correct/{}", names.claim(&name)),
                false => format!("solutions/wrong/{}", names.claim(&format!("{verdict}-{name}"))),
            };
            solutions.push(Solution { origin, folder, is_accepted, files });
        }
    }
    for (what, names) in [
        ("Submissions that are left out, in languages that the lab lacks", foreign),
        ("Submissions that are left out, with no verdict that labcheck knows", unlabelled),
    ] {
        notes.extend((!names.is_empty()).then(|| format!("{what}: {}.", listed(names))));
    }
    if Settings::read(package, SETTINGS)?.keys().next().is_some() {
        notes.push(format!(
            "{SETTINGS} is not carried over: a submission's folder gives its verdict."
        ));
    }
    Ok(solutions)
}

/// The format has a few endings that labcheck would take for another language, or for none.
fn usual_name(path: &str) -> String {
    match path.rsplit_once('.') {
        Some((stem, "C" | "c++")) => format!("{stem}.cpp"),
        Some((stem, "py3")) => format!("{stem}.py"),
        _ => path.into(),
    }
}

fn can_run(path: &str, bytes: &[u8], problem: &Problem) -> bool {
    let first = text::decode(bytes.split(|&byte| byte == b'\n').next().unwrap_or_default());
    let is_allowed = |it| problem.languages.is_empty() || problem.languages.contains(&it);
    Language::of_path(path).is_some_and(is_allowed)
        && !(first.starts_with("#!") && first.contains("python2"))
}

/// The included files' paths in the lab, for `support` and `data` under `[program]`.
#[derive(Default)]
pub struct Included {
    pub support: Vec<String>,
    pub data: Vec<String>,
}

pub fn add_included(
    package: &Package,
    files: &mut Files,
    notes: &mut Vec<String>,
) -> Result<Included> {
    let (mut included, mut left_out) = (Included::default(), Vec::new());
    // A lab has one file of each name, for all languages.
    let mut taken = BTreeMap::new();
    let mut codes = Vec::from_iter(package.names_in("include"));
    codes.sort_by_key(|code| *code == "default");
    for code in codes {
        let folder = format!("include/{code}");
        if code != "default" && language_of(code).is_none() {
            left_out.push(folder);
            continue;
        }
        for (path, bytes) in package.under(&folder) {
            let name = usual_name(path);
            if has_program(&Files::from([(name.clone(), bytes.clone())]))? {
                return Err(unusable(format!(
                    "no lab was made, since {folder}/{path} is a main program that calls the \
                     student's code.\nA lab can call functions itself: see docs/calls.md."
                )));
            }
            if name.contains('/') || *taken.entry(name.clone()).or_insert(bytes) != bytes {
                left_out.push(format!("{folder}/{path}"));
            } else if files.insert(format!("include/{name}"), bytes.clone()).is_none() {
                let is_source = Language::is_source(&name);
                let key = if is_source { &mut included.support } else { &mut included.data };
                key.push(format!("include/{name}"));
            }
        }
    }
    if !left_out.is_empty() {
        notes.push(format!(
            "Included files that are left out, for their language, their folder or a name that is \
             taken: {}.",
            listed(left_out)
        ));
    }
    Ok(included)
}
