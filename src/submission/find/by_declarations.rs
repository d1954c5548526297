//! Finds a student's classes and functions, for an exercise in which nothing runs their `main`.
//!
//! A file is known by what it declares, whatever its name. The one that declares most of what the
//! lab wants is the leader. Each other file joins it if it declares something still missing.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::gather::{distance, gather_all};
use super::{Fit, Scanned, fit, is_in_reference, loose_name};
use crate::lab::Exercise;
use crate::language::{Declared, Language};
use crate::submission::{Source, Submission};
use crate::text;

/// A file whose class has another name is recognised if it has this many of the reference's
/// methods.
const MIN_MATCHING_MEMBERS: usize = 2;

/// What the reference declares. A starter has no reference, so there the names come from the
/// recorded signatures and from what the suites mention.
#[derive(Default)]
struct Wanted {
    names: Declared,
    /// The names of the reference's files, as [`loose_name`] gives them.
    stems: BTreeSet<String>,
    packages: BTreeSet<String>,
    /// The names of the lab's test files, without their folders.
    suites: BTreeSet<String>,
    /// Every word in those test files. `None` if the lab has none.
    tested: Option<BTreeSet<String>>,
}

struct Candidate<'a> {
    file: &'a Scanned,
    declared: Declared,
    rank: Rank,
}

/// How well a file would do as the leader. The first field that differs decides. The file's name
/// goes before the counts, or an old draft would lead for having one function more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    exact_name: bool,
    has_wanted: bool,
    in_package: bool,
    like_name: bool,
    top: usize,
    members: usize,
    fit: Fit,
}

impl Wanted {
    fn of(exercise: &Exercise) -> Wanted {
        let mut wanted = Wanted::default();
        let scanned = |path: &String| Scanned::new(path, &exercise.files[path]);
        let suites = exercise.spec.check.iter().flat_map(|check| &check.suite);
        let is_source = |it: &&String| Language::is_source(it) && exercise.files.contains_key(*it);
        let suites = suites.flat_map(|suite| suite.files()).filter(is_source);
        let suites: Vec<Scanned> =
            suites.collect::<BTreeSet<_>>().into_iter().map(scanned).collect();
        wanted.suites.extend(suites.iter().map(|file| text::file_name(&file.path).into()));
        let mentions = suites.iter().flat_map(|file| file.mentions.iter().cloned());
        wanted.tested = (!suites.is_empty()).then(|| mentions.collect());
        wanted.packages.extend(suites.iter().map(Scanned::package));
        let paths = exercise.files.keys().filter(|path| is_in_reference(exercise, path));
        let reference: Vec<Scanned> =
            paths.filter(|it| Language::is_source(it)).map(scanned).collect();
        for file in
            reference.iter().filter(|file| !wanted.suites.contains(text::file_name(&file.path)))
        {
            let Declared { top, members } = file.declared();
            wanted.names.top.extend(top);
            wanted.names.members.extend(members);
            wanted.stems.insert(loose_name(&file.path));
            wanted.packages.insert(file.package());
        }
        for interface in
            exercise.contract.iter().filter(|_| reference.is_empty()).map(|it| &it.interface)
        {
            let (members, functions): (Vec<_>, Vec<_>) =
                interface.callables.iter().partition(|it| it.class.is_some());
            let classes = interface.classes.iter().map(|it| it.name.clone());
            wanted.stems.extend(classes.clone().map(|it| loose_name(&it)));
            wanted.names.top.extend(classes.chain(functions.iter().map(|it| it.name.clone())));
            wanted.names.members.extend(members.iter().map(|it| it.name.clone()));
        }
        for file in suites.iter().filter(|_| reference.is_empty()) {
            let own = file.declared().top;
            // `@Test` is JUnit's, though a student may well have a class of that name.
            let is_wanted = |word: &&String| !own.contains(*word) && !file.has(&["@", word]);
            wanted.names.top.extend(file.mentions.iter().filter(is_wanted).cloned());
        }
        wanted
    }

    fn candidate<'a>(&self, file: &'a Scanned, exercise: &Exercise) -> Candidate<'a> {
        let (fit, declared, package) = (fit(file, exercise), file.declared(), file.package());
        let (top, members) = self.overlap(&declared);
        let is_asked = exercise.spec.program.package.as_ref() == Some(&package);
        let rank = Rank {
            exact_name: fit.exact_name,
            has_wanted: top > 0,
            in_package: !package.is_empty() && (is_asked || self.packages.contains(&package)),
            like_name: self.has_name_of(file),
            top,
            members,
            fit,
        };
        Candidate { file, declared, rank }
    }

    /// How many wanted classes and functions a file declares, and then how many of their members.
    fn overlap(&self, declared: &Declared) -> (usize, usize) {
        let Declared { top, members } = &self.names;
        (declared.top.intersection(top).count(), declared.members.intersection(members).count())
    }

    fn has_name_of(&self, file: &Scanned) -> bool {
        self.stems.contains(&loose_name(&file.path))
            || self.names.top.contains(text::file_stem(&file.path))
    }

    fn recognises(&self, candidate: &Candidate) -> bool {
        let (top, members) = self.overlap(&candidate.declared);
        top > 0 || members >= MIN_MATCHING_MEMBERS || self.has_name_of(candidate.file)
    }

    /// Whether two files are different versions of the same work, with nothing to choose by.
    fn are_rivals(&self, one: &Candidate, other: &Candidate) -> bool {
        let [ones, others] = [one, other].map(|it| it.declared.top.intersection(&self.names.top));
        one.rank == other.rank
            && one.rank.has_wanted
            && ones.eq(others)
            && one.file.tokens != other.file.tokens
    }

    fn remove(&mut self, Candidate { file, declared, .. }: &Candidate) {
        self.names
            .top
            .retain(|name| !declared.top.contains(name) && name != text::file_stem(&file.path));
        self.names.members.retain(|name| !declared.members.contains(name));
        self.stems.remove(&loose_name(&file.path));
    }
}

