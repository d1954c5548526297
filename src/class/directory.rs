//! Finds the student whom a cell of a sheet names.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Student;
use crate::text;

/// Maps a key to the indices, in some list, of the items that have that key.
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
    by_exact_id: Index,
    by_id_key: Index,
    by_name: Index,
}

impl<'a> Directory<'a> {
    pub fn of(students: &'a [Student]) -> Directory<'a> {
        let (mut by_exact_id, mut by_id_key, mut by_name) = <(Index, Index, Index)>::default();
        for (place, student) in students.iter().enumerate() {
            by_exact_id.add([student.id.clone()], place);
            by_id_key.add(student.aliases.iter().chain([&student.id]).map(|id| id_key(id)), place);
            by_name.add(name_keys(&student.name), place);
        }
        Directory { students, by_exact_id, by_id_key, by_name }
    }

    fn matches(&self, cell: &str) -> [Vec<usize>; 3] {
        [
            self.by_exact_id.get(cell),
            self.by_id_key.get(&id_key(cell)),
            self.by_name.get(&words(cell).concat()),
        ]
    }

    pub fn lacks(&self, cell: &str) -> bool {
        self.matches(cell).iter().all(Vec::is_empty)
    }

    /// The student's index in the class, or why there is not exactly one.
    pub fn find(&self, cell: &str) -> Result<usize, String> {
        match self.matches(cell).iter().find(|places| !places.is_empty()).map(Vec::as_slice) {
            Some([place]) => Ok(*place),
            Some(places) => {
                let labels = places.iter().map(|place| self.students[*place].label());
                Err(format!("`{cell}` could be {}; write the id", text::list(labels, "or")))
            }
            None if cell.is_empty() => Err("this row names no student".into()),
            None => {
                plain_id(cell)?;
                let ids = self.students.iter().map(|student| student.id.as_str());
                Err(format!("nobody in this class is `{cell}`{}", text::did_you_mean(cell, ids)))
            }
        }
    }
}

/// An id without the thousands separators or the `.00` that a spreadsheet's number format adds.
/// One that the spreadsheet has rounded is an error, since it could now be someone else's.
pub fn plain_id(id: &str) -> Result<String, String> {
    static ROUNDED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\d([.,]\d+)?E\+\d+$").expect("a valid pattern"));
    static FORMATTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\d+|\d{1,3}(?:[.,' ]\d{3})+)(?:[.,]00?)?$").expect("a valid pattern")
    });
    let folded: String = id.nfkc().collect();
    if ROUNDED.is_match(&folded) {
        return Err(format!(
            "`{id}` is an id that a spreadsheet has rounded; format its column as text, and \
             enter it again"
        ));
    }
    Ok(match FORMATTED.captures(&folded) {
        Some(number) => number[1].chars().filter(char::is_ascii_digit).collect(),
        None => id.to_string(),
    })
}

/// An id without what spreadsheets and exports change: its number format, case, leading zeros and
/// a leading `#`.
pub fn id_key(id: &str) -> String {
    let id: String = id.trim().trim_start_matches('#').nfc().collect();
    let id = plain_id(&id).unwrap_or(id).to_lowercase();
    match id.trim_start_matches('0') {
        number if !number.is_empty() && number.bytes().all(|b| b.is_ascii_digit()) => number.into(),
        _ => id,
    }
}

/// A name's words in lower case, without accents or punctuation.
pub fn words(name: &str) -> Vec<String> {
    let letters = |word: &str| -> String {
        let kept = |c: &char| c.is_alphanumeric() && !is_combining_mark(*c) && *c != 'ʻ';
        // Upper case first and then lower, so that "YILMAZ" is "Yılmaz" and "STRAUSS" is "Strauß".
        word.nfkd().filter(kept).flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
    };
    let between = |c: char| c.is_whitespace() || ",_".contains(c);
    name.split(between).map(letters).filter(|word| !word.is_empty()).collect()
}

/// Each rotation of the name's words, joined without spaces. "Kahale, Leilani" gives
/// `kahaleleilani` and `leilanikahale`, so it shares a key with "Leilani Kahale" and with Canvas's
/// "kahaleleilani".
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
        assert!(directory.find("5.12E+04").unwrap_err().contains("has rounded"));
    }

    #[test]
    fn a_name_in_capitals_is_the_same_name() {
        assert_eq!(words("İPEK YILMAZ STRAUSS"), words("İpek Yılmaz Strauß"));
    }

    #[test]
    fn a_shared_name_is_never_guessed() {
        let students = [Student::new("1", "Sam Lee"), Student::new("2", "Sam Lee")];
        let error = Directory::of(&students).find("Sam Lee").unwrap_err();
        assert_eq!(error, "`Sam Lee` could be Sam Lee (1) or Sam Lee (2); write the id");
    }
}
