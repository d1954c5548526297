//! What a language needs in a starter, and in the scripts that set up Gradescope and CI.

use std::collections::BTreeMap;

use crate::lab::{Exercise, Lab};

pub trait Authoring {
    fn packages(&self, lab: &Lab) -> Packages;

    fn blank(&self) -> Blank;

    /// The path in a starter of the source file that has this name and text.
    fn place(&self, name: &str, source: &str) -> String;

    /// Adds what makes the starter's sources a project.
    fn add_project(&self, starter: &mut Starter, project: &Project);
}

/// The system packages that a lab needs, by their names in Debian and Ubuntu.
#[derive(Default)]
pub struct Packages {
    /// The toolchain, on Gradescope's base image.
    pub gradescope: &'static [&'static str],
    /// Shell commands that install, on Gradescope, what no package provides.
    pub gradescope_script: String,
    /// The toolchain, on GitLab's image. GitHub's runners have every language already.
    pub gitlab: &'static [&'static str],
    /// What the lab's checks need besides the toolchain, such as a test library or a linter.
    pub tools: Vec<&'static str>,
}

/// A starter's source where the lab gives no skeleton, and how students work on it.
pub struct Blank {
    pub extension: &'static str,
    /// The stem of a program's file. A capital, as in `Main`, also means that a class's file has
    /// the class's own name. Otherwise that name is put in lower case.
    pub stem: &'static str,
    /// Templates with `{package}` and `{class}`, for a whole program and for a driver's class.
    pub program: &'static str,
    pub class: &'static str,
    /// Marks the skeleton's file in which the program starts, where the project must name it.
    /// Otherwise the first file is taken.
    pub main_marker: Option<&'static str>,
    /// The student's own build compiles the lab's driver, and not only its support files.
    pub builds_driver: bool,
    /// What the README says first about checking.
    pub readme: &'static str,
    pub check_command: &'static str,
}

pub type Files = BTreeMap<String, Vec<u8>>;

/// A starter's files, by what students may do with them.
#[derive(Default)]
pub struct Starter {
    /// To fill in.
    pub skeleton: Files,
    /// To change if they like.
    pub free: Files,
    /// To leave alone.
    pub fixed: Files,
    /// For the instructor.
    pub notes: Vec<String>,
}

pub struct Project<'a> {
    pub lab: &'a Lab,
    /// Each exercise, with the path of the file that its program starts in.
    pub programs: Vec<(&'a Exercise, String)>,
    /// Where labcheck's library comes from, as Cargo writes it.
    pub dependency: String,
}

/// A name that is legal in every language, and that `find` knows the exercise by.
pub fn identifier(name: &str) -> String {
    let name = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("lab_{name}") }
}
