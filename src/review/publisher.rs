//! Rewrites the reports and the uploads whenever a decision, the sheet or the class has changed.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::session::{Stamp, stamp};
use crate::class::decisions::Decisions;
use crate::class::{Graded, MarkBook, Store};
use crate::error::Result;
use crate::report::class::{ClassReport, Writer};
use crate::report::upload::Uploads;

/// The folder must be still for this long, so that a burst of keys is written out once.
const DEBOUNCE: Duration = Duration::from_millis(150);
/// A report that could not be written may be open in a spreadsheet, which will be closed.
const RETRY: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Published {
    /// Of the files that the reports were last written from.
    stamps: Option<[Stamp; 3]>,
    pub uploads: Uploads,
    /// Those of the class report.
    pub notices: Vec<String>,
    pub error: Option<String>,
}

pub struct Publisher {
    root: PathBuf,
    published: Mutex<Published>,
}

fn stamps(root: &Path) -> [Stamp; 3] {
    [Graded::FILE, MarkBook::HAND_MARKS, Decisions::FILE].map(|name| stamp(root, name))
}

impl Publisher {
    pub fn of(root: &Path) -> Publisher {
        Publisher { root: root.into(), published: Mutex::default() }
    }

    pub fn published(&self) -> MutexGuard<'_, Published> {
        self.published.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the last attempt, good or bad, was made on the folder as it is now.
    pub fn has_caught_up(&self) -> bool {
        self.published().stamps == Some(stamps(&self.root))
    }

    /// Goes on until `stop` is dropped, and then writes what is still owed.
    pub fn follow(&self, stop: Receiver<()>) -> Result<()> {
        let (mut seen, mut rest) = (stamps(&self.root), DEBOUNCE);
        let is_stale = || !self.has_caught_up() || self.published().error.is_some();
        while stop.recv_timeout(rest) == Err(RecvTimeoutError::Timeout) {
            let before = std::mem::replace(&mut seen, stamps(&self.root));
            rest = DEBOUNCE;
            if before == seen && is_stale() {
                // Waiting as long as the writing took keeps the disk free for saving half of the time.
                let start = Instant::now();
                rest = self.publish().map_or(RETRY, |()| start.elapsed().max(DEBOUNCE));
            }
        }
        if is_stale() { self.publish() } else { Ok(()) }
    }

    fn publish(&self) -> Result<()> {
        let stamps = stamps(&self.root);
        let write = || -> Result<_> {
            // An earlier labcheck's folder lacks the roster and the options, and is left as it is.
            if stamps[0].is_none() {
                return Ok(Default::default());
            }
            // The lock comes first, or a `grade` that ends now could have its reports replaced by older ones.
            let store = Store::for_reports(&self.root)?;
            let graded = Arc::new(Graded::read(&self.root, None)?);
            ClassReport::write(&graded, Writer::Review, &store).map(|it| (it.uploads, it.notices))
        };
        let written = write();
        let mut published = self.published();
        (published.stamps, published.error) =
            (Some(stamps), written.as_ref().err().map(|it| it.to_string()));
        (published.uploads, published.notices) = written?;
        Ok(())
    }
}
