//! The bans and requirements of `uses`, when `only_in_method` limits them to some methods and
//! their helpers.

use super::{Fault, File, declarations, uses};
use crate::error::Result;
use crate::judge::source::Rules;
use crate::judge::source::reach::{Program, Routine};
use crate::judge::source::recursion::Calls;
use crate::language::Language;

#[derive(Default)]
pub struct Found {
    pub faults: Vec<Fault>,
    /// Rules that are kept or broken depending on where a call goes, which syntax does not tell.
    pub doubts: Vec<Fault>,
}

pub fn judge(rules: &Rules, language: Language, files: &[File]) -> Result<Found> {
    let program = Program::new(language, files.iter().map(|it| (it.path, &it.syntax, &it.facts)));
    let mut found = Found::default();
    for name in &rules.only_in_method {
        let methods = program.find(name, |it| files[it.file].judges(it.bytes.start));
        if methods.is_empty() {
            found.faults.push(declarations::no_method(name, files));
            continue;
        }
        let faults = |follow| {
            let reached = program.reach(&methods, follow);
            faults_in(rules, language, files, name, reached.split_at(methods.len()))
        };
        let (certain, possible) = (faults(Calls::Certain)?, faults(Calls::Possible)?);
        // A rule is broken only if it is broken whichever way the uncertain calls go.
        let is_in = |all: &[Fault], fault: &Fault| all.iter().any(|it| it.cause == fault.cause);
        let (in_both, unmet): (Vec<_>, Vec<_>) =
            certain.into_iter().partition(|fault| is_in(&possible, fault));
        found.doubts.extend(possible.into_iter().filter(|it| !is_in(&in_both, it)).chain(unmet));
        found.faults.extend(in_both);
    }
    Ok(found)
}

fn faults_in(
    rules: &Rules,
    language: Language,
    files: &[File],
    name: &str,
    (own, helpers): (&[&Routine], &[&Routine]),
) -> Result<Vec<Fault>> {
    let holds =
        |it: &Routine, file: usize, byte: usize| it.file == file && it.bytes.contains(&byte);
    let judges = |file: usize, byte: usize| {
        files[file].judges(byte) && own.iter().chain(helpers).any(|it| holds(it, file, byte))
    };
    let part = uses::Part { method: Some(name), judges: &judges };
    let mut faults = uses::faults(rules, language, files, part)?;
    for place in faults.iter_mut().flat_map(|fault| &mut fault.places) {
        let around = |it: &&&Routine| holds(it, place.file, place.byte);
        if let (None, Some(helper)) = (own.iter().find(around), helpers.iter().find(around)) {
            place.note += &format!(", and `{name}` leads to `{}`", helper.title());
        }
    }
    Ok(faults)
}
