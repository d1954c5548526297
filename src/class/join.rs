//! Joins the work of several markers, each of whom marked a copy of one output folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::decisions::{Decision, Decisions, Edit, Subject, Value};
use super::{Graded, MarkBook, Store, hand, history, shard};
use crate::error::{Doing, Error, Result};
use crate::text;

/// Adds to `store` what was decided in each of `others`, which is a folder or a file of decisions.
/// An empty store first becomes a copy of the first folder. Also gives how many decisions were new.
pub fn join(others: &[PathBuf], store: &Store) -> Result<(Graded, usize)> {
    store.lock_reports()?;
    let is_empty = !store.path("results.json").exists();
    let first = others.iter().find(|other| other.is_dir()).filter(|_| is_empty);
    let graded = whole(first.map_or(store.root(), PathBuf::as_path))?;
    let mut books = Vec::new();
    for other in others.iter().filter(|other| other.is_dir()) {
        let theirs = whole(other)?;
        if theirs.scheme.name != graded.scheme.name {
            let (other, lab, own) = (other.display(), theirs.scheme.name, &graded.scheme.name);
            return Err(Error::Usage(format!("{other} is of the lab {lab}, and not of {own}")));
        }
        books.push((other, MarkBook::open(theirs.into(), other)?));
    }
    if let Some(first) = first {
        shard::copy(first, &graded.outcomes, store)?;
        for name in [hand::FILE, history::FILE] {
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
        new.extend_from_slice(Decisions::read(file)?.all());
    }
    for (folder, theirs) in books {
        new.extend_from_slice(theirs.decisions.all());
        new.extend(from_sheet(&theirs, folder, &ours));
    }
    let mut ids = HashSet::new();
    new.retain(|decision| ids.insert(decision.id.clone()));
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

/// A decision for each cell of their sheet that ours lacks, so that neither sheet is written to.
fn from_sheet(theirs: &MarkBook, folder: &Path, ours: &MarkBook) -> Vec<Decision> {
    let (by, mut decisions) = (folder.join(hand::FILE).display().to_string(), Vec::new());
    for student in &theirs.graded.class.students {
        let Some(examined) = theirs.graded.examined(student) else { continue };
        let (row, own) = (theirs.row(student), ours.row(student));
        let marks = row.checks.keys().map(|check| Subject::Mark { check: check.clone() });
        let subjects = marks.chain([Subject::Override, Subject::Comment]);
        let is_new = |subject: &Subject| {
            let current = theirs.decisions.current(Some(&student.id), subject);
            row.cell(subject) != own.cell(subject)
                && current.iter().all(|it| it.edit.over_sheet != row.cell(subject))
        };
        let cells = subjects.filter(is_new).filter_map(|it| Some((row.cell(&it)?, it)));
        let reviewed = (row.reviewed && !own.reviewed).then_some((Value::Yes, Subject::Reviewed));
        for (value, subject) in cells.chain(reviewed) {
            let work = theirs.marked_on(student, examined);
            let edit = Edit {
                student: Some(student.id.clone()),
                work,
                ..Edit::of_class(subject, Some(value))
            };
            // The same cell gives the same id, so merging twice adds nothing.
            let id = text::hash(serde_json::to_vec(&edit).unwrap_or_default());
            decisions.push(Decision::with_id(format!("sheet-{id:016x}"), &by, vec![edit]));
        }
    }
    decisions
}
