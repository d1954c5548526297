//! Where the right answers come from: the reference, or a starter's recording of it.

use std::sync::Arc;

use crate::calls::{Answered, Learned, Recording, Step};
use crate::error::Result;

pub trait Oracle {
    fn learned(&self) -> &Learned;

    /// How many trials there are.
    fn count(&self) -> usize;

    fn trial(&self, index: usize) -> Result<Arc<Answered>>;

    /// Those of the steps that are inside the task, with their answers. `None` if it cannot tell.
    fn answer(&self, steps: &[Step]) -> Result<Option<Answered>>;
}

impl Oracle for Recording {
    fn learned(&self) -> &Learned {
        &self.learned
    }

    fn count(&self) -> usize {
        self.trials.len()
    }

    fn trial(&self, index: usize) -> Result<Arc<Answered>> {
        Ok(Arc::new(self.trials[index].clone()))
    }

    /// A recording can answer only for the start of a recorded trial, from which steps that change
    /// nothing may have been left out.
    fn answer(&self, steps: &[Step]) -> Result<Option<Answered>> {
        let within = |trial: &Answered| {
            let (mut recorded, mut answers) = (trial.steps.iter().zip(&trial.answers), Vec::new());
            for step in steps {
                let next =
                    recorded.find(|(own, _)| *own == step || !self.learned.can_leave_out(own));
                answers.push(next.filter(|(own, _)| *own == step)?.1.clone());
            }
            Some(Answered { steps: steps.into(), answers })
        };
        Ok(self.trials.iter().find_map(within))
    }
}
