//! Finds an exercise's program among whatever was handed in.

mod by_declarations;
mod gather;
mod scan;

use std::collections::BTreeSet;

pub use self::gather::gather;
use self::gather::handed_in;
pub use self::scan::{Scanned, has_assertion};
use super::{Source, Submission};
use crate::lab::{Exercise, loose_name};
use crate::language::{Language, notebook};
use crate::text;

const MAX_SOURCE_BYTES: usize = 1 << 20;
/// Of the programs that fit equally well, only this many are taken.
const MAX_RIVALS: usize = 6;

/// How well a file fits an exercise. The first field that differs decides.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    exact_name: bool,
    declares_class: bool,
    /// It has the name asked for, apart from capitals, punctuation, zeros and the extension.
    like_name: bool,
    /// Its name holds one of the `words` in the lab's `[program]`.
    word_in_name: bool,
    word_in_text: bool,
    named_as_reference: bool,
}

/// The programs that fit best: one, or several that fit equally well. The error says why there is
/// none. A file that fits one of the `siblings` better belongs to that exercise.
///
/// An exercise that needs no program always gets one, with all the files that belong together.
pub fn find(
    submission: &Submission,
    exercise: &Exercise,
    siblings: &[Exercise],
) -> Result<Vec<Source>, String> {
    if let Some(refusal) = &submission.refusal {
        return Err(refusal.clone());
    }
    let own = submission.without_lab_copy();
    // Backups are looked at only if there is nothing else.
    match own.without_backups().map(|current| find_among(&current, exercise, siblings)) {
        Some(Ok(found)) => Ok(found),
        _ => find_among(&own, exercise, siblings),
    }
}

/// A backup that has the file name asked for, if `main`, which was marked instead, does not.
pub fn passed_over<'a>(
    submission: &'a Submission,
    exercise: &Exercise,
    main: &str,
) -> Option<&'a String> {
    let is_asked = |path: &str| exercise.spec.program.asks_for(path);
    let is_better = |path: &&String| is_asked(path) && submission.is_backup(path);
    submission.files.keys().find(is_better).filter(|_| !is_asked(main))
}

fn find_among(
    submission: &Submission,
    exercise: &Exercise,
    siblings: &[Exercise],
) -> Result<Vec<Source>, String> {
    let mut all = scan(submission);
    for (path, file) in submission.files.iter().filter(|(_, it)| it.bytes.len() <= MAX_SOURCE_BYTES)
    {
        let other = exercise.spec.language_of(path).filter(|_| !Language::is_source(path));
        all.extend(other.map(|language| Scanned::of_other(path, &file.bytes, language)));
    }
    if !exercise.needs_program() {
        let found = by_declarations::find(&all, submission, exercise, siblings);
        return found.map(|source| vec![source]).ok_or_else(|| nothing_found(submission, exercise));
    }
    let languages = exercise.languages();
    let rank = |file: &Scanned| {
        let fit = fit(file, exercise);
        let is_ours = siblings.iter().all(|sibling| fit >= self::fit(file, sibling));
        let in_package = exercise
            .spec
            .program
            .package
            .as_ref()
            .is_some_and(|package| *package == file.package());
        let is_main = ["main", &exercise.name.replace('-', "_")]
            .contains(&&*text::file_stem(&file.path).to_lowercase());
        let allowed = file.language.is_some_and(|language| languages.contains(&language));
        // A name such as `*.c` fits the program's other files too.
        let starts = could_start(file, &all, exercise);
        let is_main = (is_main, !notebook::is_notebook(&file.path));
        (allowed
            && is_ours
            && (fit.exact_name || (starts && !exercise.spec.program.supplies(&file.path))))
        .then_some((!is_blank(file), fit.exact_name, starts, fit, in_package, is_main))
    };
    let ranks: Vec<_> = all.iter().map(rank).collect();
    let Some(best) = ranks.iter().flatten().max() else {
        return executables(submission, exercise)
            .ok_or_else(|| nothing_found(submission, exercise));
    };
    let mut rivals: Vec<&Scanned> = all
        .iter()
        .zip(&ranks)
        .filter(|(_, rank)| rank.as_ref() == Some(best))
        .map(|(file, _)| file)
        .collect();
    rivals.sort_by_key(|file| file.path.matches('/').count());
    let mut found: Vec<Source> = Vec::new();
    for source in
        rivals.into_iter().take(MAX_RIVALS).map(|main| gather(main, &all, submission, exercise))
    {
        let texts = |source: &Source| {
            source.files.iter().map(|(_, text)| text.replace('\r', "")).collect::<Vec<_>>()
        };
        if found.iter().all(|earlier| texts(earlier) != texts(&source)) {
            found.push(source);
        }
    }
    Ok(found)
}

/// Every source file and header that is small enough to read.
pub fn scan(submission: &Submission) -> Vec<Scanned> {
    let sources = submission.files.iter().filter(|(path, file)| {
        Language::is_source(path) && unreadable(path, &file.bytes).is_none()
    });
    sources.map(|(path, file)| Scanned::new(path, &file.bytes)).collect()
}

/// Why a source file cannot be read. The pictures that a notebook has saved count for nothing.
fn unreadable(path: &str, bytes: &[u8]) -> Option<String> {
    let length = match notebook::is_notebook(path) {
        true => Language::code_in(path, bytes).map(|code| code.len()),
        false => Ok(bytes.len()),
    };
    match length {
        Ok(..=MAX_SOURCE_BYTES) => None,
        Ok(_) => Some(format!("{path} is larger than 1 MB, the most for a source file.")),
        Err(why) => Some(format!("{path} {why}.")),
    }
}

