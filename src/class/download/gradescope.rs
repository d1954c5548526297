//! Gradescope: a folder per submission, and `submission_metadata.yml` to say whose each is.

use std::collections::BTreeMap;

use yaml_rust2::{Yaml, YamlLoader};

use super::{Found, Listing};
use crate::class::Moment;
use crate::error::{Error, Result};
use crate::text;

const METADATA: &str = "submission_metadata.yml";

pub fn read(listing: &Listing) -> Result<Found> {
    let mut found = Found::default();
    let mut entries: BTreeMap<&str, _> =
        listing.entries.iter().map(|entry| (entry.name.as_str(), entry)).collect();
    let Some(metadata) = entries.remove(METADATA) else { return Ok(found) };
    let documents = YamlLoader::load_from_str(&text::decode(&listing.tree.read(metadata)?))
        .map_err(|error| Error::Usage(format!("{METADATA} is damaged: {error}")))?;
    let records = documents.first().and_then(Yaml::as_hash);
    let records = records.ok_or_else(|| Error::Usage(format!("{METADATA} lists no submission")))?;
    for (key, record) in records {
        let key = scalar(key);
        let Some(submitters) = record[":submitters"].as_vec().filter(|all| !all.is_empty()) else {
            continue;
        };
        let entry = entries.remove(key.as_str());
        for submitter in submitters {
            let [name, email, sid] = [":name", ":email", ":sid"].map(|key| scalar(&submitter[key]));
            // Names can be shared, so a submitter with no other id goes by the submission's.
            let last_resort = format!("{name} {key}");
            let id = [&sid, &email].into_iter().find(|id| !id.is_empty()).unwrap_or(&last_resort);
            let student = found.attempt(id, &key, if name.is_empty() { id } else { &name });
            student.aliases.push(email.clone());
            student.joint_submission = (submitters.len() > 1).then(|| key.clone());
            student.handed_in = Moment::parse(&scalar(&record[":created_at"]));
            match entry {
                Some(entry) if entry.is_folder => listing.take_folder(entry, student)?,
                Some(entry) => student.take(&entry.name, entry),
                None => {}
            }
        }
    }
    found.strays.extend(entries.into_keys().map(String::from));
    Ok(found)
}

fn scalar(value: &Yaml) -> String {
    match value {
        Yaml::String(text) | Yaml::Real(text) => text.clone(),
        Yaml::Integer(number) => number.to_string(),
        _ => String::new(),
    }
}
