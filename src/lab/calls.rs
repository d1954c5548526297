//! `[calls]` as it is written, and the contract and checks that are made from it and the reference.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::generate::Value;
use super::mistakes::Mistakes;
use super::{Check, CheckSpec, Decider, Folder, Spec};
use crate::calls::{Contract, Recording};
use crate::error::Result;
use crate::result::{Kind, Points};

#[cfg(feature = "cli")]
mod reference;

/// The id of the check that fails when a name is nearly, but not exactly, the one asked for.
pub const NAMES: &str = "names";
/// The check of the words in what is printed, and in what `toString` returns.
pub const WORDING: &str = "wording";

/// The tables of `[calls]`, by their checks' ids.
pub type Calls = BTreeMap<String, CallSpec>;

/// More about one function, constructor or method. `names` and `wording` can be given points too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CallSpec {
    /// Calls in the reference's language. Each is always tried, and shows the arguments' shape.
    pub examples: Vec<String>,
    /// What must hold of the arguments, in the reference's language, over the parameters' names.
    pub valid: Option<String>,
    /// What a parameter may be or hold, by its name, as in `[generate]`.
    pub values: BTreeMap<String, Value>,
    /// It is the reference's own helper, which students need not have.
    pub skip: bool,
    pub title: Option<String>,
    /// The default is 1.
    #[cfg_attr(feature = "cli", schemars(with = "Option<f64>"))]
    pub points: Option<Points>,
    /// Shown when the check fails.
    pub hint: Option<String>,
    /// Students learn whether it passed, and nothing else.
    pub hidden: bool,
    /// Set by `labcheck starter`: why this copy of the lab cannot judge the check.
    pub withheld: Option<String>,
}

impl CallSpec {
    /// Whether any key differs from its default.
    pub fn has_settings(&self) -> bool {
        format!("{self:?}") != format!("{:?}", CallSpec::default())
    }
}

/// The lab's contract, read from the reference or, in a starter, from the recorded answers.
#[cfg_attr(not(feature = "cli"), allow(unused_variables, reason = "only the command reads source"))]
pub fn load(
    spec: &Spec,
    files: &BTreeMap<String, Vec<u8>>,
    folder: &Folder,
    mistakes: &mut Mistakes,
) -> Result<Option<Contract>> {
    let Some(calls) = &spec.calls else { return Ok(None) };
    let problem = match (&spec.reference, folder.read(Recording::PATH)) {
        #[cfg(feature = "cli")]
        (Some(name), _) => {
            let read = |path: &String| {
                Some((
                    crate::text::file_name(path).into(),
                    crate::text::decode(files.get(path)?).into_owned(),
                ))
            };
            let support: Vec<_> = spec.program.support.iter().filter_map(read).collect();
            return reference::contract_of(
                &reference::files(name, spec, files),
                &support,
                calls,
                mistakes,
            );
        }

        (_, Ok(bytes)) => match Recording::parse(&bytes) {
            Ok(recording) => return Ok(Some(contract_from(recording))),
            Err(why) => format!("{} cannot be read: {why}", Recording::PATH),
        },
        (None, _) => "`[calls]` needs a `reference`, whose functions it calls".into(),
        #[cfg(not(feature = "cli"))]
        (Some(_), _) => {
            "`cargo test` needs the recorded answers that `labcheck starter` writes".into()
        }
    };
    mistakes.at("calls", problem);
    Ok(None)
}

fn contract_from(recording: Recording) -> Contract {
    let interface = recording.interface.clone();
    let guides = interface.callables.iter().map(|it| vec![Default::default(); it.parameters.len()]);
    Contract {
        language: recording.language,
        guides: guides.collect(),
        valid: vec![None; interface.callables.len()],
        examples: Vec::new(),
        whole: interface.clone(),
        recording: Some(recording),
        interface,
    }
}

/// A check for each callable, in the reference's order, and then [`NAMES`] and [`WORDING`].
pub fn checks_of(contract: &Contract, calls: &Calls) -> Vec<Check> {
    let callables = &contract.interface.callables;
    let mut implied: Vec<(String, Kind, String)> = Vec::new();
    for callable in callables.iter().filter(|it| !it.is_supplied) {
        if implied.iter().all(|(id, ..)| *id != callable.id) {
            implied.push((
                callable.id.clone(),
                Kind::Logic,
                format!("`{}` does what it should", callable.id),
            ));
        }
    }
    implied.push((
        NAMES.into(),
        Kind::Source,
        "Everything has exactly the name that was asked for".into(),
    ));
    if callables.iter().any(|it| it.describes || it.prints) {
        implied.push((
            WORDING.into(),
            Kind::Wording,
            "Text is worded exactly as was asked for".into(),
        ));
    }
    let check = |(id, kind, title): (String, Kind, String)| {
        let CallSpec { title: own, points, hint, hidden, withheld, .. } =
            calls.get(&id).cloned().unwrap_or_default();
        let usual = CheckSpec::default();
        let (title, points) = (own.unwrap_or(title), points.unwrap_or(usual.points));
        let spec = CheckSpec { id, title, kind, points, hint, hidden, withheld, ..usual };
        Check { decider: Decider::Calls, ..Check::new(spec, None) }
    };
    implied.into_iter().map(check).collect()
}
