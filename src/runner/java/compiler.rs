//! Warm Java compilers. `labcheck/Compiler.java` has the protocol.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::runtime::{Runtime, archive_classes};
use crate::error::{Error, Result};
use crate::judge::exchange::Event;
use crate::judge::transcript::Ending;
use crate::runner::build::{BUILD_LIMITS, Job, Purpose, Unbuilt};
use crate::runner::machine::Machine;
use crate::runner::sandbox::{Command, Policy, Process, Sandbox};
use crate::text;

/// Compiled once, to learn which of the compiler's classes go in its class-data sharing archive.
const SAMPLE: &str = "import java.util.*; public class Sample<E> { enum Kind { A } int[] a = {1}; \
    public static void main(String[] args) { Scanner in = new Scanner(System.in); Random r = new Random(); \
    List<String> all = new ArrayList<>(); for (String s : all) { switch (s) { case \"a\": break; } } \
    try { do { System.out.println(\"a\" + r.nextInt(2) + in.next().charAt(0)); } while (args.length > 1); } \
    catch (RuntimeException e) { all.forEach(s -> {}); } } }";

pub struct Class {
    /// With its package, as in `edu.ics211.h07.Stack`.
    pub name: String,
    /// The name of the file that it came from.
    pub source: String,
    pub bytes: Vec<u8>,
}

struct Compiler {
    process: Box<dyn Process>,
    jars: Vec<PathBuf>,
    _sandbox: Sandbox,
}

/// The compilers that no worker is using now.
#[derive(Default)]
pub struct Compilers(Mutex<Vec<Compiler>>);

impl Compilers {
    /// Each file is its name and its text. `jars` are the libraries that they may use.
    pub fn compile(
        &self,
        machine: &Machine,
        runtime: &Runtime,
        jars: &[PathBuf],
        files: &[(String, String)],
    ) -> Result<Result<Vec<Class>, Unbuilt>> {
        self.ask(machine, runtime, jars, &request(files))
    }

    /// Like `compile`, with the lab's flags. Flags that ask for warnings are passed only when the
    /// job's purpose is [`Purpose::Warnings`].
    pub fn compile_for(
        &self,
        job: &Job,
        runtime: &Runtime,
        jars: &[PathBuf],
        files: &[(String, String)],
    ) -> Result<Result<Vec<Class>, Unbuilt>> {
        let warns = job.purpose == Purpose::Warnings;
        let is_of_warnings =
            |flag: &str| ["-Werror", "-Xlint", "-Xdoclint"].iter().any(|it| flag.starts_with(it));
        let flags = job.flags().iter().filter(|flag| warns || !is_of_warnings(flag));
        let flags: String = flags.map(|flag| format!("-{} ", STANDARD.encode(flag))).collect();
        let first = if warns { "! " } else { "" };
        self.ask(job.machine, runtime, jars, &format!("{first}{flags}{}", request(files)))
    }

    /// Like `compile`, but a failure has every error, and not only the few that a student can take
    /// in.
    pub fn compile_fully(
        &self,
        machine: &Machine,
        runtime: &Runtime,
        jars: &[PathBuf],
        files: &[(String, String)],
    ) -> Result<Result<Vec<Class>, Unbuilt>> {
        self.ask(machine, runtime, jars, &format!("* {}", request(files)))
    }

    fn ask(
        &self,
        machine: &Machine,
        runtime: &Runtime,
        jars: &[PathBuf],
        request: &str,
    ) -> Result<Result<Vec<Class>, Unbuilt>> {
        let pool = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = pool().extract_if(.., |compiler| compiler.jars == jars).next();
        let mut compiler = idle.map_or_else(|| Compiler::start(machine, runtime, jars), Ok)?;
        compiler.process.restart_clock();
        compiler.process.send(request.as_bytes())?;
        let mut reply = Vec::new();
        while !reply.ends_with(b"\n") {
            if let Event::Ended(ending) = compiler.process.next(&mut reply, false)? {
                let errors = compiler.process.remains()?.errors;
                let exhausted =
                    errors.contains("OutOfMemoryError") || errors.contains("StackOverflowError");
                return match ending {
                    _ if exhausted || matches!(ending, Ending::Limit(_)) => {
                        Ok(Err(Unbuilt::because(
                            "The program is too large or too deeply nested to compile.",
                        )))
                    }
                    _ => Err(Error::Machine(format!(
                        "the Java compiler stopped ({ending:?}):\n{errors}"
                    ))),
                };
            }
        }
        pool().push(compiler);
        parse(&text::decode(&reply))
            .ok_or_else(|| Error::Internal("the Java compiler's reply is damaged".into()))
    }
}

fn request(files: &[(String, String)]) -> String {
    let words = files
        .iter()
        .flat_map(|(name, text)| [STANDARD.encode(name), STANDARD.encode(format!("{text}\n"))]);
    words.collect::<Vec<_>>().join(" ") + "\n"
}

fn parse(reply: &str) -> Option<Result<Vec<Class>, Unbuilt>> {
    let mut words = reply.split_whitespace();
    let outcome = words.next()?;
    let words: Vec<Vec<u8>> =
        words.map(|word| STANDARD.decode(word).ok()).collect::<Option<_>>()?;
    let text = |bytes: &[u8]| text::decode(bytes).into_owned();
    match outcome {
        "failed" | "later" => {
            let (printed, asks_person) = (text(words.first()?), outcome == "later");
            let code = words.get(1).map(|code| text(code));
            Some(Err(Unbuilt { printed, code, asks_person, ..Unbuilt::default() }))
        }
        "compiled" => {
            let class = |[name, source, bytes]: &[Vec<u8>; 3]| Class {
                name: text(name),
                source: text(source),
                bytes: bytes.clone(),
            };
            Some(Ok(words.as_chunks().0.iter().map(class).collect()))
        }
        _ => None,
    }
}

impl Compiler {
    fn start(machine: &Machine, runtime: &Runtime, jars: &[PathBuf]) -> Result<Compiler> {
        // A first compilation fits in this young generation, which spares it its collections.
        let heap = ["-Xmx1g", "-Xms96m", "-Xmn64m"].map(String::from);
        let command = |archive| runtime.java(heap.iter().cloned().chain([archive]), "Compiler");
        // The archive holds the jar's path and time, and halves the compiler's start.
        let jar = runtime.jar.to_string_lossy();
        let shared = machine.cache.folder("javac", &[&jar, SAMPLE], |folder| {
            let command = command("-XX:ArchiveClassesAtExit=classes.jsa".into());
            archive_classes(command, &request(&[("Sample.java".into(), SAMPLE.into())]), folder)
        })?;
        let command =
            command(format!("-XX:SharedArchiveFile={}", shared.join("classes.jsa").display()));
        let command = jars.iter().fold(command, |command, jar| command.path(jar));
        let readable = [&runtime.readable, jars, &[shared]].concat();
        // It counts as the lab's, since it compiles the reference too.
        let policy =
            Policy { readable, limits: BUILD_LIMITS, is_the_labs: true, ..Policy::default() };
        let sandbox = Sandbox::new(machine.confinement, policy)?;
        let process = sandbox.start(Command { host: true, ..command })?;
        Ok(Compiler { process, jars: jars.into(), _sandbox: sandbox })
    }
}
