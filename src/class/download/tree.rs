//! A download's entries, read alike from a folder or straight from its zip.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;

use crate::error::{Doing, Error, Result};
use crate::submission::{Submission, enclosed};

const MAX_ENTRIES: usize = 1_000_000;
const MAX_PATH_BYTES: usize = 1024;
/// For the LMS's own files: receipts, times and metadata.
const MAX_METADATA_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub is_folder: bool,
    /// On disk, or within the zip.
    path: PathBuf,
}

pub enum Tree {
    Disk(PathBuf),
    Zip(Zip),
}

pub struct Zip {
    archive: Mutex<ZipArchive<BufReader<File>>>,
    /// Each file's index in the archive.
    files: BTreeMap<PathBuf, usize>,
    /// Each folder's children, and whether each is a folder.
    folders: BTreeMap<PathBuf, BTreeMap<String, bool>>,
}

impl Tree {
    /// Entries whose names cannot be used are added to `strays`.
    pub fn open(path: &Path, strays: &mut Vec<String>) -> Result<Tree> {
        if path.is_dir() {
            return Ok(Tree::Disk(path.to_path_buf()));
        }
        let unusable = |why: &dyn std::fmt::Display| {
            Error::Usage(format!(
                "{} is neither a folder nor a whole zip ({why}). Download it again, or unpack it.",
                path.display()
            ))
        };
        let file = File::open(path).doing(format_args!("read {}", path.display()))?;
        let archive = ZipArchive::new(BufReader::new(file)).map_err(|error| unusable(&error))?;
        if archive.len() > MAX_ENTRIES {
            return Err(Error::Usage(format!("{} has over a million entries", path.display())));
        }
        let (mut files, mut folders) = (BTreeMap::new(), BTreeMap::<_, BTreeMap<_, _>>::new());
        for (index, name) in archive.file_names().enumerate() {
            let name = name.map_err(|error| unusable(&error))?;
            let Some(inner) = enclosed(&name).filter(|inner| inner.len() <= MAX_PATH_BYTES) else {
                strays.push(name.to_string());
                continue;
            };
            let mut is_folder = name.ends_with(['/', '\\']);
            if !is_folder && files.insert(PathBuf::from(&inner), index).is_some() {
                strays.push(format!("{name} (an earlier entry of the same name)"));
            }
            for path in Path::new(&inner).ancestors() {
                if let (Some(parent), Some(child)) = (path.parent(), path.file_name()) {
                    let children = folders.entry(parent.to_path_buf()).or_default();
                    children.insert(child.to_string_lossy().into_owned(), is_folder);
                }
                is_folder = true;
            }
        }
        Ok(Tree::Zip(Zip { archive: Mutex::new(archive), files, folders }))
    }

    pub fn root(&self) -> Entry {
        let path = match self {
            Tree::Disk(path) => path.clone(),
            Tree::Zip(_) => PathBuf::new(),
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Entry { name, is_folder: true, path }
    }

    pub fn on_disk<'a>(&self, entry: &'a Entry) -> Option<&'a Path> {
        matches!(self, Tree::Disk(_)).then_some(&entry.path)
    }

    /// In order of name, without what a file manager leaves behind. A link is not a folder.
    pub fn children(&self, folder: &Entry) -> Result<Vec<Entry>> {
        let mut children = Vec::new();
        match self {
            _ if !folder.is_folder => {}
            Tree::Disk(_) => {
                let doing = format!("read {}", folder.path.display());
                for child in fs::read_dir(&folder.path).doing(&doing)? {
                    let child = child.doing(&doing)?;
                    let name = child.file_name().to_string_lossy().into_owned();
                    let is_folder = child.file_type().doing(&doing)?.is_dir();
                    children.push(Entry { name, is_folder, path: child.path() });
                }
                children.sort_by(|a, b| a.name.cmp(&b.name));
                // Names that differ only in bytes that are not UTF-8 are told apart by those bytes.
                for alike in
                    children.chunk_by_mut(|a, b| a.name == b.name).filter(|it| it.len() > 1)
                {
                    for child in alike {
                        let name = child.path.file_name().unwrap_or_default();
                        child.name =
                            name.as_encoded_bytes().escape_ascii().to_string().replace("\\x", "%");
                    }
                }
            }
            Tree::Zip(zip) => {
                for (name, &is_folder) in zip.folders.get(&folder.path).into_iter().flatten() {
                    let path = folder.path.join(name);
                    children.push(Entry { name: name.clone(), is_folder, path });
                }
            }
        }
        let litter = ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"];
        children.retain(|child| !litter.contains(&&*child.name) && !child.name.starts_with("._"));
        Ok(children)
    }

    pub fn has_child(&self, folder: &Entry, name: &str) -> bool {
        match self {
            Tree::Disk(_) => folder.path.join(name).exists(),
            Tree::Zip(zip) => {
                zip.folders.get(&folder.path).is_some_and(|in_it| in_it.contains_key(name))
            }
        }
    }

    /// One of the LMS's own files.
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        let doing = format!("read {}", entry.path.display());
        let mut bytes = Vec::new();
        let mut read =
            |file: &mut dyn Read| file.take(MAX_METADATA_BYTES + 1).read_to_end(&mut bytes);
        match self {
            Tree::Disk(_) => File::open(&entry.path).and_then(|mut file| read(&mut file)),
            Tree::Zip(zip) => {
                let mut archive = zip.archive.lock().unwrap_or_else(PoisonError::into_inner);
                let index = zip.files.get(&entry.path).copied().unwrap_or(usize::MAX);
                read(&mut archive.by_index(index).doing(&doing)?)
            }
        }
        .doing(&doing)?;
        if bytes.len() as u64 > MAX_METADATA_BYTES {
            return Err(Error::Usage(format!(
                "{} is over {} MB",
                entry.name,
                MAX_METADATA_BYTES >> 20
            )));
        }
        Ok(bytes)
    }

    /// Adds a file, or all that a folder holds, to a submission under `name`.
    pub fn add(&self, entry: &Entry, name: &str, to: &mut Submission) -> Result<()> {
        let doing = format!("read {}", entry.path.display());
        let Tree::Zip(zip) = self else {
            if entry.is_folder {
                return to.add_folder(&entry.path, &format!("{name}/"));
            }
            let found = fs::symlink_metadata(&entry.path).doing(&doing)?;
            return to.add_from_disk(&entry.path, name, &found);
        };
        let mut archive = zip.archive.lock().unwrap_or_else(PoisonError::into_inner);
        for (path, &index) in zip.files.range(entry.path.clone()..) {
            let Ok(inner) = path.strip_prefix(&entry.path) else { break };
            let path = inner
                .iter()
                .fold(name.to_string(), |path, part| format!("{path}/{}", part.to_string_lossy()));
            let mut file = archive.by_index(index).doing(&doing)?;
            if file.is_symlink() {
                to.notes.push(format!("{path} is a link, not a file, and was not read."));
            } else {
                let executable = file.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
                to.add(&path, &mut file, executable);
            }
        }
        Ok(())
    }
}
