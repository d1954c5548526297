//! Finds JUnit and Checkstyle: where the user says, or where package managers put them.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::runner::tool_path::for_tools;

/// JUnit 5, with the engine that runs JUnit 4's tests. The console's standalone jar holds them all.
const JUNIT_PARTS: [&str; 9] = [
    "junit-platform-launcher",
    "junit-platform-engine",
    "junit-platform-commons",
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-jupiter-params",
    "junit-vintage-engine",
    "opentest4j",
    "apiguardian-api",
];

/// Debian's Checkstyle needs these beside it. Other builds have them inside.
const CHECKSTYLE_PARTS: &str = "antlr antlr4-runtime commons-beanutils commons-collections3 \
    commons-lang3 commons-logging guava picocli reflections Saxon-HE";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    Junit,
    Checkstyle,
}

#[derive(Clone, Debug)]
pub struct Jars {
    pub paths: Vec<PathBuf>,
    /// With the library's name, as in `Checkstyle 10.23.0`.
    pub version: String,
}

impl Library {
    pub const ALL: [Library; 2] = [Library::Junit, Library::Checkstyle];

    pub fn name(self) -> &'static str {
        match self {
            Library::Junit => "JUnit",
            Library::Checkstyle => "Checkstyle",
        }
    }

    /// The environment variable that names its jars or their folders. If it is set, nowhere else is
    /// searched.
    fn variable(self) -> String {
        format!("LABCHECK_{}", self.name().to_uppercase())
    }

    pub(in crate::runner) fn find(self) -> Option<Jars> {
        let among = |places: Vec<PathBuf>| {
            let jars = jars_in(&places);
            match self {
                Library::Junit => junit(&jars),
                Library::Checkstyle => checkstyle(&jars),
            }
        };
        match std::env::var_os(self.variable()) {
            Some(named) => among(std::env::split_paths(&named).collect()),
            None => prefixes().iter().find_map(|prefix| {
                let folders = ["libexec/checkstyle", "opt/checkstyle/libexec", "share/java"];
                among(folders.map(|folder| prefix.join(folder)).into())
            }),
        }
    }

    pub(in crate::runner) fn missing(self) -> Error {
        let install = match (self, std::env::consts::OS) {
            (Library::Junit, "linux") => "sudo apt install junit4 junit5",
            (Library::Junit, _) => {
                "mvn dependency:copy -DoutputDirectory=junit \
                 -Dartifact=org.junit.platform:junit-platform-console-standalone:1.9.3 \
                 (then set LABCHECK_JUNIT to that folder)"
            }
            (Library::Checkstyle, "macos") => "brew install checkstyle",
            (Library::Checkstyle, _) => "conda install -c conda-forge checkstyle=10.23.0",
        };
        let tool = match std::env::var_os(self.variable()).filter(|named| !named.is_empty()) {
            Some(named) => format!("{} (in {}={})", self.name(), self.variable(), named.display()),
            None => self.name().into(),
        };
        Error::MissingTool { tool, install: install.into() }
    }
}

/// The installation prefixes of conda, Homebrew and the system. Debian's Checkstyle is old, so
/// `/usr` comes last.
fn prefixes() -> Vec<PathBuf> {
    let on_path = which::which_all("checkstyle").into_iter().flatten();
    let on_path = on_path.filter_map(|program| Some(program.parent()?.parent()?.into()));
    let named = ["CONDA_PREFIX", "HOMEBREW_PREFIX"].into_iter().filter_map(std::env::var_os);
    let usual = ["/opt/homebrew", "/home/linuxbrew/.linuxbrew", "/usr/local", "/usr"];
    let mut all: Vec<PathBuf> =
        on_path.chain(named.map(PathBuf::from)).chain(usual.map(PathBuf::from)).collect();
    all.sort_by_key(|prefix| prefix == Path::new("/usr"));
    all
}

fn jars_in(places: &[PathBuf]) -> Vec<PathBuf> {
    let listed = |place: &PathBuf| {
        let entries = fs::read_dir(place).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        paths.into_iter().chain([place.clone()])
    };
    let is_jar =
        |path: &PathBuf| path.extension().is_some_and(|end| end == "jar") && path.is_file();
    places.iter().flat_map(listed).filter(is_jar).collect()
}

/// Finds `NAME.jar` or `NAME-VERSION.jar`. A link is resolved here, since the sandbox would not let
/// the JVM follow it.
fn named(jars: &[PathBuf], name: &str) -> Option<PathBuf> {
    let is_it = |jar: &&PathBuf| {
        let stem = jar.file_stem().unwrap_or_default().to_string_lossy();
        let is_version = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
        stem.strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(is_version))
    };
    jars.iter().rfind(is_it)?.canonicalize().ok().map(for_tools)
}

fn junit(jars: &[PathBuf]) -> Option<Jars> {
    let parts = || {
        let mut paths: Vec<PathBuf> =
            JUNIT_PARTS.iter().map(|part| named(jars, part)).collect::<Option<_>>()?;
        paths.push(named(jars, "junit4").or_else(|| named(jars, "junit"))?);
        paths.push(named(jars, "hamcrest").or_else(|| named(jars, "hamcrest-core"))?);
        paths.extend(named(jars, "univocity-parsers"));
        Some(paths)
    };
    let paths =
        parts().or_else(|| Some(vec![named(jars, "junit-platform-console-standalone")?]))?;
    Some(Jars { version: format!("JUnit Platform {}", version(&paths[0], jars)), paths })
}

fn checkstyle(jars: &[PathBuf]) -> Option<Jars> {
    let jar = named(jars, "checkstyle")?;
    let version = format!("Checkstyle {}", version(&jar, jars));
    let parts = CHECKSTYLE_PARTS.split_whitespace().filter_map(|part| named(jars, part));
    let parts: Vec<PathBuf> = parts.filter(|part| part.parent() == jar.parent()).collect();
    Some(Jars { version, paths: [vec![jar], parts].concat() })
}

/// From the jar's manifest, or else from its name or that of a link to it among `all`.
fn version(jar: &Path, all: &[PathBuf]) -> String {
    let stated = || {
        let mut archive = zip::ZipArchive::new(fs::File::open(jar).ok()?).ok()?;
        let mut manifest = String::new();
        archive.by_name("META-INF/MANIFEST.MF").ok()?.read_to_string(&mut manifest).ok()?;
        manifest
            .lines()
            .find_map(|line| Some(line.strip_prefix("Implementation-Version: ")?.into()))
    };
    stated().unwrap_or_else(|| {
        let names = all.iter().filter(|link| link.canonicalize().ok() == jar.canonicalize().ok());
        let stems = names.map(|name| name.file_stem().unwrap_or_default().to_string_lossy());
        let numbers =
            stems.map(|stem| stem.trim_start_matches(|c: char| !c.is_ascii_digit()).into());
        numbers.max().unwrap_or_default()
    })
}
