//! The step of `grade` and `merge` that compares the submissions, and its options.

use std::path::PathBuf;

use crate::author::starter;
use crate::class::similar::{Comparison, EarlierYear};
use crate::class::{Graded, Store};
use crate::error::{Error, Result};
use crate::lab::Lab;
use crate::report::class::similar;

#[derive(Clone, clap::Args)]
pub struct SimilarityArgs {
    /// Also compare with an earlier class: its output folder, or its download. May be repeated
    #[arg(long, value_name = "PATH", help_heading = "Similarity")]
    pub earlier: Vec<PathBuf>,
    /// Do not compare the submissions with each other
    #[arg(long, conflicts_with = "earlier", help_heading = "Similarity")]
    pub no_similarity: bool,
}

impl SimilarityArgs {
    /// `own` are this year's download and output folder, in which every program would find itself.
    pub fn earlier_years(&self, lab: &Lab, own: &[&PathBuf]) -> Result<Vec<EarlierYear>> {
        let paths = &self.earlier;
        let own = Vec::from_iter(own.iter().flat_map(|path| path.canonicalize()));
        match paths.iter().find(|path| path.canonicalize().is_ok_and(|it| own.contains(&it))) {
            Some(path) => {
                Err(Error::Usage(format!("--earlier: {} is this class itself", path.display())))
            }
            None => EarlierYear::open_all(paths, lab),
        }
    }

    /// Writes the files on similarity, and puts in `graded` what the reports show of it.
    pub fn compare(
        &self,
        (graded, lab): (&mut Graded, &Lab),
        earlier: &[EarlierYear],
        jobs: usize,
        store: &Store,
    ) -> Result<()> {
        if self.no_similarity {
            return similar::remove(store);
        }
        let starter = &|language| starter::sources(lab, language);
        let comparison = Comparison { graded, root: store.root(), lab, starter, earlier, jobs };
        let similar = similar::write(&comparison, store)?;
        let mut cohorts = similar.exercises.iter().flat_map(|it| &it.cohorts);
        if !earlier.is_empty() && cohorts.all(|it| it.earlier == 0) {
            let notice = "No program of an earlier class is in a language that this class used.";
            graded.class.notices.push(notice.into());
        }
        graded.similar = Some(similar);
        Ok(())
    }
}
