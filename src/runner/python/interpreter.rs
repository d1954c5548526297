//! Finds the Python interpreter.

use std::path::Path;

use crate::runner::toolchain::{Toolchain, ask, installed_under};

pub fn find_interpreter(name: &str) -> Option<Toolchain> {
    let script = "import os, site, sys; assert sys.version_info >= (3, 9); \
                  print(sys.version.split()[0], sys.executable, sys.prefix, sys.base_prefix, \
                  [sorted(os.listdir(at)) for at in site.getsitepackages() if os.path.isdir(at)], sep='\\n')";
    let answer = ask(name, &["-I", "-c", script])?;
    let [version, program, prefix, base, packages, ..] = answer.lines().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let mut readable = [prefix, base].map(|prefix| installed_under(prefix.as_ref())).concat();
    readable.push(Path::new(prefix).join("pyvenv.cfg"));
    Some(Toolchain {
        program: program.into(),
        version: format!("Python {version}"),
        readable,
        packages: packages.into(),
    })
}
