//! Hides a student's name where their own files and output hold it, for marking without names.
//!
//! It guards against bias, not against a marker who wants to know.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::session::Session;
use crate::class::{Student, name_keys, words};

const HIDDEN: &str = "▒▒▒";
/// The keys under which a verdict holds a student's own text.
const STUDENTS_TEXT: [&str; 6] = ["message", "text", "note", "printed", "file", "replay"];

/// The default one hides nothing.
#[derive(Default)]
pub struct Veil {
    /// Each word of the name and of the ids, folded.
    parts: Vec<String>,
    /// The name run together, and the long ids. A word that holds one of these is hidden even in code.
    wholes: Vec<String>,
    /// The name is one word, as Canvas's `kahaleleilani` is, and so its ends are names too.
    is_run_together: bool,
}

impl Session {
    pub fn veil(&self, place: usize) -> Veil {
        if self.settings.is_anonymous { Veil::of(&self.students()[place]) } else { Veil::default() }
    }
}

impl Veil {
    pub fn of(student: &Student) -> Veil {
        let ids = student.aliases.iter().chain([&student.id]).flat_map(|id| id.split('@').next());
        let ids: Vec<&str> = ids.filter(|id| id.len() > 3).collect();
        let pieces =
            ids.iter().copied().chain([&*student.name]).flat_map(|it| it.split(['-', '.']));
        let wholes =
            name_keys(&student.name).into_iter().chain(ids.iter().map(|id| words(id).concat()));
        Veil {
            parts: pieces.flat_map(words).filter(|part| part.chars().count() > 1).collect(),
            wholes: wholes.filter(|whole| whole.len() > 4).collect(),
            is_run_together: words(&student.name).len() == 1,
        }
    }

    /// For comments, strings, output and the names of files.
    pub fn text(&self, text: &str) -> String {
        self.hide(text, |word, folded| {
            let is_name = self.is_run_together && word.starts_with(char::is_uppercase);
            let may_be_an_end = folded.len() >= if is_name { 2 } else { 5 };
            let is_in = |part: &String| {
                part == folded
                    || (may_be_an_end && (part.starts_with(folded) || part.ends_with(folded)))
            };
            // As in `bbaker`, or in `DoraDiaz` where the name is `diazdora`.
            let holds = |part: &String| {
                (part.len() > 4 && folded.contains(part))
                    || (part.len() == folded.len() && part.repeat(2).contains(folded))
            };
            self.parts.iter().any(|part| is_in(part) || holds(part))
        })
    }

    /// Leaves a variable called `max` alone, even if Max wrote it.
    pub fn code(&self, code: &str) -> String {
        self.hide(code, |_, _| false)
    }

    fn hide(&self, text: &str, is_part: impl Fn(&str, &str) -> bool) -> String {
        if self.parts.is_empty() && self.wholes.is_empty() {
            return text.into();
        }
        let is_between =
            |c: char| !c.is_alphanumeric() && !unicode_normalization::char::is_combining_mark(c);
        let piece = |piece: &str| {
            let word = piece.trim_end_matches(is_between);
            let folded = words(word).concat();
            let is_address = piece.ends_with('@') && !word.is_empty();
            match is_address
                || is_part(word, &folded)
                || self.wholes.iter().any(|whole| folded.contains(whole))
            {
                true => format!("{HIDDEN}{}", &piece[word.len()..]),
                false => piece.to_string(),
            }
        };
        text.split_inclusive(is_between).map(piece).collect()
    }

    /// A copy of a check's mark or of a piece of evidence.
    pub fn over<T: Clone + Serialize + DeserializeOwned>(&self, shown: &T) -> T {
        let veiled = || {
            let mut json = serde_json::to_value(shown).ok().filter(|_| !self.parts.is_empty())?;
            self.walk(&mut json, false);
            serde_json::from_value(json).ok()
        };
        veiled().unwrap_or_else(|| shown.clone())
    }

    fn walk(&self, json: &mut Value, is_students: bool) {
        match json {
            Value::String(text) if is_students => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.walk(item, is_students)),
            Value::Object(fields) => {
                fields
                    .iter_mut()
                    .for_each(|(key, it)| self.walk(it, STUDENTS_TEXT.contains(&&**key)));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn veil(id: &str, name: &str) -> Veil {
        let mut student = Student::default();
        (student.id, student.name) = (id.into(), name.into());
        Veil::of(&student)
    }

    #[test]
    fn a_name_is_hidden_in_prose_and_only_the_whole_of_it_in_code() {
        let max = veil("20261234", "Max Yılmaz");
        assert_eq!(max.text("// YILMAZ, Max (20261234): sum"), "// ▒▒▒, ▒▒▒ (▒▒▒): sum");
        assert_eq!(max.code("class Lab5MaxYilmaz { int max; }"), "class ▒▒▒ { int max; }");
        assert_eq!(veil("7", "ekbo").text("# Bo Ek, 7 bo"), "# ▒▒▒ ▒▒▒, 7 bo");
        assert_eq!(veil("7", "ekbo").text("BoEk_1.py be@x.edu"), "▒▒▒_1.py ▒▒▒@x.edu");
        assert_eq!(Veil::default().text("Max"), "Max");
    }
}
