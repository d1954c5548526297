//! Which programs of a class are alike, and in what. Nothing here touches a file or a mark.
//!
//! `statements` cuts source up, and `features` lists what a program could have in common with
//! another. A [`Corpus`] weighs each feature by how rare it is in the class. [`rank`] scores the
//! pairs and flags those that stand out, and [`Shared`] says what one pair has in common.
//! `docs/similarity.md` gives the method and what was measured.

mod corpus;
mod features;
mod rank;
mod shared;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub use corpus::{Corpus, Entry};
pub use features::Feature;
pub use rank::{Cohort, Match, Reliability, clusters, rank};
pub use shared::{Shared, ShownFile};

use crate::language::Language;
use crate::result::Behaviour;

/// One student's answer to one exercise.
#[derive(Clone)]
pub struct Program {
    pub language: Language,
    /// Each file's path and text.
    pub files: Vec<(String, String)>,
    pub behaviour: Behaviour,
}

/// What the lab itself holds.
#[derive(Clone, Default)]
pub struct Given {
    /// What it gives every student, or expects of every student. This counts for nothing.
    to_all: HashSet<Feature>,
    /// This counts for nothing either, unless a student has handed in a near copy of the reference.
    in_reference: HashSet<Feature>,
}

impl Given {
    pub fn add_source(&mut self, language: Language, files: &[(String, String)]) {
        // A name's shape depends on whether the program declares it, and a student's program may
        // have one of these files without the others.
        for files in files.chunks(1).chain([files]) {
            features::of_source(language, files, &mut |feature, _, _| {
                self.to_all.insert(feature);
            });
        }
    }

    /// Words that a program may well print, such as those of the task and of the expected output.
    pub fn add_words(&mut self, text: &str) {
        self.to_all.extend(crate::text::words(text).map(|word| Feature::of_word(&word)));
    }

    pub fn add_reference(&mut self, language: Language, files: &[(String, String)]) {
        features::of_source(language, files, &mut |feature, _, _| {
            self.in_reference.insert(feature);
        });
    }
}
