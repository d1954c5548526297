//! Whose work is compared, and where its programs are read from. They are read when they are
//! needed, so that memory does not hold a whole class's source.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::Author;
use crate::class::directory::words;
use crate::class::examine::{Basis, StoredFindings};
use crate::class::{Class, Download, Graded, Layout, Student, store};
use crate::error::{Error, Result};
use crate::grading::calls::UNWRITTEN;
use crate::lab::{Check, Exercise, Lab};
use crate::result::{Evidence, ExerciseFindings, Kind, Status, WrongAnswer};
use crate::similarity::Program;
use crate::submission;

/// A larger group on the roster is a section of the course, whose members do not work together.
const MAX_GROUP_SIZE: usize = 6;

pub(super) struct Work<'a> {
    pub author: Author,
    /// The place of the first work from the same group, where members handed in their own.
    pub group: Option<usize>,
    origin: Origin<'a>,
}

enum Origin<'a> {
    /// Findings in this output folder.
    Marked(&'a Path, &'a Basis),
    Unmarked(&'a Download, &'a Student),
}

/// The folder or download of a class that had this lab before.
pub struct EarlierYear {
    name: String,
    content: Content,
}

enum Content {
    Marked(PathBuf, Box<Graded>),
    Unmarked(Download, Box<Class>),
}

impl EarlierYear {
    /// Each is named for its folder or file, or for its whole path where two would have one name.
    pub fn open_all(paths: &[PathBuf], lab: &Lab) -> Result<Vec<EarlierYear>> {
        let (mut seen, mut paths) = (HashSet::new(), Vec::from_iter(paths));
        paths.retain(|path| seen.insert(path.canonicalize().unwrap_or(path.to_path_buf())));
        let open = |path: &&PathBuf| {
            let is_unique =
                paths.iter().filter(|it| it.file_stem() == path.file_stem()).count() == 1;
            let name = path.file_stem().filter(|_| is_unique).unwrap_or(path.as_os_str());
            EarlierYear::open(path, name.to_string_lossy().into(), lab)
                .map_err(|error| Error::Usage(format!("--earlier: {error}")))
        };
        paths.iter().map(open).collect()
    }

    fn open(path: &Path, name: String, lab: &Lab) -> Result<EarlierYear> {
        let content = if path.join(store::LOCK).exists() {
            Content::Marked(path.into(), Box::new(Graded::read(path, Some(lab))?))
        } else {
            let (download, class) = Download::open(path, &lab.expected_files(), &[])?;
            Content::Unmarked(download, Box::new(class))
        };
        let year = EarlierYear { name, content };
        if !year.works().iter().any(|work| work.programs(lab).iter().any(Option::is_some)) {
            let (path, lab) = (path.display(), &lab.name);
            return Err(Error::Usage(format!("{path} holds no program for {lab}")));
        }
        Ok(year)
    }

    pub(super) fn works(&self) -> Vec<Work<'_>> {
        let work = |student: &Student, origin| {
            let (year, id, name) = (self.name.clone(), student.id.clone(), student.name.clone());
            Work { author: Author::Earlier { year, id, name }, group: None, origin }
        };
        match &self.content {
            Content::Marked(root, graded) => {
                let marked = |(places, basis): (Vec<usize>, _)| {
                    work(&graded.class.students[places[0]], Origin::Marked(root, basis))
                };
                hand_ins(graded).into_iter().map(marked).collect()
            }
            Content::Unmarked(download, class) => {
                class.students.iter().map(|it| work(it, Origin::Unmarked(download, it))).collect()
            }
        }
    }
}

/// Also gives how many groups there are.
pub(super) fn of_class<'a>(graded: &'a Graded, root: &'a Path) -> (Vec<Work<'a>>, usize) {
    let people = graded.class.roster.iter().flat_map(|it| it.people().unwrap_or_default());
    let group_of_row: HashMap<usize, Vec<String>> =
        people.map(|it| (it.row, words(&it.group))).filter(|it| !it.1.is_empty()).collect();
    let mut sizes = HashMap::<&Vec<String>, usize>::new();
    group_of_row.values().for_each(|group| *sizes.entry(group).or_default() += 1);
    let (mut works, mut firsts, mut groups) = (Vec::new(), HashMap::new(), HashSet::new());
    for (place, (students, basis)) in hand_ins(graded).into_iter().enumerate() {
        let group = graded.class.students[students[0]].row.and_then(|row| group_of_row.get(&row));
        let group = group.filter(|it| sizes[it] <= MAX_GROUP_SIZE);
        let first = group.map_or(place, |it| *firsts.entry(it).or_insert(place));
        groups.extend((first != place || students.len() > 1).then_some(first));
        let origin = Origin::Marked(root, basis);
        works.push(Work { author: Author::Students(students), group: Some(first), origin });
    }
    (works, groups.len())
}

