//! One of a package's YAML files, read within limits.

use std::collections::BTreeMap;
use std::rc::Rc;

use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, Yaml, YamlLoader};

use super::package::Package;
use super::unusable;
use crate::error::{Error, Result};

/// The most that a file may hold once its aliases are expanded.
const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 32;

#[derive(Clone)]
pub struct Settings {
    path: String,
    /// Shared, since each group keeps a copy of the settings of the groups above it.
    yaml: Rc<Yaml>,
}

impl Settings {
    /// A file that is not there sets nothing.
    pub fn read(package: &Package, path: &str) -> Result<Settings> {
        let text = package.text(path).unwrap_or_default();
        let load = |()| YamlLoader::load_from_str(&text).map_err(|why| why.to_string());
        let documents = within_limits(&text).and_then(load);
        let documents =
            documents.map_err(|why| unusable(format!("{path} cannot be read: {why}")))?;
        match documents.into_iter().next().unwrap_or(Yaml::Null) {
            yaml @ (Yaml::Hash(_) | Yaml::Null | Yaml::BadValue) => {
                Ok(Settings { path: path.into(), yaml: yaml.into() })
            }
            _ => Err(unusable(format!("{path} must be a map of keys to values"))),
        }
    }

    /// The settings under a key.
    pub fn part(&self, key: &str) -> Settings {
        Settings { path: self.path.clone(), yaml: self.yaml[key].clone().into() }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.yaml.as_hash().into_iter().flat_map(|map| map.keys()).filter_map(Yaml::as_str)
    }

    pub fn has(&self, key: &str) -> bool {
        !matches!(self.yaml[key], Yaml::BadValue | Yaml::Null)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        scalar(&self.yaml[key])
    }

    /// Every value under a key, however it is nested.
    pub fn texts(&self, key: &str) -> Vec<String> {
        scalars(&self.yaml[key])
    }

    /// A list, or a text with spaces between its items.
    pub fn words(&self, key: &str) -> Vec<String> {
        self.texts(key).iter().flat_map(|it| it.split_whitespace()).map(String::from).collect()
    }

    /// A number from 0 to a million.
    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        let number = self.text(key).and_then(|text| text.parse().ok());
        match number.filter(|number| (0.0..=1e6).contains(number)) {
            None if self.has(key) => Err(self.mistake(key, "must be a number from 0 to 1,000,000")),
            number => Ok(number),
        }
    }

    pub fn mistake(&self, key: &str, why: &str) -> Error {
        unusable(format!("`{key}` in {} {why}", self.path))
    }
}

fn scalar(yaml: &Yaml) -> Option<String> {
    match yaml {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(truth) => Some(truth.to_string()),
        _ => None,
    }
}

fn scalars(yaml: &Yaml) -> Vec<String> {
    match yaml {
        Yaml::Array(items) => items.iter().flat_map(scalars).collect(),
        Yaml::Hash(map) => map.values().flat_map(scalars).collect(),
        _ => scalar(yaml).into_iter().collect(),
    }
}

/// The loader recurses, and copies what each alias stands for, so a small file could exhaust it.
fn within_limits(text: &str) -> Result<(), String> {
    let (mut parser, mut size) = (Parser::new_from_str(text), 0);
    let (mut open, mut anchors) = (Vec::new(), BTreeMap::new());
    while size.max(text.len()) <= MAX_BYTES {
        match parser.next_token().map_err(|why| why.to_string())?.0 {
            Event::StreamEnd => return Ok(()),
            Event::Scalar(value, _, anchor, _) => {
                anchors.insert(anchor, value.len());
                size += value.len();
            }
            Event::Alias(anchor) => size += anchors.get(&anchor).unwrap_or(&0),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, size));
            }
            Event::SequenceEnd | Event::MappingEnd => {
                anchors.extend(open.pop().map(|(anchor, before)| (anchor, size - before)));
            }
            _ => {}
        }
        size += 1;
        if open.len() > MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
    }
    Err(format!("it stands for more than {} MB", MAX_BYTES >> 20))
}
