//! Builds a Cargo project offline, from a manifest that holds only what the lab allows.
//!
//! The crates are fetched and compiled once, for an empty program, and each student's build
//! starts from a copy of that. Cargo never sees a student's manifest or lock file unconfined.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::error::{Doing, Error, Result};
use crate::language::Language;
use crate::language::rust::stand_in::StandIn;
use crate::result::Way;
use crate::runner::build::{Job, Purpose, Unbuilt};
use crate::runner::sandbox::{Command, needed_on_windows};
use crate::runner::{scratch, toolchain};
use crate::text;

const DEFAULT_CRATES: [&str; 2] = ["rand", "rand_chacha"];
const PROGRAM: &str = "labcheck-program";
const STUB: &str = "labcheck-crates";

pub struct Project {
    package: Table,
    library: Option<Value>,
    dependencies: Table,
    main: String,
}

impl Project {
    /// `None` for a lone file that uses no crate.
    pub fn of(job: &Job, main: &str) -> Result<Option<Project>, Unbuilt> {
        let defaults = DEFAULT_CRATES.map(String::from).to_vec();
        let allowed = job.exercise.spec.program.crates.as_ref().unwrap_or(&defaults);
        let mut manifest = match job.source.beside("Cargo.toml") {
            Some(bytes) => text::decode(bytes).parse::<Table>().map_err(|error| Unbuilt {
                printed: error.to_string(),
                ..Unbuilt::because("Cargo.toml cannot be read.")
            })?,
            None => match implied_manifest(job, allowed) {
                Some(manifest) => manifest,
                None => return Ok(None),
            },
        };
        let mut table =
            |key: &str| manifest.remove(key).and_then(|value| value.try_into::<Table>().ok());
        let (mut package, mut library) = (table("package").unwrap_or_default(), table("lib"));
        package
            .retain(|key, value| ["name", "edition", "build"].contains(&key) && !value.is_table());
        package.entry("name").or_insert("program".into());
        package.insert("autobins".into(), false.into());
        library
            .iter_mut()
            .for_each(|library| library.retain(|key, _| ["name", "path"].contains(&key)));

        let mut dependencies = Table::new();
        for (name, mut wanted) in table("dependencies").unwrap_or_default() {
            wanted = StandIn::real(&wanted).filter(|_| name == "rand").unwrap_or(wanted);
            let keys = ["version", "features", "default-features"];
            let from_registry = wanted
                .as_table()
                .is_none_or(|table| table.keys().all(|key| keys.contains(&&**key)));
            if !allowed.contains(&name) || !from_registry {
                let allowed = if allowed.is_empty() {
                    "no crates".into()
                } else {
                    text::list(allowed, "and")
                };
                let message = format!(
                    "Cargo.toml asks for `{name}`, but this lab allows only {allowed}, from crates.io."
                );
                return Err(Unbuilt::because(message));
            }
            wanted.as_table_mut().map(|table| table.entry("version").or_insert("*".into()));
            dependencies.insert(name, wanted);
        }
        // A driver takes the place of the student's own main file and library.
        let driven = job.exercise.spec.driver.contains_key(&Language::Rust);
        package.insert("autolib".into(), (!driven).into());
        let library = library.filter(|_| !driven).map(Value::Table);
        Ok(Some(Project { package, library, dependencies, main: main.into() }))
    }

    fn manifest(&self) -> String {
        let (main, mut manifest) = (self.main.as_str(), Table::new());
        manifest.extend(toml::toml! {
            [workspace]
            [[bin]]
            name = PROGRAM
            path = main
            [profile.dev]
            debug = false
            incremental = false
        });
        manifest.insert("package".into(), self.package.clone().into());
        manifest.insert("dependencies".into(), self.dependencies.clone().into());
        manifest.extend(self.library.clone().map(|library| ("lib".into(), library)));
        manifest.to_string()
    }

