//! Lifts the `#[test]`s out of a Rust file, so that they can stand beside another implementation.
//! Every line keeps its number.

use std::ops::Range;

use crate::error::Result;
use crate::judge::source::syntax::{Node, Syntax};
use crate::language::Language;

/// An item that only tests need, with its attributes.
pub struct Item {
    bytes: Range<usize>,
    pub lines: Range<usize>,
    /// Its name, if it is a test.
    pub test: Option<String>,
    /// A `use` of the class under test.
    imports_class: bool,
}

pub struct RustTests {
    text: String,
    /// What is not test code.
    program: Vec<Range<usize>>,
    /// Each `mod NAME;` in the test code. They are blanked, since such a file is read separately or
    /// not at all.
    file_modules: Vec<Range<usize>>,
    pub items: Vec<Item>,
}

impl RustTests {
    /// `names` are those of the class and its module. `is_all_tests` is for a file that holds no
    /// part of the program.
    pub fn read(text: &str, names: [&str; 2], is_all_tests: bool) -> Result<RustTests> {
        let mut found =
            RustTests { text: text.into(), program: vec![], file_modules: vec![], items: vec![] };
        let Some(syntax) = Syntax::parse(Language::Rust, text.into())? else { return Ok(found) };
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line = |byte: usize| breaks.partition_point(|&at| at < byte) + 1;
        let mut test_code = Vec::new();
        let mut open: Vec<_> = syntax.nodes().take(1).map(|root| (root, is_all_tests)).collect();
        while let Some((list, in_tests)) = open.pop() {
            for node in list.named_children().filter(|node| !node.kind().contains("attribute")) {
                let attributes = || {
                    std::iter::successors(node.previous(), |before| before.previous())
                        .take_while(|before| before.kind() == "attribute_item")
                };
                let has = |written: &str| {
                    attributes().any(|each| each.text().replace(' ', "") == written)
                };
                let bytes = attributes().last().map_or(node.start(), Node::start)..node.bytes().end;
                let (is_module, is_use) =
                    (node.kind() == "mod_item", node.kind() == "use_declaration");
                let holds_tests = is_module && node.text().contains("#[test]");
                if !(in_tests || is_use || holds_tests || has("#[test]") || has("#[cfg(test)]")) {
                    continue;
                }
                test_code.extend((!in_tests).then(|| bytes.clone()));
                match node.field("body").filter(|_| is_module) {
                    Some(body) => open.push((body, true)),
                    None if is_module => found.file_modules.push(bytes),
                    None => found.items.push(Item {
                        lines: line(bytes.start)..line(bytes.end) + 1,
                        test: has("#[test]").then(|| node.field_text("name").into()),
                        imports_class: is_use
                            && (in_tests || has("#[cfg(test)]") || !node.text().contains("self::"))
                            && node.descendants().any(|word| names.contains(&word.text())),
                        bytes,
                    }),
                }
            }
        }
        let starts = [0].into_iter().chain(test_code.iter().map(|code| code.end));
        let ends = test_code.iter().map(|code| code.start).chain([text.len()]);
        found.program =
            starts.zip(ends).map(|(start, end)| start..end).filter(|_| !is_all_tests).collect();
        Ok(found)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|item| item.test.as_deref())
    }

    /// Which of `items` holds this line.
    pub fn item_at(&self, line: usize) -> Option<usize> {
        self.items.iter().position(|item| item.lines.contains(&line))
    }

    /// The text, with the class imported from `crate::MODULE`. The `items` whose indices are
    /// `left_out` are blanked, and so is the program unless `with_program` is set.
    pub fn render(&self, module: &str, with_program: bool, left_out: &[usize]) -> String {
        let import = format!("use crate::{module}::*;");
        let program = self.program.iter().filter(|_| !with_program);
        let mut edits: Vec<(&Range<usize>, &str)> =
            program.chain(&self.file_modules).map(|bytes| (bytes, "")).collect();
        for (index, item) in self.items.iter().enumerate() {
            let is_at_top = self.program.iter().any(|before| before.end == item.bytes.start);
            if left_out.contains(&index) {
                edits.push((&item.bytes, ""));
            } else if item.imports_class && !(with_program && is_at_top) {
                edits.push((&item.bytes, &import));
            }
        }
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let (mut rendered, mut from) = (String::new(), 0);
        for (bytes, instead) in edits {
            rendered.extend([&self.text[from..bytes.start], instead, " "]);
            rendered.extend(self.text[bytes.clone()].matches('\n'));
            from = bytes.end;
        }
        rendered + &self.text[from..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_keep_their_lines_without_the_program() {
        let text = "//! Doc\nstruct Stack;\n#[cfg(test)]\nmod tests {\n    use crate::stack::{\n Stack};\n    \
                    #[test] // why\n    fn a() {}\n    #[test]\n    fn b() {}\n}\nfn rest() {}\n";
        let tests = RustTests::read(text, ["Stack", "stack"], false).unwrap();
        assert_eq!(tests.names().collect::<Vec<_>>(), ["a", "b"]);
        let rendered = tests.render("v1", false, &[tests.item_at(8).unwrap()]);
        let lines: Vec<&str> = rendered.lines().map(str::trim).collect();
        let kept = ["#[cfg(test)]", "mod tests {", "use crate::v1::*;", "", "", "", "#[test]"];
        assert_eq!(lines, [&["", ""], &kept[..], &["fn b() {}", "}", ""]].concat());
    }
}
