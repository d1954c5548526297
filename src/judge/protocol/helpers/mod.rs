//! The referee program's side, for a referee in Python or Java: a source file that labcheck supplies.
//!
//! Labs are written against these files, so their public names are a promise, as `lib.rs`'s are.

use crate::language::Language;
use crate::text;

pub struct Helper {
    pub file: &'static str,
    pub text: &'static str,
}

const HELPERS: [Helper; 2] = [
    Helper { file: "labcheck_referee.py", text: include_str!("labcheck_referee.py") },
    Helper { file: "LabcheckReferee.java", text: include_str!("LabcheckReferee.java") },
];

impl Helper {
    /// The one for the referee whose main file this is.
    pub fn of(main: &str) -> Option<&'static Helper> {
        HELPERS.iter().find(|helper| Language::of_path(helper.file) == Language::of_path(main))
    }

    /// The path of the helper beside this main file, which is also where a lab keeps its own.
    pub fn path_beside(main: &str) -> Option<String> {
        Helper::of(main).map(|helper| format!("{}{}", text::folder_of(main), helper.file))
    }
}
