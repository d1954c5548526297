//! NumPy, Matplotlib and the like: what they need to run confined, the same each time, and soon.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::lab::Exercise;
use crate::language::{Language, notebook};
use crate::runner::machine::Machine;
use crate::runner::sandbox::Command;
use crate::runner::toolchain::{Toolchain, run_trusted};
use crate::submission::Source;
use crate::text;

/// A package, and the module that is loaded ahead for a program that imports it, once for all of
/// the program's fast runs.
const PRELOADED: [(&str, &str); 3] =
    [("numpy", "numpy"), ("pandas", "pandas"), ("matplotlib", "matplotlib.pyplot")];
/// Importing one of these takes much of a lab's usual limit. Each is beside its name in Debian.
const LARGE_PACKAGES: [(&str, &str); 8] = [
    ("numpy", "python3-numpy"),
    ("pandas", "python3-pandas"),
    ("matplotlib", "python3-matplotlib"),
    ("pylab", "python3-matplotlib"),
    ("scipy", "python3-scipy"),
    ("seaborn", "python3-seaborn"),
    ("sklearn", "python3-sklearn"),
    ("sympy", "python3-sympy"),
];
const IMPORT_SECONDS: f64 = 6.0;
/// These variables are set to 1. Otherwise each library would start a thread for each core, with
/// memory of its own, and add numbers in any order.
const THREAD_POOLS: [&str; 3] = ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"];

fn imports(source: &Source, package: &str) -> bool {
    source.files.iter().any(|(_, code)| is_imported(package, code))
}

fn is_imported(package: &str, code: &str) -> bool {
    let names = |line: &str| {
        line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == package)
    };
    code.lines()
        .any(|line| !line.trim_start().starts_with('#') && line.contains("import ") && names(line))
}

/// The large packages that the lab's own files import, each with its name in Debian.
pub fn packages_of(exercise: &Exercise) -> Vec<(&'static str, &'static str)> {
    let own =
        exercise.files.iter().filter(|(it, _)| Language::of_path(it) == Some(Language::Python));
    let code: Vec<_> =
        own.filter_map(|(path, bytes)| Language::code_in(path, bytes).ok()).collect();
    let is_used = |package| code.iter().any(|code| is_imported(package, code));
    LARGE_PACKAGES.into_iter().filter(|(package, _)| is_used(package)).collect()
}

/// `module` is one that a program imports and the machine lacks. That is an error if it is a large
/// package that the lab uses too.
pub fn require(module: &str, python: &Toolchain, exercise: &Exercise) -> Result<()> {
    match packages_of(exercise).into_iter().find(|(package, _)| *package == module) {
        Some((_, in_debian)) => Err(missing_package(python, in_debian)),
        None => Ok(()),
    }
}

/// The error that says how to install it for this Python.
pub fn missing_package(python: &Toolchain, in_debian: &str) -> Error {
    let name = in_debian.trim_start_matches("python3-").replace("sklearn", "scikit-learn");
    let install = match python.program.starts_with("/usr/bin") && cfg!(target_os = "linux") {
        true => format!("sudo apt install {in_debian}"),
        false => {
            format!("{} -m pip install {name}", text::shell_word(&python.program.to_string_lossy()))
        }
    };
    Error::MissingTool { tool: name, install }
}

/// Whether it could draw with Matplotlib.
pub fn may_plot(source: &Source) -> bool {
    let plots = || {
        source
            .files
            .iter()
            .any(|(_, text)| [".plot", ".hist", ".boxplot"].iter().any(|it| text.contains(it)))
    };
    ["matplotlib", "pylab", "seaborn"].iter().any(|it| imports(source, it))
        || (imports(source, "pandas") && plots())
}

/// The interpreter as this program needs it, and what more it must read.
pub fn prepare(
    machine: &Machine,
    python: &Toolchain,
    source: &Source,
    mut interpreter: Command,
) -> Result<(Command, Vec<PathBuf>)> {
    if source.files.iter().any(|(_, code)| notebook::has_cells(code)) {
        interpreter = interpreter.env("LABCHECK_NOTEBOOK", "1");
    }
    if !LARGE_PACKAGES.iter().any(|(package, _)| imports(source, package)) {
        return Ok((interpreter, Vec::new()));
    }
    interpreter.startup_seconds += IMPORT_SECONDS;
    let is_installed = |package: &str| python.packages.contains(&format!("'{package}'"));
    // A student's own `numpy.py` comes first.
    let is_own = |package: &str| {
        source.files.iter().chain(&source.others).any(|(path, _)| text::file_stem(path) == package)
    };
    let used =
        PRELOADED.iter().filter(|(it, _)| imports(source, it) && is_installed(it) && !is_own(it));
    let used: Vec<&str> = used.map(|(_, module)| *module).collect();
    let interpreter = THREAD_POOLS.iter().fold(interpreter, |command, name| command.env(name, "1"));
    let interpreter = interpreter.env("LABCHECK_PACKAGES", used.join(" "));
    if !may_plot(source) || !is_installed("matplotlib") {
        return Ok((interpreter, Vec::new()));
    }
    let key = [&*python.program.to_string_lossy(), &python.packages];
    let fonts = machine.cache.folder("fonts", &key, |folder| {
        let mut command = std::process::Command::new(&python.program);
        command.args(["-c", "import matplotlib.font_manager"]).env("MPLCONFIGDIR", folder);
        run_trusted(&mut command).map(drop)
    })?;
    let interpreter = interpreter.env("MPLBACKEND", "module://labcheck_plots");
    Ok((interpreter.env("LABCHECK_FONTS", fonts.to_string_lossy()), vec![fonts]))
}
