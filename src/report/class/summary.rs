//! What `grade` and `merge` print when they end. The class report has the rest.

use std::collections::BTreeMap;

use super::ClassReport;
use crate::class::similar::Author;
use crate::class::{MarkBook, Store};
use crate::report::html::similar::{FileLinks, Links, caveat};
use crate::result::Points;
use crate::text;

const MAX_LINES: usize = 15;
/// In a class too small for flags, the closest pair is still named if it is this alike.
const MIN_SCORE_TO_NAME: f64 = 0.9;

impl ClassReport<'_> {
    /// The final marks that exist, in order, all out of the highest full mark.
    fn scores(&self) -> Vec<Points> {
        let full = self.max_score();
        let marked = self.rows.iter().filter(|row| row.standing.error.is_none());
        let mut scores: Vec<Points> = marked.map(|row| row.standing.out_of(full)).collect();
        scores.sort();
        scores
    }

    pub fn median(&self) -> Option<Points> {
        let scores = self.scores();
        let above = *scores.get(scores.len() / 2)?;
        Some((above + scores[(scores.len() - 1) / 2]).share(1, 2))
    }

    pub fn max_score(&self) -> Points {
        self.rows.iter().map(|row| row.standing.max_score).max().unwrap_or_default()
    }

    /// `ran` is how many submissions were run now, if this command ran any.
    pub fn summary(&self, store: &Store, ran: Option<usize>) -> String {
        let students = |number: usize| text::count(number as u64, "student");
        let marked = self.scores().len();
        let mut out = format!("Marked {} ({})", students(marked), self.class.layout);
        if let Some(shard) = self.shard {
            out += &format!(", shard {shard}");
        }
        if let Some(ran) = ran {
            out += &format!(": {ran} run, {} unchanged", marked - ran);
        }
        if let Some(median) = self.median() {
            out += &format!(". Median {median} / {}", self.max_score());
        }
        out += ".\n";
        let zeros = self.zeros().into_iter().map(|(cause, rows)| {
            let who: Vec<String> = rows.iter().map(|row| row.student.label()).collect();
            format!("{cause}: {}", text::list(who, "and"))
        });
        whole_section(&mut out, "Earns nothing for logic", zeros);
        let changes = self.rows.iter().filter_map(|row| {
            let change = row.standing.change.as_ref()?;
            Some(format!("{}: {}, as {}", row.student.label(), change.marks("->"), change.why))
        });
        section(&mut out, "Marks that changed", changes);
        let attention = self.rows.iter().flat_map(|row| {
            row.standing.attention.iter().map(|why| format!("{}: {why}", row.student.label()))
        });
        section(&mut out, "Needs a look", attention);
        let mut pending = BTreeMap::<&str, usize>::new();
        for title in self.rows.iter().flat_map(|row| &row.standing.pending) {
            *pending.entry(title).or_default() += 1;
        }
        let pending = pending.iter().map(|(title, count)| format!("{}: {title}", students(*count)));
        section(&mut out, "Waits for marks", pending);
        section(&mut out, "Belongs to nobody", self.class.strays.iter().cloned());
        let left_out = self.uploads.left_out.iter();
        let left_out = left_out.map(|(why, who)| format!("{why}: {}", some_of(who)));
        section(&mut out, "Left out of the upload", left_out);
        section(
            &mut out,
            "Similar submissions (no mark depends on this)",
            self.similarities().into_iter(),
        );
        section(&mut out, "Notices", self.notices.iter().chain(&self.uploads.notices).cloned());
        out += &format!("\nClass report  {}\n", store.path("index.html").display());
        if self.shard.is_none() {
            let folder = text::shell_word(&store.root().to_string_lossy());
            out += &format!("Marking page  labcheck review {folder}\n");
            out += &format!("Hand marks    {}\n", store.path(MarkBook::HAND_MARKS).display());
        }
        for (file, count) in &self.uploads.files {
            out +=
                &format!("Upload        {} ({})\n", store.path(file).display(), students(*count));
        }
        text::defuse_ci_commands(&text::printable(&out))
    }

    /// Each cluster, and each reason for which there may be none.
    fn similarities(&self) -> Vec<String> {
        let (links, mut lines) = (FileLinks { class: self.class, up: "" }, Vec::new());
        let exercises = self.similar.map_or(&[][..], |it| &it.exercises);
        for exercise in exercises {
            let names = |cluster: &Vec<Author>| {
                let names = cluster.iter().flat_map(|author| links.names(author));
                some_of(&Vec::from_iter(names.map(|(name, _)| name)))
            };
            let small = exercise.cohorts.iter().filter(|it| it.can_flag()).filter_map(caveat);
            let too_few =
                exercise.pairs.first().filter(|it| it.score >= MIN_SCORE_TO_NAME).and_then(
                    |pair| {
                        let why = caveat(exercise.cohort_of(pair).filter(|it| !it.can_flag())?)?;
                        Some(format!(
                            "{why} The closest are {}, at {:.2}.",
                            names(&pair.authors.to_vec()),
                            pair.score
                        ))
                    },
                );
            let title =
                if exercises.len() > 1 { format!("{}: ", exercise.title) } else { "".into() };
            let own = exercise.clusters.iter().map(names).chain(small).chain(too_few);
            lines.extend(own.map(|line| format!("{title}{line}")));
        }
        lines
    }

    /// Each of labcheck's own failures once, with the students whom it left unmarked.
    pub fn failures(&self) -> Option<String> {
        let mut errors = BTreeMap::<&str, Vec<String>>::new();
        for (student, error) in self.unmarked() {
            errors.entry(error).or_default().push(student.label());
        }
        let errors =
            errors.iter().map(|(why, who)| format!("could not mark {}: {why}", some_of(who)));
        let errors = errors.collect::<Vec<_>>().join("\n");
        (!errors.is_empty()).then(|| text::printable(&errors))
    }
}

fn some_of(names: &[String]) -> String {
    let rest = names.len().saturating_sub(MAX_LINES);
    let more = (rest > 0).then(|| format!("{rest} more"));
    text::list(names.iter().take(MAX_LINES).cloned().chain(more), "and")
}

fn section(out: &mut String, heading: &str, lines: impl Iterator<Item = String>) {
    let lines: Vec<String> = lines.collect();
    whole_section(out, heading, lines.iter().take(MAX_LINES).map(|line| text::clip(line, 1000)));
    if lines.len() > MAX_LINES {
        *out += &format!("  and {} more in the class report\n", lines.len() - MAX_LINES);
    }
}

fn whole_section(out: &mut String, heading: &str, lines: impl Iterator<Item = String>) {
    let layout = textwrap::Options::new(80).initial_indent("  - ").subsequent_indent("    ");
    for (index, line) in lines.enumerate() {
        out.extend((index == 0).then(|| format!("\n{heading}\n")));
        *out += &textwrap::fill(&line.replace('\n', " "), &layout);
        out.push('\n');
    }
}
