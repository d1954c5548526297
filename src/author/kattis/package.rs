//! Reads a package's folder or zip into memory. A link is followed only to another of the entries
//! that were read, never by the operating system, so none can lead outside.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::Path;

use super::listed;
use crate::author::new::Files;
use crate::error::{Doing, Error, Result};
use crate::submission::enclosed;
use crate::text;

pub const PROBLEM: &str = "problem.yaml";
/// The one hidden file that is read. Judges keep the time limit of a legacy package in it.
pub const TIME_LIMIT: &str = ".timelimit";
/// The limits on bytes, entries and depth apply both before and after links are followed, since
/// links can multiply what is stored.
const MAX_BYTES: u64 = 512 << 20;
const MAX_ENTRIES: usize = 20_000;
const MAX_DEPTH: usize = 16;
const MAX_LINKS_IN_A_PATH: usize = 16;

#[derive(Default)]
pub struct Package {
    /// By their paths from the folder of `problem.yaml`. A link has the bytes of its target.
    pub files: Files,
    /// The paths that lead through a link.
    pub linked: BTreeSet<String>,
    pub notes: Vec<String>,
}

impl Package {
    pub fn read(from: &Path) -> Result<Package> {
        let found = fs::metadata(from)
            .map_err(|error| Error::Usage(format!("cannot read {}: {error}", from.display())))?;
        let mut tree = Tree::default();
        if found.is_dir() {
            if from.join(PROBLEM).exists() {
                let root = from.canonicalize().doing(format_args!("read {}", from.display()))?;
                tree.add_folder(&root, &root, "")?;
            }
        } else {
            tree.add_zip(from)?;
            tree.drop_outer_folder();
        }
        tree.restore_links();
        let mut walk = Walk::default();
        walk.folder(&tree, "", &mut vec![String::new()])?;
        if !walk.package.files.contains_key(PROBLEM) {
            let place = from.display();
            return Err(Error::Usage(format!("{place} is no Kattis package: it has no {PROBLEM}")));
        }
        for (why, links) in walk.unfollowed {
            walk.package.notes.push(format!("Left out, as a link that {why}: {}.", listed(links)));
        }
        Ok(walk.package)
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.files.get(path).map(|bytes| text::decode(bytes).replace("\r\n", "\n"))
    }

    /// The files in a folder and below it, by their paths from it.
    pub fn under(&self, folder: &str) -> Vec<(&str, &Vec<u8>)> {
        let prefix = format!("{folder}/");
        let later = self.files.range(prefix.clone()..);
        later.map_while(|(path, bytes)| Some((path.strip_prefix(&prefix)?, bytes))).collect()
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        self.files.range(prefix.clone()..).next().is_some_and(|(path, _)| path.starts_with(&prefix))
    }

    /// The names of a folder's own files and folders.
    pub fn names_in(&self, folder: &str) -> BTreeSet<&str> {
        self.under(folder).into_iter().filter_map(|(path, _)| path.split('/').next()).collect()
    }
}

enum Entry {
    File(Vec<u8>),
    Folder,
    Link(String),
}

#[derive(Default)]
struct Budget {
    entries: usize,
    bytes: u64,
}

impl Budget {
    fn spend(&mut self, path: &str, bytes: usize) -> Result<()> {
        self.entries += 1;
        self.bytes += bytes as u64;
        let excess = if self.entries > MAX_ENTRIES {
            format!("more than {} files and folders", text::thousands(MAX_ENTRIES as u64))
        } else if self.bytes > MAX_BYTES {
            format!("more than {} MB of files", MAX_BYTES >> 20)
        } else if path.matches('/').count() > MAX_DEPTH {
            format!("folders nested more than {MAX_DEPTH} deep")
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!("the package has {excess}, counting what its links lead to")))
    }

    /// Sizes that an archive declares can lie, so the real bytes are counted.
    fn read(&mut self, path: &str, content: impl Read) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut content = content.take(MAX_BYTES - self.bytes + 1);
        content.read_to_end(&mut bytes).doing(format_args!("read {}", text::printable(path)))?;
        self.spend(path, bytes.len()).map(|()| bytes)
    }
}

/// The entries as they are stored, with no link followed.
#[derive(Default)]
struct Tree {
    entries: BTreeMap<String, Entry>,
    budget: Budget,
}

