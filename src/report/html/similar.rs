//! Similar submissions, as the class report and the marking page both show them.

use askama::Template;

use crate::class::similar::{Author, Compared, Pair, Similar};
use crate::class::{Class, Graded};
use crate::error::Result;
use crate::similarity::{Cohort, Reliability, Shared, ShownFile};
use crate::text;

/// What differs between the places that show them.
pub trait Links {
    /// A student's name, and the address of their page.
    fn student(&self, place: usize) -> (String, String);

    fn pair(&self, pair: &Pair) -> String;

    /// Whether names are hidden, as they can be on the marking page.
    fn is_anonymous(&self) -> bool;

    /// Links to a line go through the marking page's script, which keeps its own addresses.
    fn is_marking_page(&self) -> bool;

    /// An author's names, each with an address unless it is of an earlier year.
    fn names(&self, author: &Author) -> Vec<(String, String)> {
        match author {
            Author::Students(places) => places.iter().map(|it| self.student(*it)).collect(),
            Author::Earlier { year, name, .. } => {
                let name = if self.is_anonymous() { "A student" } else { name };
                vec![(format!("{name} ({year})"), String::new())]
            }
        }
    }
}

/// For the files of an output folder.
pub struct FileLinks<'a> {
    pub class: &'a Class,
    /// From the page to the output folder, with its `/`.
    pub up: &'static str,
}

impl Links for FileLinks<'_> {
    fn student(&self, place: usize) -> (String, String) {
        let student = &self.class.students[place];
        (student.name.clone(), format!("{}{}", self.up, student.page()))
    }

    fn pair(&self, pair: &Pair) -> String {
        format!("{}{}", self.up, pair.page())
    }

    fn is_anonymous(&self) -> bool {
        false
    }

    fn is_marking_page(&self) -> bool {
        false
    }
}

/// The spread of scores, the clusters and the list of pairs.
#[derive(Template)]
#[template(path = "similar/overview.html")]
pub struct Overview<'a> {
    pub similar: &'a Similar,
    pub links: &'a dyn Links,
}

/// A twentieth of the range of scores.
struct Bar {
    from: f64,
    programs: usize,
    flagged: usize,
    /// Of its part that is not flagged, and of its part that is.
    heights_percent: [usize; 2],
}

fn bars(cohort: &Cohort) -> Vec<Bar> {
    let tallest = cohort.spread.iter().map(|it| it[0]).max().unwrap_or(0).max(1);
    let bar = |(at, &[programs, flagged]): (usize, &[usize; 2])| Bar {
        from: at as f64 / cohort.spread.len() as f64,
        programs,
        flagged,
        heights_percent: [programs - flagged, flagged].map(|it| (it * 100).div_ceil(tallest)),
    };
    cohort.spread.iter().enumerate().map(bar).collect()
}

fn count(number: impl std::borrow::Borrow<usize>, noun: &str) -> String {
    text::count(*number.borrow() as u64, noun)
}

/// Why the absence of a flag says little, if it does.
pub fn caveat(cohort: &Cohort) -> Option<String> {
    let (language, all) = (cohort.language, count(cohort.programs, "program"));
    match cohort.reliability {
        Reliability::CanTell => None,
        Reliability::TaskTooSmall => Some(format!(
            "This task is too small to tell: {} of {all} in {language} have so little that is \
             unusual that even an exact copy would not stand out.",
            cohort.too_plain
        )),
        Reliability::TooFewPrograms => Some(format!(
            "With {all} in {language}, the class is too small to tell what is unusual, so no pair is flagged."
        )),
        Reliability::SourceNotRead => Some(format!(
            "labcheck cannot read the source of {all} ({language}). It compared only what they \
             printed, so no pair is flagged."
        )),
    }
}

/// Two programs side by side, and what else they share.
#[derive(Template)]
#[template(path = "similar/pair.html")]
pub struct SideBySide<'a> {
    pub exercise: &'a Compared,
    pub pair: &'a Pair,
    pub shared: &'a Shared,
    pub links: &'a dyn Links,
}

impl SideBySide<'_> {
    /// How the score stands in its class.
    fn standing(&self) -> String {
        let Some(cohort) = self.exercise.cohort_of(self.pair) else {
            return String::new();
        };
        let usual = format!(
            "In this class a program's closest match, apart from near copies, usually scores {:.2}",
            cohort.usual
        );
        match (self.pair.is_flagged, cohort.can_flag()) {
            (true, _) => format!("{usual}, so this pair stands out."),
            (false, false) => caveat(cohort).unwrap_or_default(),
            (false, true) if self.pair.score >= cohort.threshold => {
                format!(
                    "{usual}. This pair scores more, but shares too little to tell it from chance."
                )
            }
            (false, true) => format!(
                "{usual}. This pair scores under {:.2}, from which pairs are flagged.",
                cohort.threshold
            ),
        }
    }

    fn sides(&self) -> impl Iterator<Item = (&Author, &Vec<ShownFile>)> {
        self.pair.authors.iter().zip(&self.shared.sides)
    }
}

#[derive(Template)]
#[template(path = "similar/pair-page.html")]
struct Page<'a> {
    title: &'a str,
    names: String,
    side_by_side: SideBySide<'a>,
}

pub fn pair_page(
    graded: &Graded,
    (exercise, pair): (&Compared, &Pair),
    shared: &Shared,
) -> Result<String> {
    let links = &FileLinks { class: &graded.class, up: "../" };
    let side_by_side = SideBySide { exercise, pair, shared, links };
    let names =
        text::list(pair.authors.iter().flat_map(|it| links.names(it)).map(|it| it.0), "and");
    super::render(&Page { title: &graded.scheme.title, names, side_by_side })
}
