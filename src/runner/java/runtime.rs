//! The JDK, with labcheck's own classes compiled for it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::error::{Doing, Error, Result};
use crate::language::Language;
use crate::runner::machine::Machine;
use crate::runner::sandbox::{Command, needed_on_windows};
use crate::runner::toolchain::{self, Toolchain, run_trusted};

static SOURCES: include_dir::Dir =
    include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/runner/java/labcheck");

/// For the same behaviour on every machine. The JVM's own warnings would otherwise go to standard
/// output. With no interval for safepoints, an idle JVM's "VM Thread" waits with no timeout, which
/// `linux/waits.rs` relies on.
const OPTIONS: &str = "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions \
    -XX:+UseSerialGC -XX:-UsePerfData -XX:-UseContainerSupport -XX:+DisableAttachMechanism \
    -XX:-BytecodeVerificationRemote -Xshare:auto -Xlog:disable -XX:-PrintWarnings -Xss8m -Xms32m \
    -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Duser.language=en -Duser.country=US \
    -Duser.timezone=UTC -Djava.awt.headless=true -XX:GuaranteedSafepointInterval=0";
/// The quick compiler alone suits many short runs, and is slower than the ordinary JIT on a long one.
const QUICK_JIT: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:CICompilerCount=1"];

#[derive(Clone, Debug)]
pub struct Runtime {
    java: PathBuf,
    pub jar: PathBuf,
    /// 17 for Java 17.0.15.
    pub feature: u32,
    pub readable: Vec<PathBuf>,
}

impl Runtime {
    pub fn of(machine: &Machine) -> Result<Runtime> {
        let jdk = machine.toolchain(Language::Java)?;
        let mut numbers =
            jdk.version.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
        let feature = numbers.next().unwrap_or(0);
        if feature < 11 {
            let Error::MissingTool { install, .. } = toolchain::missing(Language::Java) else {
                unreachable!()
            };
            return Err(Error::MissingTool {
                tool: "A JDK of version 11 or later".into(),
                install,
            });
        }
        let mut key: Vec<&str> = SOURCES.files().filter_map(|file| file.contents_utf8()).collect();
        // Archives of shared classes are named after this folder, and suit only the JDK that made them.
        let java = jdk.program.to_string_lossy();
        key.extend([&jdk.version, &*java, OPTIONS]);
        let folder = machine.cache.folder("java", &key, |folder| make_jar(jdk, feature, folder))?;
        let readable = [&jdk.readable[..], std::slice::from_ref(&folder)].concat();
        Ok(Runtime {
            java: jdk.program.clone(),
            jar: folder.join("labcheck.jar"),
            feature,
            readable,
        })
    }

    /// Starts one of labcheck's classes.
    pub fn java(&self, options: impl IntoIterator<Item = String>, class: &str) -> Command {
        self.java_with(options, std::slice::from_ref(&self.jar), class)
    }

    pub fn java_with(
        &self,
        options: impl IntoIterator<Item = String>,
        jars: &[PathBuf],
        class: &str,
    ) -> Command {
        self.plain(QUICK_JIT.map(String::from).into_iter().chain(options), jars, class)
    }

    /// Like `java_with`, but with the ordinary JIT, for the plain way.
    pub fn plain(
        &self,
        options: impl IntoIterator<Item = String>,
        jars: &[PathBuf],
        class: &str,
    ) -> Command {
        let command = Command::new(&self.java).args(OPTIONS.split_whitespace()).args(options);
        command.args(["-cp".into(), joined(jars), format!("labcheck.{class}")])
    }
}

/// As a class path.
pub fn joined(jars: &[PathBuf]) -> String {
    std::env::join_paths(jars).unwrap_or_default().to_string_lossy().into_owned()
}

fn make_jar(jdk: &Toolchain, feature: u32, folder: &Path) -> Result<()> {
    for file in SOURCES.files() {
        let mut source = file.contents_utf8().unwrap_or_default().to_string();
        if feature < 17 {
            source = source.replace("super.nextInt(origin, bound)", "ints(1, origin, bound).sum()");
        }
        fs::write(folder.join(file.path()), source).doing("write to the cache")?;
    }
    let mut javac = std::process::Command::new(jdk.beside("javac"));
    javac.current_dir(folder).args([
        "-J-XX:TieredStopAtLevel=1",
        "-XDstringConcat=inline",
        "-d",
        ".",
    ]);
    run_trusted(javac.args(SOURCES.files().map(|file| file.path())))?;
    pack(folder)
}

/// Class-data sharing takes classes from a jar, and not from a folder.
pub fn pack(folder: &Path) -> Result<()> {
    let pack = || -> std::io::Result<()> {
        let mut jar = zip::ZipWriter::new(fs::File::create(folder.join("labcheck.jar"))?);
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        for class in fs::read_dir(folder.join("labcheck"))? {
            let class = class?;
            jar.start_file(format!("labcheck/{}", class.file_name().to_string_lossy()), stored)?;
            jar.write_all(&fs::read(class.path())?)?;
        }
        Ok(jar.finish().map(drop)?)
    };
    pack().doing("write to the cache")
}

/// Runs a tool once in `folder`, unconfined, on a `sample` request. The command must ask the JVM to
/// write a class-data sharing archive at its exit, from which later JVMs start sooner.
pub fn archive_classes(
    Command { program, args, .. }: Command,
    sample: &str,
    folder: &Path,
) -> Result<()> {
    let mut java = std::process::Command::new(program);
    java.args(args).env_clear().envs(needed_on_windows(folder)).current_dir(folder);
    java.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut java = java.spawn().doing("start java")?;
    // Without the archive the tool is only slower.
    let _ = java.stdin.take().map(|mut input| input.write_all(sample.as_bytes()));
    java.wait().map(drop).doing("wait for java")
}