pub fn find(
    all: &[Scanned],
    submission: &Submission,
    exercise: &Exercise,
    siblings: &[Exercise],
) -> Option<Source> {
    let (wanted, languages) = (Wanted::of(exercise), exercise.languages());
    let is_candidate = |file: &&Scanned| {
        file.language.is_some_and(|language| languages.contains(&language))
            && !wanted.suites.contains(text::file_name(&file.path))
    };
    let mut candidates: Vec<Candidate> =
        all.iter().filter(is_candidate).map(|file| wanted.candidate(file, exercise)).collect();
    candidates.sort_by_key(|it| (Reverse(it.rank), it.file.path.matches('/').count()));
    let (leader, rest) = candidates.split_first()?;
    // Among several exercises, a file that shows no sign of being this one's is another's.
    if siblings.len() > 1 && !wanted.recognises(leader) && leader.rank.fit == Fit::default() {
        return None;
    }
    let mut rest: Vec<&Candidate> =
        rest.iter().filter(|it| it.file.language == leader.file.language).collect();
    rest.sort_by_key(|it| distance(&leader.file.path, &it.file.path));
    let rivals = rest.iter().filter(|it| wanted.are_rivals(leader, it));
    let rivals = rivals.map(|it| it.file.path.clone()).collect();
    Some(Source {
        rivals,
        ..gather_all(files_with_leader(leader, &rest, wanted), all, submission, exercise)
    })
}

/// The leader, and each of the `rest` that has something that is still `lacking`.
fn files_with_leader<'a>(
    leader: &Candidate<'a>,
    rest: &[&Candidate<'a>],
    mut lacking: Wanted,
) -> Vec<&'a Scanned> {
    let mut files = vec![leader.file];
    lacking.remove(leader);
    // A `Node` in last week's folder is not this week's, though the reference has one too.
    let is_used =
        |name: &String| lacking.tested.as_ref().is_none_or(|tested| tested.contains(name));
    let is_near = |it: &&&Candidate| {
        it.file.folder() == leader.file.folder() || it.declared.top.iter().any(is_used)
    };
    let mut rest: Vec<&Candidate> = rest.iter().filter(is_near).copied().collect();
    // Files with a wanted class go first, so that a stray one cannot join by its methods' names.
    rest.sort_by_key(|it| !it.rank.has_wanted);
    for candidate in rest {
        if !lacking.names.top.is_empty() && lacking.recognises(candidate) {
            lacking.remove(candidate);
            files.push(candidate.file);
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::lab::Lab;
    use crate::submission::{Submission, find};

    const CART: &str = "class Cart { void add(Item item) {} int total() { return 0; } }";
    const COUPON: &str = "class Coupon { int share() { return 0; } boolean isValid() {} }";

    /// The files that are taken, for a lab whose reference has `Cart`, `Item`, `Coupon` and `Node`.
    fn taken(files: &[(&str, &str)]) -> Vec<String> {
        let (folder, mut submission) = (tempfile::tempdir().unwrap(), Submission::default());
        let spec = "reference = 'All.java'\n[[check]]\nid = 'a'\nsuite = { file = 'T.java' }";
        let reference = format!("{CART} {COUPON} class Item {{}} class Node {{}}");
        let suite = "class T { Cart a; Item b; Coupon c; @Test void t() {} }";
        for (name, text) in [("lab.toml", spec), ("All.java", &reference), ("T.java", suite)] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let lab = Lab::open(folder.path().to_str().unwrap()).unwrap();
        files.iter().for_each(|(path, text)| submission.add(path, &mut text.as_bytes(), false));
        let found = find(&submission, &lab.exercises[0], &[]).unwrap();
        assert_eq!(found.len(), 1);
        found[0].files.iter().map(|(path, _)| path.clone()).collect()
    }

    #[test]
    fn classes_that_do_not_name_each_other_are_taken_without_strays_or_copies() {
        let files = [
            ("src/Cart.java", CART),
            ("src/Cart_old.java", CART),
            ("src/Coupon.java", "class Coupon {}"),
            ("src/Main.java", "class Main { static void main(String[] a) { new Cart(); } }"),
            ("src/T.java", "class T {}"),
            ("src/parts/Item.java", "class Item {}"),
            ("week1/Node.java", "class Node {}"),
        ];
        assert_eq!(taken(&files), ["src/Cart.java", "src/Coupon.java", "src/parts/Item.java"]);
    }

    #[test]
    fn a_class_of_another_name_is_known_by_its_methods() {
        let misnamed = COUPON.replace("Coupon", "Voucher");
        let files = [("A.java", "class A {}"), ("B.java", &misnamed), ("Lab4.java", CART)];
        assert_eq!(taken(&files), ["Lab4.java", "B.java"]);
    }
}
