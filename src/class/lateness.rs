//! The deadline, extensions to it, and what lateness costs.

use std::path::Path;
use std::str::FromStr;

use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::directory::Directory;
use super::moment::PartialDateTime;
use super::sheet::{self, Row, Sheet};
use super::{Class, Student};
use crate::error::{Error, Result};
use crate::result::Points;
use crate::text;

/// The last second that is on time.
#[derive(Clone, Debug)]
pub struct Deadline(ZonedDateTime);

impl FromStr for Deadline {
    type Err = String;

    fn from_str(text: &str) -> Result<Deadline, String> {
        Deadline::parse(text, None)
    }
}

impl Deadline {
    /// A deadline lasts to the end of the day or the minute that it names.
    fn parse(text: &str, default_zone: Option<&TimeZone>) -> Result<Deadline, String> {
        let written = PartialDateTime::parse(text)?;
        let zone = written.zone.as_ref().or(default_zone).ok_or_else(|| {
            format!("`{text}` has no time zone; add one, as in \"{text} Europe/Istanbul\"")
        })?;
        let time = match written.time {
            Some(time) if written.has_seconds => Ok(time),
            Some(time) => Time::new(time.hour(), time.minute(), 59, 0),
            None => Time::new(23, 59, 59, 0),
        };
        time.and_then(|time| zone.to_zoned_datetime(written.date.to_datetime(time)))
            .map(Deadline)
            .map_err(|error| error.to_string())
    }

