//! Exact points.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A mark in hundredths of a point, so that sums never drift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Points {
    hundredths: u64,
}

impl Points {
    pub const ZERO: Points = Points::whole(0);

    pub const fn whole(points: u64) -> Points {
        Points { hundredths: points * 100 }
    }

    pub const fn from_hundredths(hundredths: u64) -> Points {
        Points { hundredths }
    }

    pub const fn hundredths(self) -> u64 {
        self.hundredths
    }

    /// `None` unless the number is from 0 to a million, with at most two decimals.
    pub fn from_number(points: f64) -> Option<Points> {
        let hundredths = (points * 100.0).round();
        let exact = (points * 100.0 - hundredths).abs() < 1e-6;
        (exact && (0.0..=1e8).contains(&hundredths))
            .then_some(Points { hundredths: hundredths as u64 })
    }

    pub fn to_number(self) -> f64 {
        self.hundredths as f64 / 100.0
    }

    /// `part / whole` of these points. Half a hundredth rounds up, for the student.
    pub fn share(self, part: u64, whole: u64) -> Points {
        Points { hundredths: (self.hundredths * part + whole / 2).checked_div(whole).unwrap_or(0) }
    }
}

impl Add for Points {
    type Output = Points;
    fn add(self, other: Points) -> Points {
        Points { hundredths: self.hundredths + other.hundredths }
    }
}

/// Stops at zero.
impl Sub for Points {
    type Output = Points;
    fn sub(self, other: Points) -> Points {
        Points { hundredths: self.hundredths.saturating_sub(other.hundredths) }
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Points>>(points: I) -> Points {
        points.fold(Points::ZERO, Add::add)
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_number().to_string())
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.hundredths % 100 {
            0 => serializer.serialize_u64(self.hundredths / 100),
            _ => serializer.serialize_f64(self.to_number()),
        }
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Points, D::Error> {
        Points::from_number(f64::deserialize(deserializer)?).ok_or_else(|| {
            de::Error::custom("points are from 0 to 1,000,000, with at most two decimals")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tenths_add_up_exactly() {
        let total: Points = (0..30).map(|_| Points::from_number(0.1).unwrap()).sum();
        assert_eq!(serde_json::to_string(&total).unwrap(), "3");
        assert_eq!(Points::whole(1).share(75, 100).to_string(), "0.75");
    }

    #[test]
    fn points_that_cannot_be_exact_are_refused() {
        for number in [-1.0, 0.333, f64::NAN, 1e9] {
            assert_eq!(Points::from_number(number), None);
        }
    }
}
