//! The class as the marking page holds it, kept in step with the folder.
//!
//! Only a summary of each student is in memory. A decision has the students that it bears on worked
//! out again, and nobody else, so its cost does not grow with the class.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::class::decisions::{Decision, Edit, Subject, random_token};
use crate::class::{Graded, MarkBook, Marked, Shard, Standing, Student};
use crate::error::{Error, Result};
use crate::lab::Lab;

#[derive(Clone)]
pub struct Settings {
    pub root: PathBuf,
    pub marker: String,
    pub is_anonymous: bool,
    pub part: Shard,
    pub lab: Option<Lab>,
}

/// Changes when the file does. `None` if there is no file.
pub type Stamp = Option<(u64, SystemTime)>;

pub fn stamp(root: &Path, name: &str) -> Stamp {
    let found = fs::metadata(root.join(name)).ok()?;
    Some((found.len(), found.modified().ok()?))
}

pub struct Summary {
    /// Names the student in an address, without saying who they are.
    pub handle: String,
    /// Names them on the page while names are hidden, from 1.
    pub number: usize,
    pub standing: Standing,
    subjects: BTreeSet<Subject>,
}

/// A student is known by their place in the class.
pub struct Session {
    pub settings: Settings,
    pub book: MarkBook,
    pub summaries: Vec<Summary>,
    /// This marker's students, in the order that they are shown in.
    pub order: Vec<usize>,
    /// Who has each remark, failure, wording and flag.
    pub groups: BTreeMap<Subject, BTreeSet<usize>>,
    /// Why the folder's newest state could not be read. The one before it is shown.
    pub fault: Option<String>,
    /// By tab, the ids of the decisions made since `review` started that have not been undone.
    pub undoable: HashMap<String, Vec<String>>,
    /// The ids of all of its decisions, undos included.
    pub made: HashSet<String>,
    /// Who has each name that decisions are filed under.
    by_ledger: HashMap<String, Vec<usize>>,
    by_handle: HashMap<String, usize>,
    stamps: [Stamp; 2],
}

fn stamps(root: &Path) -> [Stamp; 2] {
    [Graded::FILE, MarkBook::HAND_MARKS].map(|name| stamp(root, name))
}

impl Session {
    pub fn open(settings: Settings) -> Result<Session> {
        // Before the reading, so that a change during it is noticed later.
        let stamps = stamps(&settings.root);
        let graded = Graded::read(&settings.root, settings.lab.as_ref())?;
        let book = MarkBook::open(graded.into(), &settings.root)?;
        let (students, lab) = (&book.graded.class.students, &book.graded.scheme.name);
        // Each lab has its own order, so that a marker does not learn who "Student 7" is.
        let summary = |student: &Student| Summary {
            handle: blake3::hash(format!("{lab}/{}", student.id).as_bytes()).to_hex()[..16].into(),
            number: 0,
            standing: Standing::default(),
            subjects: BTreeSet::new(),
        };
        let summaries: Vec<Summary> = students.iter().map(summary).collect();
        let mut by_ledger = HashMap::<String, Vec<usize>>::new();
        for (place, student) in students.iter().enumerate() {
            book.ledgers(student)
                .names()
                .for_each(|name| by_ledger.entry(name.into()).or_default().push(place));
        }
        let mut session = Session {
            by_ledger,
            made: HashSet::new(),
            by_handle: summaries.iter().map(|it| it.handle.clone()).zip(0..).collect(),
            order: Vec::new(),
            groups: BTreeMap::new(),
            fault: None,
            undoable: HashMap::new(),
            settings,
            book,
            summaries,
            stamps,
        };
        session.put_in_order();
        (0..session.summaries.len()).try_for_each(|place| session.sum_up(place))?;
        Ok(session)
    }

    /// Parts are cut from the order of the handles. Late arrivals do not count toward the cuts, so
    /// they move nobody to another part. A group stays together.
    pub fn put_in_order(&mut self) {
        let mut senders = HashMap::new();
        let sender = |(place, student): (usize, &'_ Student)| match &student.sender {
            Some(sender) => *senders.entry(sender.clone()).or_insert(place),
            None => place,
        };
        let senders: Vec<usize> = self.students().iter().enumerate().map(sender).collect();
        let mut shuffled = Vec::from_iter(0..senders.len());
        shuffled.sort_by_key(|&place| &self.summaries[senders[place]].handle);
        let was_in_first_run =
            |it: &Student| self.book.changes(it).iter().all(|it| it.from.is_some());
        let counts: Vec<usize> =
            self.students().iter().map(|it| was_in_first_run(it).into()).collect();
        let (Shard { index, count }, all) =
            (self.settings.part, counts.iter().sum::<usize>().max(1));
        let (mut number, mut counted) = (0, 0);
        self.order.clear();
        for members in shuffled.chunk_by(|&a, &b| senders[a] == senders[b]) {
            if (counted * count / all + 1).min(count) == index {
                self.order.extend(members);
            }
            for &place in members {
                (number, counted) = (number + 1, counted + counts[place]);
                self.summaries[place].number = number;
            }
        }
        if !self.settings.is_anonymous {
            self.order.sort_unstable();
        }
    }

