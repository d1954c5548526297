//! Finds each result in a student's runs, and then judges one run at a time.

mod columns;
mod drawings;
mod naming;
mod search;
mod sequences;
mod verdicts;
mod vocabulary;

use self::columns::ColumnFits;
use self::drawings::DrawingFit;
use self::sequences::SequenceFit;
use self::verdicts::VerdictFit;
use self::vocabulary::Vocabulary;
use super::scan::Scan;
use super::tokens::Reading;
use super::{Expected, Results, Shape, rows};
use crate::judge::compare::{Compare, Mismatch};
use crate::judge::transcript::Transcript;
use crate::result::Evidence;
use crate::text;

/// A student's run, and the reference's output on the same input.
pub struct Sample<'a> {
    /// The arguments, then the lines that were typed.
    pub input: Vec<String>,
    pub expected: &'a str,
    pub run: &'a Transcript,
    /// No message may show it.
    pub is_hidden: bool,
}

/// What one run shows of one result.
#[derive(Debug, PartialEq)]
pub enum Finding {
    Right,
    /// The run has nothing to say about it.
    Silent,
    Unsure(Doubt),
    Wrong(Mismatch),
}

/// A question for a person.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub question: String,
    /// The two wordings.
    pub evidence: Option<Evidence>,
    /// The question without its input, which is alike for all who use these words. It is empty if
    /// the doubt is not about words.
    pub wording: String,
}

impl Doubt {
    pub fn new(question: String) -> Doubt {
        Doubt { question, evidence: None, wording: String::new() }
    }

    fn set_wording(&mut self, run: &Run) {
        self.wording =
            self.question.strip_prefix(&run.message_prefix()).unwrap_or(&self.question).into();
        if let Some(Evidence::Difference { printed: Some(printed), .. }) = &self.evidence
            && !self.wording.starts_with("your program")
        {
            self.wording += &format!(": {}", quoted(printed));
        }
    }
}

impl Finding {
    fn wrong(cause: &'static str, message: String, line: Option<usize>) -> Finding {
        Finding::Wrong(Mismatch { cause, message, line, evidence: None, is_only_incomplete: false })
    }

    fn missing(message: String) -> Finding {
        let (cause, line, evidence) = ("The result is missing", None, None);
        Finding::Wrong(Mismatch { cause, message, line, evidence, is_only_incomplete: true })
    }

    fn unsure(question: String) -> Finding {
        Finding::Unsure(Doubt::new(question))
    }

    /// The reference says `words`, which may go without saying, and the program says nothing.
    fn unsaid(run: &Run, words: &str) -> Finding {
        Finding::unsure(format!(
            "{}the reference says {} and your program says nothing. The task may not ask for it",
            run.message_prefix(),
            quoted(words)
        ))
    }

    fn with_evidence(self, shown: Evidence) -> Finding {
        match self {
            Finding::Wrong(it) => Finding::Wrong(Mismatch { evidence: Some(shown), ..it }),
            Finding::Unsure(it) => Finding::Unsure(Doubt { evidence: Some(shown), ..it }),
            other => other,
        }
    }
}

/// A sample, picked apart.
struct Run {
    expected: Expected,
    /// The student's output.
    scan: Scan,
    /// The input, as a message names it.
    input: String,
    is_hidden: bool,
}

impl Run {
    /// The start of a message, which names the input: "for 3, 4 ".
    fn message_prefix(&self) -> String {
        if self.input.is_empty() { String::new() } else { format!("for {} ", self.input) }
    }
}

fn quoted(text: &str) -> String {
    format!("`{}`", text::clip(text.trim(), 80))
}

fn shown_input(input: &[String]) -> String {
    let is_plain = |line: &String| !line.is_empty() && line.trim().parse::<f64>().is_ok();
    let line =
        |line: &String| if is_plain(line) { line.trim().into() } else { format!("`{line}`") };
    match input.len() <= 6 && input.iter().map(String::len).sum::<usize>() <= 48 {
        true => input.iter().map(line).collect::<Vec<_>>().join(", "),
        false => "this input".into(),
    }
}

/// What all of the judging is done against.
#[derive(Clone, Copy)]
struct Lab<'a> {
    results: &'a Results,
    rules: &'a Compare,
}

/// What has been learned of how the student prints one result.
enum Fit {
    /// An index into [`Finder::found`].
    Values(usize),
    Verdict(VerdictFit),
    Sequence(SequenceFit),
    Drawing(DrawingFit),
}

/// How one student's program words each result.
pub struct Finder<'a> {
    lab: Lab<'a>,
    /// See [`rows::opening`].
    opening: Vec<u8>,
    vocabulary: Vocabulary,
    /// Where the values are, in each reading that some result needs. The usual one is first.
    found: Vec<(Reading, ColumnFits)>,
    fits: Vec<Fit>,
}

