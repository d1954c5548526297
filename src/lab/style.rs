//! A `style` check, as it is written in `lab.toml`.

use serde::{Deserialize, Serialize};

pub const CHECKSTYLE: &str = "checkstyle";

/// A linter, and what its findings cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Style {
    /// `checkstyle`, `ruff`, or the name of any program that prints `FILE:LINE: MESSAGE`.
    pub linter: String,
    /// The linter's own settings file. Checkstyle's default is labcheck's first-year rules.
    pub config: Option<String>,
    /// The linter's arguments, before the files. `{config}` stands for the settings file, and
    /// `{main}` for the program's main file, which is then the only one.
    pub args: Option<Vec<String>>,
    /// The command that installs the linter, shown when it is missing.
    pub install: Option<String>,
    /// The first step that is reached gives a failed check its share of the points, or suggests
    /// one if the check has no points. Without a step it earns nothing.
    #[serde(default)]
    pub steps: Vec<StyleStep>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct StyleStep {
    /// The share of the points, from 0 to 100.
    pub percent: u32,
    /// At most this many different rules are broken, however often each.
    pub most_rules: Option<usize>,
}

impl Style {
    /// The share that is earned when this many rules are broken, if there are steps.
    pub fn percent(&self, rules: usize) -> Option<u32> {
        let is_reached = |step: &&StyleStep| step.most_rules.is_none_or(|most| rules <= most);
        let reached = self.steps.iter().find(is_reached).map_or(0, |step| step.percent);
        (!self.steps.is_empty()).then_some(reached)
    }

    pub(super) fn mistake(&self, is_java_only: bool) -> Option<&'static str> {
        let names_config = |args: &Vec<String>| args.iter().any(|arg| arg.contains("{config}"));
        let is_known = [CHECKSTYLE, "ruff"].contains(&self.linter.as_str());
        Some(match &self.args {
            _ if self.linter.is_empty() || self.linter.contains([' ', '/', '\\']) => {
                "`linter` is a program's name alone; its arguments go in `args`"
            }
            _ if self.steps.iter().any(|step| step.percent > 100) => "a share is from 0 to 100",
            _ if self.linter == CHECKSTYLE && !is_java_only => {
                "Checkstyle reads only Java, so the check needs `languages = [\"java\"]`"
            }
            Some(_) if self.linter == CHECKSTYLE => "Checkstyle takes a `config`, and no `args`",
            None if is_known => return None,
            args if args.as_ref().is_some_and(names_config) != self.config.is_some() => {
                "give both `config` and `{config}` in `args`, or neither"
            }
            _ => return None,
        })
    }
}
