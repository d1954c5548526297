//! Joins the work of several markers, each of whom marked a copy of one output folder.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::decisions::{Decision, Decisions, Edit, Subject, Value};
use super::similar::Similar;
use super::{Graded, MarkBook, Store, hand, history, shard};
use crate::error::{Doing, Error, Result};
use crate::submission::enclosed;
use crate::text;

/// Adds to `store` what was decided in each of `others`, which is a folder or a file of decisions.
/// An empty store first becomes a copy of the first folder. Also gives how many decisions were new.
pub fn join(others: &[PathBuf], store: &Store) -> Result<(Graded, usize)> {
    store.lock_reports()?;
    let is_empty = !store.path("results.json").exists();
    let first = others.iter().find(|other| other.is_dir()).filter(|_| is_empty);
    let graded = whole(first.map_or(store.root(), PathBuf::as_path))?;
    let require_lab = |other: &Path, lab: &String| match &graded.scheme.name {
        own if own == lab => Ok(()),
        own => {
            Err(Error::Usage(format!("{} is of the lab {lab}, and not of {own}", other.display())))
        }
    };
    let mut books = Vec::new();
    for other in others.iter().filter(|other| other.is_dir()) {
        let theirs = whole(other)?;
        require_lab(other, &theirs.scheme.name)?;
        books.push((other, MarkBook::open(theirs.into(), other)?));
    }
    if let Some(first) = first {
        shard::copy(first, &graded.outcomes, store)?;
        let of_similarity = graded.similar.iter().flat_map(Similar::files);
        for name in &Vec::from_iter(
            of_similarity
                .filter(|it| enclosed(it).is_some())
                .chain([hand::FILE, history::FILE].map(String::from)),
        ) {
            let (from, to) = (first.join(name), store.path(name));
            if from.exists() && !to.exists() {
                store.write(
                    name,
                    &fs::read(&from).doing(format_args!("read {}", from.display()))?,
                )?;
            }
        }
    }
    let (ours, mut new) = (MarkBook::open(graded.clone().into(), store.root())?, Vec::new());
    for file in others.iter().filter(|other| !other.is_dir()) {
        let theirs = Decisions::read(file)?;
        theirs.all().last().map_or(Ok(()), |latest| require_lab(file, &latest.lab))?;
        new.extend_from_slice(theirs.all());
    }
    for (folder, theirs) in books {
        new.extend_from_slice(theirs.decisions.all());
        new.extend(from_sheet(&theirs, &sheet_of(folder), &ours));
    }
    // Decisions that they made from our own sheet, in an earlier merge, are dropped: the sheet is newer.
    let (mut ids, our_sheet) = (HashSet::new(), sheet_of(store.root()));
    let has_namesake = others.iter().any(|other| other.is_dir() && sheet_of(other) == our_sheet);
    new.retain(|it| (it.by != our_sheet || has_namesake) && ids.insert(it.id.clone()));
    Ok((graded, ours.decisions.save(new)?))
}

fn whole(folder: &Path) -> Result<Graded> {
    match Graded::read(folder, None)? {
        graded if graded.is_pieced_together => Err(Error::Usage(format!(
            "{} is from an earlier labcheck. Run `labcheck grade` into it once, and then merge.",
            folder.display()
        ))),
        graded => Ok(graded),
    }
}

/// Who the decisions are by that were made from a folder's sheet.
fn sheet_of(folder: &Path) -> String {
    let folder = folder.canonicalize().unwrap_or(folder.into());
    format!("{}/{}", folder.file_name().unwrap_or_default().display(), hand::FILE)
}

/// Decisions that bring in what their sheet has and ours has never had, so that neither sheet is
/// written to. They replace those that an earlier merge made from the same sheet.
fn from_sheet(theirs: &MarkBook, by: &str, ours: &MarkBook) -> Vec<Decision> {
    let mut decisions = Vec::new();
    for student in &theirs.graded.class.students {
        let Some(examined) = theirs.graded.examined(student) else { continue };
        let ledgers = theirs.ledgers(student);
        let is_overruled = |(subject, value): &(Subject, Value)| {
            let current = ledgers.current(&theirs.decisions, subject);
            current.iter().any(|it| it.edit.over_sheet.as_ref() == Some(value))
        };
        let mut cells = theirs.row(student).cells();
        cells.retain(|cell| !ours.has_had(student, cell) && !is_overruled(cell));
        let cells = BTreeMap::from_iter(cells);
        let earlier = ours.decisions.history(Some(&ledgers.own)).filter(|it| it.by == by);
        let earlier = BTreeMap::from_iter(earlier.map(|it| (&it.edits[0].subject, it)));
        for subject in BTreeSet::from_iter(cells.keys().chain(earlier.keys().copied())) {
            let (value, earlier) = (cells.get(subject), earlier.get(subject));
            if value == earlier.and_then(|it| it.edits[0].value.as_ref()) {
                continue;
            }
            let edit = Edit {
                student: Some(ledgers.own.clone()),
                work: theirs.marked_on(student, examined),
                replaces: earlier.iter().map(|it| it.id.clone()).collect(),
                ..Edit::of_class(subject.clone(), value.cloned())
            };
            // The same cell gives the same id, wherever it is merged.
            let id =
                format!("sheet-{:016x}", text::hash(serde_json::to_vec(&edit).unwrap_or_default()));
            decisions.push(Decision::new(id, &ours.graded.scheme.name, by, vec![edit]));
        }
    }
    decisions
}
