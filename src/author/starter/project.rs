//! A starter's source files, and what makes them a project in their language.

use super::{Origin, Starter, fill};
use crate::error::{Error, Result};
use crate::lab::{Exercise, Lab, STARTER_FOLDER};
use crate::language::Language;
use crate::result::Kind;
use crate::submission::java_package;
use crate::text;

pub fn add(starter: &mut Starter, lab: &Lab, language: Language, origin: &Origin) -> Result<()> {
    let mut exercises = with_bases(lab);
    exercises.retain(|exercise| exercise.languages().contains(&language));
    let mut mains = Vec::new();
    for exercise in &exercises {
        mains.push(add_exercise(starter, exercise, language, exercises.len() == 1)?);
    }
    match language {
        Language::Rust => add_cargo(starter, lab, &exercises, &mains, origin),
        Language::Java => add_eclipse(starter, lab),
        _ => {}
    }
    Ok(())
}

/// Every exercise that students write, once each, with the ones that they build on first.
pub fn with_bases(lab: &Lab) -> Vec<&Exercise> {
    let mut all: Vec<&Exercise> = Vec::new();
    for exercise in &lab.exercises {
        let chain: Vec<_> =
            std::iter::successors(Some(exercise), |it| it.base.as_deref()).collect();
        for exercise in chain.into_iter().rev() {
            if all.iter().all(|known| known.name != exercise.name) {
                all.push(exercise);
            }
        }
    }
    all
}

/// A name that is legal in every language, and that `find` knows the exercise by.
fn identifier(name: &str) -> String {
    let name = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("lab_{name}") }
}

/// Gives the path of the file that the program starts in.
fn add_exercise(
    starter: &mut Starter,
    exercise: &Exercise,
    language: Language,
    is_alone: bool,
) -> Result<String> {
    let driver = exercise.spec.driver.get(&language);
    let place = |name: &str, source: &str| match language {
        Language::Java => {
            let package = java_package(source).replace('.', "/");
            format!("src/{package}/{}", text::file_name(name)).replace("//", "/")
        }
        Language::Rust => format!("src/{}", text::file_name(name)),
        _ => text::file_name(name).to_string(),
    };
    let is_for_language = |name: &&String| match Language::of_path(name) {
        None => matches!(language, Language::C | Language::Cpp) && name.contains(".h"),
        found => found == Some(language),
    };
    let named = exercise.spec.skeleton.iter().filter(is_for_language);
    let mut skeleton: Vec<_> = named.map(|name| (name.clone(), exercise.text(name))).collect();
    if skeleton.is_empty() {
        skeleton.push(blank(exercise, language, is_alone));
        starter.notes.extend(driver.map(|driver| {
            format!(
                "{} has no `skeleton` in {language}, so the starter's {} is empty, and does not \
                 build until it has what the driver calls.",
                exercise.name, driver.class
            )
        }));
    }
    let starts =
        skeleton.iter().find(|(_, source)| source.contains("fn main")).unwrap_or(&skeleton[0]);
    let main = driver.map_or(place(&starts.0, &starts.1), |driver| place(&driver.main, ""));
    // Cargo builds the driver with the student's module. In other languages only labcheck does.
    let supplied = driver.iter().flat_map(|driver| {
        driver.files().filter(|name| language == Language::Rust || driver.support.contains(name))
    });
    let supplied = supplied.map(|name| (name.clone(), exercise.text(name))).collect();
    for (into, files) in [(&mut starter.skeleton, skeleton), (&mut starter.fixed, supplied)] {
        for (name, source) in files {
            let path = place(&name, &source);
            if into
                .insert(path.clone(), source.clone().into())
                .is_some_and(|other| other != source.as_bytes())
            {
                return Err(Error::Lab(format!("two exercises each have a different {path}")));
            }
        }
    }
    Ok(main)
}

/// The name and text of a program that does nothing yet.
fn blank(exercise: &Exercise, language: Language, is_alone: bool) -> (String, String) {
    let (program, driver) = (&exercise.spec.program, exercise.spec.driver.get(&language));
    let (extension, whole, class_only) = match language {
        Language::Java => {
            (".java", include_str!("templates/main.java.txt"), "{package}public class {class} {}\n")
        }
        Language::Python => {
            (".py", include_str!("templates/main.py.txt"), "class {class}:\n    pass\n")
        }
        Language::C => {
            (".c", include_str!("templates/main.c.txt"), "struct {class} {\n    int unused;\n};\n")
        }
        Language::Cpp => (".cpp", include_str!("templates/main.c.txt"), "class {class} {};\n"),
        Language::Rust => (".rs", include_str!("templates/main.rs.txt"), "pub struct {class} {}\n"),
        Language::Executable => {
            (".sh", "#!/bin/sh\necho 'The program is not written yet.' >&2\nexit 1\n", "")
        }
    };
    let stem = match (driver, language) {
        (Some(driver), Language::Java) => driver.class.clone(),
        (Some(driver), _) => driver.class.to_lowercase(),
        (None, _) if !is_alone => identifier(&exercise.name),
        (None, Language::Java) => "Main".into(),
        (None, _) => "main".into(),
    };
    let asked = program.files.iter().find(|name| Language::of_path(name) == Some(language));
    let name = asked.cloned().unwrap_or(stem + extension);
    let package = program.package.as_ref().filter(|package| !package.is_empty());
    let package = package.map_or(String::new(), |package| format!("package {package};\n\n"));
    let class = driver.map_or(text::file_stem(&name), |driver| &driver.class);
    let template = if driver.is_some() { class_only } else { whole };
    let source = fill(template, &[("package", &package), ("class", class)]);
    (name, source)
}

fn add_cargo(
    starter: &mut Starter,
    lab: &Lab,
    exercises: &[&Exercise],
    mains: &[String],
    origin: &Origin,
) {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let (mut binaries, mut programs, mut crates) = (String::new(), String::new(), Vec::new());
    for (exercise, main) in exercises.iter().zip(mains) {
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
    let dependency = |name: &String| {
        let version = if ["rand", "rand_chacha"].contains(&&**name) { "0.10" } else { "*" };
        format!("{name} = \"{version}\"\n")
    };
    let values = [
        ("name", &*format!("{}-lab", identifier(&lab.name).replace('_', "-"))),
        ("rust", env!("CARGO_PKG_RUST_VERSION")),
        ("binaries", &binaries),
        ("crates", &crates.iter().map(dependency).collect::<String>()),
        ("labcheck", &origin.dependency()),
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

/// VS Code's Java extension reads Eclipse's files.
fn add_eclipse(starter: &mut Starter, lab: &Lab) {
    let junit = match super::super::tools::needs_junit(lab) {
        true => {
            "  <classpathentry kind=\"con\" path=\"org.eclipse.jdt.junit.JUNIT_CONTAINER/5\"/>\n"
        }
        false => "",
    };
    let values = [("name", &*identifier(&lab.name)), ("junit", junit)];
    for (path, template) in [
        (".project", include_str!("templates/project.xml")),
        (".classpath", include_str!("templates/classpath.xml")),
        (
            ".settings/org.eclipse.core.resources.prefs",
            "eclipse.preferences.version=1\nencoding/<project>=UTF-8\n",
        ),
        (".vscode/extensions.json", "{ \"recommendations\": [\"vscjava.vscode-java-pack\"] }\n"),
    ] {
        starter.free.insert(path.into(), fill(template, &values).into());
    }
}
