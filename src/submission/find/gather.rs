//! From a main file, the other files that it needs. Anything else is left out, so that a broken
//! scratch file or last week's homework cannot fail the build.

use std::collections::BTreeMap;

use super::scan::Scanned;
use crate::lab::Exercise;
use crate::language::Language;
use crate::submission::{Source, Submission};
use crate::text;

/// Data files beside a program are copied for its build up to this size.
const MOST_BESIDE_BYTES: usize = 4 << 20;

pub fn gather(
    main: &Scanned,
    all: &[Scanned],
    submission: &Submission,
    exercise: &Exercise,
) -> Source {
    let language = main.language.unwrap_or(Language::C);
    let driver = exercise.spec.driver.get(&language);
    let supplied = driver.iter().flat_map(|driver| {
        [&driver.main].into_iter().chain(&driver.support).chain(&driver.helpers)
    });
    let supplied: Vec<&str> = supplied.map(|name| text::file_name(name)).collect();
    let is_c = |language| matches!(language, None | Some(Language::C | Language::Cpp));
    let kin = all.iter().filter(|file| {
        file.language == main.language || (is_c(file.language) && is_c(main.language))
    });
    let (copies, mut others): (Vec<&Scanned>, Vec<&Scanned>) =
        kin.partition(|file| supplied.contains(&text::file_name(&file.path)));
    // Of two files that would do, the one nearer the main file is taken.
    others.sort_by_key(|file| {
        (file.folder() != main.folder(), !file.path.starts_with(main.folder()))
    });

    let mut files = vec![main];
    let mut next = 0;
    while let Some(&user) = files.get(next) {
        // A file that is named for what it declares goes before one that only holds a copy.
        for by_name in [true, false] {
            for &other in &others {
                if files.iter().all(|file| file.path != other.path)
                    && needs(user, other, &files, by_name)
                {
                    files.push(other);
                }
            }
        }
        next += 1;
    }

    let root = match language {
        Language::Python => main.folder(),
        Language::Rust => cargo_root(main, submission).unwrap_or(main.folder()),
        _ => "",
    };
    let is_data = |path: &str, bytes: &[u8]| {
        let name = text::file_name(path);
        // A Python file that names its encoding must keep its bytes.
        let is_encoded = bytes
            .split(|&byte| byte == b'\n')
            .take(2)
            .any(|line| text::decode(line).contains("coding"));
        let is_source = files.iter().any(|file| file.path == path)
            && !(language == Language::Python && is_encoded);
        !is_source
            && bytes.len() <= MOST_BESIDE_BYTES
            && name != "Cargo.lock"
            && !name.starts_with("rust-toolchain")
    };
    let beside: BTreeMap<String, Vec<u8>> = if language == Language::Java {
        let near = copies.iter().filter(|copy| copy.folder() == main.folder());
        near.map(|copy| (text::file_name(&copy.path).into(), copy.text.clone().into())).collect()
    } else {
        let data = submission.files.iter().filter(|(path, file)| is_data(path, &file.bytes));
        data.filter_map(|(path, file)| Some((path.strip_prefix(root)?.into(), file.bytes.clone())))
            .collect()
    };
    let is_included = |file: &&&Scanned| {
        file.language.is_none()
            || files
                .iter()
                .any(|user| user.includes().any(|name| name == text::file_name(&file.path)))
    };
    Source {
        language,
        included: files.iter().skip(1).filter(is_included).map(|file| file.path.clone()).collect(),
        files: files.iter().map(|file| (file.path.clone(), file.text.clone())).collect(),
        root: root.into(),
        beside,
    }
}

fn cargo_root<'a>(main: &'a Scanned, submission: &Submission) -> Option<&'a str> {
    let folders = main.path.rmatch_indices('/').map(|(at, _)| &main.path[..=at]).chain([""]);
    folders.into_iter().find(|folder| submission.files.contains_key(&format!("{folder}Cargo.toml")))
}

/// Whether `user` needs `other`, which is not among the `files` taken so far.
fn needs(user: &Scanned, other: &Scanned, files: &[&Scanned], by_name: bool) -> bool {
    let (name, stem) = (text::file_name(&other.path), text::file_stem(&other.path));
    match other.language {
        Some(Language::Java) => {
            let package = other.package();
            let imports: Vec<String> = user.statements("import").collect();
            let mut wanted = other
                .types()
                .filter(|&class| (class == stem) == by_name && user.mentions.contains(class));
            wanted.any(|class| {
                let visible =
                    match imports.iter().find(|import| import.ends_with(&format!(".{class}"))) {
                        Some(import) => *import == format!("{package}.{class}"),
                        None => {
                            package == user.package()
                                || (!package.is_empty()
                                    && user.text.contains(&format!("{package}.")))
                        }
                    };
                visible
                    && !files.iter().any(|file| {
                        file.package() == package && file.types().any(|taken| taken == class)
                    })
            })
        }
        Some(Language::Python) => other.path.starts_with(files[0].folder()) && imports(user, stem),
        Some(Language::Rust) => {
            let module = if stem == "mod" {
                text::file_name(other.folder().trim_end_matches('/'))
            } else {
                stem
            };
            let is_named = user.has(&["mod", module])
                || user.has(&["crate", ":", ":", module])
                || user.has(&["super", ":", ":", module]);
            let is_library = name == "lib.rs" && text::file_name(&user.path) == "main.rs";
            other.path.starts_with(files[0].folder()) && (is_named || is_library)
        }
        _ if by_name => {
            user.includes().any(|included| included == name)
                && files.iter().all(|file| text::file_name(&file.path) != name)
        }
        _ => {
            let defined = other.functions();
            let is_missing = |function: &&str| {
                user.mentions.contains(*function)
                    && files.iter().all(|file| !file.functions().contains(function))
            };
            let is_for_header = user.language.is_none() && text::file_stem(&user.path) == stem;
            other.language == files[0].language
                && !defined.contains("main")
                && (is_for_header || defined.iter().any(is_missing))
        }
    }
}

/// Whether a Python file imports this module.
pub fn imports(user: &Scanned, module: &str) -> bool {
    let is_import = |line: &&str| {
        line.trim_start().starts_with("import ") || line.trim_start().starts_with("from ")
    };
    let names = |line: &str| {
        line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == module)
    };
    user.mentions.contains(module) && user.text.lines().filter(is_import).any(names)
}
