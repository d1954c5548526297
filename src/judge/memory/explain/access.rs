//! The sentences for the errors that end a run: bad accesses, bad frees and failed assertions.

use regex_lite::Regex;

use super::{ALLOCATED_HERE, CLOSING_ZERO, Explainer, HAPPENED_HERE, quoted};
use crate::judge::memory::report::Access;
use crate::judge::memory::{Diagnosis, MemoryFault, Place, names};

/// No valid address is below this, so an access below it went through a null pointer.
const NULL_PAGE_END: u64 = 4096;
const FILE_FUNCTIONS: &str = "f(?:scanf|printf|get[cs]|put[cs]|read|write|close|eof|seek)(?:_s)?";
const SHARED_BY_COPIES: &str = "If the object was copied, as when it is passed by value, both share that \
    memory: pass it by reference, or write a copy constructor and an assignment operator.";

impl Explainer<'_> {
    /// Whether the line is in the first lines of a destructor.
    fn is_in_destructor(&self, place: &Option<Place>) -> bool {
        let Some((path, line)) = place else { return false };
        let destructor = Regex::new(r"~\w+\s*\(\s*\)").expect("it is valid");
        let mut near = (line.saturating_sub(3).max(1)..=*line).map(|it| Some((path.clone(), it)));
        near.any(|it| destructor.is_match(self.line(&it)))
    }

    /// As in "the memory that line 9 allocated for `a`".
    fn block(&self, allocated: &Option<Place>, after: &Option<Place>) -> String {
        format!(
            "the memory that {} allocated{}",
            self.line_phrase(allocated, after),
            self.owner(allocated)
        )
    }

    pub(super) fn access(&self, access: &Access, assertion: Option<&str>) -> Option<Diagnosis> {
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
                let (fault, message) = match assertion? {
                    test if test.contains("empty()") => (
                        MemoryFault::BadIndex,
                        "takes an element from a container that is empty".into(),
                    ),
                    test if test.contains("size()") || test.contains("_Nm") => (
                        MemoryFault::BadIndex,
                        format!(
                            "uses an index that is outside {}. Indexes go from 0 to one less than its size",
                            quoted(names::indexed(line), "a container")
                        ),
                    ),
                    test if test.contains("pointer()") || test.contains("nullptr") => {
                        (MemoryFault::BadPointer, "follows a pointer that is null".into())
                    }
                    _ => return None,
                };
                (fault, format!("{here} {message}"))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_assertion_of_the_library_tells_a_null_pointer_from_a_bad_index() {
        let files = [("main.cpp".into(), "return *cards[0];".into())];
        let explainer = Explainer { files: &files, places: &|_| vec![("main.cpp".into(), 1)] };
        let abort = Access { kind: "ABRT".into(), ..Access::default() };
        for (assertion, fault) in [
            ("get() != pointer()", MemoryFault::BadPointer),
            ("_M_get() != nullptr", MemoryFault::BadPointer),
            ("__n < this->size()", MemoryFault::BadIndex),
            ("!this->empty()", MemoryFault::BadIndex),
        ] {
            assert_eq!(explainer.access(&abort, Some(assertion)).unwrap().fault, fault);
        }
    }
}
