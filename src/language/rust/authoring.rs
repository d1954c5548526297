//! A Rust starter, which is a Cargo project whose `cargo test` runs the checks.

use super::Rust;
use super::stand_in::StandIn;
use crate::lab::{Exercise, Lab, STARTER_FOLDER};
use crate::language::{Authoring, Blank, Packages, Project, Starter, identifier};
use crate::result::Kind;
use crate::text::fill;

impl Authoring for Rust {
    fn packages(&self, _: &Lab) -> Packages {
        let version = [("rust", env!("CARGO_PKG_RUST_VERSION"))];
        Packages {
            gradescope: &["ca-certificates", "curl", "gcc", "libc6-dev"],
            gradescope_script: fill(include_str!("templates/install.sh"), &version),
            ..Packages::default()
        }
    }

    fn blank(&self) -> Blank {
        Blank {
            extension: ".rs",
            stem: "main",
            program: include_str!("templates/main.rs.txt"),
            class: "pub struct {class} {}\n",
            main_marker: Some("fn main"),
            builds_driver: true,
            readme: include_str!("templates/readme.md"),
            check_command: "cargo test",
        }
    }

    fn place(&self, name: &str, _: &str) -> String {
        format!("src/{name}")
    }

    fn add_project(&self, starter: &mut Starter, project: &Project) {
        add_cargo(starter, project);
    }
}

fn add_cargo(starter: &mut Starter, project: &Project) {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let (mut binaries, mut programs, mut crates) = (String::new(), String::new(), Vec::new());
    for (exercise, main) in &project.programs {
        let mut name = identifier(&exercise.name).replace('_', "-");
        // Cargo keeps these for folders of its own.
        if ["build", "deps", "examples", "incremental"].contains(&&*name) {
            name += "-program";
        }
        binaries += &format!("[[bin]]\nname = \"{name}\"\npath = {}\n\n", quoted(main));
        programs +=
            &format!("        .program_for({:?}, env!(\"CARGO_BIN_EXE_{name}\"))\n", exercise.name);
        if let Some(source) = rust_referee(exercise) {
            let path = format!("{STARTER_FOLDER}/referees/{name}.rs");
            binaries +=
                &format!("[[bin]]\nname = \"{name}-referee\"\npath = \"{path}\"\ntest = false\n\n");
            programs += &format!(
                "        .referee_for({:?}, env!(\"CARGO_BIN_EXE_{name}-referee\"))\n",
                exercise.name
            );
            starter.fixed.insert(path, source.into());
        }
        let is_random = exercise.checks.iter().any(|check| check.kind == Kind::Chance)
            || exercise.cases.iter().any(|case| case.spec.seed != 0);
        let usual = ["rand", "rand_chacha"].into_iter().filter(|_| is_random).map(String::from);
        crates.extend(exercise.spec.program.crates.clone().unwrap_or(usual.collect()));
    }
    crates.sort();
    crates.dedup();
    if crates.iter().any(|name| name == "rand") {
        let folder = StandIn::starter_folder();
        let files = StandIn::files().into_iter();
        starter.fixed.extend(files.map(|(path, text)| (format!("{folder}/{path}"), text.into())));
    }
    let dependency = |name: &String| match name.as_str() {
        "rand" => StandIn::for_starter(),
        "rand_chacha" => format!("{name} = \"0.10\"\n"),
        _ => format!("{name} = \"*\"\n"),
    };
    let values = [
        ("name", &*format!("{}-lab", identifier(&project.lab.name).replace('_', "-"))),
        ("rust", env!("CARGO_PKG_RUST_VERSION")),
        ("binaries", &binaries),
        ("crates", &crates.iter().map(dependency).collect::<String>()),
        ("labcheck", &project.dependency),
        ("programs", &programs),
    ];
    starter
        .free
        .insert("Cargo.toml".into(), fill(include_str!("templates/manifest.toml"), &values).into());
    let tests = fill(include_str!("templates/checks.rs.txt"), &values);
    starter.fixed.insert(format!("{STARTER_FOLDER}/checks.rs"), tests.into());
}

/// The referee's source, if it is one Rust file that Cargo can build without a crate.
fn rust_referee(exercise: &Exercise) -> Option<String> {
    let name = exercise.spec.referee.as_ref()?.program.as_ref()?;
    let source = exercise.text(name);
    let uses_crate = ["labcheck::", "rand::", "rand_chacha::"].iter().any(|it| source.contains(it));
    (name.ends_with(".rs") && !uses_crate).then_some(source)
}
