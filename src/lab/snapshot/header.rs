//! Reads single values from the YAML header of a snapshot, however insta or an editor spelt them.
//!
//! A YAML crate would be compiled in every student's `cargo test`, for the sake of three values.
//! A test checks this reader against a real YAML parser.

/// What follows a key: the rest of its line, and the lines that belong to it.
pub struct Entry<'a> {
    rest: &'a str,
    below: Vec<&'a str>,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn without_comment(line: &str) -> &str {
    let line = line.trim();
    if line.starts_with('#') { "" } else { line.split(" #").next().unwrap_or(line).trim_end() }
}

impl<'a> Entry<'a> {
    pub fn whole(header: &'a str) -> Entry<'a> {
        Entry { rest: "", below: header.lines().collect() }
    }

    /// The value of a key in a block mapping.
    pub fn get(&self, key: &str) -> Option<Entry<'a>> {
        let lines = self.below.iter().copied().filter(|line| !without_comment(line).is_empty());
        let mut lines = lines.peekable();
        let depth = indent(lines.peek()?);
        let rest = lines.find_map(|line| {
            let (name, rest) = line.split_once(':')?;
            (indent(line) == depth && name.trim().trim_matches(['"', '\'']) == key).then_some(rest)
        })?;
        // The items of a list may stand as far left as its key.
        let belongs = |line: &&str| indent(line) > depth || line.trim_start().starts_with("- ");
        Some(Entry { rest: rest.trim(), below: lines.take_while(belongs).collect() })
    }

    fn lines(&self) -> impl Iterator<Item = &'a str> {
        [self.rest].into_iter().chain(self.below.iter().copied()).map(str::trim)
    }

    /// The value as one line of text. labcheck stores no value with a line break.
    pub fn text(&self) -> Option<String> {
        let join = |lines: &mut dyn Iterator<Item = &str>| {
            lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
        };
        let all = join(&mut self.lines());
        match all.chars().next()? {
            '|' | '>' => Some(join(&mut self.lines().skip(1))),
            // insta escapes only in ways that JSON has too.
            '"' => serde_json::Deserializer::from_str(&all).into_iter().next()?.ok(),
            '\'' => Some(all[1..].rsplit_once('\'')?.0.replace("''", "'")),
            _ => Some(join(&mut self.lines().map(without_comment))),
        }
    }

    /// A list in brackets, or with an item on each line.
    pub fn numbers(&self) -> Option<Vec<usize>> {
        let words = self.lines().map(without_comment).flat_map(|line| {
            line.strip_prefix("- ").unwrap_or(line).split(['[', ']', ',']).map(str::trim)
        });
        words.filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect()
    }
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_read_as_a_yaml_parser_reads_it() {
        let descriptions = [
            "run t1, exit status -1",
            "run 0a1b # a comment",
            r#""run \"t1\", \u0007 # status""#,
            "'it''s a run'",
            "\"a run that is\n  folded\"",
            "\n  a run\n  below",
            "|-\n  a run, in: a block",
            ">-\n  a run\n  that is folded",
        ];
        let lists = ["[2, 15]", "[2,\n    15] # two", "\n    - 2\n    - 15", "\n  - 2\n\n  - 15"];
        for (description, list) in descriptions.iter().zip(lists.iter().cycle()) {
            let header = format!(
                "expression: |\n  description: not this\ndescription: {description}\n\
                 # A comment.\ninfo:\n  \"ends\": {list}\n  length: 7\nends: [9]"
            );
            let yaml = &yaml_rust2::YamlLoader::load_from_str(&header).unwrap()[0];
            let whole = Entry::whole(&header);
            let read = whole.get("description").unwrap().text();
            assert_eq!(read.as_deref(), yaml["description"].as_str(), "{header}");
            assert_eq!(yaml["info"]["ends"][1].as_i64(), Some(15));
            let info = whole.get("info").unwrap();
            assert_eq!(info.get("ends").unwrap().numbers(), Some(vec![2, 15]), "{header}");
            assert_eq!(info.get("length").unwrap().text().unwrap(), "7");
            assert!(whole.get("length").is_none());
        }
    }
}
