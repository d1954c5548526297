//! A number whose unit changes with the input, as from `212 F` to `100 C`. A student may leave the
//! unit out, but may not give the other one.

use std::collections::BTreeSet;

use crate::judge::results::Form;
use crate::judge::results::find::search::Target;
use crate::judge::results::find::{Lab, Run};
use crate::judge::results::meaning::{Wordings, normal};
use crate::judge::results::scan::Scan;

pub struct Units {
    keys: Vec<String>,
    wordings: Wordings,
}

/// The words straight after a value. They may have been typed, and so be no phrase.
fn unit(scan: &Scan, value: usize) -> String {
    let after = scan.around(value).1.trim_start_matches([' ', '°']);
    let words = after.split(|c: char| !c.is_alphabetic() && c != ' ').next().unwrap_or_default();
    words.split_whitespace().take(2).map(normal).collect::<Vec<_>>().join(" ")
}

impl Units {
    pub fn of(lab: Lab, target: Target, runs: &[Run]) -> Option<Units> {
        let of = |run: &Run| Some(unit(&run.expected.scan, *target.wanted(run).first()?));
        let keys: BTreeSet<String> =
            runs.iter().filter_map(of).filter(|it| !it.is_empty()).collect();
        // Units that are a verdict are judged by that verdict's check.
        let is_verdict = keys.iter().any(|it| lab.results.is_verdict(it));
        let keys = Vec::from_iter(keys);
        let each: Vec<&[String]> = keys.chunks(1).collect();
        let has_units =
            target.form == Form::Single && !target.column.precision.is_text && keys.len() > 1;
        let wordings = (has_units && !is_verdict).then(|| Wordings::new(&each, [].iter()))?;
        Some(Units { keys, wordings })
    }

    pub fn is_wrong(&self, run: &Run, want: usize, got: usize) -> bool {
        let (wanted, printed) = (unit(&run.expected.scan, want), unit(&run.scan, got));
        let claim =
            self.wordings.nearest([&*printed]).filter(|it| it.is_explicit && !wanted.is_empty());
        claim.is_some_and(|it| self.keys[it.wording] != wanted && self.keys.contains(&wanted))
    }
}
