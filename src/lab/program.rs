//! `[program]`: how the program is found among a student's files, and what it is built and run with.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::mistakes::Mistakes;
use super::{Exercise, Spec};
use crate::language::Language;
use crate::text;

/// How the program is found among a student's files, and what it may use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ProgramSpec {
    /// A file with one of these names is the program, whatever else is handed in. `*` stands for any
    /// characters, and `?` for one.
    pub files: Vec<String>,
    /// Of several misnamed files, prefer one whose name or text holds one of these words.
    pub words: Vec<String>,
    /// Of several Java files with the right name, prefer the one in this package.
    pub package: Option<String>,
    /// The crates that a Cargo project may use. The default is rand and rand_chacha.
    pub crates: Option<Vec<String>>,
    /// Source that the course supplies. It is built beside every submission and the reference, in
    /// place of any copies that are handed in.
    pub support: Vec<String>,
    /// Files that every run and test finds in its working folder, under their last names, in place
    /// of any copies that are handed in.
    pub data: Vec<String>,
    /// The course's flags for the compiler of `c`, `cpp`, `java` or `rust`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub flags: BTreeMap<Language, Vec<String>>,
    /// A case's bytes are sent as they are, with no line break added.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exact_input: bool,
    /// Build C and C++ a second time, to explain memory faults. The default is true. A `memory`
    /// check always has that build.
    pub diagnose_memory: Option<bool>,
    /// Let C and C++ use `conio.h`, `scanf_s` and the like, with a note. The default is true.
    pub allow_windows: Option<bool>,
}

const WILDCARDS: [char; 2] = ['*', '?'];

impl ProgramSpec {
    pub fn flags_for(&self, language: Language) -> &[String] {
        self.flags.get(&language).map_or(&[], Vec::as_slice)
    }

    /// Whether the file has the name of one that the course supplies.
    pub fn supplies(&self, path: &str) -> bool {
        self.support.iter().any(|own| text::file_name(own) == text::file_name(path))
    }

    /// These settings, for building the driver of `[calls]`. The driver already has the support
    /// files. Its code is labcheck's, so flags for an old or a strict standard are dropped.
    pub fn for_driver(&self) -> ProgramSpec {
        let mut program = ProgramSpec { support: Vec::new(), ..self.clone() };
        for flags in program.flags.values_mut() {
            let is_old = |flag: &String| {
                let year = flag
                    .strip_prefix("-std=")
                    .map(|it| it.trim_start_matches(|c: char| !c.is_ascii_digit()));
                flag == "-ansi" || year.is_some_and(|year| !year.starts_with('2'))
            };
            flags.retain(|flag| !is_old(flag) && !flag.contains("pedantic"));
            flags.iter_mut().for_each(|flag| *flag = flag.replace("-std=c", "-std=gnu"));
        }
        program
    }

    /// Whether the file has one of the names that are asked for.
    pub fn asks_for(&self, path: &str) -> bool {
        self.files.iter().any(|asked| text::fits_wildcards(asked, text::file_name(path)))
    }

    /// Like [`Self::asks_for`], but ignoring case, punctuation, zeros and the extension.
    pub fn nearly_asks_for(&self, path: &str) -> bool {
        let is_like = |asked: &String| {
            let asked = squeezed_keeping(asked, &WILDCARDS).replace('?', "*");
            // A pattern of wildcards alone, such as `*.py`, would match every file.
            asked.contains(char::is_alphanumeric) && text::fits_wildcards(&asked, &loose_name(path))
        };
        self.files.iter().any(is_like)
    }

    pub(super) fn validate(&self, spec: &Spec, mistakes: &mut Mistakes) {
        for name in self
            .support
            .iter()
            .filter(|it| !Language::is_source(it) && spec.language_of(it).is_none())
        {
            mistakes
                .at("program/support", format!("`{name}` is not source code; list it in `data`"));
        }
        for (language, flags) in &self.flags {
            let key = format!("program/flags/{}", language.key());
            if !language.profile().abilities().takes_flags {
                let able = text::list(
                    Language::all_that(|it| it.abilities().takes_flags).map(Language::key),
                    "and",
                );
                mistakes.at(&key, format!("there are flags only for {able}"));
            }
            for flag in flags {
                let mistake = match &**flag {
                    _ if flag.starts_with('-') && flag.contains(" -") => {
                        "is several flags; give each its own quotes"
                    }
                    _ if flag.starts_with("-fsanitize") => {
                        "cannot run confined; add a check of kind `memory` instead"
                    }
                    "-o" | "-c" | "-S" | "-E" | "-d" => {
                        "says what the compiler writes, which labcheck decides"
                    }
                    _ => continue,
                };
                mistakes.at(&key, format!("`{flag}` {mistake}"));
            }
        }
    }

    /// A name that is asked for, with its wildcards filled in.
    pub fn example_name(&self, fits: impl Fn(&str) -> bool) -> Option<String> {
        let asked = self.files.iter().find(|name| fits(name))?;
        Some(asked.replace('*', "Name").replace('?', "1"))
    }
}

impl Exercise {
    /// What a compiled program finds in `argv[0]`. It is the same for the reference and every
    /// student, so that their usage messages can be compared.
    pub fn command_name(&self) -> String {
        let asked = self.spec.program.files.iter().find(|name| !name.contains(WILDCARDS));
        format!("./{}", asked.map_or(&*self.name, |name| text::file_stem(name)))
    }
}

/// A file's name in lower case, without punctuation, zeros or extension: `Lab03_Q2.py` is `lab3q2`.
pub fn loose_name(path: &str) -> String {
    squeezed_keeping(path, &[])
}

fn squeezed_keeping(path: &str, kept: &[char]) -> String {
    let is_dropped = |c: char| (!c.is_alphanumeric() || c == '0') && !kept.contains(&c);
    text::file_stem(path).to_lowercase().replace(is_dropped, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_stand_for_any_characters_or_for_one() {
        let files = vec!["Lab03_*_Q?.py".into(), "a+b.c".into(), "*.rs".into()];
        let program = ProgramSpec { files, ..ProgramSpec::default() };
        for (path, is_asked, is_near) in [
            ("work/Lab03_Şen_Q2.py", true, true),
            ("lab3-sen-q2.py", false, true),
            ("Lab03_Sen_Q2.py.txt", false, true),
            ("Lab04_Sen_Q2.py", false, false),
            ("a+b.c", true, true),
            ("aab.c", false, false),
            ("any.rs", true, false),
        ] {
            let found = (program.asks_for(path), program.nearly_asks_for(path));
            assert_eq!(found, (is_asked, is_near), "{path}");
        }
        assert!(program.asks_for(&program.example_name(|_| true).unwrap()));
    }
}
