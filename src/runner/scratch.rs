//! The one folder that a run may write to.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::tool_path::for_tools;
use crate::error::{Doing, Error, Result};

/// Each file or folder counts as at least this large, so the limit on size bounds their number too.
pub const MIN_ENTRY_BYTES: u64 = 4096;

pub struct Scratch {
    /// Where programs see it.
    inside: PathBuf,
    /// Where labcheck reaches it, which differs if it is mounted in a namespace.
    pub(super) outside: PathBuf,
    max_bytes: u64,
    user: Option<u32>,
    _temporary: Option<TempDir>,
}

/// A new folder that no other user can look into. Its path has no link in it.
pub fn private_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    let parent = {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        std::env::temp_dir().canonicalize().doing("find the temporary folder")?
    };
    #[cfg(not(unix))]
    let parent = std::env::temp_dir();
    builder.prefix("labcheck-").tempdir_in(for_tools(parent)).doing("make a temporary folder")
}

/// Calls `visit` on all that is under a folder, until it gives false. No link is followed.
pub fn walk(folder: &Path, visit: &mut dyn FnMut(&Path, &fs::Metadata) -> bool) -> bool {
    let mut folders = vec![folder.to_path_buf()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(found) = entry.metadata() else { continue };
            if !visit(&entry.path(), &found) {
                return false;
            }
            folders.extend(found.is_dir().then(|| entry.path()));
        }
    }
    true
}

/// Makes a file with its folders. It is left out if another is in its way or the system refuses
/// its name, since an archive can hold names that no folder can.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let made = fs::create_dir_all(path.parent().unwrap_or(path));
    match made.and_then(|()| fs::File::create_new(path)) {
        Err(error) if is_bad_path_error(&error) => Ok(()),
        file => file?.write_all(bytes),
    }
}

/// The room that files of these sizes take, rounded down.
pub fn megabytes(sizes: impl Iterator<Item = usize>) -> u32 {
    (sizes.map(|size| size as u64 + 2 * MIN_ENTRY_BYTES).sum::<u64>() >> 20) as u32
}

/// Whether a file could not be made because of its path, and not because of the disk.
pub fn is_bad_path_error(error: &io::Error) -> bool {
    use io::ErrorKind::{
        AlreadyExists, InvalidFilename, InvalidInput, IsADirectory, NotADirectory,
    };
    matches!(
        error.kind(),
        AlreadyExists | InvalidFilename | InvalidInput | IsADirectory | NotADirectory
    )
}

/// The largest file that `ulimit -f` allows labcheck, and so every program that it starts.
pub fn max_file_bytes() -> u64 {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Fsize)
        .current
        .unwrap_or(u64::MAX);
    #[cfg(not(unix))]
    u64::MAX
}

/// Fails unless this much can be written in the temporary folder. It is really written, since
/// the free space that the system reports leaves out quotas.
pub fn require_room(megabytes: u32) -> Result<()> {
    let (bytes, each) = (u64::from(megabytes) << 20, max_file_bytes().max(MIN_ENTRY_BYTES));
    let fill = |_| {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut io::repeat(0).take(each.min(bytes)), &mut file).map(|_| file)
    };
    // The files are open together, and a process may have only so many.
    let written: io::Result<Vec<_>> = (0..bytes.div_ceil(each).min(64)).map(fill).collect();
    written.map(drop).map_err(|error| {
        let folder = std::env::temp_dir();
        Error::Machine(format!("{} has no room for {megabytes} MB: {error}", folder.display()))
    })
}

/// Lets the owner read, write and execute.
pub fn give_owner_access(path: &Path) {
    #[cfg(unix)]
    let _ = fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    #[cfg(not(unix))]
    let _ = path;
}

/// Makes a folder and all in it the user's, if programs run as another user.
pub fn give_to_user(folder: &Path, user: Option<u32>) {
    #[cfg(unix)]
    if user.is_some() {
        let give = |path: &Path| std::os::unix::fs::lchown(path, user, user).is_ok();
        let _ = give(folder) && walk(folder, &mut |path, _| give(path));
    }
    #[cfg(not(unix))]
    let _ = (folder, user);
}

impl Scratch {
    pub fn new(folder: Option<PathBuf>, max_mb: u32, user: Option<u32>) -> Result<Scratch> {
        let (inside, _temporary) = match folder {
            Some(folder) => (folder, None),
            None => private_folder().map(|made| (made.path().to_path_buf(), Some(made)))?,
        };
        give_to_user(&inside, user);
        let max_bytes = u64::from(max_mb) << 20;
        Ok(Scratch { outside: inside.clone(), inside, max_bytes, user, _temporary })
    }

    pub fn inside(&self) -> &Path {
        &self.inside
    }

    pub fn is_full(&self) -> bool {
        let mut bytes = 0;
        !walk(&self.outside, &mut |path, found| {
            // A folder that cannot be listed would hide what it holds.
            if found.is_dir() {
                give_owner_access(path);
            }
            bytes += found.len().max(MIN_ENTRY_BYTES);
            bytes < self.max_bytes
        })
    }

    /// Fails if a file has met a limit on its size that is the machine's, and not the lab's.
    pub fn require_no_outer_limit(&self) -> Result<()> {
        let most = max_file_bytes();
        if most < self.max_bytes
            && !walk(&self.outside, &mut |_, found| !found.is_file() || found.len() < most)
        {
            return Err(Error::Machine(format!("`ulimit -f` lets a file hold only {most} bytes")));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        fs::read_dir(&self.outside).is_ok_and(|mut entries| entries.next().is_none())
    }

    pub fn clear(&self) -> Result<()> {
        walk(&self.outside, &mut |path, found| {
            if found.is_dir() {
                give_owner_access(path);
            }
            true
        });
        for entry in fs::read_dir(&self.outside).doing("read the scratch folder")?.flatten() {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let remove = if is_folder { fs::remove_dir_all } else { fs::remove_file };
            remove(entry.path()).doing("empty the scratch folder")?;
        }
        Ok(())
    }

    /// Puts files under `folder`. One that is there already stays.
    pub fn put<B: AsRef<[u8]>>(&self, folder: &str, files: &[(String, B)]) -> Result<()> {
        for (name, bytes) in files {
            write_new(&self.outside.join(folder).join(name), bytes.as_ref())
                .doing(format_args!("put {name} in the scratch folder"))?;
        }
        if !files.is_empty() {
            give_to_user(&self.outside, self.user);
        }
        Ok(())
    }

    /// Lets every file in it be started as a program.
    pub fn let_files_run(&self) {
        walk(&self.outside, &mut |path, _| {
            give_owner_access(path);
            true
        });
    }

    /// Reads the named output files. A link is not followed: it could point at the expected answer.
    pub fn collect(&self, folder: &str, names: &[String]) -> BTreeMap<String, Vec<u8>> {
        let read = |name: &String| {
            let mut above = Path::new(folder).ancestors();
            let is_link =
                |part: &Path| self.outside.join(part).is_symlink() && part != Path::new("");
            let path = (!above.any(is_link)).then(|| self.outside.join(folder).join(name))?;
            let found = fs::symlink_metadata(&path).ok()?;
            (found.is_file() && found.len() <= self.max_bytes).then_some(())?;
            Some((name.clone(), fs::read(path).ok()?))
        };
        names.iter().filter_map(read).collect()
    }
}
