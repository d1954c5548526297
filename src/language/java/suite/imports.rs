//! Sorts a suite's imports into those of a library and those of the student's classes.

use std::collections::BTreeSet;

use crate::submission::Scanned;

/// An import that starts with one of these is never of a student's class.
const LIBRARY_PREFIXES: [&str; 7] =
    ["java.", "javax.", "jdk.", "junit.", "org.junit.", "org.hamcrest.", "org.opentest4j."];
/// Two packages are not related just because they start with the same one of these.
const TOP_LEVEL_DOMAINS: [&str; 5] = ["com", "edu", "io", "net", "org"];

/// The packages in the lab's jars.
pub type Packages = BTreeSet<String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    pub package: String,
    /// A class and perhaps its member, of which the last may be `*`.
    names: Vec<String>,
    is_static: bool,
}

impl Import {
    pub fn all_in(file: &Scanned) -> Vec<Import> {
        let starts = (0..file.tokens.len()).filter(|&at| file.tokens[at] == "import");
        let read = |at: usize| {
            let words = file.tokens[at + 1..].iter().take_while(|word| *word != ";");
            let mut names: Vec<String> = words.filter(|word| *word != ".").cloned().collect();
            let is_static = names.first()? == "static";
            names.drain(..usize::from(is_static));
            let is_class = |name: &String| name == "*" || name.starts_with(char::is_uppercase);
            let class = names.iter().position(is_class).unwrap_or(names.len().checked_sub(1)?);
            let package = names.drain(..class).collect::<Vec<_>>().join(".");
            (!package.is_empty()).then_some(Import { package, names, is_static })
        };
        starts.filter_map(read).collect()
    }

    pub fn is_of_library(&self, jars: &Packages) -> bool {
        let package = format!("{}.", self.package);
        jars.contains(&self.package)
            || LIBRARY_PREFIXES.iter().any(|known| package.starts_with(known))
    }

    pub fn names(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    /// Whether it is a wildcard import that could supply a class, or with `is_member` a member.
    pub fn may_bring(&self, is_member: bool) -> bool {
        self.names("*") && (self.is_static || !is_member)
    }
}

/// The imports in `labs` that nothing here supplies, and that show no sign of being the student's.
pub fn foreign_imports(labs: &[Scanned], own: &[&Scanned], jars: &Packages) -> Vec<Import> {
    let files = || labs.iter().chain(own.iter().copied());
    let declared: BTreeSet<&str> = files().flat_map(Scanned::top_types).collect();
    let mut imports: Vec<Import> = labs.iter().flat_map(Import::all_in).collect();
    imports.retain(|import| !import.is_of_library(jars));
    let found = imports.iter().filter(|import| declared.contains(&*import.names[0]));
    let mut near: Packages = found.map(|import| import.package.clone()).collect();
    near.extend(files().map(Scanned::package));
    let family = family_of(&labs[0].package());
    imports.retain(|it| !near.contains(&it.package) && family_of(&it.package) != family);
    imports
}

/// `shop` for `shop.tests`, and `edu.ics211` for `edu.ics211.h07`.
fn family_of(package: &str) -> String {
    let parts: Vec<&str> = package.split('.').collect();
    let length = 1 + usize::from(TOP_LEVEL_DOMAINS.contains(&parts[0]));
    parts[..length.min(parts.len())].join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_package_that_nothing_ties_to_the_course_is_foreign() {
        let suite = "package edu.cs1.tests; import edu.cs1.Fee; import shop.Cart; import shop.Item; \
                     import java.util.*; import lib.Mark; import edu.other.*; \
                     import static org.fluent.Checks.that; class T {}";
        let (labs, own) =
            ([Scanned::new("T.java", suite.as_bytes())], Scanned::new("A.java", b"class Cart {}"));
        let foreign = foreign_imports(&labs, &[&own], &["lib".into()].into());
        let packages: Vec<&str> = foreign.iter().map(|it| &*it.package).collect();
        assert_eq!(packages, ["edu.other", "org.fluent"]);
    }
}
