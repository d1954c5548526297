//! A lab's folder, on disk or embedded in the binary.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

/// Large enough for a debug build of a referee in Rust, which can be over 100 MB.
const MAX_FILE_BYTES: u64 = 256 << 20;

#[cfg(feature = "cli")]
static BUILT_IN: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/fixtures/labs");

#[derive(Clone, Debug)]
pub enum Folder {
    Disk(PathBuf),
    #[cfg(feature = "cli")]
    BuiltIn(String),
}

/// The names of the built-in labs.
pub fn built_in_names() -> Vec<String> {
    #[cfg(feature = "cli")]
    return Folder::BuiltIn(String::new()).list("").unwrap_or_default();
    #[cfg(not(feature = "cli"))]
    Vec::new()
}

impl Folder {
    pub fn built_in(name: &str) -> Option<Folder> {
        #[cfg(feature = "cli")]
        return built_in_names().iter().any(|it| it == name).then(|| Folder::BuiltIn(name.into()));
        #[cfg(not(feature = "cli"))]
        {
            let _ = name;
            None
        }
    }

    /// A lab that another names: a folder under `near`, or else a built-in lab.
    pub fn named(name: &str, near: &Folder) -> Folder {
        let own = near.join(name);
        Folder::built_in(name).filter(|_| own.read("lab.toml").is_err()).unwrap_or(own)
    }

    pub fn join(&self, path: &str) -> Folder {
        match self {
            Folder::Disk(folder) => Folder::Disk(folder.join(path)),
            #[cfg(feature = "cli")]
            Folder::BuiltIn(folder) => {
                let mut parts = Vec::new();
                for part in folder.split('/').chain(path.split('/')) {
                    match part {
                        ".." => drop(parts.pop()),
                        "" | "." => {}
                        _ => parts.push(part),
                    }
                }
                Folder::BuiltIn(parts.join("/"))
            }
        }
    }

    /// Where it is, unless it is built in.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Folder::Disk(path) => Some(path),
            #[cfg(feature = "cli")]
            Folder::BuiltIn(_) => None,
        }
    }

    pub fn name(&self) -> String {
        let whole = self.path().and_then(|path| path.canonicalize().ok());
        let whole = whole.unwrap_or_else(|| self.to_string().into());
        whole.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        match self.join(path) {
            Folder::Disk(file) => match fs::metadata(&file) {
                Ok(found) if found.len() > MAX_FILE_BYTES => {
                    Err(format!("it is larger than {} MB", MAX_FILE_BYTES >> 20))
                }
                _ => fs::read(file).map_err(|error| error.to_string()),
            },
            #[cfg(feature = "cli")]
            Folder::BuiltIn(file) => match BUILT_IN.get_file(file) {
                Some(file) => Ok(file.contents().into()),
                None => Err("there is no such file".into()),
            },
        }
    }

    /// The names in a folder, sorted and without hidden ones, or `None` if it is not a folder.
    pub fn list(&self, path: &str) -> Option<Vec<String>> {
        let paths: Vec<PathBuf> = match self.join(path) {
            Folder::Disk(folder) => {
                fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect()
            }
            #[cfg(feature = "cli")]
            Folder::BuiltIn(folder) => {
                let folder =
                    if folder.is_empty() { &BUILT_IN } else { BUILT_IN.get_dir(folder)? };
                folder.entries().iter().map(|entry| entry.path().into()).collect()
            }
        };
        let names = paths.iter().filter_map(|path| path.file_name()?.to_str().map(String::from));
        let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
        names.sort();
        Some(names)
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Folder::Disk(path) => path.display().fmt(f),
            #[cfg(feature = "cli")]
            Folder::BuiltIn(name) => name.fmt(f),
        }
    }
}
