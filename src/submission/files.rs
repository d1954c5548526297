//! Reads a folder, a file or an archive into memory. No link is ever followed.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::Path;

use super::archive;
use super::aside::{VIRTUAL_ENV_MARKERS, environments, is_ignored};
use crate::error::{Doing, Error, Result};
use crate::text;

pub const MAX_BYTES: u64 = 128 << 20;
pub const MAX_ENTRIES: usize = 10_000;
pub const MAX_FOLDER_DEPTH: usize = 40;
pub const MAX_ARCHIVE_DEPTH: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// One student's work. Work that cannot be used is still a submission: it has a `refusal`.
#[derive(Clone, Debug, Default)]
pub struct Submission {
    /// By `/`-separated relative path. An archive's files stand under `archive.zip/`, unless the
    /// archive is the whole submission.
    pub files: BTreeMap<String, File>,
    /// The names of the archives that were opened.
    pub archives: Vec<String>,
    /// What was passed over, such as a link or a damaged archive.
    pub notes: Vec<String>,
    /// Why none of it can be marked.
    pub refusal: Option<String>,
    bytes: u64,
    entries: usize,
}

/// Why reading stopped. Each is the submission's fault, so none is an [`Error`].
pub(super) enum Refusal {
    /// One archive is unreadable; the files beside it are still good.
    Damaged(String),
    /// One archive is intact, but labcheck cannot open it.
    Unsupported(String),
    /// The whole submission is refused, as for a limit or a path that escapes its archive.
    Whole(String),
}

impl Submission {
    pub fn read(path: &Path) -> Result<Submission> {
        let found = fs::metadata(path)
            .map_err(|error| Error::Usage(format!("cannot read {}: {error}", path.display())))?;
        let mut submission = Submission::default();
        if found.is_dir() {
            submission.add_folder(path, "")?;
        } else {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            submission.add_from_disk(path, &name, &found)?;
            submission.drop_archive_prefix(&name);
        }
        submission.tidy();
        Ok(submission)
    }

    /// Drops virtual environments, and restores the names of numbered files. Call it once every
    /// file has been added.
    pub fn tidy(&mut self) {
        let environments = environments(self.files.keys().map(String::as_str));
        self.files.retain(|path, _| !environments.iter().any(|folder| path.starts_with(folder)));
        self.restore_names();
    }

    pub fn refused(reason: impl Into<String>) -> Submission {
        Submission { refusal: Some(reason.into()), ..Submission::default() }
    }

    /// Adds a file, or the files in it if it is an archive.
    pub fn add(&mut self, path: &str, content: &mut dyn Read, executable: bool) {
        if self.refusal.is_none()
            && let Err(
                Refusal::Whole(reason) | Refusal::Damaged(reason) | Refusal::Unsupported(reason),
            ) = self.add_nested(path, content, executable, 0)
        {
            self.refuse(reason);
        }
    }

    fn refuse(&mut self, reason: String) {
        self.files.clear();
        self.refusal = Some(reason);
    }

    pub(super) fn add_nested(
        &mut self,
        path: &str,
        content: &mut dyn Read,
        executable: bool,
        archives_deep: usize,
    ) -> Result<(), Refusal> {
        if is_ignored(path) {
            return Ok(());
        }
        self.count_entry(path)?;
        // Sizes that an archive declares can lie, so the real bytes are counted.
        let mut bytes = Vec::new();
        let read = content.take(MAX_BYTES - self.bytes + 1).read_to_end(&mut bytes);
        self.bytes += bytes.len() as u64;
        if self.bytes > MAX_BYTES {
            return Err(too_much(format!("more than {} MB of files", MAX_BYTES >> 20)));
        }
        read.map_err(|error| Refusal::Damaged(format!("{path} cannot be read ({error})")))?;
        if !archive::is_archive(path) {
            self.files.insert(path.to_string(), File { bytes, executable });
            return Ok(());
        }
        if archives_deep == MAX_ARCHIVE_DEPTH {
            return Err(too_much(format!("archives nested more than {MAX_ARCHIVE_DEPTH} deep")));
        }
        self.archives.push(text::file_name(path).to_string());
        let note = match archive::unpack(self, path, &bytes, archives_deep + 1) {
            Err(Refusal::Damaged(reason)) => format!(
                "{path} is damaged or was cut off, and could not be opened: {reason}. \
                 Make the archive again and hand it in again."
            ),
            Err(Refusal::Unsupported(reason)) => format!(
                "{path} {reason}, which labcheck cannot open. Make an ordinary zip, with no \
                 password, and hand that in."
            ),
            other => return other,
        };
        // Half of an archive could be marked as if the student had left the rest out.
        self.files.retain(|file, _| !file.starts_with(&format!("{path}/")));
        self.notes.push(note);
        Ok(())
    }

