//! One more run of a program that may draw, to keep its plots for a person to look at.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Plan, play};
use crate::error::Result;
use crate::lab::Case;
use crate::result::{ExerciseFindings, Plot, Way};
use crate::text;

/// `labcheck_plots.py` saves plots only if it finds a file of this name. It names them
/// `labcheck-plots-1.png` and so on.
const REQUEST: &str = "labcheck-plots";
const MAX_PLOTS: usize = 8;
const MAX_PLOT_BYTES: usize = 1 << 20;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// The input is that of the first case that students see, or else the first that is generated.
pub fn keep(mut plan: Plan, findings: &mut ExerciseFindings) -> Result<()> {
    let mut exercise = plan.bench.exercise.clone();
    let mut case = match exercise.cases.iter().find(|case| !case.spec.hidden) {
        Some(case) => case.clone(),
        None if plan.generates() || exercise.cases.is_empty() => {
            Case { input: plan.trial(0)?.script, ..Case::default() }
        }
        None => return Ok(()),
    };
    case.files.push((REQUEST.into(), Vec::new()));
    case.spec.output_files =
        (1..=MAX_PLOTS).map(|number| format!("{REQUEST}-{number}.png")).collect();
    let (trial, input) = (case.trial(), text::clip(&case.input.join("\n"), 400));
    exercise.cases = vec![case];
    // The plain way allows extra time for importing the library, which leaves time for drawing.
    plan.bench.program.switch(Way::Plain);
    let files = play(plan.bench.program, &exercise, &trial)?.files.into_values();
    let pictures =
        files.filter(|bytes| bytes.starts_with(PNG_SIGNATURE) && bytes.len() <= MAX_PLOT_BYTES);
    findings.plots =
        pictures.map(|bytes| Plot { input: input.clone(), png: STANDARD.encode(bytes) }).collect();
    if !findings.plots.is_empty() {
        let plots = text::count(findings.plots.len() as u64, "plot");
        findings.notes.push(format!(
            "The program draws {plots}, which only a person can mark. `labcheck grade` shows plots on each student's page."
        ));
    }
    Ok(())
}
