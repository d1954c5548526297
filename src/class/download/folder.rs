//! A class with one folder, file or archive per student, such as a folder of cloned repositories.

use std::collections::HashMap;

use super::{Entry, Found, Layout, Listing, shared_prefix};
use crate::error::Result;

/// False for what instructors keep beside the work: hidden files, sheets and a README.
pub fn may_be_work(entry: &Entry) -> bool {
    let name = entry.name.to_lowercase();
    let sheet = [".csv", ".tsv", ".xls", ".xlsx", ".ods"].iter().any(|end| name.ends_with(end));
    let readme = name.split('.').next() == Some("readme");
    !name.starts_with('.') && (entry.is_folder || !(sheet || readme))
}

pub fn read(listing: &Listing) -> Result<(Layout, Found)> {
    let mut found = Found::default();
    let (work, strays): (Vec<_>, Vec<_>) = listing.entries.iter().partition(|e| may_be_work(e));
    found.strays.extend(strays.iter().map(|entry| entry.name.clone()));
    let clones: Vec<&str> = work
        .iter()
        .filter(|entry| listing.tree.has_child(entry, ".git"))
        .map(|entry| entry.name.as_str())
        .collect();
    // A classroom names each repository `<assignment>-<login>`.
    let assignment = shared_prefix(clones.iter().copied(), '-');
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for entry in &work {
        *uses.entry(stem(entry)).or_default() += 1;
        *uses.entry(&entry.name).or_default() += usize::from(stem(entry) != entry.name);
    }
    for entry in &work {
        let shared = uses[stem(entry)] > 1;
        let id = if shared { &entry.name } else { stem(entry) };
        let student = found.attempt(id, &entry.name, id);
        if shared {
            student.attention.push(format!(
                "Another entry is also called {}. Each has a row of its own.",
                stem(entry)
            ));
        }
        student.aliases.extend(id.strip_prefix(assignment).map(String::from));
        match listing.tree.on_disk(entry) {
            Some(path) => student.work.in_place = Some(path.to_path_buf()),
            None if entry.is_folder => listing.take_folder(entry, student)?,
            None => student.take(&entry.name, entry),
        }
    }
    Ok((if clones.len() * 2 > work.len() { Layout::Repositories } else { Layout::Folder }, found))
}

fn stem(entry: &Entry) -> &str {
    match entry.name.strip_suffix(".tar.gz") {
        _ if entry.is_folder => &entry.name,
        Some(stem) => stem,
        None => crate::text::file_stem(&entry.name),
    }
}
