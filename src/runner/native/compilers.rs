//! Finds the compilers of C, C++ and Rust.

use std::path::PathBuf;

use crate::runner::toolchain::{Toolchain, ask, installed_under};

pub fn find_compiler(name: &str) -> Option<Toolchain> {
    // ccache goes by the compilers' names, and would need a folder of its own to write to.
    let is_real = |path: &PathBuf| path.canonicalize().is_ok_and(|real| !real.ends_with("ccache"));
    let program = which::which_all(name).ok()?.find(is_real)?;
    let version = ask(&program, &["--version"])?.lines().next()?.into();
    let readable = installed_under(program.canonicalize().ok()?.parent()?.parent()?);
    Some(Toolchain::new(program, version, readable))
}

/// Whether the compiler can give a value to variables that have none, as GCC can from version 12.
pub fn can_fill_variables(compiler: &Toolchain) -> bool {
    ask(&compiler.program, &[super::c::ZERO_VARIABLES_FLAG, "-fsyntax-only", "-x", "c", "-"])
        .is_some()
}

pub fn find_rustc() -> Option<Toolchain> {
    let root = PathBuf::from(ask("rustc", &["--print", "sysroot"])?.lines().next()?);
    let program = which::which(root.join("bin/rustc")).ok()?;
    let version = ask(&program, &["--version"])?.trim().into();
    Some(Toolchain::new(program, version, installed_under(&root)))
}
