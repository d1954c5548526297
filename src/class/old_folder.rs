//! Opens an output folder that has no `class.json`, as those from before `review` have not.
//!
//! Its `results.json` names the students and the checks, and its `history.json` their findings.

use std::path::Path;

use serde::Deserialize;

use super::examine::{Examined, Files, StoredFindings};
use super::history::History;
use super::{Class, Graded, Late, Moment, Outcomes, Store, Student, mark_book, store};
use crate::error::{Error, Result};
use crate::lab::{Lab, Scheme, SchemeCheck};
use crate::result::{Findings, Marks, Points};

#[derive(Deserialize)]
struct Results {
    students: Vec<Entry>,
    #[serde(default)]
    unmarked: Vec<Unmarked>,
}

#[derive(Deserialize)]
struct Entry {
    student: String,
    name: String,
    #[serde(flatten)]
    marks: Marks,
    ready: bool,
    zero: Option<String>,
    handed_in: Option<Moment>,
    late: Option<Late>,
}

#[derive(Deserialize)]
struct Unmarked {
    student: String,
    name: String,
    error: String,
}

pub fn read(root: &Path, lab: Option<&Lab>) -> Result<Graded> {
    let unusable = || {
        Error::Usage(format!(
            "{0} holds no marked class. Make one with:\n    labcheck grade LAB CLASS --out {0}",
            root.display()
        ))
    };
    let results = store::read_json::<Results>(&root.join("results.json"));
    let results = results.filter(|it| !it.students.is_empty()).ok_or_else(unusable)?;
    let scheme = scheme(root, &results.students, lab)?;
    let (history, mut class, mut outcomes) =
        (History::read(root), Class::default(), Outcomes::new());
    for entry in results.students {
        let record = history.students.get(&entry.student).ok_or_else(unusable)?;
        let findings = StoredFindings::read(root, &record.basis).ok_or_else(unusable)?.findings;
        let Marks { attention, pending_score, .. } = entry.marks;
        class.hold_zeros |= entry.zero.is_some()
            && !entry.ready
            && attention.is_empty()
            && pending_score == Points::ZERO;
        class.students.push(Student {
            handed_in: entry.handed_in,
            late: entry.late,
            known_penalty: Some(record.penalty),
            attention: attention.into_iter().filter(|it| is_of_download(it, &findings)).collect(),
            ..Student::new(&entry.student, &entry.name)
        });
        let is_absent =
            entry.zero.is_none() && findings.exercises.iter().all(|it| it.files.is_empty());
        let (basis, files) = (record.basis.clone(), Files::None);
        let examined = Examined { basis, files, fresh: false, is_absent, typed: None };
        outcomes.insert(entry.student, Ok(examined));
    }
    for Unmarked { student, name, error } in results.unmarked {
        class.students.push(Student::new(&student, &name));
        outcomes.insert(student, Err(error));
    }
    class.settle();
    for student in &class.students {
        if let Some(Ok(examined)) = outcomes.get_mut(&student.id) {
            let folder = format!("{}/{}-{}", Store::WORK, student.file, examined.work_code());
            if root.join(&folder).is_dir() {
                examined.files = Files::Unpacked(folder);
            }
        }
    }
    let mut graded = Graded::new(scheme, class, outcomes);
    graded.is_pieced_together = true;
    Ok(graded)
}

/// Whether a reason to look came from the download. The others are worked out again, from the
/// findings and the hand marks.
fn is_of_download(reason: &str, findings: &Findings) -> bool {
    let mut found = findings.exercises.iter().flat_map(|exercise| &exercise.attention);
    !found.any(|it| reason.ends_with(it)) && !mark_book::is_about_hand_marks(reason)
}

/// The results hold the whole scheme, apart from a rubric's steps, for which the lab is needed.
fn scheme(root: &Path, entries: &[Entry], given: Option<&Lab>) -> Result<Scheme> {
    let first = &entries[0].marks;
    let checks = || entries.iter().flat_map(|entry| &entry.marks.checks);
    let replayed = checks().find_map(|check| check.replay.as_ref()?.split(' ').nth(2));
    let argument = replayed.filter(|it| !it.starts_with('\'')).unwrap_or(&first.lab);
    let mut scheme = Scheme {
        name: first.lab.clone(),
        title: first.title.clone(),
        argument: argument.into(),
        exercises: first.exercises.iter().map(|it| (it.name.clone(), Vec::new())).collect(),
        full_mark: entries.iter().map(|entry| entry.marks.max_score).max().unwrap_or_default(),
        ..Scheme::default()
    };
    entries.iter().for_each(|entry| add_checks(&mut scheme, &entry.marks));
    if !first.rubric.is_empty() {
        let beside = |name: &str| root.join("..").join(name).to_string_lossy().into_owned();
        let places = [argument.into(), beside(argument), first.lab.clone(), beside(&first.lab)];
        let found = given.cloned().into_iter().chain(places.iter().flat_map(|it| Lab::open(it)));
        let lines = Vec::from_iter(first.rubric.iter().map(|line| (&line.id, line.max_score)));
        let fits = |lab: &Lab| {
            lab.name == first.lab
                && lab.spec.rubric.iter().map(|it| (&it.id, it.points)).eq(lines.clone())
        };
        scheme.rubric = found.into_iter().find(fits).map(|lab| lab.spec.rubric).ok_or_else(|| {
            Error::Usage(format!(
                "{} does not hold the rubric of {}. Give the lab that it was marked with as --lab.",
                root.display(),
                first.lab
            ))
        })?;
    }
    Ok(scheme)
}

fn add_checks(scheme: &mut Scheme, marks: &Marks) {
    for check in &marks.checks {
        let Some((group, id)) = check.id.split_once('/') else { continue };
        let (checks, language) = match scheme.exercises.iter().position(|(name, _)| name == group) {
            Some(at) => {
                (&mut scheme.exercises[at].1, marks.exercises.get(at).map(|it| it.language))
            }
            None => (&mut scheme.own_checks, None),
        };
        let at = checks.iter().position(|it| it.id == id).unwrap_or_else(|| {
            checks.push(SchemeCheck {
                id: id.into(),
                title: check.title.clone(),
                kind: check.kind,
                points: check.max_score,
                hint: None,
                hidden: check.hidden,
                languages: Vec::new(),
            });
            checks.len() - 1
        });
        let SchemeCheck { hint, languages, .. } = &mut checks[at];
        *hint = hint.take().or(check.hint.clone());
        languages.extend(language.filter(|it| !languages.contains(it)));
    }
}