    fn sum_up(&mut self, place: usize) -> Result<()> {
        let (standing, marked) = self.mark(place)?;
        let (summary, subjects) =
            (&mut self.summaries[place], marked.map(|it| it.decided.class_subjects));
        for subject in std::mem::replace(&mut summary.subjects, subjects.unwrap_or_default()) {
            self.groups.entry(subject).or_default().remove(&place);
        }
        for subject in &summary.subjects {
            self.groups.entry(subject.clone()).or_default().insert(place);
        }
        summary.standing = standing;
        Ok(())
    }

    /// Takes in what `grade`, a spreadsheet or another marker has written since the last call.
    pub fn refresh(&mut self) -> Result<()> {
        let now = stamps(&self.settings.root);
        if now != self.stamps {
            self.stamps = now;
            self.fault = self.reopen().err().map(|error| error.to_string());
        }
        let known = self.book.decisions.all().len();
        if !self.book.decisions.catch_up()? {
            return self.reopen();
        }
        let mut touched = BTreeSet::<usize>::new();
        for edit in self.book.decisions.all()[known..].iter().flat_map(|it| &it.edits) {
            match &edit.student {
                Some(name) if let Some(places) = self.by_ledger.get(name) => touched.extend(places),
                // A merge has brought a name that may be a student's former one.
                Some(_) => return self.reopen(),
                None => touched.extend(self.members(&edit.subject)),
            }
        }
        touched.into_iter().try_for_each(|place| self.sum_up(place))
    }

    fn reopen(&mut self) -> Result<()> {
        let session = Session::open(self.settings.clone())?;
        let (undoable, made) = (std::mem::take(&mut self.undoable), std::mem::take(&mut self.made));
        *self = Session { undoable, made, ..session };
        Ok(())
    }

    /// Returns once it is on the disk, with the decision's id.
    pub fn save(&mut self, edits: Vec<Edit>) -> Result<String> {
        let (id, lab) = (random_token()?, &self.book.graded.scheme.name);
        self.book.decisions.save(vec![Decision::new(
            id.clone(),
            lab,
            &self.settings.marker,
            edits,
        )])?;
        self.made.insert(id.clone());
        // It is saved whatever happens next, so a fault here must not read as a failure to save.
        if let Err(error) = self.refresh() {
            self.fault = Some(error.to_string());
        }
        Ok(id)
    }

    /// Differs whenever a screen might.
    pub fn version(&self) -> String {
        let state = (self.stamps, self.book.decisions.all().len(), self.settings.is_anonymous);
        format!("{:x}", crate::text::hash(format!("{state:?}").bytes()))
    }

    pub fn students(&self) -> &[Student] {
        &self.book.graded.class.students
    }

    pub fn mark(&self, place: usize) -> Result<(Standing, Option<Marked>)> {
        let student = &self.students()[place];
        let marked = self.book.mark(student)?;
        marked.ok_or_else(|| Error::Internal(format!("{} has no result", student.label())))
    }

    pub fn with_handle(&self, handle: &str) -> Option<usize> {
        self.by_handle.get(handle).copied()
    }

    /// The students whom a decision is for. One for the class is for none.
    pub fn students_of(&self, decision: &Decision) -> &[usize] {
        let places =
            decision.edits.iter().find_map(|edit| self.by_ledger.get(edit.student.as_ref()?));
        places.map_or(&[], Vec::as_slice)
    }

    pub fn members(&self, subject: &Subject) -> impl Iterator<Item = usize> + use<'_> {
        self.groups.get(subject).into_iter().flatten().copied()
    }

    pub fn count(&self, subject: &Subject) -> usize {
        self.groups.get(subject).map_or(0, BTreeSet::len)
    }

    /// The remark, failure, wording or flag with this handle.
    pub fn class_subject(&self, handle: &str) -> Option<&Subject> {
        self.book
            .decisions
            .subjects(None)
            .chain(self.groups.keys())
            .find(|it| it.handle() == handle)
    }

    /// The others who handed in this student's work with them.
    pub fn partners(&self, place: usize) -> Vec<usize> {
        let work = &self.book.ledgers(&self.students()[place]).work;
        self.by_ledger[work].iter().copied().filter(|&other| other != place).collect()
    }

    /// What the page calls the student.
    pub fn name(&self, place: usize) -> String {
        match self.settings.is_anonymous {
            true => format!("Student {}", self.summaries[place].number),
            false => self.students()[place].name.clone(),
        }
    }

    /// How many of this marker's students wait for them.
    pub fn waiting(&self) -> usize {
        self.order.iter().filter(|&&place| self.summaries[place].standing.waits()).count()
    }

    /// The others of this marker's students, starting after this one and coming round to it.
    pub fn after(&self, place: Option<usize>) -> impl DoubleEndedIterator<Item = usize> {
        let at = self.order.iter().position(|&it| Some(it) == place);
        let (before, after) =
            at.map_or((&[][..], &self.order[..]), |at| (&self.order[..at], &self.order[at + 1..]));
        after.iter().chain(before).copied()
    }

    pub fn next_waiting(&self, place: Option<usize>) -> Option<usize> {
        self.after(place).find(|&it| self.summaries[it].standing.waits())
    }
}