fn is_left_out(name: &str) -> bool {
    (name.starts_with('.') && name != TIME_LIMIT) || ["__MACOSX", "__pycache__"].contains(&name)
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

impl Tree {
    fn add_folder(&mut self, root: &Path, on_disk: &Path, folder: &str) -> Result<()> {
        let reading = |path: &Path| format!("read {}", text::printable(&path.to_string_lossy()));
        for entry in fs::read_dir(on_disk).doing(reading(on_disk))? {
            let entry = entry.doing(reading(on_disk))?;
            let (name, place) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let (path, kind) = (joined(folder, &name), entry.file_type().doing(reading(&place))?);
            if is_left_out(&name) || name.contains('\\') {
                continue;
            } else if kind.is_file() {
                let file = fs::File::open(&place).doing(reading(&place))?;
                let bytes = self.budget.read(&path, file)?;
                self.entries.insert(path, Entry::File(bytes));
                continue;
            }
            self.budget.spend(&path, 0)?;
            if kind.is_symlink() {
                let target = fs::read_link(&place).doing(reading(&place))?;
                let target = match target.strip_prefix(root) {
                    Ok(inside) => {
                        "../".repeat(path.matches('/').count()) + &inside.to_string_lossy()
                    }
                    Err(_) => target.to_string_lossy().into_owned(),
                };
                self.entries.insert(path, Entry::Link(target));
            } else if kind.is_dir() {
                self.add_folder(root, &place, &path)?;
                self.entries.insert(path, Entry::Folder);
            }
        }
        Ok(())
    }

    fn add_zip(&mut self, from: &Path) -> Result<()> {
        let unusable = |why: &dyn std::fmt::Display| {
            let why = text::printable(&why.to_string());
            Error::Usage(format!("{} cannot be opened as a zip: {why}", from.display()))
        };
        let file = fs::File::open(from).doing(format_args!("read {}", from.display()))?;
        let mut zip = zip::ZipArchive::new(file).map_err(|why| unusable(&why))?;
        for index in 0..zip.len() {
            let mut file = zip.by_index(index).map_err(|why| unusable(&why))?;
            let name = file.name().map_err(|why| unusable(&why))?.to_string();
            if name.ends_with(['/', '\\']) {
                continue;
            }
            let outside = || unusable(&format!("{name} points outside it"));
            let path = enclosed(&name).filter(|path| !path.is_empty()).ok_or_else(outside)?;
            if path.split('/').any(is_left_out) {
                continue;
            }
            let bytes = self.budget.read(&path, &mut file)?;
            for (end, _) in path.match_indices('/') {
                self.entries.insert(path[..end].into(), Entry::Folder);
            }
            let entry = match file.is_symlink() {
                true => Entry::Link(String::from_utf8_lossy(&bytes).into_owned()),
                false => Entry::File(bytes),
            };
            self.entries.insert(path, entry);
        }
        Ok(())
    }

    /// A zip holds either the package's files or its folder.
    fn drop_outer_folder(&mut self) {
        let is_inner = |path: &&String| path.split_once('/').is_some_and(|it| it.1 == PROBLEM);
        let inner: Vec<&String> = self.entries.keys().filter(is_inner).collect();
        if let ([only], false) = (&inner[..], self.entries.contains_key(PROBLEM)) {
            let outer = text::folder_of(only).to_string();
            let inside =
                |(path, entry): (String, _)| Some((path.strip_prefix(&outer)?.into(), entry));
            self.entries =
                std::mem::take(&mut self.entries).into_iter().filter_map(inside).collect();
        }
    }

    /// Where git cannot make a link, as on Windows, it writes a file that holds the target's path.
    /// Taken for a case, that would fail every right program.
    fn restore_links(&mut self) {
        let link = |(path, entry): (&String, &Entry)| {
            let Entry::File(bytes) = entry else { return None };
            let is_like = bytes.len() < 300 && bytes.starts_with(b"../") && !bytes.contains(&b'\n');
            let target = str::from_utf8(bytes).ok().filter(|_| is_like)?;
            let real = self.resolve(&format!("{}{target}", text::folder_of(path))).ok()?;
            let ending = |path: &str| Path::new(path).extension().map(ToOwned::to_owned);
            (ending(&real) == ending(path)).then(|| (path.clone(), Entry::Link(target.into())))
        };
        let links: Vec<_> = self.entries.iter().filter_map(link).collect();
        self.entries.extend(links);
    }

    /// The path with no link in it. The error completes "a link that ...".
    fn resolve(&self, path: &str) -> Result<String, &'static str> {
        const OUTSIDE: &str = "leads outside the package";
        let (mut done, mut links) = (Vec::new(), 0);
        let mut left: Vec<&str> = path.rsplit('/').collect();
        while let Some(part) = left.pop() {
            match part {
                "" | "." => continue,
                ".." => {
                    done.pop().ok_or(OUTSIDE)?;
                    continue;
                }
                _ => done.push(part),
            }
            if let Entry::Link(target) = self.entries.get(&done.join("/")).ok_or("leads nowhere")? {
                links += 1;
                if links > MAX_LINKS_IN_A_PATH {
                    return Err(LOOP);
                } else if target.starts_with(['/', '\\']) || target.get(1..2) == Some(":") {
                    return Err(OUTSIDE);
                }
                done.pop();
                left.extend(target.rsplit(['/', '\\']));
            }
        }
        Ok(done.join("/"))
    }

    fn names_in(&self, folder: &str) -> Vec<&str> {
        let prefix = joined(folder, "");
        let later = self.entries.range(prefix.clone()..);
        let inside = later.map_while(|(path, _)| path.strip_prefix(&prefix));
        inside.filter(|name| !name.contains('/')).collect()
    }
}

const LOOP: &str = "goes round in a loop";

#[derive(Default)]
struct Walk {
    package: Package,
    budget: Budget,
    unfollowed: BTreeMap<&'static str, Vec<String>>,
}

impl Walk {
    /// Walks the last folder of `open`, which holds the real paths of the folders that the walk is
    /// in. `shown` is that folder's path as it was reached, through any links.
    fn folder(&mut self, tree: &Tree, shown: &str, open: &mut Vec<String>) -> Result<()> {
        let folder = open.last().cloned().unwrap_or_default();
        for name in tree.names_in(&folder) {
            let path = joined(shown, name);
            let real = tree.resolve(&joined(&folder, name));
            let real =
                real.and_then(|real| if open.contains(&real) { Err(LOOP) } else { Ok(real) });
            match real.map(|real| (tree.entries.get(&real), real)) {
                Ok((Some(Entry::File(bytes)), real)) => {
                    self.budget.spend(&path, bytes.len())?;
                    self.package.linked.extend((real != path).then(|| path.clone()));
                    self.package.files.insert(path, bytes.clone());
                }
                Ok((_, real)) => {
                    self.budget.spend(&path, 0)?;
                    open.push(real);
                    self.folder(tree, &path, open)?;
                    open.pop();
                }
                Err(why) => {
                    self.budget.spend(&path, 0)?;
                    self.unfollowed.entry(why).or_default().push(path);
                }
            }
        }
        Ok(())
    }
}