impl<'a> Finder<'a> {
    /// Also gives what [`Finder::judge`] would say of each sample.
    pub fn new(
        results: &'a Results,
        rules: &'a Compare,
        samples: &[Sample],
    ) -> (Finder<'a>, Vec<Vec<Finding>>) {
        let lab = Lab { results, rules };
        let reading = samples.iter().filter(|it| !it.run.typed.is_empty());
        let opening = rows::opening(reading.map(|it| &it.run.output[..]));
        let (vocabulary, runs) = Vocabulary::of(lab, samples, &opening);
        let fit = |(index, result): (usize, &super::Learned)| match &result.shape {
            Shape::Values { .. } => Fit::Values(0),
            Shape::Verdict { repeats: false, .. } => {
                Fit::Verdict(VerdictFit::of(lab, index, &runs))
            }
            Shape::Verdict { outcomes, .. } => Fit::Sequence(SequenceFit::of(lab, outcomes, &runs)),
            Shape::Drawing => Fit::Drawing(DrawingFit::of(&runs)),
        };
        let fits = results.results.iter().enumerate().map(fit).collect();
        let found = vec![(Reading::Usual, ColumnFits::of(lab, &runs, vocabulary.is_familiar))];
        let mut finder = Finder { lab, opening, vocabulary, found, fits };
        let mut findings: Vec<_> = runs.iter().map(|run| finder.judge_run(run, 0)).collect();
        for reading in [Reading::Commas, Reading::Spaced, Reading::Spelt] {
            finder.try_reading(reading, samples, &mut findings);
        }
        (finder, findings)
    }

    /// Switches a result to this reading if that more than halves the runs in which it is wrong, or
    /// if it finds a number that the program spells out.
    fn try_reading(&mut self, reading: Reading, samples: &[Sample], findings: &mut [Vec<Finding>]) {
        let lost = |findings: &[Vec<Finding>], result: usize| {
            let is_lost = |it: &&Vec<Finding>| matches!(it[result], Finding::Wrong(_));
            findings.iter().filter(is_lost).count()
        };
        let is_open = |&it: &usize| {
            matches!(self.fits[it], Fit::Values(_))
                && (lost(findings, it) > 0 || self.found[0].1.is_given_in_words(self.lab, it))
        };
        let open: Vec<usize> = (0..self.fits.len()).filter(is_open).collect();
        if open.is_empty() {
            return;
        }
        let runs: Vec<Run> = samples.iter().map(|it| self.read(it, reading)).collect();
        let found = ColumnFits::of(self.lab, &runs, self.vocabulary.is_familiar);
        let mut others: Vec<_> = runs.iter().map(|run| found.judge(self.lab, run)).collect();
        let is_read = |it: usize| {
            self.found[0].1.is_given_in_words(self.lab, it)
                && !found.is_given_in_words(self.lab, it)
        };
        let is_better = |&it: &usize| {
            2 * lost(&others, it) < lost(findings, it) || (reading == Reading::Spelt && is_read(it))
        };
        let better: Vec<usize> = open.into_iter().filter(is_better).collect();
        for &result in &better {
            self.fits[result] = Fit::Values(self.found.len());
            for (own, other) in findings.iter_mut().zip(&mut others) {
                std::mem::swap(&mut own[result], &mut other[result]);
            }
        }
        self.found.extend((!better.is_empty()).then_some((reading, found)));
    }

    fn read(&self, sample: &Sample, reading: Reading) -> Run {
        let expected = self.lab.results.expected(&sample.input, sample.expected);
        let rows = rows::of_student(sample.run, &self.opening);
        self.vocabulary.read(self.lab, sample, (expected, rows), reading)
    }

    /// Judges the results that are found in this reading.
    fn judge_run(&self, run: &Run, reading: usize) -> Vec<Finding> {
        let mut findings = self.found[reading].1.judge(self.lab, run);
        let results = self.lab.results.results.iter().zip(&self.fits);
        for ((result, fit), finding) in results.zip(&mut findings).filter(|_| reading == 0) {
            match (&result.shape, fit) {
                (Shape::Verdict { outcomes, .. }, Fit::Verdict(fit)) => {
                    *finding = fit.judge(outcomes, run)
                }
                (Shape::Verdict { outcomes, .. }, Fit::Sequence(fit)) => {
                    *finding = fit.judge(outcomes, run)
                }
                (_, Fit::Drawing(fit)) if let Some(ink) = &self.lab.results.ink => {
                    *finding = fit.judge(ink, run)
                }
                _ => {}
            }
        }
        for finding in &mut findings {
            if let Finding::Unsure(doubt) = finding {
                doubt.set_wording(run);
            }
        }
        findings
    }

    /// One finding for each result, in their order.
    pub fn judge(&self, sample: &Sample) -> Vec<Finding> {
        let judge = |(at, (reading, _)): (usize, &(Reading, ColumnFits))| {
            self.judge_run(&self.read(sample, *reading), at)
        };
        let mut all: Vec<Vec<Finding>> = self.found.iter().enumerate().map(judge).collect();
        let own = |(result, fit): (usize, &Fit)| {
            let reading = if let Fit::Values(reading) = fit { *reading } else { 0 };
            std::mem::replace(&mut all[reading][result], Finding::Silent)
        };
        self.fits.iter().enumerate().map(own).collect()
    }
}
