//! Java's grammar, and the names of its library.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::{Java, facts};
use crate::judge::source::Construct;
use crate::judge::source::facts::Facts;
use crate::judge::source::syntax::Syntax;
use crate::language::{BareCalls, Naming, NodeKinds, Reading};

/// `import java.util.*` does not say what it brings, so the common packages are listed.
static JDK: LazyLock<HashMap<&str, HashSet<&str>>> = LazyLock::new(|| {
    let mut packages: HashMap<&str, HashSet<&str>> = HashMap::new();
    for line in include_str!("jdk-types.txt").lines() {
        if let Some((package, types)) = line.split_once(": ") {
            packages.entry(package).or_default().extend(types.split(' '));
        }
    }
    packages
});

impl Reading for Java {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(tree_sitter_java::LANGUAGE.into())
    }

    fn read_facts(&self, syntax: &Syntax, facts: &mut Facts) {
        facts::read(syntax, facts);
    }

    fn naming(&self) -> Naming {
        Naming {
            built_in: "boolean byte char short int long float double",
            array_makers: &["toCharArray", "split", "getBytes", "toArray", "toChars"],
            chance_or_clock: &[
                "Random",
                "ThreadLocalRandom",
                r"Math\.random",
                "Local(Date|Time|DateTime)",
                r"Year\.now",
                "currentTimeMillis",
            ],
            separator: ".",
            terminator: ";",
            bare_calls: BareCalls::AnyClass,
            has_packages: true,
            has_static_imports: true,
            ..Naming::default()
        }
    }

    fn node_kinds(&self) -> NodeKinds {
        NodeKinds {
            blocks: "program block class_body interface_body enum_body_declarations \
                constructor_body switch_block switch_block_statement_group",
            statements: "local_variable_declaration variable_declarator formal_parameter \
                catch_clause",
            functions: "method_declaration constructor_declaration",
            boilerplate: "package_declaration import_declaration modifiers throws this",
        }
    }

    fn is_collection(&self, full: &str) -> bool {
        let (scope, name) = full.rsplit_once('.').unwrap_or(("", full));
        let among = |names: &str| names.split(' ').any(|listed| listed == name);
        if scope != "java.util" && scope != "java.util.concurrent" {
            return full.starts_with("java.util.") && self.is_collection(scope);
        }
        let endings = ["Collection", "List", "Set", "Map", "Queue", "Deque", "Iterator"];
        endings.iter().any(|ending| name.ends_with(ending))
            || among("Collections Dictionary Enumeration Hashtable Properties Stack Vector")
    }

    fn package_of<'a>(&self, name: &str, wildcards: &mut Vec<&'a str>) -> Option<&'a str> {
        let has_it = |package: &&str| JDK.get(package).is_some_and(|it| it.contains(name));
        let found = wildcards.iter().copied().chain(["java.lang"]).find(has_it);
        wildcards.retain(|package| !JDK.contains_key(package));
        found
    }

    fn lacks(&self) -> &'static [Construct] {
        &[Construct::Goto]
    }

    fn how_to_implement(&self, _: &str, interface: &str) -> String {
        format!("add `implements {interface}` to its first line")
    }

    fn no_op(&self, line_breaks: &str) -> String {
        format!("{{}}{line_breaks}")
    }
}
