//! Dates and times as an LMS or a person writes them.

use std::fmt;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

/// When work was handed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Moment {
    Exact(Timestamp),
    /// A time with no zone. It is read in the time zone of the deadline.
    Local(DateTime),
}

impl Moment {
    /// `None` unless the text holds both a date and a time.
    pub fn parse(text: &str) -> Option<Moment> {
        let written = PartialDateTime::parse(text).ok()?;
        let local = written.date.to_datetime(written.time?);
        match written.zone {
            Some(zone) => Moment::Local(local).in_zone(&zone).map(Moment::Exact),
            None => Some(Moment::Local(local)),
        }
    }

    /// In the hour that a clock change repeats, this is the earlier reading.
    pub fn in_zone(self, zone: &TimeZone) -> Option<Timestamp> {
        match self {
            Moment::Exact(instant) => Some(instant),
            Moment::Local(local) => zone.to_ambiguous_timestamp(local).compatible().ok(),
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Moment::Exact(instant) => instant.strftime("%Y-%m-%d %H:%M:%S UTC").fmt(f),
            Moment::Local(local) => local.strftime("%Y-%m-%d %H:%M:%S").fmt(f),
        }
    }
}

/// A date, with as much of a time and a zone as was written.
pub struct PartialDateTime {
    pub date: Date,
    pub time: Option<Time>,
    pub has_seconds: bool,
    pub zone: Option<TimeZone>,
}

static NAMED_ZONE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)[ \[]([a-z]+/[a-z][\w/+-]*|UTC|GMT)\]?$").expect("a valid pattern")
});

/// `21:58`, `9:58:41.3 pm`, `9pm` or Brightspace's `958 PM`, then perhaps an offset.
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"(?ix) [\ T] (?<hour>\d{1,2})
        (?: :(?<minute>\d\d) (?: :(?<second>\d\d) (?:[.,]\d+)? )? | (?<bare>\d\d) )?
        \ ? (?: (?<half>[ap]) \.?m\.? )?
        \ ? (?<offset> Z | (?<sign>[+-]) (?<hours>\d\d) :? (?<minutes>\d\d)? )? $";
    Regex::new(clock).expect("a valid pattern")
});

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

impl PartialDateTime {
    pub fn parse(written: &str) -> Result<PartialDateTime, String> {
        let unreadable = || format!("`{written}` is not a date; write it as 2026-09-14 23:59");
        let text = written.split_whitespace().collect::<Vec<_>>().join(" ");
        let (mut rest, mut zone) = (text.as_str(), None);
        if let Some(named) = NAMED_ZONE.captures(rest) {
            let unknown = |_| format!("`{}` is not a time zone, as Europe/Istanbul is", &named[1]);
            zone = Some(TimeZone::get(&named[1]).map_err(unknown)?);
            rest = rest[..rest.len() - named[0].len()].trim_end();
        }
        let clock = CLOCK
            .captures(rest)
            .filter(|clock| clock.name("minute").or(clock.name("half")).is_some());
        let (mut time, mut has_seconds) = (None, false);
        if let Some(clock) = clock {
            let part = |name| clock.name(name).map_or("", |part| part.as_str());
            let number = |name| part(name).parse::<i8>().unwrap_or(0);
            let hour = match (part("half"), number("hour")) {
                ("", hour) => hour,
                ("a" | "A", hour @ 1..=12) => hour % 12,
                (_, hour @ 1..=12) => hour % 12 + 12,
                _ => return Err(unreadable()),
            };
            let read = Time::new(hour, number("minute") + number("bare"), number("second"), 0);
            (time, has_seconds) =
                (Some(read.map_err(|_| unreadable())?), !part("second").is_empty());
            if zone.is_none() && !part("offset").is_empty() {
                let seconds = i32::from(number("hours")) * 3600 + i32::from(number("minutes")) * 60;
                let seconds = if part("sign") == "-" { -seconds } else { seconds };
                let offset = Offset::from_seconds(seconds).map_err(|_| unreadable())?;
                zone = Some(TimeZone::fixed(offset));
            }
            rest = &rest[..rest.len() - clock[0].len()];
        }
        match possible_dates(rest).as_deref() {
            Some([date]) => Ok(PartialDateTime { date: *date, time, has_seconds, zone }),
            Some([one, other]) => {
                Err(format!("`{written}` could be {one} or {other}; write the year first"))
            }
            _ => Err(unreadable()),
        }
    }
}

