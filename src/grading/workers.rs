//! Judges the coming trials on other threads, each with a bench of its own.
//!
//! The plan still takes the outcomes one by one and in order, and judges for itself any trial that
//! comes back without one. So the verdicts are those of a single thread.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use super::{Bench, Outcome};
use crate::error::Result;
use crate::judge::Trial;
use crate::judge::transcript::{Ending, Limit};

/// How many trials are started on at once. It bounds the transcripts that are held.
pub const TRIALS_PER_BATCH: usize = 50;
const MAX_THREADS: usize = 8;

/// Makes a bench, and calls its argument with it. A bench cannot be moved between threads.
pub type WithBench<'a> = &'a (dyn Fn(&mut dyn FnMut(Bench) -> Result<()>) -> Result<()> + Sync);

pub struct Workers {
    queue: Sender<(Trial, Sender<Outcome>)>,
    started: VecDeque<(Trial, Receiver<Outcome>)>,
    is_over: Arc<AtomicBool>,
}

impl Workers {
    /// Starts the worker threads, calls `work` with them, and stops them when it returns.
    pub fn during<T>(with_bench: WithBench, work: impl FnOnce(Workers) -> T) -> T {
        let (queue, trials) = mpsc::channel();
        let (trials, is_over) = (Arc::new(Mutex::new(trials)), Arc::new(AtomicBool::new(false)));
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        thread::scope(|scope| {
            for _ in 0..threads {
                let (trials, is_over) = (trials.clone(), is_over.clone());
                // An error is dropped here: the plan runs that trial itself, and reports it.
                scope.spawn(move || with_bench(&mut |bench| serve(bench, &trials, &is_over)).ok());
            }
            // Once every thread has stopped, the trials that are left must be dropped.
            drop(trials);
            work(Workers { queue, started: VecDeque::new(), is_over })
        })
    }

    pub(super) fn start<'a>(&mut self, trials: impl Iterator<Item = &'a Trial>) {
        self.started.clear();
        for trial in trials {
            let (reply, outcome) = mpsc::channel();
            let _ = self.queue.send((trial.clone(), reply));
            self.started.push_back((trial.clone(), outcome));
        }
    }

    pub(super) fn outcome_of(&mut self, trial: &Trial) -> Option<Outcome> {
        self.started.pop_front_if(|(next, _)| next == trial)?.1.recv().ok()
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
    }
}

fn serve(
    mut bench: Bench,
    trials: &Mutex<Receiver<(Trial, Sender<Outcome>)>>,
    is_over: &AtomicBool,
) -> Result<()> {
    let next = || trials.lock().ok()?.recv().ok().filter(|_| !is_over.load(Ordering::Relaxed));
    while let Some((trial, reply)) = next() {
        let outcome = bench.run(&trial)?;
        // Runs that reach a limit are slow, and the plan stops after a few. So the workers stop
        // now, and the plan runs any further trials itself.
        if matches!(outcome.transcript.ending, Ending::Limit(limit) if limit != Limit::Output) {
            is_over.store(true, Ordering::Relaxed);
        }
        // A busy machine can cause a wall timeout, so `Plan::judge` runs that trial again.
        if outcome.transcript.ending != Ending::Limit(Limit::WallTime) {
            let _ = reply.send(outcome);
        }
    }
    Ok(())
}
