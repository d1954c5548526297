//! The cases under `data/`, and the tree of groups that they stand in.

use std::collections::BTreeSet;

use super::package::Package;
use super::problem::Problem;
use super::settings::Settings;
use super::validator::Flags;
use super::{UniqueNames, listed, unusable};
use crate::author::new::Files;
use crate::error::Result;
use crate::text;

pub const SAMPLE: &str = "data/sample";
pub const SECRET: &str = "data/secret";
/// The names of a group's settings file, with the newer format's first.
const SETTINGS_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
const CASE_ENDINGS: [&str; 5] = ["in", "ans", "hint", "desc", "yaml"];

pub struct Case {
    /// Its name in the lab.
    pub name: String,
    pub is_hidden: bool,
    pub hint: Option<String>,
    /// For the judges' eyes alone.
    pub description: Option<String>,
    pub args: Vec<String>,
    /// By their paths in the lab.
    pub files: Vec<String>,
    pub flags: Flags,
}

pub struct Group {
    /// Its path in the package.
    pub path: String,
    /// Its own settings, and then those of each group above it.
    settings: Vec<Settings>,
    /// In the order in which they are judged.
    pub members: Vec<Member>,
}

pub enum Member {
    /// By its index.
    Case(usize),
    Group(Group),
}

impl Group {
    pub fn own(&self) -> &Settings {
        &self.settings[0]
    }

    /// The nearest settings that have the key.
    pub fn inherited(&self, key: &str) -> &Settings {
        self.settings.iter().find(|it| it.has(key)).unwrap_or(self.own())
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.members.iter().filter_map(|member| match member {
            Member::Group(group) => Some(group),
            Member::Case(_) => None,
        })
    }

    /// The indices of its own cases, and of those in the groups below it.
    pub fn cases(&self) -> Vec<usize> {
        self.members.iter().flat_map(Member::cases).collect()
    }
}

impl Member {
    pub fn cases(&self) -> Vec<usize> {
        match self {
            Member::Case(index) => vec![*index],
            Member::Group(group) => group.cases(),
        }
    }
}

/// Adds each case's files to the lab's, and gives the group `data` and its cases.
pub fn read(
    package: &Package,
    problem: &Problem,
    files: &mut Files,
    notes: &mut Vec<String>,
) -> Result<(Group, Vec<Case>)> {
    let mut reader = Reader {
        package,
        problem,
        files,
        cases: Vec::new(),
        names: UniqueNames::default(),
        unanswered: Vec::new(),
        unused: Vec::new(),
        unread_keys: BTreeSet::new(),
    };
    let root = reader.group("data", &[])?;
    if reader.cases.is_empty() {
        let why = format!("the package has no .in file with an .ans file in {SAMPLE} or {SECRET}");
        return Err(unusable(why));
    }
    for (what, names) in [
        ("Cases that are left out, since they have no .ans file", reader.unanswered),
        ("Test data that is not carried over", reader.unused),
        ("Settings of cases that are not carried over", Vec::from_iter(reader.unread_keys)),
    ] {
        notes.extend((!names.is_empty()).then(|| format!("{what}: {}.", listed(names))));
    }
    Ok((root, reader.cases))
}

struct Reader<'a> {
    package: &'a Package,
    problem: &'a Problem,
    files: &'a mut Files,
    cases: Vec<Case>,
    names: UniqueNames,
    unanswered: Vec<String>,
    unused: Vec<String>,
    unread_keys: BTreeSet<String>,
}