/// Every date that the text could mean.
fn possible_dates(text: &str) -> Option<Vec<Date>> {
    let (mut numbers, mut month) = (Vec::new(), None);
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        let among = |names: &str| {
            names.split(' ').position(|name| word.len() > 2 && name.starts_with(word))
        };
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
        if let Ok(number) = digits.unwrap_or(word).parse::<i16>() {
            numbers.push(number);
        } else if let Some(index) = among(MONTHS) {
            month = Some(index as i16 + 1);
        } else if !["", "at"].contains(&word) {
            among(WEEKDAYS)?;
        }
    }
    let orders = match (month, &numbers[..]) {
        (Some(month), &[year @ 1000..=9999, day] | &[day, year]) => vec![(year, month, day)],
        (None, &[year @ 1000..=9999, month, day]) => vec![(year, month, day)],
        (None, &[day, month, year]) if text.contains('.') => vec![(year, month, day)],
        (None, &[one, other, year]) => vec![(year, one, other), (year, other, one)],
        _ => return None,
    };
    let date = |(year, month, day): (i16, i16, i16)| {
        let year = if year < 100 { 2000 + year } else { year };
        Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
    };
    let mut dates: Vec<Date> = orders.into_iter().filter_map(date).collect();
    dates.dedup();
    Some(dates)
}

/// As in "14 Sep 21:58", in this machine's time zone.
pub fn brief(at: Timestamp) -> String {
    TimeZone::system().to_datetime(at).strftime("%-d %b %H:%M").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_minute_reads_the_same_in_every_spelling() {
        for text in [
            "2026-09-14 21:58",
            "2026-09-14T21:58:00",
            "Sep 14, 2026 958 PM",
            "Sep 14, 2026 958\u{202f}PM",
            "Monday, 14 September 2026, 9:58 PM",
            "9/14/26 9:58 pm",
            "14/09/2026 21:58",
            "14.09.2026 21:58",
            "14-Sep-26 21:58",
            "September 14th, 2026 at 9:58 p.m.",
        ] {
            assert_eq!(Moment::parse(text).expect(text).to_string(), "2026-09-14 21:58:00");
        }
    }

    #[test]
    fn zones_and_offsets_give_one_instant() {
        for text in [
            "2026-09-14T09:58:41Z",
            "2026-09-14 09:58:41.297916000 Z",
            "2026-09-14 02:58:41.1 -07:00",
            "2026-09-13 23:58:41 Pacific/Honolulu",
            "2026-09-14T12:58:41+03:00[Europe/Istanbul]",
        ] {
            assert_eq!(Moment::parse(text).expect(text).to_string(), "2026-09-14 09:58:41 UTC");
        }
    }

    #[test]
    fn twelve_is_the_first_hour_of_its_half() {
        let read = |text| Moment::parse(text).unwrap().to_string();
        assert_eq!(read("Sep 15, 2026 1205 AM"), "2026-09-15 00:05:00");
        assert_eq!(read("Sep 15, 2026 1205 PM"), "2026-09-15 12:05:00");
    }

    #[test]
    fn a_date_with_two_readings_is_refused() {
        let error = PartialDateTime::parse("10/11/2026").err().unwrap();
        assert_eq!(error, "`10/11/2026` could be 2026-10-11 or 2026-11-10; write the year first");
        for text in ["46280", "2026-02-30", "tomorrow", "2026-09-14 25:00", "2026-09-14 9:00 EST"] {
            assert!(PartialDateTime::parse(text).is_err(), "{text}");
        }
    }
}
