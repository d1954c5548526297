//! Everything that decides a run, and the token that stands for it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

/// The same trial gives the same transcript.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trial {
    pub seed: u64,
    /// The lines to type, or what a referee makes its input from.
    pub script: Vec<String>,
    /// Where two stretches overlap, the later one wins.
    pub steering: Vec<Stretch>,
    /// The lab's case that supplies the script, arguments and files.
    pub case: Option<String>,
    pub version: Version,
}

/// A token's first part. It says which behaviour of the pinned clock and generators the run gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Version {
    /// Each reading of the clock is up to 4 ms after the last.
    T1 = 1,
    /// Readings are microseconds apart, as on a real machine, and typing a line takes time.
    T2 = 2,
    /// Rust's `rand` and C++'s `<random>` are steered too.
    #[default]
    T3 = 3,
}

/// Dictated answers to some of a program's random calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stretch {
    /// How many random calls come before it.
    pub start: u32,
    pub length: u32,
    pub strategy: Strategy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strategy {
    /// The same place in the range each time, from 0, the lowest answer, to 65535, the highest.
    Repeat(u16),
    /// This place, and the one as far from the other end of the range, in turn.
    Alternate(u16),
    /// From the bottom of the range to its top.
    Rise,
    /// 0, 1, 2 and so on from this number, wrapped into the range.
    CountUp(u16),
    CountDown(u16),
}

/// An answer below this is a place in the call's range. `COUNT_BASE + n` stands for the count `n`,
/// wrapped into the range.
const COUNT_BASE: u32 = 1 << 16;
/// No token dictates a call later than this.
pub const MAX_CALLS: u32 = 20_000;

impl Stretch {
    fn answer(&self, step: u32) -> u32 {
        match self.strategy {
            Strategy::Repeat(place) => place.into(),
            Strategy::Alternate(place) if step.is_multiple_of(2) => place.into(),
            Strategy::Alternate(place) => (u16::MAX - place).into(),
            Strategy::Rise => (2 * step + 1) * (COUNT_BASE / 2) / self.length,
            Strategy::CountUp(first) => COUNT_BASE + u32::from(first) + step,
            Strategy::CountDown(first) => COUNT_BASE + u32::from(first).saturating_sub(step),
        }
    }
}

impl Trial {
    pub fn seeded(seed: u64) -> Trial {
        Trial { seed, ..Trial::default() }
    }

    pub fn steered_calls(&self) -> u32 {
        self.steering.iter().map(|stretch| stretch.length).sum()
    }

    /// What the pins in each language read: an answer for each random call, separated by commas,
    /// and nothing where the call is left alone.
    pub fn answers(&self) -> String {
        let calls = self.steering.iter().map(|stretch| stretch.start + stretch.length).max();
        let mut answers = vec![String::new(); calls.unwrap_or(0) as usize];
        for stretch in &self.steering {
            for step in 0..stretch.length {
                answers[(stretch.start + step) as usize] = stretch.answer(step).to_string();
            }
        }
        answers.join(",")
    }

    /// Letters, digits, `-`, `_` and `.` only, so that no shell changes it.
    pub fn token(&self) -> String {
        let mut token = format!("t{}.{:x}", self.version as u8, self.seed);
        for Stretch { start, length, strategy } in &self.steering {
            let (letter, value) = match *strategy {
                Strategy::Repeat(place) => ('r', place),
                Strategy::Alternate(place) => ('a', place),
                Strategy::Rise => ('s', 0),
                Strategy::CountUp(first) => ('u', first),
                Strategy::CountDown(first) => ('d', first),
            };
            token += &format!(".{letter}{value}-{start}-{length}");
        }
        if let Some(case) = &self.case {
            token += &format!(".c{}", URL_SAFE_NO_PAD.encode(case));
        } else if !self.script.is_empty() {
            token += &format!(".i{}", URL_SAFE_NO_PAD.encode(self.script.join("\n")));
        }
        token
    }

    pub fn from_token(token: &str) -> Result<Trial, String> {
        let mut parts = token.trim().split('.');
        let number = parts.next().and_then(|word| word.strip_prefix('t')?.parse::<u8>().ok());
        let version = match number {
            Some(1) => Some(Version::T1),
            Some(2) => Some(Version::T2),
            Some(3) => Some(Version::T3),
            Some(4..) => {
                return Err("this trial comes from a newer labcheck; update labcheck".into());
            }
            _ => None,
        };
        let trial = version.and_then(|version| Some(Trial { version, ..parse(parts)? }));
        trial.ok_or_else(|| "this is not a whole trial token; copy it again from the report".into())
    }
}

fn parse<'a>(mut parts: impl Iterator<Item = &'a str>) -> Option<Trial> {
    let mut trial = Trial::seeded(u64::from_str_radix(parts.next()?, 16).ok()?);
    let text = |encoded| String::from_utf8(URL_SAFE_NO_PAD.decode(encoded).ok()?).ok();
    for part in parts {
        match part.split_at_checked(1)? {
            ("c", name) => trial.case = Some(text(name)?),
            ("i", script) => trial.script = text(script)?.split('\n').map(String::from).collect(),
            (letter, numbers) => {
                let numbers: Option<Vec<u16>> =
                    numbers.split('-').map(|number| number.parse::<u16>().ok()).collect();
                let [value, start, length] = numbers?[..] else { return None };
                let strategy = match letter {
                    "r" => Strategy::Repeat(value),
                    "a" => Strategy::Alternate(value),
                    "s" => Strategy::Rise,
                    "u" => Strategy::CountUp(value),
                    "d" => Strategy::CountDown(value),
                    _ => return None,
                };
                let (start, length) = (u32::from(start), u32::from(length));
                (start + length <= MAX_CALLS).then_some(())?;
                trial.steering.push(Stretch { start, length, strategy });
            }
        }
    }
    Some(trial)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_released_token_keeps_its_meaning() {
        let token = "t1.2a.a0-2-3.d1-5-3.iMjQxNgok";
        let trial = Trial::from_token(token).unwrap();
        assert_eq!((trial.seed, &trial.script[..]), (42, &["2416".into(), "$".into()][..]));
        assert_eq!(trial.answers(), ",,0,65535,0,65537,65536,65536");
        assert_eq!((trial.version, trial.token()), (Version::T1, token.into()));
        assert_eq!(Trial::from_token("t2.2a").unwrap().version, Version::T2);
        assert_eq!(Trial::from_token("t3.2a"), Ok(Trial::seeded(42)));
    }

    #[test]
    fn a_damaged_token_is_refused() {
        for token in ["", "t1", "t1.zz", "t1.1.r0-1", "t1.1.r0-60000-60000", "t1.1.é", "x.1"] {
            assert!(Trial::from_token(token).unwrap_err().contains("copy it again"), "{token}");
        }
        assert!(Trial::from_token("t4.1").unwrap_err().contains("newer"));
    }
}
