//! From a sanitized run's report to sentences about the student's own lines and variables.

use regex_lite::Regex;

use super::report::{Access, Undefined};
use super::{Diagnosis, MemoryFault, Place, Report, Variable, names};
use crate::text;

/// No valid address is below this, so an access below it went through a null pointer.
const NULL_PAGE_END: u64 = 4096;
const HAPPENED_HERE: &str = "it happened here";
const ALLOCATED_HERE: &str = "the memory was allocated here";
const FILE_FUNCTIONS: &str = "f(?:scanf|printf|get[cs]|put[cs]|read|write|close|eof|seek)(?:_s)?";
const SHARED_BY_COPIES: &str = "If the object was copied, as when it is passed by value, both share that \
    memory: pass it by reference, or write a copy constructor and an assignment operator.";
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

    /// Whether the line is in the first lines of a destructor.
    fn is_in_destructor(&self, place: &Option<Place>) -> bool {
        let Some((path, line)) = place else { return false };
        let destructor = Regex::new(r"~\w+\s*\(\s*\)").expect("it is valid");
        let mut near = (line.saturating_sub(3).max(1)..=*line).map(|it| Some((path.clone(), it)));
        near.any(|it| destructor.is_match(self.line(&it)))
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

    /// As in "the memory that line 9 allocated for `a`".
    fn block(&self, allocated: &Option<Place>, after: &Option<Place>) -> String {
        format!(
            "the memory that {} allocated{}",
            self.line_phrase(allocated, after),
            self.owner(allocated)
        )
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

    fn access(&self, access: &Access, assertion: Option<&str>) -> Option<Diagnosis> {
        let [place, freed, allocated] =
            [&access.frames, &access.freed, &access.allocated].map(|it| self.place(it));
        let (here, line) = (Self::subject(&place), self.line(&place));
        let (block, freer) = (self.block(&allocated, &place), self.line_phrase(&freed, &place));
        let does = if access.is_write { "writes" } else { "reads" };
        let through = |name: Option<String>| {
            name.map_or(String::new(), |it| format!(", through {}", quoted(Some(it), "")))
        };
        let (fault, message) = match &*access.kind {
            "heap-use-after-free" => {
                let advice = match names::mentions(self.line(&freed), "free|delete") {
                    true if self.is_in_destructor(&freed) => SHARED_BY_COPIES,
                    true => "Take what you need from it before it is freed.",
                    false => {
                        "When memory or a container grows, it may move, and old pointers into it are no good."
                    }
                };
                let through = through(names::dereferenced(line));
                (
                    MemoryFault::UseAfterFree,
                    format!(
                        "{here} {does} memory after {freer} has freed it{through}. It is {block}. {advice}"
                    ),
                )
            }
            "double-free" => {
                let pointer = quoted(names::freed(line), "memory");
                let advice = if self.is_in_destructor(&freed) {
                    SHARED_BY_COPIES
                } else {
                    "Free each block just once"
                };
                (
                    MemoryFault::DoubleFree,
                    format!(
                        "{here} frees {pointer} a second time, after {freer} has freed it. {advice}"
                    ),
                )
            }
            // An array of objects starts with its length, so a plain `delete` of it misses the start.
            "free" | "bad-free" if allocated.is_none() || !names::mentions(line, "delete") => {
                let pointer = quoted(names::freed(line), "a pointer");
                (
                    MemoryFault::BadFree,
                    format!(
                        "{here} frees {pointer}, which is not the start of memory from `malloc` or `new`"
                    ),
                )
            }
            "free" | "bad-free" | "alloc-dealloc-mismatch" => (
                MemoryFault::BadFree,
                format!(
                    "{here} frees {block} in the wrong way. `new` goes with `delete`, `new[]` with `delete[]`, and `malloc` with `free`"
                ),
            ),
            "stack-use-after-return" | "stack-use-after-scope" => {
                let variable = quoted(access.variable.clone(), "a variable");
                let owner = if access.kind.ends_with("return") {
                    "function has returned"
                } else {
                    "block has ended"
                };
                (
                    MemoryFault::UseAfterScope,
                    format!(
                        "{here} {does} {variable} through a pointer or a reference, after its {owner} and it is gone"
                    ),
                )
            }
            kind if kind.ends_with("-overlap") => (
                MemoryFault::Overlap,
                format!(
                    "{here} copies with `{}` between places that overlap. Use `memmove`, or a loop",
                    kind.trim_end_matches("-param-overlap")
                ),
            ),
            "negative-size-param" => {
                (MemoryFault::BadIndex, format!("{here} gives a negative size"))
            }
            kind if kind.contains("-buffer-")
                || ["unknown-crash", "container-overflow"].contains(&kind) =>
            {
                let known = access
                    .variable
                    .clone()
                    .or(names::indexed(line).filter(|_| allocated.is_none()));
                let what = if known.is_none() && allocated.is_some() {
                    block
                } else {
                    quoted(known, "an array")
                };
                self.out_of_bounds(access, &place, &what)
            }
            "SEGV" | "BUS" => (MemoryFault::BadPointer, self.bad_pointer(access, &place)),
            "ABRT" => {
                let message = match assertion? {
                    test if test.contains("empty()") => {
                        "takes an element from a container that is empty".into()
                    }
                    test if test.contains("size()") || test.contains("_Nm") => format!(
                        "uses an index that is outside {}. Indexes go from 0 to one less than its size",
                        quoted(names::indexed(line), "a container")
                    ),
                    test if test.contains("pointer()") || test.contains("nullptr") => {
                        "follows a pointer that is null".into()
                    }
                    _ => return None,
                };
                (MemoryFault::BadIndex, format!("{here} {message}"))
            }
            // A sanitized program needs more stack and memory, so running out of them proves nothing.
            _ => return None,
        };
        place.as_ref().or(allocated.as_ref())?;
        let lines = vec![
            (place, HAPPENED_HERE),
            (freed, "the memory was freed here"),
            (allocated, ALLOCATED_HERE),
        ];
        Some(Self::diagnosis(fault, &message, lines))
    }

    fn out_of_bounds(
        &self,
        access: &Access,
        place: &Option<Place>,
        what: &str,
    ) -> (MemoryFault, String) {
        let (here, line) = (Self::subject(place), self.line(place));
        // The sanitizer's wrappers of library functions are outside the program's binary, so their
        // frames have no place.
        let is_in_library = (self.places)(&access.frames[..access.frames.len().min(1)]).is_empty();
        let has_text_format = Regex::new(r"%[0-9.*-]*[s\[]").expect("it is valid").is_match(line);
        let is_of_text = is_in_library
            && (has_text_format || !names::mentions(line, "[fs]?scanf(?:_s)?"))
            && !names::mentions(
                line,
                r"mem(?:cpy|move|set|cmp|chr)|fread|fwrite|qsort|std::(?:copy|fill)",
            );
        let (does, side) = (
            if access.is_write { "writes" } else { "reads" },
            if access.is_before_start { "before the start" } else { "past the end" },
        );
        let outside = format!("{here} {does} {side} of {what}");
        match (is_of_text && !access.is_before_start, access.is_write) {
            (true, false) => (
                MemoryFault::Unterminated,
                format!("{outside}: the string in it is not terminated. {CLOSING_ZERO}"),
            ),
            (true, true) => (
                MemoryFault::BadIndex,
                format!("{outside}, which is too small for what is put in it. {CLOSING_ZERO}"),
            ),
            _ => (
                MemoryFault::BadIndex,
                format!(
                    "{outside}. Check the size, and that indexes go from 0 to one less than it"
                ),
            ),
        }
    }

    fn bad_pointer(&self, access: &Access, place: &Option<Place>) -> String {
        let (here, line) = (Self::subject(place), self.line(place));
        let pointer = quoted(names::dereferenced(line), "a pointer");
        // For a pointer that is not a possible address at all, the report gives no true address.
        let address = access.address.filter(|_| access.heading.contains("unknown address 0x"));
        match address {
            Some(..NULL_PAGE_END) if !access.is_write && names::mentions(line, FILE_FUNCTIONS) => {
                format!(
                    "{here} uses a file that is not open. `fopen` gives NULL when it fails, so check for that first"
                )
            }
            _ if names::mentions(line, r"f?scanf(?:_s)?") => format!(
                "{here} gives `scanf` something that is not an address. A number needs `&` before its name"
            ),
            Some(..NULL_PAGE_END) => {
                format!("{here} follows {pointer} while it is NULL, and points to nothing")
            }
            Some(NULL_PAGE_END..0x100_0000) if access.is_write => format!(
                "{here} writes through {pointer} to memory that cannot be changed, such as a string in quotes. Copy it to an array first"
            ),
            _ => format!(
                "{here} follows {pointer} to memory that is not the program's. The pointer or its index is wrong"
            ),
        }
    }
}
