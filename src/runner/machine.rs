//! This computer: its toolchains, its confinement, and what is kept warm between submissions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::OnceLock;

use super::build::{Built, Job, Purpose, Unbuilt};
use super::cache::Cache;
use super::java::{Jars, Library};
use super::lint::Linters;
use super::sandbox::{Confinement, Policy, Sandbox};
use super::toolchain::{self, Toolchain};
use super::{canary, java, native};
use crate::error::Result;
use crate::lab::{Exercise, Lab, Limits};
use crate::language::Language;
use crate::result::Way;
use crate::submission::{Source, Submission};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Use nothing stronger than this.
    pub confinement: Option<Confinement>,
    /// Run every program the plain way.
    pub plain: bool,
}

pub struct Machine {
    pub confinement: Confinement,
    /// Why each stronger confinement is not in use.
    pub confinement_failures: Vec<String>,
    /// More submissions will follow, so it pays to have a host ready for the next.
    pub expects_more: bool,
    pub(super) plain: bool,
    /// Declared before `cache`, and so dropped first: these JVMs may be reading its files.
    pub(super) spares: java::Spares,
    pub(super) cache: Cache,
    pub(super) compilers: java::Compilers,
    pub(super) checkstyles: java::Checkstyles,
    pub(super) linters: Linters,
    libraries: [OnceLock<Option<Jars>>; Library::ALL.len()],
    toolchains: BTreeMap<Language, Tools>,
}

/// What is asked of a language's compiler, once.
#[derive(Default)]
struct Tools {
    toolchain: OnceLock<Option<Toolchain>>,
    fills_variables: OnceLock<bool>,
    sanitizers: OnceLock<Option<String>>,
}

impl Machine {
    pub fn new(options: Options) -> Result<Machine> {
        let mut confinement_failures = Vec::new();
        let allowed = |mode: &Confinement| options.confinement.is_none_or(|most| *mode <= most);
        let works = |mode: &Confinement| {
            let tried = probe_confinement(*mode).map_err(|why| format!("{}: {why}", mode.name()));
            tried.map_err(|why| confinement_failures.push(why)).is_ok()
        };
        let modes = [Confinement::Namespaces, Confinement::Landlock, Confinement::User];
        let confinement =
            modes.into_iter().filter(allowed).find(works).unwrap_or(Confinement::None);
        Ok(Machine {
            confinement,
            confinement_failures,
            expects_more: false,
            plain: options.plain,
            spares: java::Spares::default(),
            cache: Cache::open(confinement == Confinement::User)?,
            compilers: java::Compilers::default(),
            checkstyles: java::Checkstyles::default(),
            linters: Linters::default(),
            libraries: Default::default(),
            toolchains: Language::ALL.map(|language| (language, Tools::default())).into(),
        })
    }

    /// Whether a program is kept from other people's files, the network and other processes.
    pub fn confined(&self) -> bool {
        self.confinement >= Confinement::Landlock
    }

    /// The mechanisms that are in force.
    pub fn enforced(&self) -> Vec<String> {
        let mut enforced: Vec<String> = vec!["time limits".into(), "output limit".into()];
        if cfg!(windows) {
            enforced.extend(["memory limit", "a job object for each run"].map(String::from));
        }
        if self.confinement == Confinement::User {
            enforced.extend(["unused user id", "resource limits"].map(String::from));
        }
        #[cfg(target_os = "linux")]
        if self.confined() {
            enforced.extend(
                ["memory, process and scratch limits", "no capabilities", "seccomp"]
                    .map(String::from),
            );
            enforced.push(format!("Landlock version {}", super::linux::landlock_version()));
        }
        #[cfg(target_os = "linux")]
        enforced.extend(
            super::linux::can_fix_addresses().then(|| "fixed addresses in C and C++".into()),
        );
        if self.confinement == Confinement::Namespaces {
            enforced.push("user, process, mount, network and IPC namespaces".into());
        }
        enforced
    }

