//! Compiles the files of a Java program: those that it seems to use, or all that belong together.

use std::collections::BTreeSet;
use std::path::PathBuf;

use regex_lite::Regex;

use super::compiler::{Class, Compilers};
use super::runtime::Runtime;
use crate::error::Result;
use crate::language::Language;
use crate::language::java::package_of;
use crate::runner::build::{Job, Unbuilt};
use crate::submission::Scanned;
use crate::text;

/// Each attempt leaves out the files in which the last one found mistakes.
const MAX_ATTEMPTS: usize = 8;
const MAX_OTHER_FILES: usize = 200;

type Files = [(String, String)];

pub struct Compiled {
    /// The name of the file to start.
    pub main: String,
    pub classes: Vec<Class>,
}

#[derive(Clone, Copy)]
pub struct Javac<'a> {
    pub job: &'a Job<'a>,
    pub runtime: &'a Runtime,
    pub compilers: &'a Compilers,
    pub jars: &'a [PathBuf],
}

impl Javac<'_> {
    /// The student's files, the main one first, with the lab's driver if it has one.
    pub fn compile(self, own: &Files) -> Result<Result<Compiled, Unbuilt>> {
        let Javac { job, runtime, compilers, jars } = self;
        let compile = |files: &Files| compilers.compile_for(job, runtime, jars, files);
        let (main, main_text) = &own[0];
        let Some(driver) = job.exercise.spec.driver.get(&Language::Java) else {
            return Ok(compile(own)?.map(|classes| Compiled { main: main.clone(), classes }));
        };
        let package = package_of(main_text);
        let supplied = driver.sources().map(|name| {
            (text::file_name(name).into(), in_package(&job.exercise.text(name), &package))
        });
        let mut files: Vec<(String, String)> = own.iter().cloned().chain(supplied).collect();
        let mut compiled = compile(&files)?;

        // An interface holds no behaviour, so a student who added a method to theirs may keep it.
        let is_interface = |(name, text): &&(String, String)| {
            text.contains(&format!("interface {}", text::file_stem(name)))
        };
        let interfaces: Vec<_> = job.source.copies.iter().filter(is_interface).collect();
        if compiled.is_err() && !interfaces.is_empty() {
            for (name, own) in interfaces {
                files
                    .iter_mut()
                    .filter(|file| file.0 == *name)
                    .for_each(|file| file.1 = in_package(own, &package));
            }
            compiled = compile(&files)?.or(compiled);
        }
        Ok(compiled.map(|classes| Compiled { main: text::file_name(&driver.main).into(), classes }))
    }

    /// All of the student's files but second copies of a class, and those that do not compile.
    pub fn compile_all(self) -> Result<Result<Compiled, Unbuilt>> {
        let (source, mut declared) = (self.job.source, BTreeSet::new());
        let is_new = |(path, text): &&(String, String)| {
            let file = Scanned::new(path, text.as_bytes());
            let types: Vec<_> =
                file.top_types().map(|name| (file.package(), name.to_string())).collect();
            let is_new = !types.is_empty() && types.iter().all(|name| !declared.contains(name));
            declared.extend(types.into_iter().filter(|_| is_new));
            is_new || path == source.main()
        };
        let all = source.files.iter().chain(source.others.iter().take(MAX_OTHER_FILES));
        let mut files: Vec<(String, String)> = all.filter(is_new).cloned().collect();
        let mut compiled = self.compile(&files)?;
        for _ in 1..MAX_ATTEMPTS {
            let Err(Unbuilt { printed, .. }) = &compiled else { break };
            let is_blamed =
                |path: &str| printed.lines().any(|line| line.starts_with(&format!("{path}:")));
            if files.extract_if(1.., |(path, _)| is_blamed(path)).count() == 0 {
                break;
            }
            compiled = self.compile(&files)?;
        }
        Ok(compiled)
    }
}

/// The lab's files follow the student's package, so that a wrong one costs only its own check.
pub fn in_package(text: &str, package: &str) -> String {
    let declaration =
        if package.is_empty() { String::new() } else { format!("package {package};") };
    let written = Regex::new(r"(?m)^[ \t]*package\s+[\w.]+\s*;").expect("a valid pattern");
    format!("{declaration}{}", written.replace(text, ""))
}
