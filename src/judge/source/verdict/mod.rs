//! Checks a program's facts against the rules, and words the result for a student.

mod declarations;
mod methods;
mod uses;

use std::ops::Range;

use super::facts::Facts;
use super::syntax::{MAX_BYTES, MAX_DEPTH, Syntax};
use super::{Rules, read};
use crate::error::Result;
use crate::language::Language;
use crate::result::{Evidence, Status, Verdict};
use crate::text::{clip, count, file_stem, list, thousands};

/// How many places are shown for each broken rule.
const MAX_PLACES: usize = 3;
/// How much of a line is shown on each side of a place, in characters.
const MAX_CONTEXT_CHARS: usize = 120;

struct File<'a> {
    path: &'a str,
    syntax: Syntax,
    facts: Facts,
    /// The parts that `only_in` leaves to be judged.
    judged: Vec<Range<usize>>,
}

/// One broken rule.
struct Fault {
    cause: String,
    message: String,
    places: Vec<Place>,
}

struct Place {
    file: usize,
    byte: usize,
    note: String,
}

/// Judges the files that make up a program, as paths and texts with the main file first.
pub fn judge(rules: &Rules, language: Language, files: &[(String, String)]) -> Result<Verdict> {
    let mut faults = declarations::missing_files(rules, files);
    if *rules == (Rules { file: rules.file.clone(), ..Rules::default() }) {
        return Ok(verdict(faults, &[]));
    }
    if !language.has_source() {
        let why = if language == Language::Executable {
            "A built program has no source code to read, so a person must check this rule."
        } else {
            "labcheck does not read this language, so a person must check this rule."
        };
        return Ok(Verdict::new(Status::Pending, why));
    }

    let mut program = Vec::new();
    for (path, text) in files {
        // Compilers end a line at a lone carriage return, and the grammars do not.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let Some(syntax) = Syntax::parse(language, text)? else {
            let why = format!(
                "{path} is over {} bytes long or nested over {} levels deep, so a person must \
                 check this rule.",
                thousands(MAX_BYTES as u64),
                thousands(MAX_DEPTH as u64),
            );
            return Ok(Verdict::new(Status::Pending, why));
        };
        let facts = read::facts(language, &syntax);
        let judged = judged_parts(&rules.only_in, path, &facts);
        program.push(File { path, syntax, facts, judged });
    }

    if !rules.only_in.is_empty() && program.iter().all(|file| file.judged.is_empty()) {
        let names = list(rules.only_in.iter().map(|name| format!("`{name}`")), "or");
        let message = format!("Your program needs a file or class named {names}.");
        faults.push(Fault::new(format!("has no file or class named {names}"), message));
    } else {
        faults.extend(declarations::faults(rules, language, &program));
        if rules.only_in_method.is_empty() {
            let judges = |file: usize, byte| program[file].judges(byte);
            let part = uses::Part { method: None, judges: &judges };
            faults.extend(uses::faults(rules, language, &program, part)?);
        } else {
            let mut found = methods::judge(rules, language, &program)?;
            // The rule `method` may have missed the same method.
            found.faults.retain(|new| faults.iter().all(|old| old.message != new.message));
            faults.extend(found.faults);
            if faults.is_empty() && !found.doubts.is_empty() {
                return Ok(doubtful(found.doubts, &program));
            }
        }
    }
    Ok(verdict(faults, &program))
}

fn doubtful(doubts: Vec<Fault>, program: &[File]) -> Verdict {
    let Verdict { message, evidence, .. } = verdict(doubts, program);
    let mut why = format!(
        "The source does not show which method a call goes to, so a person must check whether \
         this is so: {message}"
    );
    // The terminal shows no evidence for a pending check, so the message names the line.
    if let Some(Evidence::Source { file, line, .. }) = evidence.first() {
        why += &format!(" See {file}:{line}.");
    }
    Verdict::new(Status::Pending, why).with(evidence)
}

fn judged_parts(only_in: &[String], path: &str, facts: &Facts) -> Vec<Range<usize>> {
    if only_in.is_empty() || only_in.iter().any(|name| name == file_stem(path)) {
        return std::iter::once(0..usize::MAX).collect();
    }
    let named = facts.classes.iter().filter(|class| only_in.contains(&class.name));
    named.map(|class| class.bytes.clone()).collect()
}

fn verdict(faults: Vec<Fault>, program: &[File]) -> Verdict {
    let Some(cause) = faults.first().map(|fault| fault.cause.clone()) else {
        return Verdict::passed();
    };
    let (mut sentences, mut evidence) = (Vec::new(), Vec::new());
    for Fault { message, mut places, .. } in faults {
        sentences.push(message);
        places.sort_by_key(|place| (place.file, place.byte));
        places.dedup_by(|later, first| {
            let between = || &program[first.file].syntax.text[first.byte..later.byte];
            later.file == first.file && !between().contains('\n')
        });
        if places.len() > MAX_PLACES {
            let lines = count(places.len() as u64, "line");
            sentences.push(format!("This is on {lines}; the first {MAX_PLACES} are shown."));
        }
        let shown = places.into_iter().take(MAX_PLACES);
        evidence.extend(shown.map(|place| program[place.file].show(place)));
    }
    Verdict::failed(cause, sentences.join(" ")).with(evidence)
}

impl Fault {
    fn new(cause: impl Into<String>, message: impl Into<String>) -> Fault {
        Fault { cause: cause.into(), message: message.into(), places: Vec::new() }
    }

    fn at(self, places: impl IntoIterator<Item = Place>) -> Fault {
        Fault { places: places.into_iter().collect(), ..self }
    }
}

impl Place {
    fn new(file: usize, byte: usize, note: impl Into<String>) -> Place {
        Place { file, byte, note: note.into() }
    }
}

impl File<'_> {
    fn judges(&self, byte: usize) -> bool {
        self.judged.iter().any(|part| part.contains(&byte))
    }

    fn show(&self, place: Place) -> Evidence {
        let (line, bytes) = self.syntax.line_at(place.byte);
        let mut before = self.syntax.text[bytes.start..place.byte].to_string();
        if let Some((cut, _)) = before.char_indices().nth_back(MAX_CONTEXT_CHARS) {
            before.replace_range(..cut, "...");
        }
        let after = clip(&self.syntax.text[place.byte..bytes.end], MAX_CONTEXT_CHARS);
        let column = before.chars().count() + 1;
        let file = self.path.to_string();
        Evidence::Source { file, line, column, text: before + &after, note: place.note }
    }
}
