//! `options.json`: the options of the last `grade`, so that `grade --out DIR` can repeat them.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Args as _, Command, FromArgMatches};
use serde::{Deserialize, Serialize};

use super::grade::Args;
use crate::class::{Store, read_json};
use crate::error::{Doing, Error, Result};
use crate::lab::built_in_names;
use crate::result::FORMAT;

const FILE: &str = "options.json";
/// In their order on the command line.
const POSITIONAL: [&str; 2] = ["lab", "class"];
const PATHS: [&str; 6] = ["lab", "class", "roster", "extensions", "reuse", "earlier"];
/// Giving one of these drops the other from the last run's.
const OPPOSITES: [&str; 2] = ["earlier", "no-similarity"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Options {
    format: u32,
    /// The folder that relative paths start from.
    folder: String,
    /// The same folder as seen from the output folder, which still holds when both are moved.
    way_back: Option<String>,
    /// Each option's values, by its name without dashes. A flag has none.
    given: BTreeMap<String, Vec<String>>,
}

fn command() -> Command {
    Args::augment_args(Command::new("grade"))
}

impl Options {
    /// Those on this process's command line, apart from `--out`.
    pub fn typed(out: &Path) -> Result<Options> {
        let (command, mut given) = (command(), BTreeMap::new());
        let matches = command.clone().try_get_matches_from(std::env::args_os().skip(1));
        let matches = matches.map_err(|error| Error::Internal(error.to_string()))?;
        for argument in command.get_arguments() {
            let id = argument.get_id().as_str();
            if id != "out" && matches.value_source(id) == Some(ValueSource::CommandLine) {
                let values = matches.get_raw(id).filter(|_| argument.get_action().takes_values());
                let values =
                    values.into_iter().flatten().map(|it| it.to_string_lossy().into_owned());
                given.insert(argument.get_long().unwrap_or(id).to_string(), values.collect());
            }
        }
        Options::here(out, given)
    }

    fn here(out: &Path, given: BTreeMap<String, Vec<String>>) -> Result<Options> {
        let folder = std::env::current_dir().doing("find the current folder")?;
        let parts = out.strip_prefix(&folder).unwrap_or(out).components();
        let parts = parts.filter(|part| *part != Component::CurDir);
        let way_back =
            parts.map(|part| matches!(part, Component::Normal(_)).then_some("../")).collect();
        Ok(Options { format: FORMAT, folder: folder.to_string_lossy().into(), way_back, given })
    }

    /// Those that `from` was last marked with, with paths that hold from the current folder.
    pub fn read(from: &Path, out: &Path) -> Option<Options> {
        let mut last = read_json(&from.join(FILE)).filter(|it: &Options| it.format == FORMAT)?;
        let moved = last.way_back.as_ref().and_then(|back| from.join(back).canonicalize().ok());
        let class = last.given.get("class")?.first()?;
        let folder =
            moved.filter(|it| it.join(class).exists()).unwrap_or(PathBuf::from(&last.folder));
        if folder.canonicalize().ok() != Path::new(".").canonicalize().ok() {
            for (name, values) in last.given.iter_mut().filter(|it| PATHS.contains(&&**it.0)) {
                for path in
                    values.iter_mut().filter(|it| name != "lab" || !built_in_names().contains(it))
                {
                    *path = folder.join(&*path).to_string_lossy().into_owned();
                }
            }
        }
        Options::here(out, last.given).ok()
    }

    pub fn write(&self, store: &Store) -> Result<()> {
        store.write_json(FILE, self)
    }

    /// With `newer` in place of those that both have.
    pub fn with(mut self, newer: Options) -> Options {
        newer.given.into_iter().for_each(|(name, values)| self.set(&name, values));
        self
    }

    /// A flag has no values.
    pub fn set(&mut self, name: &str, values: Vec<String>) {
        if OPPOSITES.contains(&name) {
            self.given.retain(|other, _| !OPPOSITES.contains(&other.as_str()));
        }
        self.given.insert(name.into(), values);
    }

    pub fn values(&self, name: &str) -> &[String] {
        self.given.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    pub fn without(mut self, names: &[&str]) -> Options {
        self.given.retain(|name, _| !names.contains(&name.as_str()));
        self
    }

    /// The command line from `grade` on.
    pub fn words(&self) -> Vec<String> {
        let positional = POSITIONAL.iter().flat_map(|name| self.given.get(*name)).flatten();
        // A path that starts with `-` would be taken for an option.
        let positional =
            positional.map(|it| if it.starts_with('-') { format!("./{it}") } else { it.clone() });
        let mut words = Vec::from_iter(["grade".to_string()].into_iter().chain(positional));
        for (name, values) in self.given.iter().filter(|it| !POSITIONAL.contains(&&**it.0)) {
            words.extend(values.is_empty().then(|| format!("--{name}")));
            words.extend(values.iter().map(|value| format!("--{name}={value}")));
        }
        words
    }

    pub fn to_args(&self, out: &Path) -> Result<Args> {
        let words = self
            .words()
            .into_iter()
            .map(PathBuf::from)
            .chain(["--out".into(), Path::new(".").join(out)]);
        let args = command().try_get_matches_from(words).and_then(|it| Args::from_arg_matches(&it));
        args.map_err(|error| {
            let why = error.to_string().lines().next().unwrap_or_default().replace("error: ", "");
            Error::Usage(format!(
                "with the options of the last run, {why}. Give the whole command."
            ))
        })
    }
}
