//! Finds the Python interpreter.

use std::path::Path;

use crate::runner::toolchain::{Toolchain, ask, installed_under};

/// Prints the interpreter's version, folders and packages, one on each line. The user's own
/// packages are left out for a virtual environment, which does not use them.
const PROBE_SCRIPT: &str = "import os, site, sys
assert sys.version_info >= (3, 9)
own = site.getusersitepackages()
own = own if sys.prefix == sys.base_prefix and os.path.isdir(own) else ''
folders = filter(os.path.isdir, [*site.getsitepackages(), own])
packages = [sorted(os.listdir(folder)) for folder in folders]
print(sys.version.split()[0], sys.executable, sys.prefix, sys.base_prefix, own, site.getuserbase(), packages, sep='\\n')";

pub fn find_interpreter(name: &str) -> Option<Toolchain> {
    // Without `-X utf8`, on Windows it would answer in a code page that may lack a letter of its
    // own path.
    let answer = ask(name, &["-I", "-X", "utf8", "-c", &format!("exec({PROBE_SCRIPT:?})")])?;
    let [version, program, prefix, base, own, user_base, packages, ..] =
        answer.lines().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let mut readable = [prefix, base].map(|prefix| installed_under(prefix.as_ref())).concat();
    readable.push(Path::new(prefix).join("pyvenv.cfg"));
    readable.extend((!own.is_empty()).then(|| own.into()));
    Some(Toolchain {
        program: program.into(),
        version: format!("Python {version}"),
        readable,
        packages: packages.into(),
        user_packages: (!own.is_empty()).then(|| user_base.into()),
    })
}
