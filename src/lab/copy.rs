//! A lab as the files of one folder that needs nothing outside itself.

use std::collections::BTreeMap;

use serde::Serialize;
use toml::{Table, Value};

use super::spec::CaseSpec;
use super::{
    Boundaries, CallSpec, Case, CheckSpec, Content, Exercise, Lab, Recorded, ResultSpec, Spec,
    Stored, spec,
};
use crate::error::{Error, Result};
use crate::judge::results::Results;

type Files = BTreeMap<String, Vec<u8>>;

impl Lab {
    /// The lab's files, by `/`-separated path. Opening them gives the same checks, whatever their
    /// folder is named.
    pub fn to_files(&self) -> Result<Files> {
        let mut files = Files::new();
        if self.spec.exercises.is_empty() {
            let exercise = &self.exercises[0];
            let spec = Spec { seed: Some(self.seed), ..exercise.spec.clone() };
            add_exercise(&Exercise { spec, ..exercise.clone() }, "", &mut files)?;
            return Ok(files);
        }
        let mut spec = self.spec.clone();
        spec.exercises.clear();
        for exercise in &self.exercises {
            let folder = folder_for(exercise);
            add_exercise(exercise, &format!("{folder}/"), &mut files)?;
            spec.exercises.push(format!("./{folder}"));
        }
        add_spec(&self.name, spec, &self.files, "", &mut files)?;
        Ok(files)
    }
}

/// An exercise's folder in the copy. The prefix avoids a clash with folders that `lab.toml` names.
fn folder_for(exercise: &Exercise) -> String {
    format!("exercise-{}", exercise.name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-"))
}

fn add_exercise(exercise: &Exercise, folder: &str, files: &mut Files) -> Result<()> {
    let mut spec = Spec { extends: None, snapshots: None, ..exercise.spec.clone() };
    for case in &exercise.cases {
        files.insert(format!("{folder}cases/{}.in", case.name), case.input_bytes());
    }
    let mut add =
        |path: String, text: String| files.insert(folder.to_string() + &path, text.into());
    spec.cases.clear();
    spec.calls.iter_mut().for_each(|calls| calls.retain(|_, call| call.has_settings()));
    for case in &exercise.cases {
        for (output, snapshot) in &case.snapshots {
            add(format!("snapshots/{}", case.snapshot_name(output)), snapshot.to_file());
        }
        spec.cases.insert(case.name.clone(), case.spec.clone());
    }
    for (index, run) in exercise.recorded.iter().flatten().enumerate() {
        add(Recorded::path(index), run.to_file());
    }
    if let Some(recording) = exercise.contract.as_ref().and_then(|it| it.recording.as_ref()) {
        add(crate::calls::Recording::PATH.into(), recording.to_file());
    }
    // The copy has snapshots in place of answer files.
    let cases = exercise.cases.iter().map(|case| Case { answer_file: None, ..case.clone() });
    let copy = Exercise { cases: cases.collect(), ..exercise.clone() };
    if let Some(results) = &exercise.results {
        add(
            format!("snapshots/{}", Results::FILE),
            Stored::new(results.content.clone(), &copy).to_file(),
        );
    }
    if let Some(boundaries) = &exercise.boundaries {
        add(
            format!("snapshots/{}", Boundaries::FILE),
            Stored::new(boundaries.content.clone(), &copy).to_file(),
        );
    }
    spec.recorded = exercise.recorded.as_ref().map(Vec::len);
    spec.builds_on = None;
    if let Some(base) = &exercise.base {
        let (up, name) = (if folder.is_empty() { "." } else { ".." }, folder_for(base));
        add_exercise(base, &format!("{name}/"), files)?;
        spec.builds_on = Some(format!("{up}/{name}"));
    }
    add_spec(&exercise.name, spec, &exercise.files, folder, files)
}

fn add_spec(name: &str, spec: Spec, named: &Files, folder: &str, files: &mut Files) -> Result<()> {
    let spec = Spec { format: Some(spec::FORMAT), name: Some(name.into()), ..spec };
    let mut table = table_of(&spec)?;
    let (check, case) = (table_of(&CheckSpec::default())?, table_of(&CaseSpec::default())?);
    let checks = table.get_mut("check").and_then(Value::as_array_mut).into_iter().flatten();
    checks.filter_map(Value::as_table_mut).for_each(|table| drop_defaults(table, &check));
    if let Some(Value::Table(cases)) = table.get_mut("cases") {
        cases.retain(|_, table| {
            table.as_table_mut().is_some_and(|table| {
                drop_defaults(table, &case);
                !table.is_empty()
            })
        });
    }
    for (key, usual) in
        [("calls", table_of(&CallSpec::default())?), ("results", table_of(&ResultSpec::default())?)]
    {
        let tables = table.get_mut(key).and_then(Value::as_table_mut).into_iter().flatten();
        tables.filter_map(|(_, it)| it.as_table_mut()).for_each(|it| drop_defaults(it, &usual));
    }
    drop_defaults(&mut table, &table_of(&Spec::default())?);
    table.iter_mut().for_each(|(_, value)| bring_inside(value, named));
    files.extend(
        named.iter().map(|(path, bytes)| (folder.to_string() + &path_in_copy(path), bytes.clone())),
    );
    files.insert(format!("{folder}lab.toml"), table.to_string().into());
    Ok(())
}

fn table_of(value: &impl Serialize) -> Result<Table> {
    Table::try_from(value).map_err(|error| Error::Internal(error.to_string()))
}

fn drop_defaults(table: &mut Table, defaults: &Table) {
    table.retain(|key, value| defaults.get(key) != Some(value));
}

/// Rewrites each string that names a file or folder outside the lab, to its path in the copy.
fn bring_inside(value: &mut Value, named: &Files) {
    match value {
        Value::String(name) if leads_outside(name) => {
            let folder = format!("{}/", name.trim_end_matches('/'));
            if named.keys().any(|path| path == name || path.starts_with(&folder)) {
                *name = path_in_copy(name);
            }
        }
        Value::Array(values) => values.iter_mut().for_each(|value| bring_inside(value, named)),
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| bring_inside(value, named)),
        _ => {}
    }
}

fn leads_outside(path: &str) -> bool {
    path.starts_with('/') || path.contains([':', '\\']) || path.split('/').any(|part| part == "..")
}

/// What lies outside the lab's folder goes under `shared/`: `../a/b.py` becomes `shared/a/b.py`.
fn path_in_copy(path: &str) -> String {
    let parts = path.split(['/', '\\', ':']).filter(|part| !["", ".", ".."].contains(part));
    let plain = parts.collect::<Vec<_>>().join("/");
    if leads_outside(path) { format!("shared/{plain}") } else { plain }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_each_built_in_lab_has_its_checks_cases_and_files() {
        for name in crate::lab::built_in_names() {
            let (lab, folder) = (Lab::open(&name).unwrap(), tempfile::tempdir().unwrap());
            for (path, bytes) in lab.to_files().unwrap() {
                let file = folder.path().join(path);
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(file, bytes).unwrap();
            }
            let copy = Lab::open(folder.path().to_str().unwrap()).unwrap();
            let essence = |lab: &Lab| {
                let checks = lab.checks().map(|(id, check)| format!("{id} {}", check.points));
                let of_exercises = lab.exercises.iter().map(|exercise| {
                    let mut files: Vec<_> = exercise.files.values().collect();
                    files.sort();
                    format!("{:?} {files:?} {}", exercise.cases, exercise.base.is_some())
                });
                checks.chain(of_exercises).collect::<Vec<_>>()
            };
            assert!(essence(&copy) == essence(&lab), "{name}");
        }
    }
}
