//! A check, and what decides it.

use std::collections::BTreeMap;

use super::{CheckSpec, Demand, Judge, Style, Suite};
use crate::judge::compare::Compare;
use crate::judge::source::Rules;
use crate::language::Language;
use crate::result::{Kind, Points};

/// The id of the check that every exercise starts with.
pub const BUILD: &str = "build";

/// [`CheckSpec`] says what each field means.
#[derive(Clone, Debug)]
pub struct Check {
    pub id: String,
    pub title: String,
    pub kind: Kind,
    pub points: Points,
    pub hint: Option<String>,
    pub hidden: bool,
    pub needs: Vec<String>,
    pub languages: Vec<Language>,
    pub withheld: Option<String>,
    pub decider: Decider,
}

#[derive(Clone, Debug)]
pub enum Decider {
    Build,
    Runs(Box<RunRules>),
    /// One of the checks that `[calls]` makes.
    Calls,
    /// The sanitized build. A leak fails the check only if `leaks`.
    Memory {
        leaks: bool,
    },
    Source(Box<Rules>),
    Style(Style),
    OwnTests(Demand),
    Suite(Suite),
    /// A marker, or for a check that a starter withholds, the instructor's whole lab.
    Person,
}

/// How runs decide a check, besides through the referee and `[wording]`, which name it by its id.
#[derive(Clone, Debug, Default)]
pub struct RunRules {
    /// The one case that decides it, if the check was made from a case.
    pub case: Option<String>,
    /// The learned result that decides it, by its index.
    pub result: Option<usize>,
    pub judged_by: Vec<Judge>,
    pub compare: Option<Compare>,
    pub situation: Option<String>,
    /// Every `chance` check has these, and no other does.
    pub chance: Option<ChanceRules>,
}

#[derive(Clone, Debug, Default)]
pub struct ChanceRules {
    pub events: BTreeMap<String, String>,
    pub unit: String,
    pub skip_repeats: bool,
    pub biased_by: Vec<String>,
    pub distinct: Option<usize>,
}

impl Check {
    /// `case` names the case that the check was made from, if any.
    pub fn new(spec: CheckSpec, case: Option<String>) -> Check {
        let CheckSpec { id, title, kind, points, hint, hidden, needs, withheld, .. } = spec.clone();
        let languages = spec.own_languages();
        let title = match kind {
            _ if !title.is_empty() => title,
            Kind::Memory => "The program uses its memory rightly".into(),
            _ => id.clone(),
        };
        let decider = Decider::new(spec, case);
        Check { id, title, kind, points, hint, hidden, needs, languages, withheld, decider }
    }

    /// The check of the learned result with this index, if there is one.
    pub fn of_result(spec: CheckSpec, result: Option<usize>) -> Check {
        let mut check = Check::new(spec, None);
        if let Decider::Runs(rules) = &mut check.decider {
            rules.result = result;
        }
        check
    }

    pub fn result(&self) -> Option<usize> {
        self.runs()?.result
    }

    pub fn applies_to(&self, language: Language) -> bool {
        self.languages.is_empty() || self.languages.contains(&language)
    }

    /// `None` unless running the program decides it.
    pub fn runs(&self) -> Option<&RunRules> {
        if let Decider::Runs(rules) = &self.decider { Some(rules) } else { None }
    }

    pub fn is_of_runs(&self) -> bool {
        self.runs().is_some()
    }

    pub fn is_of_calls(&self) -> bool {
        matches!(self.decider, Decider::Calls)
    }

    pub fn is_judged_by(&self, judge: Judge) -> bool {
        self.runs().is_some_and(|rules| rules.judged_by.contains(&judge))
    }

    pub fn case(&self) -> Option<&String> {
        self.runs()?.case.as_ref()
    }

    pub fn situation(&self) -> Option<&String> {
        self.runs()?.situation.as_ref()
    }

    pub fn chance(&self) -> Option<&ChanceRules> {
        self.runs()?.chance.as_ref()
    }

    pub fn style(&self) -> Option<&Style> {
        if let Decider::Style(style) = &self.decider { Some(style) } else { None }
    }

    pub fn suite(&self) -> Option<&Suite> {
        if let Decider::Suite(suite) = &self.decider { Some(suite) } else { None }
    }

    /// Whether a library of unit tests decides it.
    pub fn runs_tests(&self) -> bool {
        matches!(self.decider, Decider::OwnTests(_) | Decider::Suite(_))
    }
}

impl Decider {
    fn new(spec: CheckSpec, case: Option<String>) -> Decider {
        let CheckSpec { judged_by, compare, situation, events, biased_by, .. } = spec;
        let chance = (spec.kind == Kind::Chance).then(|| ChanceRules {
            unit: spec.unit.unwrap_or("chance".into()),
            skip_repeats: spec.skip_repeats,
            distinct: spec.distinct,
            events,
            biased_by,
        });
        let rules = RunRules { case, result: None, judged_by, compare, situation, chance };
        match spec.kind {
            Kind::Build => Decider::Build,
            Kind::Logic | Kind::Edge | Kind::Wording | Kind::Chance => {
                spec.suite.map_or(Decider::Runs(rules.into()), Decider::Suite)
            }
            Kind::Memory => Decider::Memory { leaks: spec.leaks.unwrap_or(true) },
            Kind::Source => spec.source.map(Box::new).map_or(Decider::Person, Decider::Source),
            Kind::Style => spec.style.map_or(Decider::Person, Decider::Style),
            Kind::Tests => spec.tests.map_or(Decider::Person, Decider::OwnTests),
            Kind::Manual => Decider::Person,
        }
    }
}
