//! What `problem.yaml` says, in the legacy format and in those of 2023-07 and 2025-09.

use std::collections::BTreeSet;

use regex_lite::{Captures, Regex};

use super::package::{PROBLEM, Package, TIME_LIMIT};
use super::settings::Settings;
use super::{listed, unusable};
use crate::error::Result;
use crate::language::Language;
use crate::text;

/// Types of problem for which no comparison with an answer file can stand in, and why.
const UNSUPPORTED_TYPES: [(&str, &str); 4] = [
    ("interactive", "is interactive: its validator talks with the program"),
    ("multi-pass", "is multi-pass: its validator makes the input of each later run"),
    ("submit-answer", "asks for answers, and not for a program"),
    ("score", "has a validator that gives each output its score"),
];
/// The defaults that the format suggests.
const DEFAULT_MEMORY_MB: f64 = 2048.0;
const DEFAULT_OUTPUT_MB: f64 = 8.0;
/// The largest `memory_mb` or `output_kb` that `[limits]` takes.
const MAX_SIZE: f64 = 65_536.0;
/// In bytes. Each use of a constant copies it, so a long one could exhaust memory.
const MAX_CONSTANT_LENGTH: usize = 200;

pub struct Problem {
    pub settings: Settings,
    pub is_legacy: bool,
    pub is_scoring: bool,
    pub has_validator: bool,
    /// Empty where any will do.
    pub languages: Vec<Language>,
    pub seconds: Option<f64>,
    /// With no `seconds`, the limit is this many times the slowest accepted run.
    pub time_multiplier: f64,
    pub memory_mb: u32,
    pub output_kb: u32,
}

impl Problem {
    pub fn read(package: &Package, notes: &mut Vec<String>) -> Result<Problem> {
        let settings = Settings::read(package, PROBLEM)?;
        let version = settings.text("problem_format_version").unwrap_or("legacy".into());
        let is_legacy = version.starts_with("legacy");
        if !is_legacy && !["2023-07", "2025-09"].contains(&version.trim_end_matches("-draft")) {
            let why = format!("is {version}, and labcheck reads legacy, 2023-07 and 2025-09");
            return Err(settings.mistake("problem_format_version", &why));
        }
        let words = [settings.words("type"), settings.words("validation")].concat();
        let is = |word: &str| words.iter().any(|it| it == word);
        if let Some((_, why)) = UNSUPPORTED_TYPES.iter().find(|(word, _)| is(word)) {
            return Err(unusable(format!(
                "no lab was made, since this problem {why}.\nlabcheck cannot run a Kattis \
                 validator. A lab can have a referee in its place: see docs/referees.md."
            )));
        }
        if ["grading", "scoring"].iter().any(|it| settings.part(it).words("objective") == ["min"]) {
            return Err(unusable("no lab was made, since the lowest score wins in this problem"));
        }
        let has_folder = |name: &&str| !is_legacy && package.has_folder(name);
        let limits = settings.part("limits");
        let multiplier = limits.part("time_multipliers").number("ac_to_time_limit")?;
        let multiplier = multiplier.or(limits.number("time_multiplier")?);
        let output_kb = limits.number("output")?.unwrap_or(DEFAULT_OUTPUT_MB) * 1024.0;
        if output_kb > MAX_SIZE {
            notes.push("The output limit is 64 MB, which is the most that a lab can have.".into());
        }
        let is_other =
            |key: &&str| !key.starts_with("time_") && !["memory", "output"].contains(key);
        let others: Vec<&str> = limits.keys().filter(is_other).collect();
        if !others.is_empty() {
            notes.push(format!("Limits that are not carried over: {}.", listed(others)));
        }
        Ok(Problem {
            is_scoring: is("scoring"),
            has_validator: is("custom")
                || ["output_validator", "output_validators"].iter().any(has_folder),
            languages: languages(&settings, notes)?,
            seconds: limits.number("time_limit")?.or_else(|| judges_time_limit(package)),
            time_multiplier: multiplier.unwrap_or(if is_legacy { 5.0 } else { 2.0 }),
            memory_mb: limits.number("memory")?.unwrap_or(DEFAULT_MEMORY_MB).clamp(1.0, MAX_SIZE)
                as u32,
            output_kb: output_kb.clamp(1.0, MAX_SIZE) as u32,
            is_legacy,
            settings,
        })
    }

