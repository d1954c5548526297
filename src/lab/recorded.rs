//! The reference's output on a generated input, which a starter holds in place of the reference.

use super::Snapshot;
use crate::judge::Trial;
use crate::judge::compare::Printout;

#[derive(Clone, Debug)]
pub struct Recorded {
    pub trial: Trial,
    pub output: Printout,
    pub exit: i32,
}

impl Recorded {
    /// Where the snapshot of generated run `index`, from 0, is in an exercise's folder.
    pub fn path(index: usize) -> String {
        format!("snapshots/generated/{}.snap", index + 1)
    }

    pub fn parse(bytes: &[u8]) -> Result<Recorded, String> {
        let snapshot = Snapshot::parse(bytes)?;
        let described =
            snapshot.fingerprint.as_deref().and_then(|text| text.split_once(", exit status "));
        let (token, exit) = described
            .and_then(|(token, exit)| Some((token, exit.parse().ok()?)))
            .ok_or("its header does not say which run it is of")?;
        Ok(Recorded { trial: Trial::from_token(token)?, output: snapshot.printout(), exit })
    }

    pub fn to_file(&self) -> String {
        let described = format!("{}, exit status {}", self.trial.token(), self.exit);
        Snapshot::of(&self.output, Some(described)).to_file()
    }
}
