//! A confined JVM that runs one of the classes in `tools/`, which need a library's jars.

use std::fs;
use std::path::{Path, PathBuf};

use super::library::{Jars, Library};
use super::runtime::{self, Runtime};
use crate::error::{Doing, Error, Result};
use crate::lab::Limits;
use crate::language::Language;
use crate::runner::machine::Machine;
use crate::runner::service::Service;
use crate::runner::toolchain::run_trusted;

pub struct Tool {
    pub library: Library,
    pub class: &'static str,
    pub source: &'static str,
}

impl Service {
    /// `sample` gives a request of labcheck's own, which is run once to make the JVM's class-data
    /// sharing archive.
    pub fn start(
        machine: &Machine,
        tool: &Tool,
        limits: Limits,
        sample: impl FnOnce() -> Result<String>,
    ) -> Result<Service> {
        let (runtime, jars) = (Runtime::of(machine)?, machine.library(tool.library)?);
        let known: Vec<PathBuf> = [&runtime.jar].into_iter().chain(&jars.paths).cloned().collect();
        let key = format!("{known:?} {} {}", jars.version, tool.source);
        let own = machine
            .cache
            .folder("tool", &[&key], |folder| compile(machine, tool, jars, &known, folder))?;
        let class_path = [known, vec![own.join("labcheck.jar")]].concat();
        let java = |options: &[String]| {
            let fixed = [format!("-Xmx{}m", limits.memory_mb), "-ea".into()];
            let options = fixed
                .into_iter()
                .chain(super::REPEATABLE_OPTIONS.map(String::from))
                .chain(options.to_vec());
            runtime.java_with(options, &class_path, tool.class)
        };
        let sample = sample()?;
        let shared = machine.cache.folder("shared", &[&key], |folder| {
            let command = java(&["-XX:ArchiveClassesAtExit=classes.jsa".into()]);
            runtime::archive_classes(command, &sample, folder)
        })?;

        let archive = format!("-XX:SharedArchiveFile={}", shared.join("classes.jsa").display());
        let readable = [&runtime.readable, &class_path, &[shared][..]].concat();
        let sandbox = machine.sandbox(readable, super::with_jvm(limits))?;
        let scratch = format!("-Djava.io.tmpdir={}", sandbox.scratch.inside().display());
        let command = java(&[archive, scratch, "-Dlabcheck.output=0".into()]);
        Service::new(sandbox, command)
    }
}

fn compile(
    machine: &Machine,
    tool: &Tool,
    jars: &Jars,
    known: &[PathBuf],
    folder: &Path,
) -> Result<()> {
    let (jdk, file) = (machine.toolchain(Language::Java)?, format!("{}.java", tool.class));
    fs::write(folder.join(&file), tool.source).doing("write to the cache")?;
    let mut javac = std::process::Command::new(jdk.beside("javac"));
    javac.current_dir(folder).args(["-proc:none", "-XDstringConcat=inline", "-d", ".", &file]);
    match run_trusted(javac.arg("-cp").arg(runtime::joined(known))) {
        Err(Error::Internal(printed)) if printed.contains("class file has wrong version") => {
            let Error::MissingTool { tool, install } = tool.library.missing() else {
                unreachable!()
            };
            let tool = format!("{tool} for {} ({} needs a later Java)", jdk.version, jars.version);
            Err(Error::MissingTool { tool, install })
        }
        compiled => compiled.and_then(|_| runtime::pack(folder)),
    }
}
