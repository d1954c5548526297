//! Writes the `lab.toml` of a package.

use std::collections::BTreeSet;

use super::data::Case;
use super::problem::Problem;
use super::programs::Included;
use super::score::Scoring;
use super::statement::TASK;
use super::{UniqueNames, quoted};
use crate::author::import::ExactInput;
use crate::author::new::comment;
use crate::lab::spec::FORMAT;
use crate::text;

/// Kattis lets the stack take all of the memory. Each thread reserves this much, so it is bounded.
const MAX_STACK_MB: u32 = 256;
const OPTIMISED: &str = r#"# Optimised, as Kattis builds them and as its time limits assume.
flags = { c = ["-O2"], cpp = ["-O2"], rust = ["-O"] }
"#;

pub struct Draft<'a> {
    pub problem: &'a Problem,
    pub title: String,
    pub has_task: bool,
    pub reference: Option<String>,
    pub seconds: f64,
    /// Where the time limit comes from.
    pub time_origin: String,
    pub included: Included,
    pub exact_input: Option<ExactInput>,
    pub cases: &'a [Case],
    pub scoring: &'a Scoring,
}

fn list<'a>(key: &str, items: impl IntoIterator<Item = &'a String>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| quoted(item)).collect();
    match items.join(", ") {
        line if line.is_empty() => line,
        line if line.len() < 80 => format!("{key} = [{line}]\n"),
        _ => format!("{key} = [\n    {},\n]\n", items.join(",\n    ")),
    }
}

impl Draft<'_> {
    /// The notes stand first, so that whoever opens the lab later sees them too.
    pub fn render(&self, notes: &[String]) -> String {
        let Problem { languages, memory_mb, output_kb, .. } = self.problem;
        let mut spec = comment(&format!("From a Kattis package. {}", self.problem.credits()));
        spec.extend(notes.iter().map(|note| format!("#\n{}", comment(note))));
        spec += &format!("\nformat = {FORMAT}\ntitle = {}\n", quoted(&self.title));
        spec.extend(self.has_task.then(|| format!("task = {}\n", quoted(TASK))));
        spec.extend(self.reference.iter().map(|it| format!("reference = {}\n", quoted(it))));
        spec += &list("languages", &Vec::from_iter(languages.iter().map(|it| it.key())));

        spec += &format!("\n[limits]\n{}", comment(&self.time_origin));
        spec += &format!("cpu_seconds = {:?}\n", self.seconds);
        spec += &format!("memory_mb = {memory_mb}\noutput_kb = {output_kb}\n");
        spec += &format!("stack_mb = {}\n", memory_mb.min(&MAX_STACK_MB));

        spec += &format!("\n[program]\n{OPTIMISED}");
        let program = list("support", &self.included.support)
            + &list("data", &self.included.data)
            + &self.exact_input.as_ref().map(ExactInput::toml_lines).unwrap_or_default();
        spec += &program;

        let usual = &self.cases[self.cases.len() - 1].flags;
        spec += "\n# As Kattis's default validator. With `result_values`, output is compared word by word.\n";
        spec += &format!("[compare]\n{}\n", usual.keys().join("\n"));
        spec += &self.rubric();
        let with_points: BTreeSet<&usize> =
            self.scoring.awards.iter().flat_map(|it| &it.cases).collect();
        for (index, case) in self.cases.iter().enumerate() {
            // A description is only for judges. It becomes a comment, since students would see it
            // as a title, even of a hidden case.
            let mut table = case.description.as_deref().map(comment).unwrap_or_default();
            table.extend(case.is_hidden.then_some("hidden = true\n"));
            table.extend((!with_points.contains(&index)).then_some("points = 0\n"));
            table.extend(case.hint.iter().map(|hint| format!("hint = {}\n", quoted(hint))));
            table += &(list("args", &case.args) + &list("files", &case.files));
            let needed = self.scoring.needs.get(&index).into_iter().flatten();
            table += &list("needs", needed.map(|&other| &self.cases[other].name));
            if case.flags != *usual {
                table += &format!("compare = {{ {} }}\n", case.flags.keys().join(", "));
            }
            if !table.is_empty() {
                spec += &format!("\n[cases.{}]\n{table}", quoted(&case.name));
            }
        }
        spec
    }

    fn rubric(&self) -> String {
        let mut spec =
            String::from("\n# Without the rubric, each case that has points earns 1 by itself.");
        let (mut ids, mut sum) = (UniqueNames::default(), 0.0);
        for award in &self.scoring.awards {
            // Rounding the running sum keeps the total: three thirds of 100 are not 99.99.
            let before = f64::round(sum * 100.0);
            sum += award.points;
            let points = (f64::round(sum * 100.0) - before) / 100.0;
            let count = text::count(award.cases.len() as u64, "case");
            let (id, title) = match award.group.strip_prefix("data/") {
                None => ("accepted", "Every case passes".to_string()),
                Some(group) if award.is_shared => {
                    (group, format!("{group}: a share for each of {count}"))
                }
                Some(group) => (group, format!("{group}: {count}, all or nothing")),
            };
            let (id, title) = (quoted(&ids.claim(id)), quoted(&title));
            spec += &format!("\n[[rubric]]\nid = {id}\ntitle = {title}\npoints = {points}\n");
            spec += &match award.cases.len() == self.cases.len() {
                true => "kinds = [\"logic\"]\n".into(),
                false => list("checks", award.cases.iter().map(|&case| &self.cases[case].name)),
            };
            spec.extend(
                (!award.is_shared).then_some("steps = [{ percent = 100, most_failed = 0 }]\n"),
            );
        }
        spec
    }
}
