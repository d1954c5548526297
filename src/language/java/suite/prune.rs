//! Cuts from a suite what does not compile with one student's classes, and notes which tests that
//! costs.
//!
//! The member with the error is cut. If it is a helper, the next compilation finds its users, which
//! are cut for the same cause. So a missing `Coupon` takes the field `coupon`, the line of `setUp`
//! that fills it, and the two tests that read it, and leaves the other tests to run.

use std::collections::BTreeMap;
use std::ops::Range;

use super::CompileError;
use super::imports::{Import, Packages, foreign_imports};
use crate::error::Result;
use crate::judge::source::syntax::{Node, Syntax};
use crate::judge::unit_test::{TestEnding, TestRun};
use crate::language::Language;
use crate::language::java::test_names::{TEST_ANNOTATIONS, test_names};
use crate::submission::Scanned;

const TYPES: [&str; 4] =
    ["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"];
/// What JUnit calls by itself, so that no test of the class can do without it.
const FIXTURE_ANNOTATIONS: [&str; 13] = [
    "Before",
    "After",
    "BeforeClass",
    "AfterClass",
    "BeforeEach",
    "AfterEach",
    "BeforeAll",
    "AfterAll",
    "Parameters",
    "Rule",
    "ClassRule",
    "RegisterExtension",
    "Override",
];

pub struct Pruned {
    /// The test file and then its helpers, as far as they are left.
    pub files: Vec<(String, String)>,
    /// The tests that were cut.
    pub lost: Vec<TestRun>,
    /// Why each helper, field and class was cut, by its name.
    causes: BTreeMap<String, TestRun>,
    /// The lab's files as they were.
    originals: Vec<Scanned>,
    /// The imports that may be of a library that is not here.
    unavailable_imports: Vec<Import>,
    jars: Packages,
}

impl Pruned {
    /// `own` is all that the student handed in.
    pub fn new(files: Vec<(String, String)>, own: &[&Scanned], jars: &Packages) -> Pruned {
        let originals: Vec<_> =
            files.iter().map(|(name, text)| Scanned::new(name, text.as_bytes())).collect();
        let (unavailable_imports, jars) = (foreign_imports(&originals, own, jars), jars.clone());
        Pruned {
            files,
            lost: Vec::new(),
            causes: BTreeMap::new(),
            originals,
            unavailable_imports,
            jars,
        }
    }

    /// The name of the test file.
    pub fn name(&self) -> &str {
        &self.files[0].0
    }

    pub fn has_tests(&self) -> bool {
        !test_names(&self.files[0].1).is_empty()
    }

    /// If this message of JUnit's names a method that was cut, why it was cut.
    pub fn cause_named_in(&self, message: &str) -> Option<TestRun> {
        let is_named = |name: &str| message.contains(&format!("method [{name}"));
        self.causes.iter().find(|(name, _)| is_named(name)).map(|(_, cause)| cause.clone())
    }

    /// Says whether anything could be cut for these errors.
    pub fn cut(&mut self, errors: &[CompileError]) -> Result<bool> {
        let before = self.files.clone();
        for (index, (name, text)) in before.iter().enumerate() {
            let Some(syntax) = Syntax::parse(Language::Java, text.clone())? else { continue };
            if syntax.tree.root_node().has_error() {
                return Ok(false);
            }
            for error in errors.iter().filter(|error| error.file == *name) {
                let Some(place) = place_of(error, &syntax) else { continue };
                if let Some(import) = place.inside(&["import_declaration"]) {
                    let imports = Import::all_in(&Scanned::new(name, import.text().as_bytes()));
                    self.unavailable_imports
                        .extend(imports.into_iter().filter(|it| it.is_of_library(&self.jars)));
                }
                let cause = TestRun {
                    line: if index == 0 { error.line } else { 0 },
                    ..self.cause(error, place)
                };
                let follows_cut = error.is_of_member() && self.earlier_cause(error).is_some();
                for node in nodes_to_cut(place, follows_cut) {
                    self.remove(index, node, &cause);
                }
            }
        }
        Ok(self.files != before)
    }