    /// A missing toolchain is an error that says how to install it.
    pub fn toolchain(&self, language: Language) -> Result<&Toolchain> {
        let tools = self.toolchains.get(&language);
        let found =
            tools.map(|it| it.toolchain.get_or_init(|| language.profile().find_toolchain()));
        found.and_then(Option::as_ref).ok_or_else(|| toolchain::missing(language))
    }

    /// Whether the compiler of C or C++ can make unset variables zero.
    pub fn can_fill_variables(&self, language: Language) -> Result<bool> {
        let (compiler, known) = (self.toolchain(language)?, &self.toolchains[&language]);
        Ok(*known.fills_variables.get_or_init(|| native::can_fill_variables(compiler)))
    }

    /// Says where the sanitizers of C or C++ are. If they are missing, the error says how to
    /// install them.
    pub fn sanitizers(&self, language: Language) -> Result<String> {
        let find = || native::find_sanitizers(self, language);
        let known =
            self.toolchains.get(&language).map(|it| it.sanitizers.get_or_init(|| find().ok()));
        known.cloned().flatten().map_or_else(find, Ok)
    }

    /// A missing library is an error that says how to install it.
    pub fn library(&self, library: Library) -> Result<&Jars> {
        let found = self.libraries[library as usize].get_or_init(|| library.find());
        found.as_ref().ok_or_else(|| library.missing())
    }

    /// The version of each of these languages' toolchains that is installed.
    pub fn versions(
        &self,
        languages: impl IntoIterator<Item = Language>,
    ) -> BTreeMap<String, String> {
        let version = |language: Language| {
            Some((language.key(), self.toolchain(language).ok()?.version.clone()))
        };
        languages.into_iter().filter_map(version).collect()
    }

    /// The same, with JUnit and the linters that the lab's checks use for these languages.
    pub fn versions_for(
        &self,
        lab: &Lab,
        languages: &BTreeSet<Language>,
    ) -> BTreeMap<String, String> {
        let mut versions = self.versions(languages.iter().copied());
        for (_, check) in lab.checks() {
            let applies = |language| languages.contains(&language) && check.applies_to(language);
            if let Some(style) = check.style().filter(|_| Language::ALL.into_iter().any(applies)) {
                versions
                    .extend(self.linter_version(style).map(|found| (style.linter.clone(), found)));
            }
            let tested = Language::ALL.into_iter().filter(|&it| check.runs_tests() && applies(it));
            let libraries = tested.filter_map(|language| language.profile().test_library(self));
            versions.extend(libraries.map(|(key, version)| (key.into(), version)));
        }
        versions
    }

    /// All of this machine that could change a verdict on the submission.
    pub fn fingerprint(&self, lab: &Lab, submission: &Submission) -> String {
        let of_lab = lab.exercises.iter().flat_map(|it| [Some(it), it.base.as_deref()]).flatten();
        let of_lab = of_lab.flat_map(|exercise| &exercise.files);
        let files = submission.files.iter().map(|(path, file)| (path, &file.bytes)).chain(of_lab);
        let (mut languages, mut interpreters) = (BTreeSet::new(), BTreeSet::new());
        for (path, bytes) in files {
            let is_program = bytes.starts_with(b"#!") || bytes.starts_with(b"\x7fELF");
            languages
                .extend(Language::of_path(path).or(is_program.then_some(Language::Executable)));
            interpreters.extend(native::interpreter_stamp(bytes));
        }
        if languages.iter().any(|it| it.profile().uses_c_compiler()) {
            languages.insert(Language::C);
        }
        let toolchains = languages.iter().filter_map(|language| self.toolchain(*language).ok());
        let packages: Vec<_> = toolchains.map(|toolchain| &toolchain.packages).collect();
        let versions = self.versions_for(lab, &languages);
        interpreters.extend(lab.exercises.iter().map(|it| super::other::tools_stamp(&it.spec)));
        let is_diagnosed =
            |it: &&Language| lab.exercises.iter().any(|each| each.diagnoses_memory(**it));
        let sanitizers: Vec<_> =
            languages.iter().filter(is_diagnosed).map(|it| self.sanitizers(*it).ok()).collect();
        format!(
            "{:?}",
            (versions, packages, interpreters, sanitizers, self.confinement, self.plain)
        )
    }

