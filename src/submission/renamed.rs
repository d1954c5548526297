//! Gives back its name to a file that an LMS or a browser numbered, as in `helper-1.py`.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Submission;
use super::source::{is_code, is_manifest};
use crate::language::{Language, quoted_name};
use crate::text;

/// Each numbered file costs a search of all the source.
const MAX_RENAMED_FILES: usize = 100;

static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.+?)(?:-[0-9]{1,2}| ?\([0-9]{1,2}\))+(\.\w+)$").expect("a valid pattern")
});

impl Submission {
    /// A file is renamed only if it is a manifest or other files refer to it by the plain name,
    /// since `lab-1.c` may be a student's own choice. Of several numbered copies the last is taken.
    pub(super) fn restore_names(&mut self) {
        let numbered = self.files.keys().filter(|path| NUMBERED.is_match(text::file_name(path)));
        let mut numbered: Vec<String> = numbered.take(MAX_RENAMED_FILES).cloned().collect();
        numbered.sort_by_key(String::len);
        for path in numbered.into_iter().rev() {
            let name = NUMBERED.replace(text::file_name(&path), "$1$2");
            let plain = format!("{}{name}", text::folder_of(&path));
            let is_wanted = is_manifest(&name) || self.is_named(&plain, &path);
            if !self.files.contains_key(&plain) && is_wanted && !self.is_referred_to(&path) {
                let file = self.files.remove(&path).unwrap_or_default();
                self.files.insert(plain, file);
                self.notes
                    .push(format!("{path} was read as {name}, which is how the program names it."));
            }
        }
    }

    pub(super) fn is_referred_to(&self, path: &str) -> bool {
        self.is_named(path, path)
    }

    /// Whether a source file other than `except` imports, includes or opens a file of this name.
    fn is_named(&self, path: &str, except: &str) -> bool {
        let [name, stem] = [text::file_name(path), text::file_stem(path)].map(regex_lite::escape);
        let pattern = match Language::of_path(path) {
            Some(language) => language.profile().mention(&name, &stem),
            None => quoted_name(&name),
        };
        let Ok(pattern) = Regex::new(&pattern) else { return false };
        let mut sources = self.files.iter().filter(|(other, _)| *other != except && is_code(other));
        sources.any(|(_, file)| {
            let source = text::decode(&file.bytes);
            source.contains(text::file_stem(path)) && pattern.is_match(&source)
        })
    }
}
