//! C and C++ as they are written on Windows: finds what a program uses of it, and stands in for that.
//!
//! The search is made after the preprocessor, so a program that keeps such things under
//! `#ifdef _WIN32`, or has a `getch` of its own, is left as it is.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::units::ALIASES;
use crate::calls::reading::edited;
use crate::error::{Doing, Result};
use crate::judge::source::syntax::Syntax;
use crate::language::c::dialect_name;
use crate::runner::build::{BuildSandbox, Job};
use crate::runner::sandbox::Command;
use crate::submission::Scanned;
use crate::text;

pub const SOURCE: (&str, &str) = ("labcheck-windows.c", include_str!("windows.c"));
const HEADER: &str = "labcheck-windows.h";
const WIDE_INTEGER: &str = "__int64";
const NAMES: &str = include_str!("names.txt");

const CALLS_MAIN: &str = "
inline void labcheck_start(void (*start)(), int, char **) { start(); }
inline void labcheck_start(void (*start)(int, char **), int count, char **words) { start(count, words); }
int main(int count, char **words) { labcheck_start(labcheck_main, count, words); }
";

/// Each header of Windows, with the text of its stand-in. `names.txt` has the functions.
const HEADERS: [(&str, &str); 6] = [
    ("conio.h", ""),
    ("process.h", "#include <stdlib.h>\n"),
    (
        "tchar.h",
        "#define _tmain main\n#define _T(text) text\n#define _TCHAR char\n#define TCHAR char\n",
    ),
    ("stdafx.h", "#include <stdio.h>\n#define _tmain main\n#define _TCHAR char\n"),
    ("pch.h", ""),
    (
        "windows.h",
        "#include <ctype.h>\n#include <stdlib.h>\n#include <string.h>\n\
         typedef int BOOL; typedef unsigned short WORD; typedef unsigned DWORD; typedef void *HANDLE;\n\
         typedef struct { short X, Y; } COORD;\n#define TRUE 1\n#define FALSE 0\n",
    ),
];

/// The calls of `system` that `pins.c` turns into no-ops.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)\bsystem\s*\(\s*"\s*(cls|pause|color|title|mode|chcp)\b"#)
        .expect("it is valid")
});
/// What a compiler says of a name that only the real `windows.h` has, such as `MessageBox`.
static UNKNOWN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r"[‘'`][A-Z]\w+[’']";
    let pattern =
        format!("(reference to|type name|identifier) {quoted}|{quoted} (was not |un)declared");
    Regex::new(&pattern).expect("it is valid")
});

/// What a program uses of Windows.
#[derive(Default)]
pub struct WindowsUse {
    /// Headers, functions and commands, as a student would write them.
    pub used: BTreeSet<String>,
    macros: String,
}

/// Each function's name, and its macro.
fn functions() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = NAMES.lines().filter(|line| !line.starts_with('#'));
    let rows = rows.filter_map(|line| line.split_once(" = "));
    rows.flat_map(|(names, stand_in)| names.split(' ').map(move |name| (name, stand_in)))
}

fn header_of(written: &str) -> Option<(&'static str, &'static str)> {
    HEADERS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(written))
}

impl WindowsUse {
    /// `compiler` can find the headers of `files`, which are those that the program seems to use.
    pub fn find(
        job: &Job,
        build_sandbox: &mut BuildSandbox,
        compiler: &Command,
        files: &[Scanned],
    ) -> Result<WindowsUse> {
        let mut windows_use = WindowsUse::default();
        let is_suspect = |file: &Scanned| {
            file.included_paths().any(|it| header_of(it).is_some())
                || functions().any(|(name, _)| file.text.contains(name))
                || COMMAND.is_match(&file.text)
                || file.mentions.contains(WIDE_INTEGER)
        };
        if cfg!(windows) || !files.iter().any(is_suspect) {
            return Ok(windows_use);
        }
        for written in files.iter().flat_map(Scanned::included_paths) {
            if let Some((_, text)) = header_of(written) {
                job.write_all(ALIASES, &[(written.into(), text.as_bytes().into())])?;
            }
        }
        let mut code = String::new();
        for file in files.iter().filter(|file| file.language.is_some()) {
            let dialect = dialect_name(job.source.language);
            let command = compiler.clone().args(["-E", "-x", dialect, &format!("./{}", file.path)]);
            code += &windows_use.own_code(&build_sandbox.run(command)?.unwrap_or_default());
        }
        let code = Scanned::new("program.c", code.as_bytes());
        let has_curses = files.iter().flat_map(Scanned::includes).any(|it| it.contains("curses"));
        for (name, stand_in) in functions().filter(|(name, _)| !(has_curses && *name == "getch")) {
            if is_called(name, &code) && !is_declared(name, &code) {
                windows_use.used.insert(name.into());
                windows_use.macros += &format!("#define {name}{stand_in}\n");
            }
        }
        if code.mentions.contains(WIDE_INTEGER) && !code.has(&[WIDE_INTEGER, ";"]) {
            windows_use.used.insert(WIDE_INTEGER.into());
            windows_use.macros += &format!("#define {WIDE_INTEGER} long long\n");
        }
        let commands = COMMAND.captures_iter(&code.text);
        windows_use.used.extend(commands.map(|it| format!("system(\"{}\")", it[1].to_lowercase())));
        if !windows_use.macros.is_empty() {
            let enter = Regex::new(r"'\\r'|[=!]=\s*13\b|\bcase\s+13\b").expect("it is valid");
            let looks = u8::from(enter.is_match(&code.text));
            windows_use.macros += &format!("#define LABCHECK_LOOKS_FOR_ENTER {looks}\n");
            job.write(HEADER, format!("{}{}", include_str!("windows.h"), windows_use.macros))?;
            job.write(SOURCE.0, SOURCE.1)?;
            files.iter().try_for_each(|file| windows_use.drop_pauses(job, file))?;
        }
        Ok(windows_use)
    }

