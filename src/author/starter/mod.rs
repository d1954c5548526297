//! Writes a student repository: the task, a skeleton, the part of the lab that students may see,
//! and CI.

mod origin;
mod outline;
mod project;
mod withhold;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

pub use origin::Origin;
pub use project::sources;

use crate::error::{Doing, Error, Result};
use crate::lab::{Exercise, Lab, STARTER_FOLDER};
use crate::language::{Files, Language, Packages, Starter};
use crate::runner::Machine;
use crate::submission::Inventory;
use crate::text::{self, fill};

/// Writes the starter into `folder`, and returns notes for the instructor.
pub fn write(
    lab: &Lab,
    language: Language,
    origin: &Origin,
    folder: &Path,
    machine: &Machine,
) -> Result<Vec<String>> {
    for exercise in &lab.exercises {
        exercise.require_snapshots()?;
        if !exercise.languages().contains(&language) {
            let allowed = text::list(exercise.languages(), "or");
            let name = &exercise.name;
            return Err(Error::Usage(format!(
                "{name} cannot be done in {language}, only in {allowed}"
            )));
        }
    }
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    if entries.any(|entry| entry.file_name() != ".git") {
        let folder = folder.display();
        return Err(Error::Usage(format!("{folder} is not empty. Name a new or empty folder.")));
    }
    let mut starter = Starter { notes: origin.note().into_iter().collect(), ..Starter::default() };
    let copy = withhold::for_students(lab, language, machine, &mut starter.notes)?.to_files()?;
    starter
        .fixed
        .extend(copy.into_iter().map(|(path, bytes)| (format!("{STARTER_FOLDER}/{path}"), bytes)));
    project::add(&mut starter, lab, language, origin)?;
    add_ci(&mut starter, lab, language, origin);
    starter.free.insert("README.md".into(), readme(&starter, lab, language, origin).into());
    starter.free.insert(".gitignore".into(), include_str!("templates/gitignore").into());
    starter.free.insert(".gitattributes".into(), include_str!("templates/gitattributes").into());

    let free = starter.free.keys().cloned().chain(["Cargo.lock".into()]);
    let inventory = serde_json::to_vec_pretty(&Inventory::new(&starter.fixed, free.collect()));
    starter.fixed.insert(Inventory::PATH.into(), inventory.doing("list the starter's files")?);
    for files in [&starter.skeleton, &starter.free, &starter.fixed] {
        write_files(folder, files)?;
    }
    Lab::open(&folder.join(STARTER_FOLDER).to_string_lossy())
        .map_err(|error| Error::Internal(format!("the starter's lab cannot be read: {error}")))?;
    Ok(starter.notes)
}

/// A file that starts with `#!` is made executable.
fn write_files(folder: &Path, files: &Files) -> Result<()> {
    for (path, bytes) in files {
        let (file, writing) = (folder.join(path), format!("write {}", folder.join(path).display()));
        fs::create_dir_all(file.parent().unwrap_or(folder)).doing(&writing)?;
        fs::write(&file, bytes).doing(&writing)?;
        #[cfg(unix)]
        if bytes.starts_with(b"#!/") {
            let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
            fs::set_permissions(&file, mode).doing(&writing)?;
        }
    }
    Ok(())
}

fn add_ci(starter: &mut Starter, lab: &Lab, language: Language, origin: &Origin) {
    let Packages { gitlab: own, tools, .. } = language.profile().packages(lab);
    let extra: Vec<&str> = tools.into_iter().chain(lab.packages_for(language)).collect();
    let apt = |sudo: &str, packages: &[&str]| {
        let packages = packages.join(" ");
        format!(
            "{sudo}apt-get update -qq && {sudo}apt-get install -y -qq --no-install-recommends {packages}"
        )
    };
    let github_tools = match extra.is_empty() {
        true => String::new(),
        false => format!(
            "      - name: Install the lab's tools\n        run: {}\n",
            apt("sudo ", &extra)
        ),
    };
    let gitlab_tools = match [own, &extra].concat() {
        packages if packages.is_empty() => String::new(),
        packages => format!("  before_script:\n    - {}\n", apt("", &packages)),
    };
    for (path, template, tools) in [
        (".github/workflows/labcheck.yml", include_str!("templates/github.yml"), github_tools),
        (".gitlab-ci.yml", include_str!("templates/gitlab.yml"), gitlab_tools),
    ] {
        let values = [
            ("install", &*origin.install()),
            ("pin", &origin.cache_key()),
            ("version", env!("CARGO_PKG_VERSION")),
            ("tools", &tools),
        ];
        starter.fixed.insert(path.into(), fill(template, &values).into());
    }
}

fn readme(starter: &Starter, lab: &Lab, language: Language, origin: &Origin) -> String {
    let mut tasks: Vec<String> = Vec::new();
    let own = lab.spec.task.iter().filter_map(|name| lab.files.get(name));
    let of_exercises = project::with_bases(lab).into_iter().flat_map(Exercise::tasks);
    for task in own.map(|task| text::decode(task).into_owned()).chain(of_exercises) {
        let task = task.trim().to_string();
        if !tasks.contains(&task) {
            tasks.push(task);
        }
    }
    if tasks.is_empty() {
        tasks.push(format!("# {}", lab.title));
    }
    let files = text::list(starter.skeleton.keys().map(|path| format!("`{path}`")), "and");
    let flags = lab.exercises.iter().map(|it| it.spec.program.flags_for(language).join(" "));
    let flags = BTreeSet::from_iter(flags.filter(|it| !it.is_empty()).map(|it| format!("`{it}`")));
    let flags = match flags.is_empty() {
        true => String::new(),
        false => format!(" `labcheck check` compiles it with {}.", text::list(flags, "or")),
    };
    let values = [
        ("flags", &*flags),
        ("task", &*tasks.join("\n\n")),
        ("files", &files),
        ("first", language.profile().blank().readme),
        ("install", &origin.install()),
    ];
    fill(include_str!("templates/readme.md"), &values)
}
