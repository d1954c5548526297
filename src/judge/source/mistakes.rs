//! Rules that cannot mean what their author wanted.

use super::names::COLLECTIONS;
use super::{Construct, Rules};
use crate::language::Language;

impl Rules {
    /// Every mistake in these rules, for a check that applies to `languages`.
    pub fn mistakes(&self, languages: &[Language]) -> Vec<String> {
        let mut mistakes = Vec::new();
        let (only_in, allow_types) = (self.only_in.clone(), self.allow_types.clone());
        if *self == (Rules { only_in, allow_types, ..Rules::default() }) {
            mistakes.push("`source` has no rule; add one, such as `ban = [\"while\"]`".into());
        } else if !self.allow_types.is_empty()
            && self.ban_types.is_empty()
            && self.ban_imports.is_empty()
        {
            mistakes.push("`allow_types` needs a `ban_types` or `ban_imports` to relax".into());
        }
        if (self.package.is_some() || self.class_named_as_file)
            && !languages.iter().any(|it| it.profile().naming().has_packages)
        {
            mistakes.push("`package` and `class_named_as_file` are only for Java".into());
        }
        self.mistakes_in_names(&mut mistakes);
        if !self.only_in_method.is_empty() {
            self.mistakes_in_methods(&mut mistakes);
        }

        for &required in &self.require {
            let phrase = required.phrase();
            if self.ban.iter().any(|banned| banned.covers(required)) {
                mistakes.push(format!("{phrase} is both banned and required"));
            }
            for language in languages.iter().filter(|it| it.has_source()) {
                if language.profile().lacks().contains(&required) {
                    mistakes.push(format!("{phrase} is required, but {language} has none"));
                }
            }
        }

        for rule in self.ban_query.iter().chain(&self.require_query) {
            if rule.message.trim().is_empty() {
                mistakes.push("a query's `message` is empty; tell the student the rule".into());
            }
            if let Some(only) = rule.language.filter(|only| !languages.contains(only)) {
                mistakes.push(format!("a query is for {only}, but its check is not"));
            }
            for mistake in languages.iter().filter_map(|&language| rule.compile(language).err()) {
                if !mistakes.contains(&mistake) {
                    mistakes.push(mistake);
                }
            }
        }
        mistakes
    }

    /// A rule about what stands outside every method could never be broken inside one.
    fn mistakes_in_methods(&self, mistakes: &mut Vec<String>) {
        let mut constructs = self.ban.iter().chain(&self.require);
        let names = self.ban_types.len() + self.ban_calls.len();
        let queries = self.ban_query.len() + self.require_query.len();
        let mistake = if !self.ban_imports.is_empty() {
            "cannot limit `ban_imports`, since a whole file imports; use `ban_calls` or `ban_types`"
        } else if constructs.clone().any(|&it| it == Construct::Global) {
            "cannot limit `global`, since a global variable is in no method"
        } else if constructs.next().is_none() && names + queries == 0 {
            "needs a ban or a requirement to limit, such as `ban_calls = [\"Math.pow\"]`"
        } else {
            return;
        };
        mistakes.push(format!("`only_in_method` {mistake}"));
    }

    fn mistakes_in_names(&self, mistakes: &mut Vec<String>) {
        let implements: Vec<String> =
            self.implements.iter().flat_map(|(a, b)| [a.clone(), b.clone()]).collect();
        // Each key with the signs that its names may hold, and whether they may end in `.*`.
        let keys = [
            ("class", &self.class, "", false, "Stack"),
            ("implements", &implements, ".:", false, "Comparable"),
            ("method", &self.method, ".:", false, "Stack.push"),
            ("ban_types", &self.ban_types, ".:", true, "java.util.*"),
            ("allow_types", &self.allow_types, ".:", true, "java.util.Scanner"),
            ("ban_calls", &self.ban_calls, ".:!", true, "Math.pow"),
            ("ban_imports", &self.ban_imports, ".:<>/+-", true, "java.util.*"),
            ("only_in", &self.only_in, "- ", false, "Stack"),
            ("only_in_method", &self.only_in_method, ".:", false, "Stack.push"),
        ];
        for (key, names, signs, wildcard, example) in keys {
            for name in names {
                let package = name.strip_suffix(".*").or_else(|| name.strip_suffix("::*"));
                let plain = package.filter(|_| wildcard).unwrap_or(name);
                let fits = |c: char| c.is_alphanumeric() || "_$".contains(c) || signs.contains(c);
                if plain.is_empty() || !plain.chars().all(fits) {
                    mistakes.push(format!("`{key}` takes names like `{example}`, not `{name}`"));
                }
            }
        }
        if self.ban_types.iter().any(|name| name == "collection") {
            mistakes.push(format!("there is no group `collection`; did you mean `{COLLECTIONS}`?"));
        }
        for name in self.file.iter().filter(|it| it.is_empty() || it.contains(['/', '\\'])) {
            mistakes.push(format!("`file` takes a file's name without folders, not `{name}`"));
        }
    }
}
