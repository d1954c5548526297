//! Compiles C and C++ files one by one, and finds from their symbols which make up the program.

use std::collections::BTreeSet;

use super::symbols::Symbols;
use super::windows::{self, WindowsUse};
use crate::error::{Error, Result};
use crate::language::Language;
use crate::language::c::dialect_name;
use crate::result::Way;
use crate::runner::build::{BuildSandbox, Job, Purpose, Unbuilt};
use crate::runner::sandbox::Command;
use crate::submission::{Scanned, enclosed};
use crate::text;

/// Of the files that the program seems not to use, this many are tried.
const MAX_OTHER_FILES: usize = 40;
/// Holds a header for each `#include` that only Windows would find.
pub const ALIASES: &str = "labcheck-headers";
/// `void main` leaves whatever was in a register as its exit status, so it is called from this.
const RETURNS_ZERO: (&str, &str) = (
    "labcheck-main.c",
    "void labcheck_main(int, char **);\nint main(int n, char **words) { labcheck_main(n, words); return 0; }\n",
);

/// The object files to link.
#[derive(Default)]
pub struct Objects {
    pub names: Vec<String>,
    pub symbols: Symbols,
    /// The sources that they came from.
    pub paths: BTreeSet<String>,
    /// Files that nothing calls, but whose global objects a C++ program may rely on.
    pub uncalled: Vec<String>,
    /// Why a file that it seems to use is not among them.
    broken: Option<Unbuilt>,
    windows_use: WindowsUse,
}

struct Unit {
    path: String,
    object: String,
    symbols: Symbols,
}

struct Compiler<'a> {
    build_sandbox: &'a mut BuildSandbox,
    job: &'a Job<'a>,
    /// With the lab's flags, and what finds the program's headers.
    command: Command,
    /// labcheck's own options, which come last.
    options: Vec<String>,
}

pub fn compiler(job: &Job) -> Result<Command> {
    let compiler = job.machine.toolchain(job.source.language)?;
    Ok(Command::new(&compiler.program).env("PATH", super::search_path(&[compiler])))
}

fn scan(files: &[(String, String)]) -> Vec<Scanned> {
    files.iter().map(|(path, text)| Scanned::new(path, text.as_bytes())).collect()
}

fn includes(user: &Scanned, file: &Scanned) -> bool {
    user.includes().any(|name| name.eq_ignore_ascii_case(text::file_name(&file.path)))
}

/// Whether the file is compiled by itself, and not as a part of one of `files`.
fn is_unit(file: &Scanned, files: &[Scanned]) -> bool {
    file.language.is_some() && !files.iter().any(|user| includes(user, file))
}

/// The compiler as the course would start it, and what the program uses of Windows.
fn prepare(
    job: &Job,
    build_sandbox: &mut BuildSandbox,
    (files, others): (&[Scanned], &[Scanned]),
) -> Result<Result<(Command, WindowsUse), Unbuilt>> {
    let command = compiler(job)?.args(header_options(job, files, others)?).args(job.flags());
    let mut windows_use = WindowsUse::find(job, build_sandbox, &command, files)?;
    if job.source.language == Language::Cpp
        && has_void_main(build_sandbox, &command, &files[0], "c++")?
    {
        windows_use.mend_main(job, &files[0])?;
    }
    if job.exercise.spec.program.allow_windows == Some(false) && !windows_use.used.is_empty() {
        return Ok(Err(Unbuilt::because(format!(
            "The program uses {}, which only Windows has, and this lab asks for a portable program. \
             Use the standard library instead, such as `scanf` and `getchar`.",
            windows_use.listed()
        ))));
    }
    Ok(Ok((command.args(windows_use.options()), windows_use)))
}

fn has_void_main(
    build_sandbox: &mut BuildSandbox,
    compiler: &Command,
    file: &Scanned,
    dialect: &str,
) -> Result<bool> {
    let has_it = |file: &Scanned| file.has(&["void", "main", "("]);
    if !has_it(file) {
        return Ok(false);
    }
    // It may stand under an `#if` that does not hold.
    let command = compiler.clone().args(["-E", "-x", dialect, &format!("./{}", file.path)]);
    let expanded = build_sandbox.run(command)?.unwrap_or_default();
    Ok(has_it(&Scanned::new("expanded.c", expanded.as_bytes())))
}

/// Compiles the student's files with the lab's flags alone, so that the warnings are the course's.
pub fn warn(job: &Job, build_sandbox: &mut BuildSandbox) -> Result<Result<(), Unbuilt>> {
    let (files, others) = (scan(&job.source.files), scan(&job.source.others));
    let command = match prepare(job, build_sandbox, (&files, &others))? {
        Ok((command, _)) => command.args(["-c", "-o", "labcheck-warnings.o"]),
        Err(unbuilt) => return Ok(Err(unbuilt)),
    };
    for file in files.iter().filter(|it| is_unit(it, &files) && !job.is_supplied(&it.path)) {
        let dialect = dialect_name(file.language.unwrap_or(Language::Cpp));
        let command = command.clone().args(["-x", dialect, &format!("./{}", file.path)]);
        if let Err(unbuilt) = build_sandbox.run(command)? {
            return Ok(Err(Unbuilt { file: Some(file.path.clone()), ..unbuilt }));
        }
    }
    Ok(Ok(()))
}

