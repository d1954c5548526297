//! `[language.NAME]`: a language that labcheck does not know, and how the lab builds and runs it.

use serde::{Deserialize, Serialize};

use super::mistakes::Mistakes;
use super::{Lab, Spec};
use crate::language::Language;
use crate::text;

const PLACEHOLDERS: [&str; 3] = ["main", "stem", "files"];

/// In a command, `{main}` is the main file's name, `{stem}` is that without its extension, and a
/// word `{files}` is all of the program's files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LanguageSpec {
    /// Those of its source files, with the usual one first.
    pub extensions: Vec<String>,
    /// The command that compiles it, in the main file's folder.
    #[serde(default)]
    pub build: Vec<String>,
    /// The command that runs it, in a copy of that folder.
    pub run: Vec<String>,
    /// Folders that its tools need to read, besides those that they are installed in.
    #[serde(default)]
    pub readable: Vec<String>,
    /// The packages of Debian and Ubuntu that hold its tools, for CI and Gradescope to install.
    #[serde(default)]
    pub packages: Vec<String>,
}

impl LanguageSpec {
    pub fn extensions(&self) -> impl Iterator<Item = String> {
        self.extensions.iter().map(|it| it.trim_start_matches(['*', '.']).to_lowercase())
    }
}

impl Lab {
    /// The packages that the lab's `[language.NAME]` tables name for this language.
    pub fn packages_for(&self, language: Language) -> impl Iterator<Item = &str> {
        let described =
            self.exercises.iter().filter_map(move |it| it.spec.language.get(&language.key()));
        described.flat_map(|it| &it.packages).map(String::as_str)
    }
}

impl Spec {
    pub fn other_languages(&self) -> impl Iterator<Item = Language> {
        self.language.keys().map(|name| Language::other(name))
    }

    /// The language of a source file, whether labcheck knows it or the lab describes it.
    pub fn language_of(&self, path: &str) -> Option<Language> {
        let extension = text::file_name(path).rsplit_once('.')?.1.to_lowercase();
        let mut others = self.language.iter();
        let other = others.find(|(_, it)| it.extensions().any(|own| own == extension));
        Language::of_path(path).or(other.map(|(name, _)| Language::other(name)))
    }
}

pub fn validate(spec: &Spec, inherited: usize, mistakes: &mut Mistakes) {
    let built_in = Language::ALL.map(Language::key);
    for (name, language) in &spec.language {
        let mut wrong =
            |key: &str, mistake: String| mistakes.at(&format!("language/{name}/{key}"), mistake);
        if built_in.contains(name) {
            wrong("", format!("`{name}` is built in; give its compiler flags under `[program]`"));
        }
        if language.extensions.is_empty() || language.run.is_empty() {
            wrong("", "a language needs `extensions`, and a command in `run`".into());
        }
        for extension in language.extensions() {
            let owner = spec.language_of(&format!("a.{extension}"));
            if let Some(owner) = owner.filter(|it| *it != Language::other(name)) {
                wrong("extensions", format!("`.{extension}` files are {owner} already"));
            }
        }
        // Package names go into shell scripts unquoted.
        let is_name = |it: &&String| {
            it.starts_with(|c: char| c.is_ascii_alphanumeric())
                && it.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
        };
        for package in language.packages.iter().filter(|it| !is_name(it)) {
            wrong("packages", format!("`{package}` is not the name of a package"));
        }
        for (key, command) in [("build", &language.build), ("run", &language.run)] {
            if command.len() == 1 && command[0].contains(" {") {
                wrong(key, "give each word of the command its own quotes".into());
            }
            let holes = command
                .iter()
                .flat_map(|word| text::placeholders(word))
                .filter_map(|(_, hole)| hole);
            for hole in holes.filter(|hole| !PLACEHOLDERS.contains(hole)) {
                // A shell's or awk's own braces are no mistake, so only a near miss is one.
                let hint = text::did_you_mean(hole, PLACEHOLDERS);
                if !hint.is_empty() {
                    wrong(key, format!("there is no `{{{hole}}}`{hint}"));
                }
            }
        }
    }
    let checks = spec.check.iter().skip(inherited).enumerate();
    let lists = checks.map(|(index, check)| (format!("check/{index}/languages"), &check.languages));
    for (key, languages) in lists.chain([("languages".into(), &spec.languages)]) {
        let known = || built_in.iter().chain(spec.language.keys()).map(String::as_str);
        for name in languages.iter().map(|it| it.key()).filter(|it| known().all(|own| own != it)) {
            let hint = match text::did_you_mean(&name, known()) {
                hint if hint.is_empty() => format!(
                    "; use {}, or describe it under `[language.NAME]`",
                    text::list(known(), "or")
                ),
                hint => hint,
            };
            mistakes.at(&key, format!("unknown value `{name}`{hint}"));
        }
    }
}
