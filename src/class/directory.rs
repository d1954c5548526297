//! Finds the student whom a cell of a sheet names.

use std::collections::{BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Student;
use crate::text;

/// Places in a list, by the keys that lead to them.
#[derive(Default)]
pub struct Index(HashMap<String, BTreeSet<usize>>);

impl Index {
    pub fn add(&mut self, keys: impl IntoIterator<Item = String>, place: usize) {
        for key in keys.into_iter().filter(|key| !key.is_empty()) {
            self.0.entry(key).or_default().insert(place);
        }
    }

    pub fn get(&self, key: &str) -> Vec<usize> {
        self.0.get(key).into_iter().flatten().copied().collect()
    }
}

pub struct Directory<'a> {
    students: &'a [Student],
    exact: Index,
    loose: Index,
    names: Index,
}

impl<'a> Directory<'a> {
    pub fn of(students: &'a [Student]) -> Directory<'a> {
        let (mut exact, mut loose, mut names) = <(Index, Index, Index)>::default();
        for (place, student) in students.iter().enumerate() {
            exact.add([student.id.clone()], place);
            loose.add(student.aliases.iter().chain([&student.id]).map(|id| id_key(id)), place);
            names.add(name_keys(&student.name), place);
        }
        Directory { students, exact, loose, names }
    }

    /// The student's place in the class, or why there is not exactly one.
    pub fn find(&self, cell: &str) -> Result<usize, String> {
        let found = [
            self.exact.get(cell),
            self.loose.get(&id_key(cell)),
            self.names.get(&words(cell).concat()),
        ];
        match found.iter().find(|places| !places.is_empty()).map(Vec::as_slice) {
            Some([place]) => Ok(*place),
            Some(places) => {
                let labels = places.iter().map(|place| self.students[*place].label());
                Err(format!("`{cell}` could be {}; write the id", text::list(labels, "or")))
            }
            None if cell.is_empty() => Err("this row names no student".into()),
            None => {
                let ids = self.students.iter().map(|student| student.id.as_str());
                Err(format!("nobody in this class is `{cell}`{}", text::did_you_mean(cell, ids)))
            }
        }
    }
}

/// An id without what spreadsheets and exports change: case, leading zeros, a leading `#`, and
/// the thousands separators or `.00` of a number format.
pub fn id_key(id: &str) -> String {
    let id: String = id.trim().trim_start_matches('#').nfc().collect();
    if !id.chars().all(|c| c.is_ascii_digit() || ".,'".contains(c) || c.is_whitespace()) {
        return id.to_lowercase();
    }
    let whole = [".0", ",0", ".00", ",00"].iter().find_map(|zeros| id.strip_suffix(zeros));
    let digits: String = whole.unwrap_or(&id).chars().filter(char::is_ascii_digit).collect();
    match digits.trim_start_matches('0') {
        "" => digits,
        number => number.to_string(),
    }
}

/// A name's words in lower case, without accents or punctuation.
pub fn words(name: &str) -> Vec<String> {
    let letters = |word: &str| -> String {
        let kept = |c: &char| c.is_alphanumeric() && !is_combining_mark(*c) && *c != 'ʻ';
        word.nfkd().filter(kept).flat_map(char::to_lowercase).collect()
    };
    let between = |c: char| c.is_whitespace() || ",_".contains(c);
    name.split(between).map(letters).filter(|word| !word.is_empty()).collect()
}

/// The name run together from each of its words, so that "Kahale, Leilani", "Leilani Kahale" and
/// Canvas's "kahaleleilani" share a key.
pub fn name_keys(name: &str) -> Vec<String> {
    let words = words(name);
    let from = |start: usize| words[start..].concat() + &words[..start].concat();
    (0..words.len().min(12)).map(from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_student_is_found_however_a_spreadsheet_wrote_the_id() {
        let mut students = vec![Student::new("0051234", "José Núñez"), Student::new("bo", "Bo")];
        students[1].aliases.push("bo@example.edu".into());
        let directory = Directory::of(&students);
        for cell in ["0051234", "51234", "51,234", "51234.00", "#51234", "Nun\u{303}ez, Jose"] {
            assert_eq!(directory.find(cell), Ok(0), "{cell}");
        }
        assert_eq!(directory.find("BO@example.edu"), Ok(1));
        assert!(directory.find("512340").is_err());
    }

    #[test]
    fn a_shared_name_is_never_guessed() {
        let students = [Student::new("1", "Sam Lee"), Student::new("2", "Sam Lee")];
        let error = Directory::of(&students).find("Sam Lee").unwrap_err();
        assert_eq!(error, "`Sam Lee` could be Sam Lee (1) or Sam Lee (2); write the id");
    }
}
