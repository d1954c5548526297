//! A starter in C or C++.

use super::Dialect;
use crate::lab::Lab;
use crate::language::{Authoring, Blank, Packages, Project, Starter};

impl Authoring for Dialect {
    fn packages(&self, _: &Lab) -> Packages {
        let gradescope: &[&str] = match self {
            Self::C => &["gcc", "libc6-dev"],
            Self::Cpp => &["g++"],
        };
        Packages { gradescope, ..Packages::default() }
    }

    fn blank(&self) -> Blank {
        let (extension, class) = match self {
            Self::C => (".c", "struct {class} {\n    int unused;\n};\n"),
            Self::Cpp => (".cpp", "class {class} {};\n"),
        };
        Blank {
            extension,
            stem: "main",
            program: include_str!("templates/main.c.txt"),
            class,
            main_marker: None,
            builds_driver: false,
            readme: "",
            check_command: "labcheck check",
        }
    }

    fn place(&self, name: &str, _: &str) -> String {
        name.into()
    }

    fn add_project(&self, _: &mut Starter, _: &Project) {}
}