    /// What the preprocessor printed, without the system's headers. Any header of Windows that was
    /// really included is added to `used`.
    fn own_code(&mut self, expanded: &str) -> String {
        let (mut code, mut is_own) = (String::new(), true);
        for line in expanded.lines() {
            // A line marker, as in `# 12 "./main.c" 2`.
            match line.strip_prefix("# ").and_then(|rest| rest.split('"').nth(1)) {
                Some(path) => {
                    let stand_in = path.split_once(&format!("{ALIASES}/"));
                    let header = stand_in.and_then(|(_, name)| header_of(name));
                    self.used.extend(header.map(|(name, _)| name.into()));
                    is_own = !path.starts_with(['/', '<']) && header.is_none();
                }
                None if is_own => code.extend([line, "\n"]),
                None => {}
            }
        }
        code
    }

    /// A `getch();` whose key is not looked at only holds the window, and must not take the input
    /// that is meant for the next question.
    fn drop_pauses(&self, job: &Job, file: &Scanned) -> Result<()> {
        let Some(syntax) = Syntax::parse(job.source.language, file.text.clone())? else {
            return Ok(());
        };
        let pauses = syntax.nodes().filter(|call| {
            let name = call.field_text("function");
            let is_dropped = |it: &&str| *it == "expression_statement";
            let above = call.ancestors().map(|it| it.kind()).find(|it| *it != "cast_expression");
            name.contains("getch") && self.used.contains(name) && above.filter(is_dropped).is_some()
        });
        let edits: Vec<_> =
            pauses.map(|call| (call.bytes(), "labcheck_nothing()".into())).collect();
        if !edits.is_empty() {
            job.write(&file.path, edited(&file.text, edits))?;
        }
        Ok(())
    }

    /// In C++, only Microsoft's compiler takes `void main`. It is renamed, and called from a true one.
    pub fn mend_main(&mut self, job: &Job, file: &Scanned) -> Result<()> {
        let text =
            std::fs::read(job.folder().join(&file.path)).doing("read a file of the build")?;
        let head = Regex::new(r"\bvoid(\s+)main\b").expect("it is valid");
        let renamed = head.replace_all(&text::decode(&text), "void${1}labcheck_main").into_owned();
        self.used.insert("void main".into());
        job.write(&file.path, renamed + CALLS_MAIN).map(drop)
    }

    /// Whether the program must be linked with [`SOURCE`].
    pub fn has_functions(&self) -> bool {
        !self.macros.is_empty()
    }

    /// For each compilation of the program's own files.
    pub fn options(&self) -> Vec<String> {
        let options = ["-include", HEADER].map(String::from);
        if self.has_functions() { options.into() } else { Vec::new() }
    }

    /// Whether a compiler's complaint may be of a part of Windows that has no stand-in.
    pub fn may_lack(&self, printed: &str) -> bool {
        self.used.contains("windows.h") && UNKNOWN_NAME.is_match(printed)
    }

    pub fn listed(&self) -> String {
        text::list(self.used.iter().map(|name| format!("`{name}`")), "and")
    }
}

fn is_called(name: &str, code: &Scanned) -> bool {
    code.has(&[name, "("])
}

/// Whether the program has a function or a method of this name itself: a type stands before it.
fn is_declared(name: &str, code: &Scanned) -> bool {
    let is_type = |word: &str| {
        word.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && !["return", "else", "do", "case"].contains(&word)
    };
    let is_method =
        code.tokens.windows(3).any(|it| it[1] == name && it[2] == "(" && is_type(&it[0]));
    is_method || code.functions().contains(name)
}
