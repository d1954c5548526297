//! Memory faults in C and C++: reads a sanitized run's report, and puts it in a beginner's words.

mod explain;
mod names;
mod report;

pub use explain::Explainer;
pub use report::Report;

/// A file, and a line of it from 1.
pub type Place = (String, usize);

/// A local variable that is declared with no value.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub place: Place,
    /// It is an array of `char`.
    pub is_text: bool,
    /// It is one number or pointer, and has no parts.
    pub is_whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryFault {
    Unset,
    BadIndex,
    Unterminated,
    UseAfterFree,
    UseAfterScope,
    DoubleFree,
    BadFree,
    BadPointer,
    Overlap,
    NoReturn,
    Leak,
    Arithmetic,
}

impl MemoryFault {
    /// In words that fit every student who has it.
    pub fn cause(self) -> &'static str {
        match self {
            Self::Unset => "A value is used before it is set",
            Self::BadIndex => "An index is outside its array",
            Self::Unterminated => "A string has no closing zero",
            Self::UseAfterFree => "Memory is used after it is freed",
            Self::UseAfterScope => "A variable is used after it is gone",
            Self::DoubleFree => "Memory is freed twice",
            Self::BadFree => "Memory is freed in the wrong way",
            Self::BadPointer => "A pointer points to nothing",
            Self::Overlap => "A copy overlaps its source",
            Self::NoReturn => "A function returns no value",
            Self::Leak => "Memory is never freed",
            Self::Arithmetic => "Arithmetic has no defined result",
        }
    }
}

/// One fault, as its student is told of it.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub fault: MemoryFault,
    /// Whole sentences.
    pub message: String,
    /// The student's lines, each with what happened there. The fault's own comes first.
    pub lines: Vec<(Place, &'static str)>,
}

impl Diagnosis {
    pub fn place(&self) -> Option<&Place> {
        self.lines.first().map(|(place, _)| place)
    }

    pub fn is_like(&self, other: &Diagnosis) -> bool {
        (self.fault, self.place()) == (other.fault, other.place())
    }
}