impl Reader<'_> {
    fn settings_file(&self, folder: &str) -> Option<String> {
        let mut paths = SETTINGS_FILES.iter().map(|name| format!("{folder}/{name}"));
        paths.find(|path| self.package.files.contains_key(path))
    }

    fn group(&mut self, path: &str, above: &[Settings]) -> Result<Group> {
        let own = Settings::read(self.package, &self.settings_file(path).unwrap_or_default())?;
        self.note_unread(&own);
        let settings = [&[own], above].concat();
        let mut group = Group { path: path.into(), settings, members: Vec::new() };
        self.add_members(path, &mut group)?;
        Ok(group)
    }

    fn note_unread(&mut self, settings: &Settings) {
        let is_set = |key: &&str| settings.text(key).is_some_and(|value| value != "false");
        let unread = ["full_feedback", "static_validation_score"].into_iter().filter(is_set);
        self.unread_keys.extend(unread.map(|key| format!("`{key}`")));
    }

    fn add_members(&mut self, folder: &str, group: &mut Group) -> Result<()> {
        let package = self.package;
        let mut names = Vec::from_iter(package.names_in(folder));
        names.sort_by_key(|name| name.strip_suffix(".in").unwrap_or(name));
        for name in names {
            let path = format!("{folder}/{name}");
            let (stem, ending) = path.rsplit_once('.').unwrap_or_default();
            let has_input = package.files.contains_key(&format!("{stem}.in"));
            let is_folder = package.has_folder(&path);
            let is_judged = folder != "data" || [SAMPLE, SECRET].contains(&&*path);
            if SETTINGS_FILES.contains(&name) || (is_folder && has_input && ending == "files") {
                continue;
            } else if is_judged && is_folder {
                // Since 2023-07, a folder with no settings only keeps cases tidy.
                let is_legacy = self.problem.is_legacy || super::score::has_legacy_keys(group);
                if is_legacy || folder == "data" || self.settings_file(&path).is_some() {
                    let inner = self.group(&path, &group.settings)?;
                    group
                        .members
                        .extend((!inner.members.is_empty()).then_some(Member::Group(inner)));
                } else {
                    self.add_members(&path, group)?;
                }
            } else if !(is_judged && has_input && CASE_ENDINGS.contains(&ending)) {
                self.unused.push(path);
            } else if ending == "in" {
                let index = self.add_case(stem, group)?;
                group.members.extend(index.map(Member::Case));
            }
        }
        Ok(())
    }

    fn add_case(&mut self, stem: &str, group: &Group) -> Result<Option<usize>> {
        let package = self.package;
        let Some(answer) = package.files.get(&format!("{stem}.ans")) else {
            self.unanswered.push(format!("{stem}.in"));
            return Ok(None);
        };
        let name = self.names.claim(&stem["data/".len()..]);
        self.files.insert(format!("cases/{name}.in"), package.files[&format!("{stem}.in")].clone());
        self.files.insert(format!("cases/{name}.ans"), answer.clone());

        let own = Settings::read(package, &format!("{stem}.yaml"))?;
        self.note_unread(&own);
        let nearest = |key| if own.has(key) { &own } else { group.inherited(key) };
        let mut words = self.problem.settings.words("validator_flags");
        for key in ["output_validator_flags", "output_validator_args"] {
            let named = nearest(key).part(key);
            words.extend(if named.has("name") {
                named.words("flags")
            } else {
                nearest(key).words(key)
            });
        }
        let flags = Flags::parse(&words, self.problem.has_validator)
            .map_err(|why| unusable(format!("the validator's flags for {stem}.in {why}")))?;

        let mut files = Vec::new();
        for (path, bytes) in package.under(&format!("{stem}.files")) {
            if path.contains('/') {
                return Err(unusable(format!(
                    "no lab was made, since {stem}.files has the folder {}, and a case can give a \
                     program only plain files",
                    text::folder_of(path)
                )));
            }
            files.push(format!("files/{name}/{path}"));
            self.files.insert(format!("files/{name}/{path}"), bytes.clone());
        }
        let annotation = |key, ending| {
            let text = own.text(key).or_else(|| package.text(&format!("{stem}.{ending}")))?;
            Some(text.trim().to_string()).filter(|text| !text.is_empty())
        };
        self.cases.push(Case {
            is_hidden: !stem.starts_with(SAMPLE),
            hint: annotation("hint", "hint"),
            description: annotation("description", "desc"),
            args: nearest("args").texts("args"),
            name,
            files,
            flags,
        });
        Ok(Some(self.cases.len() - 1))
    }
}