/// Compiles the main file and the candidates beside it. Then, as a linker does with a library, it
/// keeps adding any object that defines a symbol which the program still needs.
pub fn compile(
    job: &Job,
    build_sandbox: &mut BuildSandbox,
    options: Vec<String>,
) -> Result<Result<Objects, Unbuilt>> {
    let (files, others) = (scan(&job.source.files), scan(&job.source.others));
    let (command, windows_use) = match prepare(job, build_sandbox, (&files, &others))? {
        Ok(prepared) => prepared,
        Err(unbuilt) => return Ok(Err(unbuilt)),
    };
    let options = [options, steering_options(job)?].concat();
    let mut compiler = Compiler { build_sandbox, job, command, options };
    let mut objects = Objects { windows_use, ..Objects::default() };
    if objects.windows_use.has_functions() {
        objects.add(&compiler.own_unit(windows::SOURCE.0)?);
    }
    match compiler.main(&files[0])? {
        Ok(units) => units.iter().for_each(|unit| objects.add(unit)),
        Err(unbuilt) => return Ok(Err(objects.blame(unbuilt))),
    }

    let is_unit = |file: &&Scanned| is_unit(file, &files);
    let belongs = |file: &Scanned| {
        file.language == Some(Language::Cpp)
            && file.folder() == files[0].folder()
            && !file.has(&["main", "("])
            && files.iter().any(|header| includes(file, header))
    };
    let more = others.iter().filter(is_unit).filter(|file| job.way != Way::Fast || belongs(file));
    let (mut units, mut broken) = (Vec::new(), Vec::new());
    for file in files[1..].iter().filter(is_unit).chain(more.take(MAX_OTHER_FILES)) {
        // `g++ *.cpp *.c` compiles a C file as C++, and a project in an IDE compiles it as C.
        let own = file.language.filter(|&own| own != job.source.language);
        let languages = [job.source.language].into_iter().chain(own);
        for language in languages.filter(|_| own != Some(Language::Cpp)) {
            match compiler.unit(&file.path, language, &[])? {
                Ok(unit) if unit.symbols.defined.contains("main") => {}
                Ok(unit) => units.push((unit, belongs(file))),
                Err(unbuilt) => broken.push((file, unbuilt)),
            }
        }
    }
    let supplies =
        |unit: &Unit, objects: &Objects| !unit.symbols.defined.is_disjoint(&objects.symbols.needed);
    while let Some(at) = units.iter().position(|(unit, _)| supplies(unit, &objects)) {
        objects.add(&units.remove(at).0);
    }

    broken.retain(|(file, _)| !objects.paths.contains(&file.path));
    let is_called =
        |file: &Scanned| file.functions().iter().any(|it| objects.symbols.needed.contains(*it));
    let is_seen = |file: &Scanned| files.iter().any(|seen| seen.path == file.path);
    broken.retain(|(file, _)| is_seen(file) || is_called(file));
    // The C library must not stand in for a function of the student's that does not compile.
    if let Some(at) = broken.iter().position(|(file, _)| is_seen(file) && is_called(file)) {
        return Ok(Err(broken.remove(at).1));
    }
    objects.broken = broken.into_iter().next().map(|(_, unbuilt)| unbuilt);
    for (unit, _) in units.iter().filter(|(_, belongs)| *belongs) {
        objects.symbols.add(&unit.symbols);
        objects.uncalled.push(unit.object.clone());
    }
    let unlinked = files.iter().filter(|file| !is_unit(file));
    objects.paths.extend(unlinked.map(|file| file.path.clone()));
    Ok(Ok(objects))
}

impl Objects {
    /// Why the program does not build, given what the compiler or the linker said last.
    pub fn blame(self, last: Unbuilt) -> Unbuilt {
        let unbuilt = self.broken.unwrap_or(last);
        match self.windows_use.may_lack(&unbuilt.printed) {
            true => Unbuilt {
                message: "It may use a part of Windows that labcheck cannot stand in for.".into(),
                asks_person: true,
                ..unbuilt
            },
            false => unbuilt,
        }
    }

    pub fn note(&self) -> Option<String> {
        (!self.windows_use.used.is_empty()).then(|| {
            format!(
                "The program is not portable: only Windows has {}. labcheck stood in for that, at \
                 no cost.",
                self.windows_use.listed()
            )
        })
    }

