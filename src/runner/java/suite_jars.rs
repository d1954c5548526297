//! The jars that a lab gives its suite.

use std::collections::BTreeSet;
use std::fs;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Doing, Error, Result};
use crate::lab::Exercise;
use crate::language::java::Packages;
use crate::runner::machine::Machine;
use crate::runner::suite::SuiteJob;
use crate::submission::Scanned;

/// Where `Tests.java` looks for them, in its working folder.
const FOLDER: &str = ".labcheck-libraries";

#[derive(Default)]
pub struct SuiteJars {
    /// Copies in the cache, which a confined compiler may read.
    pub paths: Vec<PathBuf>,
    pub packages: Packages,
}

impl SuiteJars {
    pub fn of(machine: &Machine, job: SuiteJob) -> Result<SuiteJars> {
        let mut jars = SuiteJars::default();
        for (name, bytes) in named(job) {
            let asked = reference_classes(job.exercise);
            let archive = zip::ZipArchive::new(Cursor::new(bytes))
                .map_err(|why| Error::Lab(format!("the helper {name} is no jar: {why}")))?;
            let classes = archive.file_names().flatten().filter(|path| path.ends_with(".class"));
            let classes: Vec<_> = classes.collect();
            if let Some(class) = classes.iter().find(|path| asked.contains(&***path)) {
                return Err(Error::Lab(format!(
                    "the helper {name} has {class}, which is the reference's, so students would \
                     pass without writing it. Keep it in only one of the two."
                )));
            }
            let packages =
                classes.iter().filter_map(|path| Some(path.rsplit_once('/')?.0.replace('/', ".")));
            jars.packages.extend(packages);
            let folder =
                machine.cache.folder("jar", &[&blake3::hash(bytes).to_hex()], |folder| {
                    fs::write(folder.join("library.jar"), bytes).doing("write to the cache")
                })?;
            jars.paths.push(folder.join("library.jar"));
        }
        Ok(jars)
    }

    /// For the tests' working folder. They are numbered, to keep the compiler's order.
    pub fn to_run(job: SuiteJob) -> Vec<(String, Arc<[u8]>)> {
        let jars = named(job).enumerate();
        jars.map(|(at, (_, bytes))| (format!("{FOLDER}/{at}.jar"), bytes.into())).collect()
    }
}

/// The reference's classes, by the paths that they would have in a jar.
fn reference_classes(exercise: &Exercise) -> BTreeSet<String> {
    let Some(name) = &exercise.spec.reference else { return BTreeSet::new() };
    let folder = format!("{}/", name.trim_end_matches('/'));
    let is_own =
        |path: &str| path.ends_with(".java") && (path == name || path.starts_with(&folder));
    let classes = |file: Scanned| -> Vec<String> {
        let package = file.package().replace('.', "/");
        let path = |class| format!("{package}/{class}.class").trim_start_matches('/').into();
        file.top_types().map(path).collect()
    };
    let files = exercise.files.iter().filter(|(path, _)| is_own(path));
    files.flat_map(|(path, bytes)| classes(Scanned::new(path, bytes))).collect()
}

fn named(job: SuiteJob<'_>) -> impl Iterator<Item = (String, &[u8])> {
    job.suite.helper_files(&job.exercise.files).into_iter().filter(|it| it.0.ends_with(".jar"))
}
