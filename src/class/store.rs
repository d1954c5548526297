//! The output folder: one writer at a time, and no file that is ever half written.
//!
//! There are two locks. `grade` and `merge` hold [`LOCK`] from start to end, and a second such
//! command is turned away. The reports have their own, which writers wait for, so that `review`
//! can rewrite them while `grade` is still running programs.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::similar::Similar;
use crate::error::{Doing, Error, Result};
use crate::runner::is_bad_path_error;
use crate::submission::Submission;

/// Also what marks a folder as labcheck's.
pub const LOCK: &str = "labcheck.lock";
const REPORTS_LOCK: &str = "reports.lock";
/// Files are written here, then renamed into place. There is a folder for each lock.
const PARTIAL: &str = "partial";
const PARTIAL_REPORTS: &str = "partial-reports";

pub struct Store {
    root: PathBuf,
    partial: &'static str,
    /// The system lets go of a lock however the process ends.
    _lock: Option<File>,
    reports_lock: OnceLock<File>,
}

impl Store {
    pub const PAGES: &str = "students";
    pub const WORK: &str = "work";
    pub const UPLOADS: &str = "upload";

    pub fn open(root: &Path) -> Result<Store> {
        let shown = root.display();
        let ours = [
            Store::PAGES,
            Store::WORK,
            Store::UPLOADS,
            PARTIAL,
            "index.html",
            "grades.csv",
            Similar::FILE,
            Similar::PAIRS,
        ];
        if let Some(name) = ours.iter().find(|name| root.join(name).exists())
            && !root.join(LOCK).exists()
        {
            return Err(Error::Usage(format!(
                "{shown} already holds `{name}`, which labcheck did not make and would replace. \
                 Give --out a folder of its own."
            )));
        }
        fs::create_dir_all(root).doing(format_args!("make {shown}"))?;
        let lock = lock_file(root, LOCK)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                let busy = format!("another labcheck is using {shown}. Wait for it to end.");
                return Err(Error::Usage(busy));
            }
            Err(TryLockError::Error(error)) => Err(error).doing(format_args!("lock {shown}"))?,
        }
        Store::with(root, PARTIAL, Some(lock), OnceLock::new())
    }

    /// For rewriting the reports of a folder that `grade` may be using.
    pub fn for_reports(root: &Path) -> Result<Store> {
        Store::with(root, PARTIAL_REPORTS, None, wait_for_reports(root)?.into())
    }

    fn with(
        root: &Path,
        partial: &'static str,
        _lock: Option<File>,
        reports_lock: OnceLock<File>,
    ) -> Result<Store> {
        let store = Store { root: root.to_path_buf(), partial, _lock, reports_lock };
        store.remove(partial)?;
        fs::create_dir(root.join(partial)).doing(format_args!("write in {}", root.display()))?;
        Ok(store)
    }

    /// Waits until nobody else is writing the reports, and keeps others out while the store lives.
    pub fn lock_reports(&self) -> Result<()> {
        if self.reports_lock.get().is_none() {
            let lock = wait_for_reports(&self.root)?;
            self.reports_lock.get_or_init(|| lock);
        }
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// Leaves the file alone if it already holds these bytes.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if fs::read(self.path(name)).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        self.stream(name, |file| file.write_all(bytes).doing(self.writing(name)))
    }

    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write(name, &serde_json::to_vec(value).doing(self.writing(name))?)
    }

    /// For a file too large to build in memory. It takes its name only once `fill` has succeeded.
    pub fn stream<T>(
        &self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<T>,
    ) -> Result<T> {
        let partial = self.partial(name);
        let mut file = BufWriter::new(File::create(&partial).doing(self.writing(name))?);
        let filled = fill(&mut file)?;
        file.flush().and_then(|()| file.get_ref().sync_data()).doing(self.writing(name))?;
        drop(file);
        self.rename_into_place(&partial, name)?;
        Ok(filled)
    }

    /// Makes a folder of a submission's files, unless it is there already.
    pub(super) fn unpack(&self, name: &str, submission: &Submission) -> Result<()> {
        if self.path(name).exists() {
            return Ok(());
        }
        let partial = self.partial(name);
        fs::create_dir_all(&partial).doing(self.writing(name))?;
        for (path, file) in &submission.files {
            match write_students_file(&partial.join(path), &file.bytes, file.executable) {
                // An archive can hold names that no folder can. They must not stop the class.
                Err(error) if is_bad_path_error(&error) => {}
                written => written.doing(self.writing(name))?,
            }
        }
        self.rename_into_place(&partial, name)
    }

    /// Removes everything in one of labcheck's own folders that is not in `keep`.
    pub fn prune(&self, folder: &str, keep: &HashSet<String>) -> Result<()> {
        for entry in fs::read_dir(self.path(folder)).into_iter().flatten().flatten() {
            let name = format!("{folder}/{}", entry.file_name().to_string_lossy());
            if !keep.contains(&name) {
                self.remove(&name)?;
            }
        }
        Ok(())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.path(name);
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&path),
            Ok(_) => fs::remove_file(&path),
            Err(_) => Ok(()),
        }
        .doing(format_args!("remove {}", path.display()))
    }

    /// Completes "could not ...".
    pub fn writing(&self, name: &str) -> String {
        format!("write {}", self.path(name).display())
    }

    fn partial(&self, name: &str) -> PathBuf {
        self.path(self.partial).join(&blake3::hash(name.as_bytes()).to_hex()[..24])
    }

    fn rename_into_place(&self, partial: &Path, name: &str) -> Result<()> {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.root))
            .and_then(|()| fs::rename(partial, &path))
            .doing(self.writing(name))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // Whatever stays is removed by the next run.
        let _ = self.remove(self.partial);
    }
}

fn lock_file(root: &Path, name: &str) -> Result<File> {
    // Windows locks only a file that is open for reading or for more than appending.
    let file = File::options().create(true).read(true).append(true).open(root.join(name));
    file.doing(format_args!("write in {}", root.display()))
}

fn wait_for_reports(root: &Path) -> Result<File> {
    let lock = lock_file(root, REPORTS_LOCK)?;
    lock.lock().doing(format_args!("lock {}", root.display()))?;
    Ok(lock)
}

/// `None` if the file is missing or damaged.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn write_students_file(path: &Path, bytes: &[u8], executable: bool) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if executable { 0o777 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = executable;
    options.write(true).create_new(true).open(path)?.write_all(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_halfway_leaves_the_old_file_whole() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        store.write("a/b.txt", b"old").unwrap();
        let failed = store.stream("a/b.txt", |file| {
            file.write_all(&[0; 100_000]).unwrap();
            Err::<(), _>(io::Error::from(io::ErrorKind::StorageFull)).doing("write")
        });
        assert!(failed.is_err());
        assert_eq!(fs::read(store.path("a/b.txt")).unwrap(), b"old");
    }

    #[test]
    fn a_folder_has_one_writer_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let _first = Store::open(folder.path()).unwrap();
        let second = Store::open(folder.path()).err().unwrap();
        assert!(second.to_string().starts_with("another labcheck is using"));
    }

    #[test]
    fn someone_elses_files_are_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("students")).unwrap();
        assert!(Store::open(folder.path()).err().unwrap().to_string().contains("did not make"));
    }
}