/// Whether it is empty, or a starter's blank program that has not been touched.
fn is_blank(file: &Scanned) -> bool {
    let values = [("package", ""), ("class", text::file_stem(&file.path))];
    let blank = text::fill(file.profile().blank().program, &values);
    let code = || file.text.lines().filter(|line| !notebook::has_cells(line));
    let is_just = |text: &str| code().flat_map(str::split_whitespace).eq(text.split_whitespace());
    is_just("") || is_just(&blank)
}

fn is_in_reference(exercise: &Exercise, path: &str) -> bool {
    let mut names = exercise.spec.reference.iter().map(|name| name.trim_end_matches('/'));
    names.any(|name| format!("{path}/").starts_with(&format!("{name}/")))
}

fn fit(file: &Scanned, exercise: &Exercise) -> Fit {
    let program = &exercise.spec.program;
    let (name, text) = (text::file_name(&file.path).to_lowercase(), file.text.to_lowercase());
    let class = file
        .language
        .and_then(|language| exercise.spec.driver.get(&language))
        .map(|driver| &driver.class);
    let exact_name = program.asks_for(&file.path);
    let like_name = program.nearly_asks_for(&file.path);
    // Between files with the right name, words say nothing of which is meant.
    let words = || program.words.iter().map(|word| word.to_lowercase()).filter(|_| !like_name);
    Fit {
        exact_name,
        declares_class: class.is_some_and(|class| file.types().any(|declared| declared == class)),
        like_name,
        word_in_name: words().any(|word| name.contains(&word)),
        word_in_text: words().any(|word| text.contains(&word)),
        named_as_reference: reference_files(exercise)
            .any(|it| loose_name(it) == loose_name(&file.path)),
    }
}

/// The reference's files, apart from any whose name could be that of any program.
fn reference_files(exercise: &Exercise) -> impl Iterator<Item = &str> {
    let is_distinctive = |path: &&str| {
        !["main", "solution", "reference"].contains(&&*text::file_stem(path).to_lowercase())
    };
    exercise
        .files
        .keys()
        .map(String::as_str)
        .filter(|path| is_in_reference(exercise, path))
        .filter(is_distinctive)
}

fn could_start(file: &Scanned, all: &[Scanned], exercise: &Exercise) -> bool {
    if !exercise.spec.driver.is_empty() {
        return fit(file, exercise).declares_class;
    }
    let is_alone = all.iter().filter(|other| other.language.is_some()).count() == 1;
    is_alone || file.profile().could_start(file, all)
}

/// The built programs that this system can run. They are tried only if no source fits, so that a
/// stale build beside the source is never what gets marked.
fn executables(submission: &Submission, exercise: &Exercise) -> Option<Vec<Source>> {
    let starts: [&[u8]; 5] =
        [b"\x7fELF", b"#!", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\x02"];
    let runs_here = |bytes: &[u8]| {
        starts.iter().any(|start| bytes.starts_with(start))
            && bytes.starts_with(b"MZ") == cfg!(windows)
    };
    let programs = submission.files.iter().filter(|(path, file)| {
        runs_here(&file.bytes) && !path.ends_with(".o") && !path.ends_with(".so")
    });
    let mut programs: Vec<_> = programs.collect();
    let is_named = |path: &str| exercise.spec.program.asks_for(path);
    let best = programs.iter().map(|(path, file)| (is_named(path), file.executable)).max()?;
    programs.retain(|(path, file)| (is_named(path), file.executable) == best);
    let source = |&(path, _): &(&String, _)| Source {
        language: Language::Executable,
        files: vec![(path.clone(), String::new())],
        others: Vec::new(),
        copies: Vec::new(),
        rivals: Vec::new(),
        root: text::folder_of(path).into(),
        handed_in: handed_in(path, submission),
    };
    exercise
        .languages()
        .contains(&Language::Executable)
        .then(|| programs.iter().take(MAX_RIVALS).map(source).collect())
}

fn nothing_found(submission: &Submission, exercise: &Exercise) -> String {
    let program = &exercise.spec.program;
    let classes: BTreeSet<_> = exercise.spec.driver.values().map(|it| &it.class).collect();
    let classes = text::list(classes.iter().map(|class| format!("`{class}`")), "or");
    let languages = text::list(exercise.languages(), "or");
    let wanted = match (text::list(&program.files, "or").as_str(), classes.as_str()) {
        ("", "") if exercise.needs_program() => format!("a program in {languages}"),
        ("", "") => format!("your code in {languages}"),
        ("", class) => format!("a class named exactly {class}"),
        (files, "") => files.into(),
        (files, class) => format!("{files}, with a class named exactly {class}"),
    };
    let mut sources =
        submission.files.iter().filter(|(path, _)| exercise.spec.language_of(path).is_some());
    let mut names: Vec<String> =
        submission.files.keys().take(6).map(|path| text::clip(path, 80)).collect();
    names.extend((submission.files.len() > names.len()).then(|| "more".into()));
    let found = match sources.find_map(|(path, file)| unreadable(path, &file.bytes)) {
        Some(why) => why,
        None if !names.is_empty() => format!("What was handed in is {}.", text::list(names, "and")),
        None if submission.notes.is_empty() => "No files were handed in.".into(),
        None => String::new(),
    };
    let parts = [format!("No program was found. labcheck looked for {wanted}."), found];
    let parts: Vec<_> = parts
        .iter()
        .chain(submission.notes.iter().take(3))
        .filter(|part| !part.is_empty())
        .cloned()
        .collect();
    parts.join(" ")
}

#[cfg(test)]
mod tests;
