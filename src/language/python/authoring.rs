//! A Python starter.

use super::Python;
use crate::lab::Lab;
use crate::language::{Authoring, Blank, Language, Packages, Project, Starter};
use crate::runner::python;

impl Authoring for Python {
    fn packages(&self, lab: &Lab) -> Packages {
        let mut suites = lab.checks().filter_map(|(_, check)| check.suite()?.language());
        let mut tools =
            Vec::from_iter(suites.any(|it| it == Language::Python).then_some("python3-pytest"));
        tools.extend(lab.exercises.iter().flat_map(python::packages_of).map(|(_, name)| name));
        Packages { gradescope: &["python3"], gitlab: &["python3"], tools, ..Packages::default() }
    }

    fn blank(&self) -> Blank {
        Blank {
            extension: ".py",
            stem: "main",
            program: include_str!("templates/main.py.txt"),
            class: "class {class}:\n    pass\n",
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