    fn add(&mut self, unit: &Unit) {
        self.names.push(unit.object.clone());
        self.paths.insert(unit.path.clone());
        self.symbols.add(&unit.symbols);
    }
}

impl Compiler<'_> {
    fn main(&mut self, file: &Scanned) -> Result<Result<Vec<Unit>, Unbuilt>> {
        let language = self.job.source.language;
        if language != Language::C || !has_void_main(self.build_sandbox, &self.command, file, "c")?
        {
            return Ok(self.unit(&file.path, language, &[])?.map(|unit| vec![unit]));
        }
        self.job.write(RETURNS_ZERO.0, RETURNS_ZERO.1)?;
        let renamed = self.unit(&file.path, language, &["-Dmain=labcheck_main"])?;
        let caller = self.own_unit(RETURNS_ZERO.0)?;
        Ok(renamed.map(|renamed| vec![renamed, caller]))
    }

    /// A file of labcheck's own, in C, which none of the lab's flags are meant for.
    fn own_unit(&mut self, path: &str) -> Result<Unit> {
        let object = format!("{path}.o");
        let command = compiler(self.job)?.args(["-c", "-w", "-o", &object, "-x", "c", path]);
        let failed =
            |why: Unbuilt| Error::Machine(format!("{path} does not compile:\n{}", why.printed));
        self.build_sandbox.run(command)?.map_err(failed)?;
        let symbols = Symbols::read(&self.job.folder().join(&object))?;
        Ok(Unit { path: path.into(), object, symbols })
    }

    fn unit(
        &mut self,
        path: &str,
        language: Language,
        options: &[&str],
    ) -> Result<Result<Unit, Unbuilt>> {
        // A file named `Main.C` is C to its author, and C++ to the compiler.
        let dialect = dialect_name(language);
        let object = format!("./{path}.{}.o", dialect.replace('+', "p"));
        // Unoptimised unless the lab says otherwise, as students build, so that a slip such as a
        // missing return acts as it did for them. `-fcommon` lets a header define a variable for
        // several files, as GCC did before version 10. Warnings are `warn`'s job.
        let command =
            self.command.clone().args(["-c", "-pipe", "-g1", "-w", "-fcommon", "-o", &object]);
        let command = command.args(&self.options).args(options.to_vec());
        let command = command.args(["-x", dialect, &format!("./{path}")]);
        let mut compiled = self.build_sandbox.run(command.clone())?;
        let has_standard =
            self.job.flags().iter().any(|it| it.starts_with("-std=") || it == "-ansi");
        if compiled.is_err() && language == Language::Cpp && !has_standard {
            compiled = self.build_sandbox.run(command.args(["-std=gnu++20"]))?.or(compiled);
        }
        if let Err(unbuilt) = compiled {
            return Ok(Err(Unbuilt { file: Some(path.into()), ..unbuilt }));
        }
        let symbols = Symbols::read(&self.job.folder().join(&object))?;
        Ok(Ok(Unit { path: path.into(), object, symbols }))
    }
}

/// Puts `random.hpp` in place of `<random>`. Where a program does not compile with it, the plain
/// way's build follows without.
fn steering_options(job: &Job) -> Result<Vec<String>> {
    let is_first_try = job.way == Way::Fast || job.purpose == Purpose::Diagnosis;
    if !cfg!(unix) || job.source.language != Language::Cpp || !is_first_try {
        return Ok(Vec::new());
    }
    job.write("labcheck-random/random", include_str!("random.hpp"))?;
    Ok(vec!["-isystem".into(), "./labcheck-random".into()])
}

/// Every folder with a header is searched. For `<time.h>`, as against `"time.h"`, the system's
/// folders come first.
fn header_options(job: &Job, files: &[Scanned], others: &[Scanned]) -> Result<Vec<String>> {
    let all = || files.iter().chain(others);
    for written in all().flat_map(Scanned::included_paths).collect::<BTreeSet<_>>() {
        let name = written.rsplit(['/', '\\']).next().unwrap_or_default();
        let is_it = |file: &&Scanned| text::file_name(&file.path).eq_ignore_ascii_case(name);
        if let Some(header) = all().find(is_it).filter(|it| !it.path.ends_with(written))
            && enclosed(written).is_some()
        {
            let alias = format!("#include \"{}\"\n", job.folder().join(&header.path).display());
            job.write_all(ALIASES, &[(written.into(), alias.as_bytes().into())])?;
        }
    }
    let mut folders: Vec<&str> = Vec::new();
    for file in files.iter().chain(others.iter().filter(|file| Language::is_header(&file.path))) {
        folders.extend(Some(file.folder()).filter(|folder| !folders.contains(folder)));
    }
    let folders = folders.into_iter().take(MAX_OTHER_FILES).chain([ALIASES]);
    let options = |folder| ["-iquote", "-idirafter"].map(|option| format!("{option}./{folder}"));
    Ok(folders.flat_map(options).collect())
}
