//! Snapshots that wait for `cargo insta review`, each as a `.snap.new` file beside its `.snap`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use toml::Table;

use super::bless::{Record, write};
use crate::error::{Doing, Result};
use crate::lab::{Exercise, Snapshot};

/// The Cargo project that cargo-insta needs, in the lab's folder. Being hidden, it is never read as
/// a part of the lab.
const PROJECT: &str = ".labcheck-review";

fn path_of(record: &Record) -> PathBuf {
    record.path.with_added_extension("new")
}

/// Removes what an earlier `bless --review` left. Accepting that later would undo a newer snapshot.
pub fn clear(lab: &Path, exercises: &[&Exercise]) -> Result<()> {
    for exercise in exercises {
        let folder = exercise.folder.join(exercise.snapshot_folder());
        // A Rust project's own tests may keep their snapshots in the same folder.
        let is_ours = |name: &String| {
            let read = || Snapshot::parse(&folder.read(name)?);
            name.ends_with(".snap.new") && read().is_ok_and(|it| it.fingerprint.is_some())
        };
        for name in folder.list("").into_iter().flatten().filter(is_ours) {
            let path = folder.join(&name).to_string();
            fs::remove_file(&path).doing(format_args!("remove {path}"))?;
        }
    }
    let project = lab.join(PROJECT);
    match project.is_dir() {
        true => fs::remove_dir_all(&project).doing(format_args!("remove {}", project.display())),
        false => Ok(()),
    }
}

/// Leaves the records pending, and gives the manifest with which cargo-insta finds them.
///
/// cargo-insta works only in a Cargo project, where it searches the folder of each target. So each
/// folder of snapshots gets a target, whose source is never read and need not exist.
pub fn leave(lab: &Path, records: &[&Record]) -> Result<PathBuf> {
    let mut sources = BTreeSet::new();
    for record in records {
        let path = path_of(record);
        write(&path, &record.new.to_file())?;
        let whole = std::path::absolute(&path).doing(format_args!("find {}", path.display()))?;
        sources.insert(whole.with_file_name("none.rs").to_string_lossy().into_owned());
    }
    let target = |(index, source): (usize, String)| {
        let name = format!("snapshots-{index}");
        toml::toml! { name = name path = source }
    };
    // cargo-insta complains of a project in which no package has this name.
    let mut manifest = toml::toml! {
        [workspace]
        [package]
        name = "insta"
        version = "1.49.0"
        edition = "2021"
    };
    let targets: Vec<Table> = sources.into_iter().enumerate().map(target).collect();
    manifest.insert("bin".into(), targets.into());
    let path = lab.join(PROJECT).join("Cargo.toml");
    write(&path, &format!("# Shows cargo-insta where this lab's snapshots are.\n{manifest}"))?;
    write(&path.with_file_name(".gitignore"), "*\n")?;
    Ok(path)
}
