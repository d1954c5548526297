//! What can be decided, and the values that it can take. All of it is stored.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::class::sheet;
use crate::result::Points;
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Subject {
    /// A student's points for a check, before any remark.
    Mark {
        check: String,
    },
    /// A student's final mark.
    Override,
    /// A comment on a student's whole work.
    Comment,
    LineComment {
        place: Place,
    },
    /// A student has this remark.
    Applied {
        remark: String,
        place: Option<Place>,
    },
    /// The student's row of `hand-marks.csv` holds for this work, whatever its `work` cell says.
    SheetRow,
    /// As `reviewed` in the sheet: the mark stands, whatever is flagged.
    Reviewed,
    /// The mark stands in spite of this flag, for one student or for the class.
    Flag {
        key: String,
    },
    /// A remark's text and points, for the class.
    Remark {
        id: String,
    },
    /// All failures of a check that have this cause.
    Failure {
        check: String,
        cause: String,
    },
    /// All programs that word a check's result like this.
    Wording {
        check: String,
        key: String,
    },
}

/// A line of a student's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    /// The line's text, by which it is found again in newer work.
    pub code: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Yes,
    Points(Points),
    /// All of a check's points, whatever the lab makes them later.
    Full,
    Text(String),
    Remark(Remark),
    Ruling(Ruling),
}

/// A comment that many students can be given, with points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub text: String,
    pub points: Offset,
    /// The manual check whose points it changes. With none, it changes the total.
    pub check: Option<String>,
    /// Its keyboard shortcut on the marking page.
    pub key: Option<char>,
}

/// What a group of failures, or a wording, is worth.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    /// Of the check's points. `None` leaves labcheck's verdict.
    pub percent: Option<u32>,
    pub explanation: String,
}

impl Subject {
    /// The id by which the marking page refers to this subject. It is a hash, so it reveals no
    /// student's name or code.
    pub fn handle(&self) -> String {
        format!("{:016x}", text::hash(format!("{self:?}").bytes()))
    }

    /// The subject of the flag with this text. Numbers are replaced by `#`, so that "in 3 of 700
    /// runs" and "in 9 of 700 runs" are one flag.
    pub fn flag(text: &str) -> Subject {
        let words = text.split(' ').map(|word| match word.chars().any(char::is_alphabetic) {
            false if word.contains(char::is_numeric) => "#",
            _ => word,
        });
        Subject::Flag { key: words.collect::<Vec<_>>().join(" ") }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Subject::Mark { check } => write!(f, "the mark for `{check}`"),
            Subject::Override => f.write_str("the override"),
            Subject::Comment => f.write_str("the comment"),
            Subject::LineComment { place } => write!(f, "the comment on line {}", place.line),
            Subject::Applied { place: Some(place), .. } => {
                write!(f, "a remark on line {}", place.line)
            }
            Subject::Applied { place: None, .. } | Subject::Remark { .. } => {
                f.write_str("a remark")
            }
            Subject::SheetRow => f.write_str("keeping the row of hand-marks.csv"),
            Subject::Reviewed | Subject::Flag { .. } => f.write_str("letting a flagged mark stand"),
            Subject::Failure { check, .. } => write!(f, "a failure of `{check}`"),
            Subject::Wording { check, .. } => write!(f, "a wording of `{check}`"),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |words: &str| format!("“{}”", text::clip(words, 200));
        match self {
            Value::Yes => f.write_str("yes"),
            Value::Points(points) => write!(f, "{points}"),
            Value::Full => f.write_str("full points"),
            Value::Text(words) => f.write_str(&quoted(words)),
            Value::Remark(remark) => write!(f, "{} ({})", quoted(&remark.text), remark.points),
            Value::Ruling(Ruling { percent, explanation }) => {
                let percent = percent.map(|it| format!("{it}% of the points"));
                let explanation = (!explanation.is_empty()).then(|| quoted(explanation));
                f.write_str(&text::list(percent.into_iter().chain(explanation), "and"))
            }
        }
    }
}

/// Points that are added, or taken off if they are below zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Offset {
    hundredths: i64,
}

impl Offset {
    pub fn is_zero(self) -> bool {
        self.hundredths == 0
    }

    pub fn is_loss(self) -> bool {
        self.hundredths < 0
    }

    /// The sum, kept from 0 to `most`.
    pub fn added_to(self, points: Points, most: Points) -> Points {
        Points::from_hundredths(points.hundredths().saturating_add_signed(self.hundredths))
            .min(most)
    }
}

impl std::ops::AddAssign for Offset {
    fn add_assign(&mut self, other: Offset) {
        self.hundredths += other.hundredths;
    }
}

impl TryFrom<f64> for Offset {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Offset, &'static str> {
        let size = Points::from_number(number.abs()).ok_or("points have at most two decimals")?;
        Ok(Offset { hundredths: size.hundredths() as i64 * number.signum() as i64 })
    }
}

impl From<Offset> for f64 {
    fn from(offset: Offset) -> f64 {
        offset.hundredths as f64 / 100.0
    }
}

/// Nearly every remark costs points, so `2` is `-2`, and a gain is written `+2`.
impl FromStr for Offset {
    type Err = String;

    fn from_str(typed: &str) -> Result<Offset, String> {
        let typed = if typed.trim().is_empty() { "0" } else { typed.trim() };
        let size = typed.strip_prefix(['+', '-', '−', '–']).unwrap_or(typed).trim();
        let size = sheet::points(size).ok_or_else(|| {
            format!("`{typed}` is not points, such as 2, 0.5 or +1, with at most two decimals")
        })?;
        let sign = if typed.starts_with('+') { 1 } else { -1 };
        Ok(Offset { hundredths: sign * size.hundredths() as i64 })
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = ["−", "", "+"][(self.hundredths.signum() + 1) as usize];
        write!(f, "{sign}{}", Points::from_hundredths(self.hundredths.unsigned_abs()))
    }
}
