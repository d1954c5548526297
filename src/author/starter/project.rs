//! A starter's source files, and what makes them a project in their language.

use super::Origin;
use crate::error::{Error, Result};
use crate::lab::{Exercise, Lab, STARTER_FOLDER};
use crate::language::{Language, Project, Starter, identifier, notebook};
use crate::text::{self, fill};

pub fn add(starter: &mut Starter, lab: &Lab, language: Language, origin: &Origin) -> Result<()> {
    let exercises = in_language(lab, language);
    let mut programs = Vec::new();
    for &exercise in &exercises {
        programs.push((exercise, add_exercise(starter, exercise, language, exercises.len() == 1)?));
    }
    let project = Project { lab, programs, dependency: origin.dependency() };
    language.profile().add_project(starter, &project);
    Ok(())
}

/// The exercises that a starter in this language has.
fn in_language(lab: &Lab, language: Language) -> Vec<&Exercise> {
    let mut exercises = with_bases(lab);
    exercises.retain(|exercise| exercise.languages().contains(&language));
    exercises
}

/// The paths and code of the source files that a starter in this language has.
pub fn sources(lab: &Lab, language: Language) -> Vec<(String, String)> {
    let (mut starter, exercises) = (Starter::default(), in_language(lab, language));
    for exercise in &exercises {
        // If it fails, there is no starter that a student could have.
        let _ = add_exercise(&mut starter, exercise, language, exercises.len() == 1);
    }
    let code = |(path, bytes): (String, Vec<u8>)| {
        Some((path.clone(), Language::code_in(&path, &bytes).ok()?))
    };
    starter.skeleton.into_iter().chain(starter.fixed).filter_map(code).collect()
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

/// Adds the exercise's skeleton and supplied files, and gives the path of its main file.
fn add_exercise(
    starter: &mut Starter,
    exercise: &Exercise,
    language: Language,
    is_alone: bool,
) -> Result<String> {
    let driver = exercise.spec.driver.get(&language);
    let profile = language.profile();
    let place = |name: &str, source: &str| profile.place(text::file_name(name), source);
    let is_for_language = |name: &&String| match exercise.spec.language_of(name) {
        None => profile.uses_headers() && name.contains(".h"),
        found => found == Some(language),
    };
    let named = exercise.spec.skeleton.iter().filter(is_for_language);
    let mut skeleton: Vec<_> = named.map(|name| (name.clone(), exercise.text(name))).collect();
    let contract = exercise.contract.as_deref().filter(|_| !exercise.needs_program());
    if let Some(contract) = contract.filter(|_| skeleton.is_empty()) {
        skeleton = crate::author::calls::skeleton(exercise, contract)?;
    } else if skeleton.is_empty() && !exercise.needs_program() {
        skeleton = super::outline::of(exercise, language)?;
    }
    if skeleton.is_empty() {
        starter.notes.extend((!exercise.needs_program()).then(|| {
            format!(
                "{} has no `skeleton`, so only its task says which names the tests use.",
                exercise.name
            )
        }));
        skeleton.push(blank(exercise, language, is_alone));
        starter.notes.extend(driver.map(|driver| {
            format!(
                "{} has no `skeleton` in {language}, so the starter's {} is empty, and does not \
                 build until it has what the driver calls.",
                exercise.name, driver.class
            )
        }));
    }
    let has_main = |source: &str| profile.blank().main_marker.is_some_and(|it| source.contains(it));
    let starts = skeleton.iter().find(|(_, source)| has_main(source)).unwrap_or(&skeleton[0]);
    let mut main = driver.map_or(place(&starts.0, &starts.1), |driver| place(&driver.main, ""));
    if let Some(driver) =
        contract.and_then(|it| it.calling().starter_driver(it, &format!("../{main}")))
    {
        main = format!(
            "{STARTER_FOLDER}/calls_{}{}",
            identifier(&exercise.name),
            profile.blank().extension
        );
        starter.fixed.insert(main.clone(), driver.into());
    }
    let supplied = driver.iter().flat_map(|driver| {
        driver.files().filter(|name| profile.blank().builds_driver || driver.support.contains(name))
    });
    let supplied = supplied.chain(exercise.spec.program.support.iter().filter(is_for_language));
    let supplied = supplied.map(|name| (name.clone(), exercise.text(name))).collect();
    for (into, files) in [(&mut starter.skeleton, skeleton), (&mut starter.fixed, supplied)] {
        for (name, source) in files {
            let path = place(&name, &source);
            let source =
                if notebook::is_notebook(&name) { notebook::from_code(&source) } else { source };
            if into
                .insert(path.clone(), source.clone().into())
                .is_some_and(|other| other != source.as_bytes())
            {
                return Err(Error::Lab(format!("two exercises each have a different {path}")));
            }
        }
    }
    // Data goes in the top folder, where the student's own runs look for it.
    starter.free.extend(exercise.data.iter().cloned());
    Ok(main)
}

/// The name and text of a program that does nothing yet.
fn blank(exercise: &Exercise, language: Language, is_alone: bool) -> (String, String) {
    let (program, driver) = (&exercise.spec.program, exercise.spec.driver.get(&language));
    let blank = language.profile().blank();
    let stem = match driver {
        Some(driver) if blank.stem.starts_with(char::is_uppercase) => driver.class.clone(),
        Some(driver) => driver.class.to_lowercase(),
        None if is_alone => blank.stem.into(),
        None => identifier(&exercise.name),
    };
    let is_own = |name: &str| exercise.spec.language_of(name) == Some(language);
    let asked = program.example_name(is_own);
    let mut reference = exercise.spec.reference.iter();
    let as_notebook = reference.any(|it| is_own(it) && notebook::is_notebook(it));
    let other = exercise.spec.language.get(&language.key()).and_then(|it| it.extensions().next());
    let other = other.or(as_notebook.then(|| "ipynb".into()));
    let name = asked.unwrap_or(stem + &other.map_or(blank.extension.into(), |it| format!(".{it}")));
    let package = program.package.as_ref().filter(|package| !package.is_empty());
    let package = package.map_or(String::new(), |package| format!("package {package};\n\n"));
    let class = driver.map_or(text::file_stem(&name), |driver| &driver.class);
    let template = match driver {
        None if exercise.needs_program() => blank.program,
        // Where files are not named for classes, nothing says that a class is wanted.
        None if blank.stem.starts_with(char::is_lowercase) => "",
        _ => blank.class,
    };
    let source = fill(template, &[("package", &package), ("class", class)]);
    (name, source)
}
