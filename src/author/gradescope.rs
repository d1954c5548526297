//! A Gradescope autograder: two scripts, labcheck and the whole lab, in a zip.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::error::{Doing, Error, Result};
use crate::lab::Lab;
use crate::language::Language;
use crate::text::{self, fill};

/// Whether a program can run on Gradescope's machines, which are x86-64 Linux.
pub enum Binary {
    Static,
    /// It needs a C library at least as new as the one that it was built with.
    Dynamic,
    Foreign,
}

impl Binary {
    /// Reads the ELF header. A program is dynamic if one of its segments names an interpreter.
    pub fn of(bytes: &[u8]) -> Binary {
        const X86_64: usize = 62;
        const INTERPRETER: usize = 3;
        let number = |at: usize, length: usize| {
            let field = bytes.get(at..at.checked_add(length)?)?;
            Some(field.iter().rev().fold(0usize, |value, &byte| value << 8 | usize::from(byte)))
        };
        let segments = || {
            // e_phoff, e_phentsize and e_phnum. Each entry of that table starts with p_type.
            let (start, size, count) = (number(32, 8)?, number(54, 2)?, number(56, 2)?);
            (0..count)
                .map(|index| number(start.checked_add(index * size)?, 4))
                .collect::<Option<Vec<_>>>()
        };
        match segments()
            .filter(|_| bytes.starts_with(b"\x7fELF\x02\x01") && number(18, 2) == Some(X86_64))
        {
            Some(kinds) if kinds.contains(&INTERPRETER) => Binary::Dynamic,
            Some(_) => Binary::Static,
            None => Binary::Foreign,
        }
    }
}

/// With no `languages`, tools are installed for all that the lab allows.
pub fn write(lab: &Lab, languages: &[Language], binary: &[u8], out: &Path) -> Result<()> {
    let mut languages: BTreeSet<Language> = languages.iter().copied().collect();
    let described: Vec<_> = lab.exercises.iter().flat_map(|it| it.spec.other_languages()).collect();
    let known = || Language::ALL.iter().chain(&described);
    if let Some(unknown) = languages.iter().find(|it| known().all(|own| own != *it)) {
        let known = text::list(BTreeSet::from_iter(known().map(|it| it.key())), "or");
        return Err(Error::Usage(format!("the lab has no language `{unknown}`; use {known}")));
    }
    if languages.is_empty() {
        languages.extend(lab.exercises.iter().flat_map(|exercise| exercise.languages()));
    }
    for exercise in &lab.exercises {
        exercise.require_snapshots()?;
        // The reference and the referee are built there too.
        let own = exercise.spec.referee.iter().flat_map(|referee| &referee.program);
        let own: Vec<&String> = own.chain(&exercise.spec.reference).collect();
        let paths =
            exercise.files.keys().filter(|path| own.iter().any(|name| path.starts_with(*name)));
        languages.extend(paths.filter_map(|path| exercise.spec.language_of(path)));
    }
    let (mut packages, mut scripts) = (BTreeSet::new(), String::new());
    for needed in languages.iter().map(|language| language.profile().packages(lab)) {
        packages.extend(needed.tools.into_iter().chain(needed.gradescope.iter().copied()));
        scripts += &needed.gradescope_script;
    }
    packages.extend(languages.iter().flat_map(|language| lab.packages_for(*language)));
    let values = [("packages", &*Vec::from_iter(packages).join(" ")), ("scripts", &scripts)];
    let setup = fill(include_str!("gradescope/setup.sh"), &values);

    let (lab, writing) = (lab.to_files()?, format!("write {}", out.display()));
    let mut zip = ZipWriter::new(std::fs::File::create(out).doing(&writing)?);
    let programs = [
        ("setup.sh", setup.as_bytes()),
        ("run_autograder", include_bytes!("gradescope/run_autograder")),
        ("labcheck", binary),
    ];
    let programs = programs.into_iter().map(|(name, bytes)| (name.to_string(), bytes, 0o755));
    let files = lab.iter().map(|(path, bytes)| (format!("lab/{path}"), &bytes[..], 0o644));
    for (name, bytes, mode) in programs.chain(files) {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(name, options.unix_permissions(mode)).doing(&writing)?;
        zip.write_all(bytes).doing(&writing)?;
    }
    zip.finish().map(drop).doing(&writing)
}