    pub(super) fn count_entry(&mut self, path: &str) -> Result<(), Refusal> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            let most = text::thousands(MAX_ENTRIES as u64);
            Err(too_much(format!("more than {most} files and folders")))
        } else if path.matches('/').count() > MAX_FOLDER_DEPTH {
            Err(too_much(format!("folders nested more than {MAX_FOLDER_DEPTH} deep")))
        } else {
            Ok(())
        }
    }

    /// Adds what a folder holds, with `prefix` before each path.
    pub fn add_folder(&mut self, folder: &Path, prefix: &str) -> Result<()> {
        let mut entries = fs::read_dir(folder)
            .and_then(|entries| entries.collect::<Result<Vec<_>, _>>())
            .doing(format_args!("read {}", folder.display()))?;
        entries.sort_by_key(fs::DirEntry::file_name);
        // A virtual environment is left unread, so that it counts toward no limit.
        let names = || entries.iter().map(|entry| entry.file_name().to_string_lossy().into_owned());
        if names().any(|name| VIRTUAL_ENV_MARKERS.contains(&&*name))
            && !names().any(|name| name.ends_with(".py"))
        {
            return Ok(());
        }
        for entry in entries {
            let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if self.refusal.is_some() || is_ignored(&path) {
                continue;
            }
            let found = entry.metadata().doing(format_args!("read {path}"))?;
            if !found.is_dir() {
                self.add_from_disk(&entry.path(), &path, &found)?;
            } else if let Err(Refusal::Whole(reason)) = self.count_entry(&path) {
                self.refuse(reason);
            } else {
                self.add_folder(&entry.path(), &format!("{path}/"))?;
            }
        }
        Ok(())
    }

    /// Adds one file from the disk as `path`. `found` is its metadata, which shows if it is a link.
    pub fn add_from_disk(
        &mut self,
        on_disk: &Path,
        path: &str,
        found: &fs::Metadata,
    ) -> Result<()> {
        if !found.is_file() {
            self.notes.push(format!("{path} is a link or a device, not a file, and was not read."));
            return Ok(());
        }
        let mut file = fs::File::open(on_disk).doing(format_args!("read {}", on_disk.display()))?;
        #[cfg(unix)]
        let executable = std::os::unix::fs::MetadataExt::mode(found) & 0o111 != 0;
        #[cfg(not(unix))]
        let executable = false;
        self.add(path, &mut file, executable);
        Ok(())
    }

    fn drop_archive_prefix(&mut self, name: &str) {
        let prefix = format!("{name}/");
        let shorten = |path: String| path.strip_prefix(&prefix).unwrap_or(&path).to_string();
        let files = std::mem::take(&mut self.files);
        self.files = files.into_iter().map(|(path, file)| (shorten(path), file)).collect();
    }

    /// A hash that changes whenever a file of the work at `path` is saved, added or removed. Only
    /// metadata is read.
    pub fn stamp(path: &Path) -> u64 {
        let (mut stamp, mut paths) = (0u64, vec![path.to_path_buf()]);
        for _ in 0..MAX_ENTRIES {
            let Some(path) = paths.pop() else { break };
            let Ok(entries) = fs::read_dir(&path) else {
                let state = fs::metadata(&path).map(|file| (file.len(), file.modified().ok()));
                stamp = stamp.wrapping_add(text::hash(format!("{path:?}{:?}", state.ok()).bytes()));
                continue;
            };
            let is_work = |entry: &fs::DirEntry| {
                let name = entry.file_name().to_string_lossy().into_owned();
                // An editor writes these by itself, between saves.
                let is_editors = name.starts_with(['.', '#']) || name.ends_with('~');
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                !(is_ignored(&name) || is_editors || is_link || name.ends_with(".class"))
            };
            paths.extend(entries.flatten().filter(is_work).map(|entry| entry.path()));
        }
        stamp
    }

    /// The text of one of the files.
    pub fn text(&self, path: &str) -> Option<String> {
        self.files.get(path).map(|file| text::decode(&file.bytes).into_owned())
    }
}

fn too_much(what: String) -> Refusal {
    Refusal::Whole(format!("The submission has {what}. Hand in only the source files."))
}
