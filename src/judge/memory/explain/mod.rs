//! From a sanitized run's report to sentences about the student's own lines and variables.

mod access;

use regex_lite::Regex;

use super::report::Undefined;
use super::{Diagnosis, MemoryFault, Place, Report, Variable, names};
use crate::text;

const HAPPENED_HERE: &str = "it happened here";
const ALLOCATED_HERE: &str = "the memory was allocated here";
const CLOSING_ZERO: &str = "A string needs a closing '\\0', and room for it.";

pub struct Explainer<'a> {
    /// The student's files, by their paths.
    pub files: &'a [(String, String)],
    /// Gives the file's name and the line for each address that has them.
    pub places: &'a dyn Fn(&[u64]) -> Vec<Place>,
}

fn quoted(name: Option<String>, otherwise: &str) -> String {
    name.map_or(otherwise.into(), |name| format!("`{}`", text::clip(&name, 60)))
}

impl Explainer<'_> {
    /// The place with the student's own path for its file. `None` if it is not in their files.
    fn student_place(&self, (name, line): Place) -> Option<Place> {
        let mut files = self.files.iter();
        let (path, source) =
            files.find(|(path, _)| text::file_name(path) == text::file_name(&name))?;
        (line <= source.lines().count()).then(|| (path.clone(), line))
    }

    /// The innermost of these calls that is on a line of the student's.
    fn place(&self, frames: &[u64]) -> Option<Place> {
        (self.places)(frames).into_iter().find_map(|place| self.student_place(place))
    }

    fn line(&self, place: &Option<Place>) -> &str {
        let line = |(path, line): &Place| {
            self.files.iter().find(|(own, _)| own == path)?.1.lines().nth(line - 1)
        };
        place.as_ref().and_then(line).unwrap_or_default()
    }

    /// The subject of a sentence, as in "in main.c, line 12".
    fn subject(place: &Option<Place>) -> String {
        place
            .as_ref()
            .map_or("the program".into(), |(path, line)| format!("in {path}, line {line}"))
    }

    /// As in "line 12 of main.c". The file is left out if it is that of `after`, which the sentence
    /// has already named.
    fn line_phrase(&self, place: &Option<Place>, after: &Option<Place>) -> String {
        match place {
            Some((path, line)) if after.as_ref().is_some_and(|it| it.0 == *path) => {
                format!("line {line}")
            }
            Some((path, line)) => format!("line {line} of {path}"),
            None => "the program".into(),
        }
    }

    /// As in " for `a`". Empty if the allocating line does not show the variable.
    fn owner(&self, allocated: &Option<Place>) -> String {
        let owner = names::assigned(self.line(allocated));
        owner.map_or(String::new(), |name| format!(" for {}", quoted(Some(name), "")))
    }

    fn diagnosis(
        fault: MemoryFault,
        message: &str,
        lines: Vec<(Option<Place>, &'static str)>,
    ) -> Diagnosis {
        let mut known: Vec<(Place, &str)> = Vec::new();
        for (place, note) in lines {
            known.extend(
                place.filter(|it| known.iter().all(|(own, _)| own != it)).map(|it| (it, note)),
            );
        }
        Diagnosis { fault, message: text::sentence(message.trim()), lines: known }
    }

    /// The faults of one run, in the order in which they came. Unset values are not among them,
    /// since finding those takes two runs.
    pub fn faults(&self, report: &Report) -> Vec<Diagnosis> {
        let mut faults: Vec<_> =
            report.undefined.iter().filter_map(|it| self.undefined(it)).collect();
        let is_explained = faults.iter().any(|it| it.fault != MemoryFault::Arithmetic);
        let access = report.access.as_ref().filter(|_| !is_explained);
        faults.extend(access.and_then(|access| self.access(access, report.assertion.as_deref())));
        let leak = report.leaks.iter().find_map(|frames| self.place(frames));
        faults.extend(leak.map(|place| self.leak(Some(place))));
        faults
    }

    fn leak(&self, place: Option<Place>) -> Diagnosis {
        if names::mentions(self.line(&place), "fopen") {
            let message = format!(
                "{} opens a file that is never closed, which is a leak. Use `fclose` on it.",
                Self::subject(&place)
            );
            return Self::diagnosis(
                MemoryFault::Leak,
                &message,
                vec![(place, "it is opened here")],
            );
        }
        let release = if names::mentions(self.line(&place), "new") { "delete" } else { "free" };
        let advice = match names::mentions(self.line(&place), "make_shared|shared_ptr") {
            true => {
                "Objects that hold a `shared_ptr` to each other keep each other for ever.".into()
            }
            false => {
                format!(
                    "Use `{release}` on it once it is no longer needed, while there is still a pointer to it."
                )
            }
        };
        let message = format!(
            "{} allocates memory{} that is never freed, which is a leak. {advice}",
            Self::subject(&place),
            self.owner(&place)
        );
        Self::diagnosis(MemoryFault::Leak, &message, vec![(place, ALLOCATED_HERE)])
    }

    /// Where an unset value was first used: the first comparison or crash that the run filled with
    /// rubbish has, and the run filled with zeros has not.
    pub fn first_use(&self, zeroed: &Report, filled: &Report) -> Option<Place> {
        let mut compared = filled.uses.iter().filter(|at| !zeroed.uses.contains(at));
        let crash = || filled.access.as_ref().filter(|_| zeroed.access.is_none());
        compared.next().and_then(|at| self.place(&[*at])).or_else(|| self.place(&crash()?.frames))
    }

    pub fn unset_variable(&self, variable: &Variable, used: Option<Place>) -> Diagnosis {
        let (declared, name) =
            (Some(variable.place.clone()), quoted(Some(variable.name.clone()), ""));
        let (declares, uses) = (Self::subject(&declared), self.line_phrase(&used, &declared));
        let message = match variable {
            Variable { is_text: true, .. } => format!(
                "{declares} declares {name} with no value, and {uses} reads a part of it that is still \
                 unset. If it holds a string, that string is not terminated. {CLOSING_ZERO}"
            ),
            Variable { is_whole: true, .. } => format!(
                "{declares} declares {name} with no value, and {uses} uses it while it is still \
                 unset. Give it a value where it is declared."
            ),
            _ => format!(
                "{declares} declares {name}, and {uses} uses a part of it that is still unset, and so \
                 has no value. Set each part before it is used."
            ),
        };
        let lines = vec![(declared, "it is declared here"), (used, "it is used here")];
        Self::diagnosis(
            MemoryFault::Unset,
            &format!("{message} Unset memory may hold anything."),
            lines,
        )
    }

    /// For unset memory on the heap. `allocator` is the address of the call that allocated it.
    pub fn unset_block(&self, allocator: u64, used: Option<Place>) -> Option<Diagnosis> {
        let allocated = self.place(&[allocator]);
        let is_text = names::mentions(self.line(&allocated), "char|strlen");
        let message = format!(
            "{} allocates memory{}, and {} uses a part of it that is still unset, and so has no \
             value. New memory may hold anything. {}",
            Self::subject(&allocated),
            self.owner(&allocated),
            self.line_phrase(&used, &allocated),
            if is_text {
                format!("If it holds a string, that string is not terminated. {CLOSING_ZERO}")
            } else {
                String::new()
            }
        );
        let lines = vec![(allocated, ALLOCATED_HERE), (used, "it is used here")];
        Some(Self::diagnosis(MemoryFault::Unset, &message, lines)).filter(|it| !it.lines.is_empty())
    }

    fn undefined(&self, Undefined { place, column, words }: &Undefined) -> Option<Diagnosis> {
        let place = Some(self.student_place(place.clone())?);
        let here = Self::subject(&place);
        let parts = |pattern: &str| Regex::new(pattern).expect("it is valid").captures(words);
        let (fault, message) = if let Some(index) =
            parts(r"^index (\S+) out of bounds for type '[^\[]*\[([0-9]*)")
        {
            let array =
                names::indexed(self.line(&place)).or(names::indexed_at(self.line(&place), *column));
            let range = match index[2].parse::<u64>() {
                Ok(length @ 1..) => format!("whose indexes go from 0 to {}", length - 1),
                _ => "which has no such element".into(),
            };
            let array = quoted(array, "an array");
            (
                MemoryFault::BadIndex,
                format!("{here} uses the index {} in {array}, {range}", &index[1]),
            )
        } else if words.contains("without returning a value") {
            let message = format!(
                "{here} starts a function that reaches its end with no `return`, so its value is unset"
            );
            (MemoryFault::NoReturn, message)
        } else if let Some(sum) =
            parts(r"^(?:.*overflow: )?(.*) cannot be represented in type '([^']*)'")
        {
            let message = format!(
                "{here} overflows: {} does not fit in the type `{}`. Use a larger type",
                &sum[1], &sum[2]
            );
            (MemoryFault::Arithmetic, message)
        } else if words.contains("division by zero") {
            (MemoryFault::Arithmetic, format!("{here} divides by zero"))
        } else {
            (
                MemoryFault::Arithmetic,
                format!("{here} has no defined result: {}", text::clip(words, 200)),
            )
        };
        Some(Self::diagnosis(fault, &message, vec![(place, HAPPENED_HERE)]))
    }
}
