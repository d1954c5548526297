//! A confined JVM that runs one of the classes in `tools/`, which need a library's jars.
//!
//! A request is a line of Base64 words. Each line of a reply is a mark, a plain word, and Base64
//! words; anything without the mark was printed by a student's code, and is dropped.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::library::{Jars, Library};
use super::runtime::{self, Runtime};
use crate::error::{Doing, Error, Result};
use crate::judge::exchange::Event;
use crate::judge::transcript::Ending;
use crate::lab::Limits;
use crate::language::Language;
use crate::runner::machine::Machine;
use crate::runner::sandbox::{Command, Process, Sandbox};
use crate::runner::toolchain::run_trusted;
use crate::text;

const MARK: &str = "\u{1}labcheck ";
const MOST_LINE_BYTES: usize = 1 << 20;

pub struct Tool {
    pub library: Library,
    pub class: &'static str,
    pub source: &'static str,
}

pub struct Service {
    process: Box<dyn Process>,
    held: Vec<u8>,
    _sandbox: Sandbox,
}

impl Service {
    /// `sample` is a request of labcheck's own, from which the JVM learns what to keep ready.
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
                .chain(super::REPEATABLE.map(String::from))
                .chain(options.to_vec());
            runtime.java_with(options, &class_path, tool.class)
        };
        let sample = sample()?;
        let shared = machine.cache.folder("shared", &[&key], |folder| {
            train(java(&["-XX:ArchiveClassesAtExit=classes.jsa".into()]), &sample, folder)
        })?;

        let archive = format!("-XX:SharedArchiveFile={}", shared.join("classes.jsa").display());
        let readable = [&runtime.readable, &class_path, &[shared][..]].concat();
        let sandbox = machine.sandbox(readable, super::with_jvm(limits))?;
        let scratch = format!("-Djava.io.tmpdir={}", sandbox.scratch.inside().display());
        let command = java(&[archive, scratch, "-Dlabcheck.output=0".into()]);
        let process = sandbox.start(Command { host: true, ..command })?;
        Ok(Service { process, held: Vec::new(), _sandbox: sandbox })
    }

    pub fn ask(&mut self, request: &str) -> Result<()> {
        self.process.restart_clock();
        self.process.send(request)
    }

    /// The words of the reply's next line, or how the JVM ended.
    pub fn reply(&mut self) -> Result<Result<Vec<String>, Ending>> {
        loop {
            while let Some(end) = self.held.iter().position(|&byte| byte == b'\n') {
                let line: Vec<u8> = self.held.drain(..=end).collect();
                if let Some(words) = words(&text::decode(&line[..end])) {
                    self.process.restart_clock();
                    return Ok(Ok(words));
                }
            }
            self.held.drain(..self.held.len().saturating_sub(MOST_LINE_BYTES));
            if let Event::Ended(ending) = self.process.next(&mut self.held, false)? {
                return Ok(Err(ending));
            }
        }
    }

    /// The error for a JVM that ended through no fault of a student's.
    pub fn failure(mut self, tool: &Tool, ending: &Ending) -> Error {
        let errors = self.process.remains().map(|remains| remains.errors).unwrap_or_default();
        Error::Internal(format!("{} stopped ({ending:?}):\n{errors}", tool.library.name()))
    }
}

pub fn request<W: AsRef<[u8]>>(words: impl IntoIterator<Item = W>) -> String {
    words.into_iter().map(|word| STANDARD.encode(word)).collect::<Vec<_>>().join(" ") + "\n"
}

fn words(line: &str) -> Option<Vec<String>> {
    let mut words = line.rsplit_once(MARK)?.1.split(' ');
    let first = words.next().map(String::from);
    let decoded = |word| Some(text::decode(&STANDARD.decode(word).ok()?).into_owned());
    [first].into_iter().chain(words.map(decoded)).collect()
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

fn train(Command { program, args, .. }: Command, sample: &str, folder: &Path) -> Result<()> {
    let mut java = std::process::Command::new(program);
    java.args(args).env_clear().current_dir(folder);
    java.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut java = java.spawn().doing("start java")?;
    // Without the archive the tool is only slower.
    let _ = java.stdin.take().map(|mut input| input.write_all(sample.as_bytes()));
    java.wait().map(drop).doing("wait for java")
}
