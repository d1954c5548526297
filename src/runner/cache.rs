//! Folders that are slow to make and the same for every submission, kept between commands.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

use super::scratch::private_folder;
use super::tool_path::for_tools;
use crate::error::{Doing, Result};

pub struct Cache {
    root: PathBuf,
    /// Keeps two workers from making the same folder.
    making: Mutex<()>,
    _temporary: Option<TempDir>,
}

impl Cache {
    /// `LABCHECK_CACHE`, or else the user's cache folder, or else one that lasts for this command.
    /// With `shared`, programs run as another user, who cannot see into the home folder.
    pub fn open(shared: bool) -> Result<Cache> {
        let own = dirs::cache_dir().filter(|_| !shared).map(|folder| folder.join("labcheck"));
        let kept = std::env::var_os("LABCHECK_CACHE").map(PathBuf::from).or(own);
        let usable = |root: &PathBuf| {
            fs::create_dir_all(root).is_ok() && (shared || tempfile::tempfile_in(root).is_ok())
        };
        let (root, _temporary) = match kept.filter(usable) {
            Some(root) => {
                (for_tools(std::path::absolute(root).doing("find the cache folder")?), None)
            }
            None => private_folder().map(|made| (made.path().to_path_buf(), Some(made)))?,
        };
        if shared && _temporary.is_some() {
            let_others_read(&root)?;
        }
        Ok(Cache { root, making: Mutex::new(()), _temporary })
    }

    fn path(&self, name: &str, key: &[&str]) -> PathBuf {
        let hash = blake3::hash(key.join("\0").as_bytes()).to_hex();
        self.root.join(format!("{name}-{}", &hash[..16]))
    }

    /// The folder, if it has been made. This is for a caller that needs another cached folder to
    /// make its own: `folder`'s lock is not re-entrant, so that work cannot be done in `make`.
    pub fn existing(&self, name: &str, key: &[&str]) -> Option<PathBuf> {
        Some(self.path(name, key)).filter(|folder| folder.is_dir())
    }

    /// The folder that `make` fills, made once for each `key`. It appears whole or not at all.
    pub fn folder(
        &self,
        name: &str,
        key: &[&str],
        make: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let folder = self.path(name, key);
        if folder.is_dir() {
            return Ok(folder);
        }
        let _turn = self.making.lock().unwrap_or_else(PoisonError::into_inner);
        if !folder.is_dir() {
            let making = tempfile::tempdir_in(&self.root)
                .doing(format_args!("write in {}", self.root.display()))?;
            make(making.path())?;
            let_others_read(making.path())?;
            // Another labcheck may have got there first.
            if let Err(error) = fs::rename(making.path(), &folder)
                && !folder.is_dir()
            {
                return Err(error).doing(format_args!("write {}", folder.display()));
            }
        }
        Ok(folder)
    }
}

fn let_others_read(folder: &Path) -> Result<()> {
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .doing(format_args!("share {}", folder.display()))?;
    #[cfg(not(unix))]
    let _ = folder;
    Ok(())
}
