//! The marking scheme: all of a lab that turning findings into marks needs.

use serde::{Deserialize, Serialize};

use super::{Check, Lab, RubricLine};
use crate::language::Language;
use crate::result::{Kind, Points};

/// An output folder keeps a copy, so that its marks can be changed where the lab is not at hand.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(Serialize, Deserialize))]
pub struct Scheme {
    pub name: String,
    pub title: String,
    /// The LAB argument of replay commands.
    pub argument: String,
    /// Each exercise's name and checks.
    pub exercises: Vec<(String, Vec<SchemeCheck>)>,
    /// An assignment's checks that belong to no one exercise.
    pub own_checks: Vec<SchemeCheck>,
    pub rubric: Vec<RubricLine>,
    /// The most that any submission can be marked out of.
    pub full_mark: Points,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(Serialize, Deserialize))]
pub struct SchemeCheck {
    /// Without its exercise's name.
    pub id: String,
    pub title: String,
    pub kind: Kind,
    pub points: Points,
    pub hint: Option<String>,
    pub hidden: bool,
    /// Empty if it applies to all.
    pub languages: Vec<Language>,
}

impl SchemeCheck {
    fn of(check: &Check) -> SchemeCheck {
        SchemeCheck {
            id: check.id.clone(),
            title: check.title.clone(),
            kind: check.kind,
            points: check.points,
            hint: check.hint.clone(),
            hidden: check.hidden,
            languages: check.languages.clone(),
        }
    }

    pub fn applies_to(&self, language: Language) -> bool {
        self.languages.is_empty() || self.languages.contains(&language)
    }
}

impl Scheme {
    /// Every check, with its full id, whatever the language.
    pub fn checks(&self) -> impl Iterator<Item = (String, &SchemeCheck)> {
        let groups = self.exercises.iter().map(|(name, checks)| (name, checks));
        let groups = groups.chain([(&self.name, &self.own_checks)]);
        groups
            .flat_map(|(name, checks)| checks.iter().map(move |c| (format!("{name}/{}", c.id), c)))
    }

    /// Whether it is a manual check whose points count toward the mark.
    pub fn takes_remarks(&self, full_id: &str) -> bool {
        self.check(full_id).is_some_and(|it| it.kind == Kind::Manual && it.points > Points::ZERO)
            && (self.rubric.is_empty()
                || self.rubric.iter().any(|it| it.holds(full_id, Kind::Manual)))
    }

    pub fn check(&self, full_id: &str) -> Option<&SchemeCheck> {
        self.checks().find(|(id, _)| id == full_id).map(|(_, check)| check)
    }
}

impl Lab {
    pub fn scheme(&self) -> Scheme {
        let all = |checks: &[Check]| Vec::from_iter(checks.iter().map(SchemeCheck::of));
        Scheme {
            name: self.name.clone(),
            title: self.title.clone(),
            argument: self.argument.clone(),
            exercises: self.exercises.iter().map(|it| (it.name.clone(), all(&it.checks))).collect(),
            own_checks: all(&self.own_checks),
            rubric: self.spec.rubric.clone(),
            full_mark: self.full_mark(),
        }
    }

    fn full_mark(&self) -> Points {
        if !self.spec.rubric.is_empty() {
            return self.spec.rubric.iter().map(|line| line.points).sum();
        }
        let most = |checks: &Vec<Check>| {
            let total =
                |language| checks.iter().filter(|c| c.applies_to(language)).map(|c| c.points).sum();
            Language::ALL
                .into_iter()
                .chain(self.exercises.iter().flat_map(|it| it.spec.other_languages()))
                .map(total)
                .max()
                .unwrap_or(Points::ZERO)
        };
        self.exercises.iter().map(|it| &it.checks).chain([&self.own_checks]).map(most).sum()
    }
}