    fn missed_by(&self, handed_in: Timestamp) -> Option<Late> {
        let seconds = u64::try_from(handed_in.as_second() - self.0.timestamp().as_second()).ok()?;
        // A day ends at the same time on the wall clock, so one may have 23 or 25 hours.
        let covers = |days: &u64| {
            let end = Span::new().try_days(*days as i64).and_then(|days| self.0.checked_add(days));
            end.ok().is_none_or(|end| end.timestamp().as_second() >= handed_in.as_second())
        };
        let days = ((seconds / 86_400).saturating_sub(1)..).find(covers)?;
        let due = self.0.strftime("%Y-%m-%d %H:%M:%S %Z").to_string();
        (seconds > 0).then_some(Late { due, seconds, days })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Late {
    /// This student's deadline, with any extension.
    pub due: String,
    pub seconds: u64,
    /// Days begun since the deadline.
    pub days: u64,
}

impl Late {
    /// As in "2 days 3 hours".
    pub fn by(&self) -> String {
        let minutes = self.seconds.div_ceil(60);
        let parts =
            [(minutes / 1440, "day"), (minutes / 60 % 24, "hour"), (minutes % 60, "minute")];
        let parts = parts.iter().filter(|(number, _)| *number > 0);
        parts.map(|(number, unit)| text::count(*number, unit)).collect::<Vec<_>>().join(" ")
    }
}

/// Points, or a percentage of the full mark.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Share {
    Points(Points),
    Percent(Points),
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Share, String> {
        let share = match text.trim().strip_suffix('%') {
            Some(percent) => sheet::points(percent.trim()).map(Share::Percent),
            None => sheet::points(text.trim()).map(Share::Points),
        };
        share.ok_or_else(|| format!("`{text}` is neither points, as 5 is, nor a share, as 10% is"))
    }
}

impl Share {
    /// This share of `full`, taken `times` times.
    fn of(self, full: Points, times: u64) -> Points {
        match self {
            Share::Points(points) => points.share(times, 1),
            // What is taken off rounds down, for the student.
            Share::Percent(percent) => {
                let percent = percent.hundredths().saturating_mul(times).min(10_000);
                Points::from_hundredths(full.hundredths() * percent / 10_000)
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Period {
    Once,
    Day,
    Hour,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Penalty {
    share: Share,
    period: Period,
    /// The cap on the whole penalty.
    most: Option<Share>,
}

impl FromStr for Penalty {
    type Err = String;

    fn from_str(text: &str) -> Result<Penalty, String> {
        let lower = text.to_lowercase().replace(" per ", "/");
        let (share, period) = lower.split_once('/').unwrap_or((&lower, ""));
        let period = match period.trim() {
            "" => Period::Once,
            "day" | "d" => Period::Day,
            "hour" | "h" => Period::Hour,
            other => return Err(format!("a penalty is per day or per hour, not per `{other}`")),
        };
        Ok(Penalty { share: share.parse()?, period, most: None })
    }
}

impl Penalty {
    pub fn capped(self, most: Option<Share>) -> Penalty {
        Penalty { most, ..self }
    }

    /// What is taken off work that is marked out of `full`.
    pub fn cost(&self, late: &Late, full: Points) -> Points {
        let times = match self.period {
            Period::Once => 1,
            Period::Day => late.days,
            Period::Hour => late.seconds.div_ceil(3600),
        };
        self.share.of(full, times).min(self.most.map_or(full, |most| most.of(full, 1)))
    }
}

impl Class {
    /// Works out who was late, and by how much.
    pub fn apply_deadline(&mut self, deadline: &Deadline, extensions: Option<&Path>) -> Result<()> {
        let extended = match extensions {
            Some(path) => {
                let sheet = Sheet::read(path, &[STUDENT, UNTIL, DAYS, HOURS].concat())?;
                read_extensions(&sheet, &self.students, deadline)?
            }
            None => vec![None; self.students.len()],
        };
        let timed = self.students.iter().any(|student| student.handed_in.is_some());
        if !timed {
            self.notices.push(format!(
                "This download ({}) has no submission times, so no late penalty was applied.",
                self.layout
            ));
        }
        for (student, extended) in self.students.iter_mut().zip(extended) {
            let due = extended.as_ref().unwrap_or(deadline);
            match student.handed_in.and_then(|moment| moment.in_zone(deadline.0.time_zone())) {
                Some(handed_in) => student.late = due.missed_by(handed_in),
                None if self.penalty.is_none() => {}
                None if student.flagged_late => student.attention.push(
                    "The LMS calls this work late but gives no time, so no penalty was applied."
                        .into(),
                ),
                None if timed && !student.work.parts.is_empty() => student.attention.push(
                    "This work has no time that can be read, so no penalty was applied.".into(),
                ),
                None => {}
            }
        }
        Ok(())
    }
}

const STUDENT: &[&str] = &["student", "id", "student id", "login", "username", "email", "name"];
const UNTIL: &[&str] = &["until", "deadline", "new deadline", "due", "due date", "extension"];
const DAYS: &[&str] = &["days", "extra days"];
const HOURS: &[&str] = &["hours", "extra hours"];

/// Each student's own deadline, in the class's order.
fn read_extensions(
    sheet: &Sheet,
    students: &[Student],
    class_deadline: &Deadline,
) -> Result<Vec<Option<Deadline>>> {
    let [who, until, days, hours] = [STUDENT, UNTIL, DAYS, HOURS].map(|names| sheet.column(names));
    let (Some(who), Some(when)) = (who, until.or(days).or(hours)) else {
        let needs = "needs a `student` column, and an `until`, `days` or `hours` column";
        return Err(Error::Usage(format!("{} {needs}", sheet.name)));
    };
    let whole = |row: &Row, column: Option<usize>| match (row.cell(column), column) {
        ("", _) | (_, None) => Ok(0),
        (cell, Some(column)) => sheet::points(cell)
            .map(|number| number.hundredths() as i64)
            .filter(|hundredths| hundredths % 100 == 0 && *hundredths < 1_000_000)
            .map(|hundredths| hundredths / 100)
            .ok_or_else(|| sheet.fault(row, column, format!("`{cell}` is not a whole number"))),
    };
    let directory = Directory::of(students);
    let mut deadlines = vec![None; students.len()];
    let mut read = |row: &Row| {
        let student = sheet.text(row, Some(who))?;
        let place = directory.find(student).map_err(|why| sheet.fault(row, who, why))?;
        let base = match row.cell(until) {
            "" => class_deadline.clone(),
            cell => Deadline::parse(cell, Some(class_deadline.0.time_zone()))
                .map_err(|why| sheet.fault(row, when, why))?,
        };
        let extra = Span::new().days(whole(row, days)?).hours(whole(row, hours)?);
        let due = base.0.saturating_add(extra);
        if due < class_deadline.0 {
            let why = format!("{} is before the class's deadline", due.strftime("%Y-%m-%d %H:%M"));
            return Err(sheet.fault(row, when, why));
        }
        match deadlines[place].replace(Deadline(due)) {
            Some(_) => Err(sheet.fault(row, who, format!("`{student}` has a row above too"))),
            None => Ok(()),
        }
    };
    sheet::report(sheet.rows.iter().filter_map(|row| read(row).err()))?;
    Ok(deadlines)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(deadline: &str, rule: &str, handed_in: &str) -> String {
        let late = deadline.parse::<Deadline>().unwrap().missed_by(handed_in.parse().unwrap());
        let rule: Penalty = rule.parse().unwrap();
        late.map_or("on time".into(), |late| rule.cost(&late, Points::whole(20)).to_string())
    }

    #[test]
    fn the_deadlines_own_minute_is_on_time_and_each_day_begun_counts() {
        let at = |handed_in| cost("2026-09-14 23:59 Pacific/Honolulu", "10%/day", handed_in);
        assert_eq!(at("2026-09-15T09:59:59.9Z"), "on time");
        assert_eq!(at("2026-09-15T10:00:00Z"), "2");
        assert_eq!(at("2026-09-16T09:59:59Z"), "2");
        assert_eq!(at("2026-09-16T10:00:00Z"), "4");
        assert_eq!(at("2027-09-16T10:00:00Z"), "20");
    }

    #[test]
    fn the_long_day_of_a_clock_change_is_one_day() {
        assert_eq!(cost("2026-10-31 America/New_York", "1/day", "2026-11-01T23:30-05:00"), "1");
    }

    #[test]
    fn a_penalty_can_be_flat_hourly_or_capped() {
        assert_eq!(cost("2026-09-14 12:00:00Z", "25%", "2026-09-20T12:00Z"), "5");
        assert_eq!(cost("2026-09-14 12:00:00Z", "0,5 per hour", "2026-09-14T14:01Z"), "1.5");
        let capped = Penalty { most: "30%".parse().ok(), .."10%/day".parse().unwrap() };
        let late = Late { due: String::new(), seconds: 1, days: 9 };
        assert_eq!(capped.cost(&late, Points::whole(20)), Points::whole(6));
    }

    #[test]
    fn a_deadline_needs_its_zone() {
        assert!("2026-09-14 23:59".parse::<Deadline>().unwrap_err().contains("no time zone"));
    }

    #[test]
    fn an_extension_is_a_date_or_extra_days_and_its_faults_name_their_cells() {
        let students = ["a", "b", "c"].map(|id| Student::new(id, id));
        let class_deadline = "2026-09-14 17:00 UTC".parse().unwrap();
        let read = |text: &str| {
            let sheet = Sheet::parse("x.csv", text.as_bytes(), STUDENT).unwrap();
            let due = |due: Option<Deadline>| due.map(|due| due.0.timestamp().to_string());
            read_extensions(&sheet, &students, &class_deadline)
                .map(|all| all.into_iter().flat_map(due).collect::<Vec<_>>())
        };
        let read_well = read("Student;Until;Days\na;16 Sep 2026;\nc;;3\n").unwrap();
        assert_eq!(read_well, ["2026-09-16T23:59:59Z", "2026-09-17T17:00:59Z"]);
        let faults = read("student,until\nzed,2026-09-20\na,10/11/2026\nb,2025-09-20\n");
        let faults = faults.unwrap_err().to_string();
        for fault in ["A2: nobody", "B3: `10/11/2026` could be", "B4: 2025-09-20 23:59 is before"] {
            assert!(faults.contains(fault), "{faults}");
        }
    }
}