    fn is_suite_class(&self, class: &str) -> bool {
        self.originals.iter().any(|file| file.types().any(|own| own == class))
    }

    /// If the name that this error misses was cut from the suite earlier, why it was cut. A name
    /// that was looked for in a student's class does not count, even if it is the same.
    fn earlier_cause(&self, error: &CompileError) -> Option<&TestRun> {
        let is_ours = error.owner().is_empty() || self.is_suite_class(error.owner());
        self.causes.get(error.missing_name().filter(|_| is_ours)?)
    }

    /// The absent library that could have had the name that this error misses.
    fn library_of(&self, error: &CompileError) -> Option<&str> {
        let is_bare = error.owner().is_empty() || self.is_suite_class(error.owner());
        let name = error.missing_name().filter(|_| is_bare && error.cause.is_none())?;
        let imports = || self.originals.iter().flat_map(Import::all_in);
        let is_named = imports().any(|import| import.names(name));
        let brings =
            |it: &&Import| it.names(name) || !is_named && it.may_bring(error.is_of_member());
        self.unavailable_imports.iter().find(brings).map(|import| &*import.package)
    }

    fn cause(&self, error: &CompileError, place: Node) -> TestRun {
        if let Some(earlier) = self.earlier_cause(error) {
            return earlier.clone();
        }
        let is_suite_class = |class: &str| self.is_suite_class(class);
        if let Some(library) = self.library_of(error) {
            let (message, library) = (error.for_student(is_suite_class), library.into());
            return TestRun { message, library, ..TestRun::new("", TestEnding::Unsure) };
        }
        // Only an import or a base class can bring a student's member under its bare name.
        let brings_members = |file: &Scanned| {
            let is_own =
                |it: &String| !["org.", "java.", "junit."].iter().any(|from| it.starts_with(from));
            let imports = file.statements("import");
            imports
                .filter_map(|it| it.strip_prefix("static").map(String::from))
                .any(|it| is_own(&it))
                || file.mentions.contains("extends")
        };
        let is_bare = error.is_of_member() && is_suite_class(error.owner());
        let is_annotation = place.role() == "name" && place.parent_kind().ends_with("annotation");
        if is_annotation || is_bare && !self.originals.iter().any(brings_members) {
            return TestRun { message: error.to_string(), ..TestRun::new("", TestEnding::Unsure) };
        }
        TestRun {
            message: error.for_student(is_suite_class),
            ..TestRun::new("", TestEnding::Missing)
        }
    }

    fn remove(&mut self, file: usize, node: Node, cause: &TestRun) {
        for test in node.descendants().filter(|it| is_test(*it)) {
            let name = test_name(test);
            if self.lost.iter().all(|run| run.name != name) {
                let is_off = annotations(test)
                    .any(|annotation| annotation == "Disabled" || annotation == "Ignore");
                let ending = if is_off { TestEnding::Disabled } else { cause.ending };
                self.lost.push(TestRun { name, ending, ..cause.clone() });
            }
        }
        for name in declared(node) {
            self.causes.entry(name.into()).or_insert_with(|| cause.clone());
        }
        blank(&mut self.files[file].1, node.bytes());
    }
}

/// The innermost node at the error. The line may have been rewritten before it was compiled, so
/// where the two differ at its start the place is counted from its end.
fn place_of<'a>(error: &CompileError, syntax: &'a Syntax) -> Option<Node<'a>> {
    let lines = syntax.text.split_inclusive('\n');
    let start: usize = lines.clone().take(error.line.checked_sub(1)?).map(str::len).sum();
    let line = lines.clone().nth(error.line - 1)?.trim_end();
    let after = error.quoted.trim_end().chars().count().checked_sub(error.column + 1);
    let at = after.and_then(|after| line.char_indices().nth_back(after));
    let indent = line.len() - line.trim_start().len();
    let at = start + at.map_or(indent, |(at, _)| at).max(indent);
    syntax.nodes().filter(|node| node.bytes().contains(&at)).last()
}

