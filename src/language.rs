//! The languages that a submission can be written in.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema, clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Java,
    Python,
    C,
    Cpp,
    Rust,
    /// A program that is already built, or a script with a `#!` line.
    Executable,
}

impl Language {
    pub const ALL: [Language; 6] =
        [Self::Java, Self::Python, Self::C, Self::Cpp, Self::Rust, Self::Executable];

    /// The language of a source file, from its extension. Headers belong to none.
    pub fn of_path(path: &str) -> Option<Language> {
        match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "java" => Some(Self::Java),
            "py" => Some(Self::Python),
            "c" => Some(Self::C),
            "cpp" | "cc" | "cxx" => Some(Self::Cpp),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Java => "Java",
            Self::Python => "Python",
            Self::C => "C",
            Self::Cpp => "C++",
            Self::Rust => "Rust",
            Self::Executable => "an executable",
        })
    }
}
