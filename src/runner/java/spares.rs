//! Hosts that are started before their programs are known, so that no run waits for a JVM.
//!
//! Each serves one submission only. Its sandbox can read a folder of its own, which becomes that
//! submission's build folder.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use tempfile::TempDir;

use super::host::Host;
use super::runtime::Runtime;
use crate::error::Result;
use crate::lab::Limits;
use crate::runner::sandbox::{Confinement, Policy, Sandbox};
use crate::runner::scratch::private_folder;

/// All that decides what a spare is like.
#[derive(Clone, Debug)]
pub struct Order {
    pub confinement: Confinement,
    /// Without the build's folder.
    pub policy: Policy,
    /// The lab's own limits, without the JVM's extra room.
    pub limits: Limits,
    pub runtime: Runtime,
}

pub struct Spare {
    /// Declared before `sandbox`, so that it is dropped first.
    pub host: Host,
    pub sandbox: Sandbox,
    pub folder: TempDir,
}

/// Past this many, the oldest is dropped: it is likely for a lab or limits that are no longer in
/// use.
const MAX_SPARES: usize = 64;

/// The spares, each by its order. A confined JVM waits for labcheck's leave to start a thread, so
/// each is started by a thread of labcheck's that answers it.
#[derive(Default)]
pub struct Spares(Mutex<Vec<(String, JoinHandle<Result<Spare>>)>>);

impl Spares {
    /// Takes a spare, which may still be starting, or else starts one. With `replace`, another is
    /// started for the next program once this one is taken.
    pub fn order(&self, order: &Order, replace: bool) -> Ordered<'_> {
        let key = format!("{order:?}");
        let kept = self.pool().extract_if(.., |(other, _)| *other == key).next();
        let starting = Some(kept.map_or_else(|| start(order), |(_, starting)| starting));
        Ordered { spares: self, next: replace.then(|| order.clone()), key, starting }
    }

    fn pool(&self) -> MutexGuard<'_, Vec<(String, JoinHandle<Result<Spare>>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, key: String, starting: JoinHandle<Result<Spare>>) {
        let mut pool = self.pool();
        pool.push((key, starting));
        if pool.len() > MAX_SPARES {
            drop(pool.remove(0).1.join());
        }
    }
}

impl Drop for Spares {
    fn drop(&mut self) {
        self.pool().drain(..).for_each(|(_, starting)| drop(starting.join()));
    }
}

/// A spare that is reserved for one program. If it is dropped untaken, it goes back to the pool.
pub struct Ordered<'a> {
    spares: &'a Spares,
    key: String,
    starting: Option<JoinHandle<Result<Spare>>>,
    next: Option<Order>,
}

impl Ordered<'_> {
    /// `None` if it failed to start. The caller's own attempt then says why.
    pub fn take(mut self) -> Option<Spare> {
        let spare = self.starting.take()?.join().ok()?.ok();
        self.starting = self.next.as_ref().map(start);
        spare
    }
}

impl Drop for Ordered<'_> {
    fn drop(&mut self) {
        if let Some(starting) = self.starting.take() {
            self.spares.keep(std::mem::take(&mut self.key), starting);
        }
    }
}

fn start(order: &Order) -> JoinHandle<Result<Spare>> {
    let Order { confinement, mut policy, limits, runtime } = order.clone();
    thread::spawn(move || {
        let folder = private_folder()?;
        policy.readable.push(folder.path().into());
        let sandbox = Sandbox::new(confinement, policy)?;
        let host = super::host(&runtime, limits, &sandbox).started(&sandbox)?;
        Ok(Spare { host, sandbox, folder })
    })
}
