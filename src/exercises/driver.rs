//! The referee's side of the line protocol that the `stack` and `war` drivers speak.

use crate::judge::{Fault, Run};

pub enum Reply {
    Value(String),
    /// `threw NAME FILE:LINE`, where the place may be missing.
    Threw {
        name: String,
        place: Option<(String, usize)>,
    },
    /// The program ended or crashed in the middle of the call.
    Nothing,
}

impl Reply {
    pub fn read(run: &mut Run) -> Reply {
        let Some(line) = run.read_line() else { return Reply::Nothing };
        let Some(thrown) = line.strip_prefix("threw ") else { return Reply::Value(line) };
        let (name, place) = thrown.split_once(' ').unwrap_or((thrown, ""));
        let place = place.rsplit_once(':');
        let place = place.and_then(|(file, line)| Some((file.into(), line.parse().ok()?)));
        Reply::Threw { name: name.into(), place }
    }

    /// The fault in giving this reply to `call`, which should have done what `should` says.
    /// A crash or a limit gives none, since labcheck charges those itself.
    pub fn fault(self, run: &mut Run, check: &str, call: &str, should: &str) -> Option<Fault> {
        let fault = |cause: &str, did: &str| {
            Fault::new(
                check,
                format!("{call} {cause}"),
                format!("{call} {did}; it should {should}"),
            )
        };
        match self {
            Reply::Value(value) => {
                let value = crate::text::clip(&value, 80);
                Some(fault("returns the wrong value", &format!("returned {value}")))
            }
            Reply::Threw { name, place } => {
                let fault = fault(&format!("throws {name}"), &format!("threw {name}"));
                Some(match place {
                    Some((file, line)) => fault.in_source(&file, line),
                    None => fault,
                })
            }
            Reply::Nothing => {
                run.finish();
                (!run.cut_off()).then(|| fault("ends the program", "ended the whole program"))
            }
        }
    }
}
