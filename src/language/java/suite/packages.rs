//! Lets a suite see a student's classes, whichever packages the two are in.

use std::collections::BTreeSet;

use regex_lite::{Captures, Regex};

use super::imports::{Import, Packages};
use crate::submission::Scanned;

type Files = [(String, String)];

/// The student's files and then the lab's, ready to compile. They stay in their packages if the
/// lab's can see every class that they name, and are otherwise all moved into one. `others` are
/// files of the student's that may yet be needed.
pub fn bring_together(
    own: &Files,
    labs: &Files,
    others: &[&Scanned],
    jars: &Packages,
) -> Vec<(String, String)> {
    let scan = |files: &Files| -> Vec<Scanned> {
        files.iter().map(|(path, text)| Scanned::new(path, text.as_bytes())).collect()
    };
    let (own, labs) = (scan(own), scan(labs));
    let declared: BTreeSet<&str> = own.iter().flat_map(Scanned::top_types).collect();
    // A suite's helper class may have the name of one of the student's.
    let clashes: Vec<&str> =
        labs.iter().flat_map(Scanned::top_types).filter(|name| declared.contains(name)).collect();
    let renamed = labs.iter().map(|file| (file.path.clone(), renamed(&file.text, &clashes)));
    let mut files: Vec<_> =
        own.iter().map(|file| (file.path.clone(), file.text.clone())).chain(renamed).collect();

    let mut packages: BTreeSet<String> =
        own.iter().chain(others.iter().copied()).chain(&labs).map(Scanned::package).collect();
    let imports = labs.iter().flat_map(Import::all_in).filter(|it| !it.is_of_library(jars));
    let imported: Packages = imports.map(|import| import.package).collect();
    let held: BTreeSet<String> = own.iter().chain(&labs).map(Scanned::package).collect();
    let all_seen = labs.iter().all(|user| own.iter().chain(&labs).all(|file| sees(user, file)));
    if all_seen && imported.is_subset(&held) {
        return files;
    }
    packages.extend(imported);
    packages.remove("");
    // Reflection finds a class by the suite's name for it, but nothing can be imported from the
    // package with no name.
    let into = |target: &str| -> Vec<String> {
        files.iter().map(|(_, text)| moved(text, &packages, target)).collect()
    };
    let mut texts = into(&labs[0].package());
    let is_unimportable = |text: &String| {
        let file = Scanned::new("Any.java", text.as_bytes());
        let mut imports = file.statements("import");
        imports.any(|it| it.trim_start_matches("static").starts_with(char::is_uppercase))
    };
    if texts.iter().any(is_unimportable) {
        texts = into(packages.first().map_or("", String::as_str));
    }
    files.iter_mut().zip(texts).for_each(|(file, text)| file.1 = text);
    files
}

fn renamed(text: &str, names: &[&str]) -> String {
    if names.is_empty() {
        return text.into();
    }
    let names: Vec<String> = names.iter().map(|name| regex_lite::escape(name)).collect();
    pattern(&format!(r"\b({})\b", names.join("|"))).replace_all(text, "${1}_").into()
}

/// Whether `user` can name each class of `file` that it mentions.
fn sees(user: &Scanned, file: &Scanned) -> bool {
    let package = file.package();
    let is_imported = |class: &str| {
        !package.is_empty()
            && [class, "*"].iter().any(|it| user.text.contains(&format!("{package}.{it}")))
    };
    let mut named = file.top_types().filter(|class| user.mentions.contains(*class));
    package == user.package() || named.all(is_imported)
}

/// The text in the package `target`, with whatever it names in `packages` there too.
fn moved(text: &str, packages: &BTreeSet<String>, target: &str) -> String {
    let mut names: Vec<String> = packages.iter().map(|it| regex_lite::escape(it)).collect();
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    let any = names.join("|");
    let needless =
        pattern(&format!(r"\b(package[ \t]+[\w.]+|import[ \t]+({any})\.(\w+|\*))[ \t]*;"));
    let text = needless.replace_all(text, |found: &Captures| " ".repeat(found[0].len()));
    let (declaration, prefix) = match target {
        "" => Default::default(),
        _ => (format!("package {target};"), format!("{target}.")),
    };
    // A capital and then a small letter tell `shop.Cart` from a variable's `shop.LIMIT`.
    let qualified = pattern(&format!(r"(^|[^\w.])({any})\.([A-Z][A-Z0-9]*[a-z])"));
    declaration + &qualified.replace_all(&text, format!("${{1}}{prefix}${{3}}"))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("its names are escaped")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn together(own: &str, suite: &str) -> Vec<String> {
        let (own, labs) = ([("Cart.java".into(), own.into())], [("T.java".into(), suite.into())]);
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        bring_together(&own, &labs, &[], &Packages::new())
            .iter()
            .map(|(_, text)| words(text))
            .collect()
    }

    #[test]
    fn files_that_see_each_other_stay_as_they_are() {
        let files = ["package shop; class Cart {}", "import shop.*; class T { Cart c; }"];
        assert_eq!(together(files[0], files[1]), files);
    }

    #[test]
    fn the_students_classes_move_to_the_suites_package() {
        let suite =
            "package tests;\nimport shop.Cart;\nimport java.util.List; class T { shop.Cart c; }";
        assert_eq!(
            together("package mine; class Cart {}", suite),
            [
                "package tests; class Cart {}",
                "package tests; import java.util.List; class T { tests.Cart c; }"
            ]
        );
    }

    #[test]
    fn a_static_import_keeps_its_package_a_name() {
        let moved = together("class Cart {}", "import static shop.Cart.*; class T {}");
        assert_eq!(
            moved,
            ["package shop;class Cart {}", "package shop;import static shop.Cart.*; class T {}"]
        );
    }

    #[test]
    fn a_helper_gives_way_to_the_students_class_of_its_name() {
        let files = together("class Cart {} class Node {}", "class T { Node n; } class Node {}");
        assert_eq!(files[1], "class T { Node_ n; } class Node_ {}");
    }
}
