//! Gives each fault of one run to the check that pays for it.

use super::Charger;
use crate::judge::compare::Mismatch;
use crate::judge::referee::Observations;
use crate::judge::transcript::{Ending, Transcript};
use crate::judge::wording::WordingJudge;
use crate::judge::{Fault, Trial};
use crate::lab::{Check, Judge};
use crate::result::Kind;

/// A fault counts only if at most this many random calls were steered. Steering more could keep a
/// correct loop of "draw again if taken" from ever ending.
pub const MAX_STEERED_CALLS: u32 = 64;

/// What one run showed, before anything is charged.
#[derive(Clone, Default)]
pub struct Observed<'a> {
    pub trial: Trial,
    pub transcript: Transcript,
    /// What the referee said, if one followed the run.
    pub said: Option<Observations>,
    /// The crash, limit or exit status that was not expected.
    pub bad_ending: Option<Fault>,
    pub comparisons: Vec<Comparison<'a>>,
    /// The checks that would have compared it, had the reference's output been known.
    pub uncompared: Vec<&'a Check>,
    /// The reference's output, where the run is to be searched for results.
    pub expected: Option<String>,
    /// The checks of results that a bad ending does not cost.
    pub spared: Vec<&'a Check>,
}

/// A run's output against what one check expects.
#[derive(Clone)]
pub struct Comparison<'a> {
    pub check: &'a Check,
    pub mismatch: Option<Mismatch>,
    /// The run printed something that could be this check's result.
    pub shows_result: bool,
}

/// One judged run.
#[derive(Clone)]
pub struct Outcome {
    pub trial: Trial,
    pub transcript: Transcript,
    pub said: Observations,
    /// Each with the check that pays for it, which is an `edge` check after a rare situation.
    pub faults: Vec<(String, Fault)>,
    /// It showed a result, or a referee saw it keep a rule of logic.
    pub followed: bool,
    /// The checks that compared its output and found no result in it.
    pub blank: Vec<String>,
}

impl<'a> Charger<'a> {
    pub fn charge(self, observed: Observed, wording: Option<&WordingJudge>) -> Outcome {
        let Observed {
            trial, transcript, said, bad_ending, comparisons, uncompared, spared, ..
        } = observed;
        let case = trial.case.as_deref().and_then(|name| self.exercise.case(name));
        let is_hidden = case.is_some_and(|case| case.spec.hidden);
        let (is_refereed, mut said) = (said.is_some(), said.unwrap_or_default());
        // Some tasks' whole result is a file, or an exit status.
        let has_other_result = transcript.ended_with_status || !transcript.files.is_empty();
        let mut followed = comparisons.iter().any(|it| it.shows_result || has_other_result);

        let blank = comparisons.iter().filter(|it| !it.shows_result && !has_other_result);
        let blank = blank.map(|comparison| comparison.check.id.clone()).collect();

        if !said.ending_explained {
            let compared = comparisons.iter().map(|it| it.check).chain(uncompared);
            let compared = compared.filter(|check| spared.iter().all(|it| it.id != check.id));
            self.charge_ending(bad_ending, compared.collect(), is_hidden, &mut said);
        }
        for comparison in comparisons {
            charge_comparison(comparison, &transcript, &mut said);
        }
        // A handout does not show what to print in a rare situation.
        let is_rare = self.edge_after(&said.situations).is_some();
        if let Some(wording) = wording.filter(|_| !is_rare && !is_hidden) {
            wording.judge(&transcript, transcript.cut_off() || !said.faults.is_empty(), &mut said);
        }
        if said.unreadable {
            (said.passed, said.chances, said.samples, said.situations) = Default::default();
            said.faults.iter_mut().for_each(|fault| fault.after_situations = 0);
            followed = false;
        }
        let is_rule =
            |check: &&Check| check.kind == Kind::Logic && !check.is_judged_by(Judge::Ending);
        followed |=
            is_refereed && self.checks().filter(is_rule).any(|it| said.passed.contains(&it.id));

        let faults = std::mem::take(&mut said.faults).into_iter().filter_map(|fault| {
            Some((self.payer(&fault, &trial, &transcript.ending, &said.situations)?, fault))
        });
        Outcome { faults: faults.collect(), trial, transcript, said, followed, blank }
    }

    fn charge_ending(
        self,
        fault: Option<Fault>,
        compared: Vec<&Check>,
        is_hidden: bool,
        said: &mut Observations,
    ) {
        // A hidden case keeps its own crashes, since any other check would show its input.
        let for_endings = self.checks().find(|it| it.is_judged_by(Judge::Ending) && !is_hidden);
        let Some(mut fault) = fault else {
            return for_endings.into_iter().for_each(|check| said.pass(&check.id));
        };
        fault.message.extend(said.ending_advice.iter().map(|advice| format!(". {advice}")));
        let is_general = |check: &&Check| check.kind == Kind::Logic && check.case().is_none();
        let payers: Vec<&Check> = match for_endings {
            Some(check) => vec![check],
            None if compared.is_empty() => self.checks().filter(is_general).take(1).collect(),
            None => compared.into_iter().filter(|check| check.kind != Kind::Wording).collect(),
        };
        for check in payers {
            said.fault(Fault { check: check.id.clone(), ..fault.clone() });
        }
    }

    /// The `edge` check of the latest of these situations that has one.
    fn edge_after(self, situations: &[String]) -> Option<&'a Check> {
        let edge_of = |name| self.checks().find(|check| check.situation() == Some(name));
        situations.iter().rev().find_map(edge_of)
    }

    /// `None` for a fault that steering may have caused, which costs nothing.
    fn payer(
        self,
        fault: &Fault,
        trial: &Trial,
        ending: &Ending,
        situations: &[String],
    ) -> Option<String> {
        let check = self.checks().find(|check| check.id == fault.check)?;
        let (steered, is_chance) = (trial.steered_calls(), check.kind == Kind::Chance);
        let counts = steered == 0
            || (steered <= MAX_STEERED_CALLS && !matches!(ending, Ending::Limit(_)) && !is_chance);
        match self.edge_after(&situations[..fault.after_situations]) {
            Some(edge) if !is_chance => Some(edge.id.clone()),
            _ => counts.then(|| fault.payer.clone().unwrap_or(check.id.clone())),
        }
    }
}

fn charge_comparison(comparison: Comparison, transcript: &Transcript, said: &mut Observations) {
    let Comparison { check, mismatch, shows_result } = comparison;
    match mismatch {
        None if shows_result || !transcript.cut_off() => said.pass(&check.id),
        None => {}
        // A crash or a limit excuses what is missing, and never what is wrong.
        Some(mismatch) if transcript.cut_off() && mismatch.is_only_incomplete => {}
        Some(Mismatch { cause, message, line, evidence, .. }) => {
            let evidence = evidence.into_iter().collect();
            said.fault(Fault { line, evidence, ..Fault::new(&check.id, cause, message) });
        }
    }
}