    /// Its name in the language of the statement that is used.
    pub fn name(&self, language: &str) -> Option<String> {
        let any = || self.settings.texts("name").into_iter().next();
        self.settings.part("name").text(language).or_else(any)
    }

    /// Who made it and on what terms, which most licences ask a copy to keep.
    pub fn credits(&self) -> String {
        let settings = &self.settings;
        let authors = settings.part("credits").texts("authors").into_iter();
        let authors = authors.chain(settings.text("credits")).chain(settings.text("author"));
        let parts = [
            ("By", authors.collect()),
            ("Source:", [settings.texts("source"), settings.texts("source_url")].concat()),
            ("Rights owner:", settings.texts("rights_owner")),
            ("Licence:", settings.texts("license")),
        ];
        let given = parts.iter().filter(|(_, values)| !values.is_empty());
        let given = given.map(|(label, values)| format!("{label} {}.", values.join(", ")));
        given.collect::<Vec<_>>().join(" ")
    }

    /// Puts each constant's value in place of its name, in the files where the format does.
    pub fn fill_constants(&self, package: &mut Package) -> Result<()> {
        let constants = self.settings.part("constants");
        if let Some(name) =
            constants.keys().find(|it| constants.texts(it).concat().len() > MAX_CONSTANT_LENGTH)
        {
            return Err(constants.mistake(name, &format!("is over {MAX_CONSTANT_LENGTH} bytes")));
        } else if constants.keys().next().is_none() {
            return Ok(());
        }
        let command = Regex::new(r"\\constant\{(\w+)(?:\.(\w+))?\}").expect("it is valid");
        let braces = Regex::new(r"\{\{(\w+)(?:\.(\w+))?\}\}").expect("it is valid");
        let value = |found: &Captures| {
            let (name, variant) = (&found[1], found.get(2).map_or("value", |it| it.as_str()));
            let value = constants.part(name).text(variant).or_else(|| constants.text(name));
            value.unwrap_or(found[0].into())
        };
        for (path, bytes) in &mut package.files {
            let is_filled = ["statement/", "include/", "submissions/"]
                .iter()
                .any(|folder| path.starts_with(folder))
                || text::file_name(path) == "test_group.yaml";
            if is_filled && let Ok(text) = str::from_utf8(bytes) {
                let pattern = if path.ends_with(".tex") { &command } else { &braces };
                *bytes = pattern.replace_all(text, &value).into_owned().into();
            }
        }
        Ok(())
    }
}

/// The language that one of the format's codes stands for.
pub fn language_of(code: &str) -> Option<Language> {
    let key = if code == "python3" { "python" } else { code };
    Language::ALL.into_iter().find(|it| it.has_source() && it.key() == key)
}

fn languages(settings: &Settings, notes: &mut Vec<String>) -> Result<Vec<Language>> {
    let codes = settings.words("languages");
    if codes.is_empty() || codes == ["all"] {
        return Ok(Vec::new());
    }
    let known: BTreeSet<Language> = codes.iter().filter_map(|code| language_of(code)).collect();
    let lacking = listed(codes.iter().filter(|code| language_of(code).is_none()));
    if known.is_empty() {
        return Err(
            settings.mistake("languages", &format!("has only {lacking}, which labcheck lacks"))
        );
    } else if !lacking.is_empty() {
        notes.push(format!("The problem also allows {lacking}, which labcheck lacks."));
    }
    Ok(known.into_iter().collect())
}

/// The legacy format has no key for the time limit, so judges keep it in files of their own.
fn judges_time_limit(package: &Package) -> Option<f64> {
    let of_domjudge = || {
        let ini = package.text("domjudge-problem.ini")?;
        let mut pairs = ini.lines().filter_map(|line| line.split_once('='));
        pairs.find(|(key, _)| key.trim() == "timelimit").map(|(_, value)| value.to_string())
    };
    let text = package.text(TIME_LIMIT).or_else(of_domjudge)?;
    text.trim().trim_matches(['\'', '"']).parse().ok().filter(|seconds| *seconds > 0.0)
}