    /// The inner error is for a program that does not build, which is the student's fault. It is
    /// given only after the plain way has failed too, and the tools have built the canary.
    pub fn build(&self, source: &Source, exercise: &Exercise) -> Result<Result<Built, Unbuilt>> {
        self.build_confirmed(source, exercise, false)
    }

    /// Builds a program of the lab's own, out of the reach of students' programs.
    pub fn build_for_lab(
        &self,
        source: &Source,
        exercise: &Exercise,
    ) -> Result<Result<Built, Unbuilt>> {
        self.build_confirmed(source, exercise, true)
    }

    /// One attempt, for a program whose failure to build costs nobody a point.
    pub fn try_build(
        &self,
        source: &Source,
        exercise: &Exercise,
    ) -> Result<Result<Built, Unbuilt>> {
        Self::build_job(Job::new(self, &source.with_support(exercise), exercise)?)
    }

    /// Compiles a program that is known to build, under the lab's flags alone. The inner error is
    /// for warnings that those flags make errors of.
    pub fn check_warnings(
        &self,
        source: &Source,
        exercise: &Exercise,
    ) -> Result<Result<(), Unbuilt>> {
        let flags = exercise.spec.program.flags_for(source.language);
        if flags.is_empty() {
            return Ok(Ok(()));
        }
        let source = &source.with_support(exercise);
        let mut job = Job::new(self, source, exercise)?;
        job.purpose = Purpose::Warnings;
        let Err(unbuilt) = Self::build_job(job)? else { return Ok(Ok(())) };
        canary::require_working_tools(self, source, exercise)?;
        let message = format!(
            "{} does not compile with the lab's flags, `{}`. Mend each warning, from the first.",
            unbuilt.file.as_deref().unwrap_or(source.main()),
            flags.join(" ")
        );
        Ok(Err(Unbuilt { message, ..unbuilt }))
    }

    fn build_confirmed(
        &self,
        source: &Source,
        exercise: &Exercise,
        is_the_labs: bool,
    ) -> Result<Result<Built, Unbuilt>> {
        let source = &source.with_support(exercise);
        let attempt = |way| {
            let mut job = Job::new(self, source, exercise)?;
            (job.way, job.is_the_labs) = (way, is_the_labs);
            Self::build_job(job)
        };
        let built = match attempt(Way::Fast)? {
            Err(_) => attempt(Way::Plain)?,
            built => built,
        };
        if built.is_err() {
            canary::require_working_tools(self, source, exercise)?;
        }
        Ok(built)
    }

    /// The course's own files are not among those that the student is said to have written.
    fn build_job(job: Job) -> Result<Result<Built, Unbuilt>> {
        let (program, main) = (&job.exercise.spec.program, job.source.main());
        let is_supplied = |path: &str| path != main && program.supplies(path);
        let mut built = job.source.language.profile().build(job)?;
        built.iter_mut().for_each(|built| built.files.retain(|(path, _)| !is_supplied(path)));
        Ok(built)
    }

    pub(super) fn sandbox(&self, readable: Vec<PathBuf>, limits: Limits) -> Result<Sandbox> {
        Sandbox::new(self.confinement, Policy { readable, limits, ..Policy::default() })
    }
}

#[cfg(target_os = "linux")]
fn probe_confinement(mode: Confinement) -> Result<(), String> {
    match mode {
        Confinement::User if !rustix::process::geteuid().is_root() => {
            Err("only root can change user".into())
        }
        Confinement::User => Ok(()),
        _ => match Sandbox::new(mode, Policy::default()) {
            Ok(_) => Ok(()),
            Err(crate::error::Error::Internal(why)) => Err(why),
            Err(error) => Err(error.to_string()),
        },
    }
}

#[cfg(not(target_os = "linux"))]
fn probe_confinement(_: Confinement) -> Result<(), String> {
    Err("it needs Linux".into())
}
