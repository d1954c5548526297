//! A language's name in `lab.toml`, in JSON and on the command line.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Language;

impl Language {
    /// The language that a lab describes under this name. Each distinct name is leaked once, so
    /// that `Language` can be `Copy`.
    pub fn other(name: &str) -> Language {
        static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        let name = names.get(name).copied().unwrap_or_else(|| String::from(name).leak());
        names.insert(name);
        Language::Other(name)
    }

    pub fn key(self) -> String {
        match self {
            Language::Other(name) => name.into(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    /// An unknown key gives `Language::Other`. Whether the lab describes that language is checked
    /// when the lab is validated.
    fn of_key(key: &str) -> Language {
        Language::ALL.into_iter().find(|it| it.key() == key).unwrap_or_else(|| Language::other(key))
    }
}

/// A built-in language's name may be typed in any letter case.
impl FromStr for Language {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Language, Infallible> {
        Ok(match Language::of_key(&name.to_lowercase()) {
            Language::Other(_) => Language::other(name),
            built_in => built_in,
        })
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.key())
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Language, D::Error> {
        Ok(Language::of_key(&String::deserialize(deserializer)?))
    }
}

#[cfg(feature = "cli")]
impl schemars::JsonSchema for Language {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Language".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "string",
            "description": "A built-in language, or one that the lab describes under `[language.NAME]`.",
            "examples": Language::ALL.map(Language::key),
        })
    }
}
