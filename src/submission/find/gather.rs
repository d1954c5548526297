//! From a main file, the other files that it seems to need. They are built first, so that a broken
//! scratch file or last week's homework cannot fail the build. The rest are tried if that fails.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::scan::Scanned;
use crate::lab::Exercise;
use crate::language::Language;
use crate::submission::{Source, Submission};
use crate::text;

/// Limits on the files that go with a program's main file, which are taken nearest first. They are
/// copied anew for each run in the plain way.
const MAX_GIVEN_BYTES: usize = 32 << 20;
const MAX_GIVEN_FILES: usize = 1000;
/// What compilers make. An old one must never stand in for the source.
const BUILT_EXTENSIONS: [&str; 5] = [".class", ".o", ".obj", ".exe", ".pyc"];

pub fn gather(
    main: &Scanned,
    all: &[Scanned],
    submission: &Submission,
    exercise: &Exercise,
) -> Source {
    gather_all(vec![main], all, submission, exercise)
}

/// Like [`gather`], from several files, of which the first is taken for the main one.
pub fn gather_all<'a>(
    mut files: Vec<&'a Scanned>,
    all: &'a [Scanned],
    submission: &Submission,
    exercise: &Exercise,
) -> Source {
    let main = files[0];
    let language = main.language.unwrap_or(Language::OF_HEADERS);
    let driver = exercise.spec.driver.get(&language);
    let supplied = driver.iter().flat_map(|driver| {
        [&driver.main].into_iter().chain(&driver.support).chain(&driver.helpers)
    });
    let supplied: Vec<&str> = supplied.map(|name| text::file_name(name)).collect();
    let same_language = all.iter().filter(|file| {
        file.language == main.language
            || (file.profile().uses_headers() && main.profile().uses_headers())
    });
    let (copies, mut others): (Vec<&Scanned>, Vec<&Scanned>) =
        same_language.partition(|file| supplied.contains(&text::file_name(&file.path)));
    // Of two files that would do, the one nearer the main file is taken.
    others.sort_by_key(|file| distance(&main.path, &file.path));

    let mut next = 0;
    while let Some(&user) = files.get(next) {
        // A file that is named for what it declares goes before one that only holds a copy.
        for by_name in [true, false] {
            for &other in &others {
                if files.iter().all(|file| file.path != other.path)
                    && other.profile().needs(user, other, &files, by_name)
                {
                    files.push(other);
                }
            }
        }
        next += 1;
    }

    let root = language.profile().root(main, submission);
    let texts = |files: &[&Scanned]| -> Vec<(String, String)> {
        files.iter().map(|file| (file.path.clone(), file.text.clone())).collect()
    };
    others.retain(|other| files.iter().all(|file| file.path != other.path));
    let copies = copies.iter().filter(|copy| copy.folder() == main.folder());
    Source {
        language,
        files: texts(&files),
        others: texts(&others),
        copies: copies.map(|it| (text::file_name(&it.path).into(), it.text.clone())).collect(),
        rivals: Vec::new(),
        root: root.into(),
        handed_in: handed_in(&main.path, submission),
    }
}

/// The files that go with the program whose main file this is.
pub fn handed_in(main: &str, submission: &Submission) -> BTreeMap<String, Arc<[u8]>> {
    let is_built = |path: &str| BUILT_EXTENSIONS.iter().any(|end| path.ends_with(end));
    let files = submission.files.iter().filter(|(path, _)| *path != main && !is_built(path));
    let mut files: Vec<_> = files.collect();
    files.sort_by_key(|(path, file)| (distance(main, path), file.bytes.len()));
    let mut room = MAX_GIVEN_BYTES;
    files.retain(|(_, file)| room.checked_sub(file.bytes.len()).map(|left| room = left).is_some());
    let files = files.into_iter().take(MAX_GIVEN_FILES).chain(submission.files.get_key_value(main));
    files.map(|(path, file)| (path.clone(), file.bytes[..].into())).collect()
}

/// How many folders lead up from the main file, and then down to the other.
pub fn distance(main: &str, path: &str) -> Option<(usize, usize)> {
    let down = |(up, folder)| Some((up, path.strip_prefix(folder)?.matches('/').count()));
    text::folders_above(main).enumerate().find_map(down)
}
