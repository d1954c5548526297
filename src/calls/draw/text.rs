//! Makes characters and texts.

use super::{Drawer, Place, Value, is_digits};

/// The first four have only letters, which `text` relies on.
const ALPHABETS: [&str; 9] = [
    "ab",
    "abc",
    "aeiouxyzbn",
    "aAbBeEzZ",
    "ab01 9",
    "aeIOUybcdNZ 05,.!-",
    "AZ09",
    "azAZ09",
    "aZ5!",
];

impl Drawer {
    /// The characters in these values, apart from control characters.
    fn letters<'v>(values: impl IntoIterator<Item = &'v Value>) -> Vec<char> {
        let letters = values.into_iter().flat_map(|value| match value {
            Value::Char(letter) => vec![*letter],
            Value::Text(text) => text.chars().collect(),
            _ => Vec::new(),
        });
        letters.filter(|letter| !letter.is_control()).collect()
    }

    pub(super) fn letter(&mut self, place: &Place) -> char {
        let pool = match self.dice.below(5) {
            0 | 1 => Self::letters(&self.recent),
            2 | 3 => Self::letters(place.examples.iter().copied().chain(&self.constants)),
            _ => Vec::new(),
        };
        let usual: Vec<char> = self.dice.pick(&ALPHABETS).chars().collect();
        self.pick(&pool).unwrap_or_else(|| self.dice.pick(&usual))
    }

    pub(super) fn text(&mut self, place: &Place) -> String {
        let texts = |values: Vec<&Value>| -> Vec<String> {
            let text = |it: &Value| if let Value::Text(it) = it { Some(it.clone()) } else { None };
            values.into_iter().filter_map(text).collect()
        };
        let (examples, mut constants) =
            (texts(place.examples.clone()), texts(self.constants.iter().collect()));
        constants.retain(|it| {
            examples.first().is_none_or(|example| is_digits(it) == is_digits(example))
        });
        let is_inner = place.depth > 0;
        let example = self.pick(&examples);
        if let Some(example) = &example {
            if self.chance(if is_inner { 65 } else { 20 }) {
                return example.clone();
            } else if examples.iter().all(|it| is_digits(it)) {
                return (1 + self.dice.below(12)).to_string();
            } else if !is_inner && self.chance(45) {
                return self.edited(example, &examples);
            }
        }
        let mut recent = texts(self.recent.iter().filter(|_| !is_inner).collect());
        recent.retain(|it| !self.is_varied && !it.is_empty() && !is_digits(it));
        if let Some(recent) = self.pick(&recent).filter(|_| self.chance(55)) {
            return self.varied_text(&recent);
        }
        if let Some(constant) = self.pick(&constants).filter(|_| !self.is_varied && self.chance(20))
        {
            return constant;
        }
        let mut alphabet = match (example, self.dice.below(3)) {
            (Some(_), choice) if is_inner || choice > 0 => Self::letters(place.examples.clone()),
            (None, 0) if !self.is_varied => Self::letters(&self.constants),
            _ => Vec::new(),
        };
        if alphabet.len() < 2 {
            let usual = match (self.is_varied, self.has_only_letters) {
                (true, _) => &ALPHABETS[2..3],
                (_, true) => &ALPHABETS[..4],
                _ => &ALPHABETS[..],
            };
            alphabet.extend(self.dice.pick(usual).chars());
        }
        if !self.is_varied && self.chance(50) {
            alphabet = (0..3).map(|_| self.dice.pick(&alphabet)).collect();
        }
        let least =
            usize::from(self.is_varied || (is_inner && !examples.is_empty()) || self.chance(60));
        let length = least + self.dice.below(if is_inner { 4 } else { self.size + 2 });
        let length = self.named_length(place).unwrap_or(length);
        let mut letters: Vec<char> = (0..length).map(|_| self.dice.pick(&alphabet)).collect();
        // Repeat one letter over ten times, since a count with two digits is a corner case, as in
        // run-length encoding.
        if (1..=4).contains(&length) && !is_inner && self.chance(5) {
            letters.splice(..0, std::iter::repeat_n(letters[0], 10));
        } else if self.chance(10) {
            (0..length / 2).for_each(|at| letters[length - 1 - at] = letters[at]);
        }
        letters.into_iter().collect()
    }

    /// A variation of a text, now and then with a space added or a letter's case changed.
    fn varied_text(&mut self, text: &str) -> String {
        let mut letters = self.variation(text.chars().collect());
        let at = self.dice.below(letters.len());
        match self.dice.below(8) {
            0 if !self.has_only_letters => letters.insert(at, ' '),
            1 if letters[at].is_lowercase() => letters[at].make_ascii_uppercase(),
            1 => letters[at].make_ascii_lowercase(),
            _ => {}
        }
        letters.into_iter().collect()
    }

    /// An example with one change, which mostly keeps the form that it has.
    fn edited(&mut self, example: &str, examples: &[String]) -> String {
        let mut letters: Vec<char> = example.chars().collect();
        let [a, b] = [(); 2].map(|()| self.dice.below(letters.len() + 1));
        let (from, to) = (a.min(b), a.max(b));
        match self.dice.below(6) {
            0 => drop(letters.drain(from..to)),
            1 => drop(letters.splice(from..from, letters[from..to].to_vec())),
            2 => letters.extend(self.dice.pick(examples).chars()),
            _ => {
                for letter in &mut letters[from..to] {
                    let kinds = [('0', 10), ('a', 26), ('A', 26)];
                    let holds = |(first, count): &(char, u32)| {
                        (*letter as u32).wrapping_sub(*first as u32) < *count
                    };
                    if let Some((first, count)) = kinds.into_iter().find(holds) {
                        *letter = (first as u8 + self.dice.below(count as usize) as u8).into();
                    }
                }
            }
        }
        letters.into_iter().collect()
    }
}