    pub fn build(
        mut self,
        job: &Job,
        path: &str,
        mut readable: Vec<PathBuf>,
    ) -> Result<Result<PathBuf, Unbuilt>> {
        let rustc = job.machine.toolchain(Language::Rust)?;
        let cargo = Command::new(rustc.beside("cargo")).env("PATH", path);
        let mut cargo = cargo
            .env("RUSTC", rustc.program.to_string_lossy())
            .env("RUSTFLAGS", "--cap-lints allow");
        cargo = cargo.args(["build", "--offline", "--quiet", "--jobs", "2"]);
        if !self.dependencies.is_empty() {
            let stub = self.stub();
            let crates = match stub.crates(job) {
                // If the same crates can be had now in their newest versions, Cargo itself is sound.
                Err(Error::Internal(printed)) if stub.in_any_version().can_be_fetched(job)? => {
                    let is_refusal = |line: &&str| line.starts_with("error: failed to select");
                    let printed = printed.lines().filter(is_refusal).collect();
                    let message = "Cargo.toml asks for a version or a feature that does not exist.";
                    return Ok(Err(Unbuilt { printed, ..Unbuilt::because(message) }));
                }
                crates => crates?,
            };
            let vendor = Value::from(crates.join("vendor").to_string_lossy().into_owned());
            cargo = cargo.args(["--config", "source.crates-io.replace-with='fetched'", "--config"]);
            cargo = cargo.args([format!("source.fetched.directory={vendor}")]);
            // If the build fails with the stand-in, the plain way's build follows, with the real
            // rand and its messages.
            if job.way == Way::Fast && job.purpose == Purpose::Marking {
                readable.extend(self.stand_in_for_rand(job, &crates)?);
            }
            let stub = self.stub();
            let compiled = job.machine.cache.folder(
                "compiled",
                &[&stub.manifest(), &rustc.version],
                |into| {
                    stub.write(into)?;
                    let mut command = std::process::Command::new(&cargo.program);
                    command
                        .env_clear()
                        .envs(needed_on_windows(into))
                        .env("CARGO_HOME", into.join(".cargo"))
                        .envs(cargo.env.clone());
                    toolchain::run_trusted(command.args(&cargo.args).current_dir(into)).map(drop)
                },
            )?;
            copy_keeping_times(&compiled.join("target"), &job.folder().join("target"))?;
            readable.push(crates);
        }
        job.write("Cargo.toml", self.manifest())?;
        if job.machine.confined() {
            let flags = ["-shared", "-ldl"];
            let library =
                super::helper(job.machine, include_str!("rename.c"), "rename.so", &flags)?;
            cargo = cargo.env("LD_PRELOAD", library.to_string_lossy());
            readable.push(library);
        }
        let program =
            job.folder().join(format!("target/debug/{PROGRAM}{}", std::env::consts::EXE_SUFFIX));
        for command in self.with_flags(job, cargo) {
            if let Err(unbuilt) = job.compile(command, &readable)? {
                return Ok(Err(unbuilt));
            }
        }
        Ok(Ok(program))
    }

    /// Gives the stand-in's folder, if there is one for the rand that was fetched into `crates`.
    fn stand_in_for_rand(&mut self, job: &Job, crates: &Path) -> Result<Option<PathBuf>> {
        let has_defaults = |it: &&Value| it.get("default-features") != Some(&false.into());
        let Some(wanted) = self.dependencies.get("rand").filter(has_defaults) else {
            return Ok(None);
        };
        let lock = fs::read_to_string(crates.join("Cargo.lock")).doing("read the cache")?;
        let found = locked_version(&lock, "rand").and_then(|version| StandIn::of(&version));
        let Some(stand_in) = found.filter(|it| it.has_features(wanted)) else { return Ok(None) };
        let files = StandIn::files();
        let key: Vec<&str> = files.iter().map(|(_, text)| text.as_str()).collect();
        let folder = job.machine.cache.folder("rand", &key, |into| {
            let write = |(path, text): &(String, String)| {
                scratch::write_new(&into.join(path), text.as_bytes())
            };
            files.iter().try_for_each(write).doing("write to the cache")
        })?;
        self.dependencies["rand"] = stand_in.dependency(&folder.to_string_lossy(), wanted);
        Ok(Some(folder))
    }

    /// `cargo rustc` gives the lab's flags to one of the student's own targets, and to no crate that
    /// it uses. Of two `--cap-lints` rustc takes the first, so this `forbid` wins over `RUSTFLAGS`.
    fn with_flags(&self, job: &Job, mut cargo: Command) -> Vec<Command> {
        if job.flags().is_empty() {
            return vec![cargo];
        }
        cargo.args[0] = "rustc".into();
        let follows_edition = |at: usize| at > 0 && job.flags()[at - 1] == "--edition";
        let flags = job.flags().iter().enumerate();
        let flags =
            flags.filter(|(at, flag)| !flag.starts_with("--edition") && !follows_edition(*at));
        let warns = job.purpose == Purpose::Warnings;
        let has_library = self.package["autolib"].as_bool() == Some(true)
            && (self.library.is_some() || job.source.beside("src/lib.rs").is_some());
        let library = (warns && has_library).then_some("--lib".to_string());
        let program = (!warns || job.exercise.needs_program()).then(|| format!("--bin={PROGRAM}"));
        let command = |target: String| {
            let command = cargo.clone().args([target, "--".into()]);
            command
                .args(flags.clone().map(|(_, flag)| flag))
                .args(warns.then_some("--cap-lints=forbid"))
        };
        library.into_iter().chain(program).map(command).collect()
    }

