//! Runs the class's programs on several workers, and keeps each one's findings.
//!
//! Findings are filed under everything that decided them, so the same work is never run twice,
//! whoever hands it in and however the last run ended.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};

use super::readable::Readable;
use super::store::{self, Store};
use super::{Download, Student};
use crate::error::{Doing, Error, Result};
use crate::result::{FORMAT, Findings};
use crate::submission::Submission;

/// Everything that decides a submission's findings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// A digest of the files' names and content.
    pub work: String,
    pub lab: String,
    pub seed: u64,
    pub runs: Option<u32>,
    pub tools: String,
    /// As [`this_build`] gives it.
    pub labcheck: String,
}

impl Basis {
    pub(super) fn file(&self) -> String {
        format!("findings/{}.json", digest(&format!("{self:?}")))
    }

    /// Short enough to type, and never a number to a spreadsheet.
    pub(super) fn work_code(&self) -> String {
        format!("w{}", self.work.get(..8).unwrap_or_default())
    }
}

/// What is stored of one submission.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredFindings {
    format: u32,
    pub findings: Findings,
    #[serde(flatten)]
    pub readable: Readable,
}

impl StoredFindings {
    pub(super) fn read(folder: &Path, basis: &Basis) -> Option<StoredFindings> {
        store::read_json(&folder.join(basis.file()))
            .filter(|kept: &StoredFindings| kept.format == FORMAT)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Examined {
    pub(super) basis: Basis,
    pub(super) files: Files,
    /// The program ran now, and the findings were not already kept.
    pub fresh: bool,
    /// Nothing at all was handed in.
    #[serde(default)]
    pub(super) is_absent: bool,
    /// What the student typed into the LMS. Only a person can mark it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) typed: Option<String>,
}

impl Examined {
    /// Names the work that a person's marks are for.
    pub fn work_code(&self) -> String {
        match &self.typed {
            Some(typed) => format!("w{}", &digest(&format!("{}{typed}", self.basis.work))[..8]),
            None => self.basis.work_code(),
        }
    }
}

/// Where replay commands find the work.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Files {
    InPlace(String),
    /// A folder within the output folder.
    Unpacked(String),
    None,
}

/// By student id: what was kept, or why labcheck failed.
pub type Outcomes = BTreeMap<String, Result<Examined, String>>;

pub struct Examiner<'a> {
    pub download: &'a Download,
    pub store: &'a Store,
    /// Another output folder, whose findings are as good as this one's.
    pub reuse: Option<PathBuf>,
    /// The lab's verdict key.
    pub lab: String,
    pub seed: u64,
    pub runs: Option<u32>,
    pub fingerprint: &'a (dyn Fn(&Submission) -> String + Sync),
    pub examine: &'a (dyn Fn(&Submission) -> Result<Findings> + Sync),
}

/// A lock per findings file, so that two workers with the same work do not both run it.
type FileLocks = Mutex<HashMap<String, Arc<Mutex<()>>>>;

