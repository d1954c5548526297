//! What `bless` learns from the reference and keeps beside the snapshots, and the checks it makes.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::mistakes::Mistakes;
use super::{CheckSpec, Exercise, Folder, Judge, Spec, WORDING};
use crate::judge::compare::WordingRule;
use crate::judge::results::{Learned, Results};
use crate::result::{Kind, Points};
use crate::text;

/// The version of these files that this release writes, and the newest that it reads.
const FORMAT: u32 = 1;

/// More about one result, by the id that `bless` lists. `wording` can be given points too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ResultSpec {
    /// What messages call it. With `-` for each space, this is also its check's id.
    pub name: Option<String>,
    pub title: Option<String>,
    /// The default is 1.
    #[cfg_attr(feature = "cli", schemars(with = "Option<f64>"))]
    pub points: Option<Points>,
    /// Shown when the check fails.
    pub hint: Option<String>,
    /// Students learn whether it passed, and nothing else.
    pub hidden: bool,
    /// It is not marked, and students need not print it.
    pub skip: bool,
    /// Set by `labcheck starter`: why this copy of the lab cannot judge the check.
    pub withheld: Option<String>,
}

/// The inputs on either side of each change in the reference's outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Boundaries {
    pub inputs: Vec<Vec<String>>,
}

/// Something that `bless` learns, and stores in a JSON file of its own.
pub trait Content: Serialize + DeserializeOwned {
    /// Its file's name in the folder of snapshots.
    const FILE: &str;
}

impl Content for Results {
    const FILE: &str = "results.json";
}

impl Content for Boundaries {
    const FILE: &str = "boundaries.json";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stored<T> {
    format: u32,
    /// See [`Exercise::fingerprint`].
    pub fingerprint: String,
    #[serde(flatten)]
    pub content: T,
}

impl<T: Content> Stored<T> {
    #[cfg(feature = "cli")]
    pub fn new(content: T, exercise: &Exercise) -> Stored<T> {
        Stored { format: FORMAT, fingerprint: exercise.fingerprint(), content }
    }

    #[cfg(feature = "cli")]
    pub fn to_file(&self) -> String {
        serde_json::to_string_pretty(self).expect("its keys are all text") + "\n"
    }

    pub(super) fn read(spec: &Spec, folder: &Folder, mistakes: &mut Mistakes) -> Option<Stored<T>> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = format!("{}/{}", spec.snapshots.as_deref().unwrap_or("snapshots"), T::FILE);
        let text = text::decode(&folder.read(&path).ok()?).into_owned();
        let mistake = match (serde_json::from_str(&text), serde_json::from_str(&text)) {
            (Ok(Version { format }), _) if format > FORMAT => {
                "comes from a newer labcheck; update labcheck".into()
            }
            (_, Ok(stored)) => return Some(stored),
            (_, Err(why)) => format!("is damaged: {why}. Delete it, and run `labcheck bless`"),
        };
        mistakes.at("snapshots", format!("{path} {mistake}"));
        None
    }
}

impl Spec {
    pub fn has_results(&self) -> bool {
        !self.compare.wording.is_exact()
    }

    pub fn has_boundaries(&self) -> bool {
        self.generate.as_ref().is_some_and(|it| it.boundaries.unwrap_or(self.has_results()))
    }
}

impl Exercise {
    /// A hash of all that results and boundaries are learned from. It is stored, so the way it is
    /// computed must never change. Carriage returns are left out, since git may add them.
    pub fn fingerprint(&self) -> String {
        let name = self.spec.reference.as_deref().unwrap_or_default().trim_end_matches('/');
        let is_reference = |path: &str| {
            path.strip_prefix(name).is_some_and(|it| it.is_empty() || it.starts_with('/'))
        };
        let reference = self.files.iter().filter(|(path, _)| is_reference(path));
        let mut bytes: Vec<u8> = reference.flat_map(|(_, bytes)| bytes).copied().collect();
        bytes.extend(self.spec.generate.iter().flat_map(|it| it.fingerprint().into_bytes()));
        for case in &self.cases {
            bytes.extend(case.fingerprint().bytes());
            let answer = case.answer_file.as_ref().and(case.snapshots.get(&None));
            bytes.extend(answer.iter().flat_map(|it| it.body.bytes()));
        }
        format!("{:016x}", text::hash(bytes.into_iter().filter(|&byte| byte != b'\r')))
    }

    /// Each file that `bless` must write again, and why.
    pub(super) fn outdated(&self) -> Vec<(&'static str, &'static str)> {
        let results = self.results.as_ref().map(|it| &it.fingerprint);
        let boundaries = self.boundaries.as_ref().map(|it| &it.fingerprint);
        let files = [
            (Results::FILE, self.spec.has_results(), results),
            (Boundaries::FILE, self.spec.has_boundaries(), boundaries),
        ];
        let problem = |(file, is_needed, stored): (_, bool, Option<&String>)| match stored {
            None if is_needed => Some((file, "is missing")),
            // A starter lacks the reference and the hidden cases, so its fingerprint never matches.
            Some(stored) if self.spec.recorded.is_none() && *stored != self.fingerprint() => {
                Some((file, "is from another reference, or other inputs"))
            }
            _ => None,
        };
        files.into_iter().filter_map(problem).collect()
    }
}

fn check_id(result: &Learned, specs: &BTreeMap<String, ResultSpec>) -> String {
    let name = specs.get(&result.id).and_then(|it| it.name.as_ref());
    name.map_or(result.id.clone(), |name| name.trim().replace(' ', "-"))
}

/// Gives each result the name that its author chose.
pub(super) fn rename(results: &mut Results, spec: &Spec) {
    for result in &mut results.results {
        result.own_name =
            spec.results.get(&result.id).and_then(|it| Some(it.name.as_ref()?.trim().into()));
    }
}

/// A check for each result, paired with the result's index. The `wording` check comes last, if
/// wording is marked.
pub(super) fn checks_of(
    spec: &Spec,
    results: &Results,
    has_cases: bool,
) -> Vec<(Option<usize>, CheckSpec)> {
    let check = |key: &str, id: String, usual: String| {
        let ResultSpec { title, points, hint, hidden, skip, withheld, .. } =
            spec.results.get(key).cloned().unwrap_or_default();
        let (title, points) = (title.unwrap_or(usual), points.unwrap_or(Points::whole(1)));
        (!skip).then(|| CheckSpec {
            id,
            title,
            points,
            hint,
            hidden,
            withheld,
            ..CheckSpec::default()
        })
    };
    let of_result = |(index, result): (usize, &Learned)| {
        Some((Some(index), check(&result.id, check_id(result, &spec.results), result.title())?))
    };
    let mut checks: Vec<_> = results.results.iter().enumerate().filter_map(of_result).collect();
    if spec.compare.wording == WordingRule::Marked {
        let judges = [(Judge::Cases, has_cases), (Judge::Generated, spec.generate.is_some())];
        let judged_by: Vec<Judge> = judges.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        let wording =
            check(WORDING, WORDING.into(), "The text is worded exactly as was asked for".into());
        checks.extend(wording.map(|it| (None, CheckSpec { kind: Kind::Wording, judged_by, ..it })));
    }
    checks
}