    /// A project with the same crates and none of the student's code.
    fn stub(&self) -> Project {
        let package = toml::toml! { name = STUB edition = "2021" };
        Project {
            package,
            library: None,
            dependencies: self.dependencies.clone(),
            main: "stub.rs".into(),
        }
    }

    fn in_any_version(&self) -> Project {
        let dependencies =
            self.dependencies.keys().map(|name| (name.clone(), "*".into())).collect();
        Project { dependencies, ..self.stub() }
    }

    /// Asks the registry itself: Cargo's own cache would lack versions that do exist.
    fn can_be_fetched(&self, job: &Job) -> Result<bool> {
        let folder = scratch::private_folder()?;
        Ok(toolchain::run_trusted(&mut self.vendor(job, folder.path())?).is_ok())
    }

    /// The folder into which its crates have been fetched.
    fn crates(&self, job: &Job) -> Result<PathBuf> {
        job.machine.cache.folder("crates", &[&self.manifest()], |into| self.fetch(job, into))
    }

    fn write(&self, into: &Path) -> Result<()> {
        let written = fs::write(into.join("Cargo.toml"), self.manifest());
        written
            .and_then(|()| fs::write(into.join(&self.main), "fn main() {}"))
            .doing("write to the cache")
    }

    fn vendor(&self, job: &Job, into: &Path) -> Result<std::process::Command> {
        self.write(into)?;
        let rustc = job.machine.toolchain(Language::Rust)?;
        let mut cargo = std::process::Command::new(rustc.beside("cargo"));
        cargo.env("RUSTC", &rustc.program).args(["vendor", "--quiet", "--respect-source-config"]);
        cargo.current_dir(into);
        Ok(cargo)
    }

    fn fetch(&self, job: &Job, into: &Path) -> Result<()> {
        let mut cargo = self.vendor(job, into)?;
        // Where the network is down, Cargo's own cache may still have the crates.
        let fetched = toolchain::run_trusted(&mut cargo);
        fetched
            .or_else(|error| toolchain::run_trusted(cargo.arg("--offline")).or(Err(error)))
            .map(drop)
    }
}

/// The version of a crate that the stub asks for. Its lock file says `rand 0.8.5` where it holds
/// several versions, and only `rand` otherwise.
fn locked_version(lock: &str, name: &str) -> Option<String> {
    let lock = lock.parse::<Table>().ok()?;
    let packages = lock.get("package")?.as_array()?;
    let package = |name: &str| packages.iter().find(|it| it.get("name") == Some(&name.into()));
    let used = package(STUB)?.get("dependencies")?.as_array()?.iter().filter_map(Value::as_str);
    let mut words = used.map(|it| it.split(' ')).find(|it| it.clone().next() == Some(name))?;
    words.nth(1).or(package(name)?.get("version")?.as_str()).map(String::from)
}

/// For files that use a crate but came without their manifest.
fn implied_manifest(job: &Job, allowed: &[String]) -> Option<Table> {
    let mentions = |word: &str| job.source.files.iter().any(|(_, text)| text.contains(word));
    let mut dependencies = Table::new();
    for name in allowed.iter().filter(|name| mentions(&format!("{}::", name.replace('-', "_")))) {
        // rand renamed its traits and methods in 0.9 and again in 0.10.
        let version = match (
            name.as_str(),
            mentions("thread_rng") || mentions("gen_range"),
            mentions("RngExt"),
        ) {
            ("rand", true, _) => "0.8",
            ("rand_chacha", true, _) => "0.3",
            ("rand" | "rand_chacha", _, false)
                if mentions("RngCore") || mentions("random_range") =>
            {
                "0.9"
            }
            _ => "*",
        };
        dependencies.insert(name.clone(), version.into());
    }
    let mut manifest = toml::toml! { [package] edition = "2021" };
    (!dependencies.is_empty())
        .then(|| manifest.insert("dependencies".into(), dependencies.into()))?;
    Some(manifest)
}

/// Cargo tells what is up to date by the files' times.
fn copy_keeping_times(from: &Path, to: &Path) -> Result<()> {
    let mut copied = fs::create_dir(to);
    scratch::walk(from, &mut |path, found| {
        let copy = to.join(path.strip_prefix(from).unwrap_or(path));
        let keep_time =
            |_| fs::File::options().write(true).open(&copy)?.set_modified(found.modified()?);
        copied = if found.is_dir() {
            fs::create_dir(&copy)
        } else {
            fs::copy(path, &copy).and_then(keep_time)
        };
        copied.is_ok()
    });
    copied.doing("copy the compiled crates")
}