impl Examiner<'_> {
    /// A failure to mark one student is that student's outcome. A failure to write ends the run.
    pub fn run(
        &self,
        students: &[&Student],
        jobs: usize,
        done: &(dyn Fn() + Sync),
    ) -> Result<Outcomes> {
        let (next, locks) = (AtomicUsize::new(0), FileLocks::default());
        let work = || -> Result<Outcomes> {
            let mut outcomes = Outcomes::new();
            while let Some(student) = students.get(next.fetch_add(1, Ordering::Relaxed)) {
                let outcome = self.one(student, &locks);
                let outcome =
                    outcome.inspect_err(|_| next.store(students.len(), Ordering::Relaxed));
                outcomes.insert(student.id.clone(), outcome?.map_err(|error| error.to_string()));
                done();
            }
            Ok(outcomes)
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> =
                (0..jobs.min(students.len())).map(|_| scope.spawn(work)).collect();
            let mut outcomes = Outcomes::new();
            for worker in workers {
                outcomes.extend(worker.join().unwrap_or_else(|_| Err(panicked()))?);
            }
            Ok(outcomes)
        })
    }

    fn one(&self, student: &Student, locks: &FileLocks) -> Result<Result<Examined>> {
        let read =
            || Ok((self.download.submission(student)?, self.download.typed_answer(student)?));
        let (submission, typed) = match catching_panics(read) {
            Ok(read) => read,
            Err(error) => return Ok(Err(error)),
        };
        let basis = Basis {
            work: work_digest(&submission),
            lab: self.lab.clone(),
            seed: self.seed,
            runs: self.runs,
            tools: digest(&(self.fingerprint)(&submission)),
            labcheck: this_build()?.into(),
        };
        let file = basis.file();
        let turn = lock(locks).entry(file.clone()).or_default().clone();
        let _turn = lock(&turn);
        let mut fresh = false;
        if StoredFindings::read(self.store.root(), &basis).is_none() {
            let kept =
                match self.reuse.as_ref().and_then(|other| StoredFindings::read(other, &basis)) {
                    Some(kept) => kept,
                    None => match catching_panics(|| (self.examine)(&submission)) {
                        Ok(findings) => {
                            fresh = true;
                            StoredFindings {
                                format: FORMAT,
                                readable: Readable::of(&submission, &findings),
                                findings,
                            }
                        }
                        Err(error) => return Ok(Err(error)),
                    },
                };
            self.store.write_json(&file, &kept)?;
        }
        let files = match &student.work.in_place {
            Some(path) => Files::InPlace(path.to_string_lossy().into_owned()),
            None if submission.files.is_empty() => Files::None,
            None => {
                let folder = format!("{}/{}-{}", Store::WORK, student.file, basis.work_code());
                self.store.unpack(&folder, &submission)?;
                Files::Unpacked(folder)
            }
        };
        let is_empty = submission.files.is_empty() && submission.notes.is_empty();
        let is_absent = student.work.is_absent() || (is_empty && submission.refusal.is_none());
        Ok(Ok(Examined { basis, files, fresh, is_absent, typed }))
    }
}

/// labcheck's version, and a digest of its program, since two builds of one version can differ.
pub fn this_build() -> Result<&'static str> {
    static BUILD: OnceLock<String> = OnceLock::new();
    if let Some(build) = BUILD.get() {
        return Ok(build);
    }
    // On Linux, `/proc/self/exe` is still this program after an update has replaced its file.
    let program = File::open("/proc/self/exe").or_else(|_| File::open(std::env::current_exe()?));
    let hash = program.and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    let hash = hash.doing("read labcheck's own program")?.to_hex();
    Ok(BUILD.get_or_init(|| format!("{}+{}", env!("CARGO_PKG_VERSION"), &hash[..16])))
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A bug in labcheck that one submission brings out must not stop the rest.
fn catching_panics<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Err(panicked()))
}

pub(super) fn panicked() -> Error {
    Error::Internal("it panicked; the message is on standard error".into())
}

pub(super) fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..32].to_string()
}

pub(super) fn work_digest(submission: &Submission) -> String {
    let files = submission.files.iter();
    let files: Vec<_> = files
        .map(|(path, file)| (path, file.executable, blake3::hash(&file.bytes).to_hex().to_string()))
        .collect();
    let all = (files, &submission.archives, &submission.notes, &submission.refusal);
    digest(&serde_json::json!(all).to_string())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn work_is_run_once_and_a_failure_is_neither_kept_nor_in_anyone_elses_way() {
        let folder = tempfile::tempdir().unwrap();
        let class = folder.path().join("class");
        for (student, source) in [("a", "same"), ("b", "same"), ("c", "error"), ("d", "panic")] {
            fs::create_dir_all(class.join(student)).unwrap();
            fs::write(class.join(student).join("main.py"), source).unwrap();
        }
        let (download, class) = Download::open(&class, &[], &[]).unwrap();
        let store = Store::open(&folder.path().join("out")).unwrap();
        let calls = AtomicUsize::new(0);
        let run = |tools: &str| {
            let examiner = Examiner {
                download: &download,
                store: &store,
                reuse: None,
                lab: "lab".into(),
                seed: 0,
                runs: None,
                fingerprint: &|_| tools.to_string(),
                examine: &|submission| {
                    calls.fetch_add(1, Ordering::Relaxed);
                    match submission.text("main.py").unwrap().as_str() {
                        "error" => Err(Error::Internal("no".into())),
                        "panic" => panic!("a bug"),
                        _ => Ok(Findings::default()),
                    }
                },
            };
            let outcomes = examiner.run(&Vec::from_iter(&class.students), 4, &|| ()).unwrap();
            assert_eq!(
                Vec::from_iter(outcomes.values().map(Result::is_ok)),
                [true, true, false, false]
            );
            calls.swap(0, Ordering::Relaxed)
        };
        assert_eq!([run("python 3.11"), run("python 3.11"), run("python 3.12")], [3, 2, 3]);
    }
}