/// Each piece of work that was marked, once, with the places of the students who handed it in together.
fn hand_ins(graded: &Graded) -> Vec<(Vec<usize>, &Basis)> {
    let (mut hand_ins, mut joint) = (Vec::<(Vec<usize>, &Basis)>::new(), HashMap::new());
    for (place, student) in graded.class.students.iter().enumerate() {
        let Some(examined) = graded.examined(student) else { continue };
        // Before version 4.1, Moodle gives each member a copy, named `Group-First Last`.
        let in_old_moodle =
            student.name.rsplit_once('-').filter(|_| graded.class.layout == Layout::Moodle);
        let together = student.sender.as_deref().or(student.joint_submission.as_deref());
        let key = together.or(in_old_moodle.map(|it| it.0)).map(|it| (it, &examined.basis.work));
        let at = key.map_or(hand_ins.len(), |key| *joint.entry(key).or_insert(hand_ins.len()));
        match hand_ins.get_mut(at) {
            Some((members, _)) => members.push(place),
            None => hand_ins.push((vec![place], &examined.basis)),
        }
    }
    hand_ins
}

impl Work<'_> {
    pub fn is_earlier(&self) -> bool {
        matches!(self.author, Author::Earlier { .. })
    }

    /// One for each of the lab's exercises, where it has one.
    pub fn programs(&self, lab: &Lab) -> Vec<Option<Program>> {
        let exercises = lab.exercises.iter();
        match self.origin {
            Origin::Marked(root, basis) => {
                let kept = StoredFindings::read(root, basis);
                exercises.map(|it| marked_program(kept.as_ref()?, it, lab)).collect()
            }
            Origin::Unmarked(download, student) => {
                let submission = download.submission(student).ok();
                let program = |exercise| {
                    let found = submission::find(submission.as_ref()?, exercise, &lab.exercises);
                    let submission::Source { language, files, .. } =
                        found.ok()?.into_iter().next()?;
                    Some(Program { language, files, behaviour: Default::default() })
                };
                exercises.map(program).collect()
            }
        }
    }
}

fn marked_program(kept: &StoredFindings, exercise: &Exercise, lab: &Lab) -> Option<Program> {
    let findings = match &kept.findings.exercises[..] {
        // A lab's folder, and so its name, may change from year to year.
        [only] if lab.exercises.len() == 1 => only,
        all => all.iter().find(|it| it.name == exercise.name)?,
    };
    let file = |path: &String| Some((path.clone(), kept.readable.sources.get(path)?.clone()));
    let mut behaviour = findings.behaviour.clone();
    behaviour.wrong_answers.extend(wrong_answers_to_calls(findings, exercise));
    let files: Vec<(String, String)> = findings.files.iter().filter_map(file).collect();
    // Words that its author never wrote are data, such as a hand of cards. Only letters are kept,
    // so that `"Heigh" + "est"` still counts as written.
    let letters = files.iter().flat_map(|(_, text)| text.chars()).filter(|it| it.is_alphabetic());
    let letters = String::from_iter(letters).to_lowercase();
    behaviour.words.retain(|word| files.is_empty() || letters.contains(word));
    (!findings.files.is_empty()).then_some(Program {
        language: findings.language,
        files,
        behaviour,
    })
}

/// A failed check of calls has been shrunk to its smallest call, which the same bug leads to in
/// any program. A course's test always makes the same call.
fn wrong_answers_to_calls(findings: &ExerciseFindings, exercise: &Exercise) -> Vec<WrongAnswer> {
    let checks = exercise.checks.iter().filter(|it| matches!(it.kind, Kind::Logic | Kind::Edge));
    let wrong_answer = |check: &Check| {
        let verdict = findings.verdicts.get(&check.id).filter(|it| it.status == Status::Failed)?;
        // A function that is missing has no evidence, and one that is unwritten gives no answer.
        let answer = match verdict.evidence.first()? {
            Evidence::Source { text, .. } if UNWRITTEN.iter().any(|it| text.contains(it)) => {
                return None;
            }
            Evidence::Difference { printed: Some(printed), .. } => printed,
            _ => &verdict.message,
        };
        Some(WrongAnswer::new(verdict.input.as_ref().unwrap_or(&check.title), answer, answer))
    };
    checks.filter(|it| !it.is_of_runs()).filter_map(wrong_answer).collect()
}
