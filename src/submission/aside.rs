//! What lies among a student's files and is not their current work: what tools made, and backups.

use super::Submission;
use crate::text;

/// Made by tools, under names that no student gives their own work. They are never read.
const IGNORED_NAMES: [&str; 21] = [
    "target",
    ".git",
    ".cargo",
    "__MACOSX",
    ".DS_Store",
    "__pycache__",
    "node_modules",
    ".venv",
    "venv",
    ".idea",
    ".metadata",
    ".history",
    ".ipynb_checkpoints",
    ".virtual_documents",
    "site-packages",
    "dist-packages",
    "CMakeFiles",
    ".gradle",
    ".vs",
    ".mypy_cache",
    ".pytest_cache",
];

/// A folder that holds one of these is a virtual environment, whatever its name.
pub(super) const VIRTUAL_ENV_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

const BACKUP_WORDS: [&str; 9] =
    ["backup", "backups", "bak", "old", "older", "copy", "orig", "checkpoint", "autosave"];
/// Some students keep source in these, so they are not ignored. Like backups, they are searched
/// only if there is no program elsewhere.
const BUILD_FOLDERS: [&str; 7] = ["build", "bin", "out", "dist", "obj", "debug", "release"];

pub(super) fn is_ignored(path: &str) -> bool {
    path.split('/').any(|part| IGNORED_NAMES.contains(&part) || part.starts_with("._"))
}

/// The folders among these paths that are Python virtual environments, each with its `/`. One that
/// was made in the project's own folder is not counted, since the work is in it too.
pub(super) fn environments<'a>(paths: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let of = |path: &'a str| {
        let has_marker = |folder: &&str| {
            VIRTUAL_ENV_MARKERS
                .contains(&path[folder.len()..].split('/').next().unwrap_or_default())
        };
        text::folders_above(path).find(has_marker)
    };
    let mut folders: Vec<&str> = paths.clone().filter_map(of).collect();
    folders.dedup();
    let holds_work =
        |folder: &str| paths.clone().any(|it| text::folder_of(it) == folder && it.ends_with(".py"));
    folders.into_iter().take(8).filter(|it| !holds_work(it)).map(String::from).collect()
}

/// The words of a name in lower case, without numbers: "Lab1 - Copy (2)" has "lab" and "copy".
fn words(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// "Old Maid" is a project, so a backup word counts only at the end of a name. "backup" itself
/// counts anywhere.
fn is_backup_folder(name: &str) -> bool {
    let name = if super::is_archive(name) { name.trim_end_matches(".gz") } else { name };
    let words = words(if super::is_archive(name) { text::file_stem(name) } else { name });
    words.last().is_some_and(|last| BACKUP_WORDS.contains(&&**last))
        || words.iter().any(|word| word.starts_with("backup"))
        || words.starts_with(&["old".into(), "versions".into()])
        || BUILD_FOLDERS.contains(&&*name.to_lowercase())
        || name.starts_with("cmake-build-")
        || name.starts_with('.')
}

impl Submission {
    pub(super) fn is_backup(&self, path: &str) -> bool {
        // A folder that holds everything is the work, whatever it is called.
        let ends = [self.files.first_key_value(), self.files.last_key_value()];
        let holds_all = |folder: &&str| ends.iter().flatten().all(|(it, _)| it.starts_with(folder));
        let top = text::folders_above(path).find(holds_all).unwrap_or_default();
        text::folder_of(path)[top.len()..].split('/').any(is_backup_folder) || self.is_copy(path)
    }

    /// `main_old.c` or `Copy of main.c`, beside `main.c`. Alone, `file_copy.c` is a program.
    fn is_copy(&self, path: &str) -> bool {
        let Some((stem, extension)) = text::file_name(path).rsplit_once('.') else { return false };
        let lower = stem.to_ascii_lowercase();
        let mut originals = BACKUP_WORDS.iter().flat_map(|word| {
            let before = lower.rfind(word).filter(|&at| words(&lower[at..]).len() == 1);
            let after = lower.strip_prefix(word).map(|rest| rest.trim_start_matches(" of"));
            [before.map(|at| &stem[..at]), after.map(|rest| &stem[stem.len() - rest.len()..])]
        });
        originals.any(|original| {
            let original = original.unwrap_or_default().trim_matches([' ', '-', '_', '.', '(']);
            self.files.contains_key(&format!("{}{original}.{extension}", text::folder_of(path)))
                && !self.is_referred_to(path)
        })
    }

    /// `None` if there are no backups.
    pub(super) fn without_backups(&self) -> Option<Submission> {
        // Data may lie in `out` or `bin`, and the program may read it.
        let is_backup = |path: &String| self.is_program_file(path) && self.is_backup(path);
        self.files.keys().any(is_backup).then(|| {
            let mut current = self.clone();
            current.files.retain(|path, _| !is_backup(path));
            current
        })
    }

    fn is_program_file(&self, path: &str) -> bool {
        super::source::is_code(path) || self.files[path].executable
    }
}