/// The nodes to cut for an error at this place. `follows_cut` says that the error is about a member
/// that was cut earlier.
fn nodes_to_cut(place: Node, follows_cut: bool) -> Vec<Node> {
    let around = || std::iter::once(place).chain(place.ancestors());
    let Some(member) = around().find(|node| is_member(*node)) else { return Vec::new() };
    let class = member.inside(&TYPES);
    let siblings = || member.parent().into_iter().flat_map(Node::named_children);
    let is_fixture = annotations(member)
        .any(|annotation| FIXTURE_ANNOTATIONS.contains(&annotation))
        || ["setUp", "tearDown"].contains(&member.field_text("name"))
        || !matches!(member.kind(), "method_declaration" | "field_declaration");
    if is_test(member) || TYPES.contains(&member.kind()) || member.kind() == "import_declaration" {
        return vec![member];
    } else if !is_fixture {
        // Cut every overload, so that no call silently resolves to another one.
        let is_namesake =
            |other: &Node| declared(*other).iter().any(|it| declared(member).contains(it));
        return siblings().filter(is_namesake).collect();
    }
    let body = member.field("body").map(Node::bytes);
    let statement = around().find(|node| node.parent().map(Node::bytes) == body);
    let Some(statement) = statement.filter(|_| member.kind() == "method_declaration") else {
        return class.into_iter().collect();
    };
    // A statement that sets up fields costs only the tests that use those fields.
    let target = statement.child("assignment_expression").and_then(|it| it.field("left"));
    let words: Vec<&str> = target.unwrap_or(statement).descendants().map(Node::text).collect();
    let is_set_up = |field: &Node| {
        field.kind() == "field_declaration" && declared(*field).iter().any(|it| words.contains(it))
    };
    let fields: Vec<Node> = siblings().filter(is_set_up).collect();
    if fields.is_empty() && !follows_cut && statement.kind() != "local_variable_declaration" {
        return class.into_iter().collect();
    }
    fields.into_iter().chain([statement]).collect()
}

/// An import, or a part of a class that is not itself inside a method.
fn is_member(node: Node) -> bool {
    let holders =
        ["program", "class_body", "interface_body", "enum_body", "enum_body_declarations"];
    let is_plain = |it: Node| holders.contains(&it.kind()) || TYPES.contains(&it.kind());
    node.is_named()
        && node.kind() != "package_declaration"
        && holders.contains(&node.parent_kind())
        && node.ancestors().all(is_plain)
}

fn annotations(member: Node<'_>) -> impl Iterator<Item = &str> {
    let annotations = member.child("modifiers").into_iter().flat_map(Node::named_children);
    annotations.filter_map(|annotation| annotation.field_text("name").rsplit('.').next())
}

fn is_test(node: Node) -> bool {
    let is_of_junit_3 = || {
        let base = node.inside(&TYPES).map_or("", |class| class.field_text("superclass"));
        base.ends_with("TestCase") && node.field_text("name").starts_with("test")
    };
    node.kind() == "method_declaration"
        && (annotations(node).any(|annotation| TEST_ANNOTATIONS.contains(&annotation))
            || is_of_junit_3())
}

/// As `Tests.java` names it: after its nested classes.
fn test_name(test: Node) -> String {
    let classes = test.ancestors().filter(|node| TYPES.contains(&node.kind()));
    let mut names: Vec<&str> = classes.map(|class| class.field_text("name")).collect();
    names.pop();
    names.reverse();
    names.push(test.field_text("name"));
    names.join(".")
}

fn declared(member: Node<'_>) -> Vec<&str> {
    let variables = member.children().filter(|child| child.kind() == "variable_declarator");
    let named = variables.chain([member]).map(|node| node.field_text("name"));
    named.filter(|name| !name.is_empty()).collect()
}

/// Every byte keeps its place, so that the tree stays right for the next error.
fn blank(text: &mut String, bytes: Range<usize>) {
    let space = |byte| if byte == b'\n' { '\n' } else { ' ' };
    let spaces: String = text[bytes.clone()].bytes().map(space).collect();
    text.replace_range(bytes, &spaces);
}
