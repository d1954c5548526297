//! Where a file declares a name, and from where each declaration can be seen.

use crate::judge::source::syntax::{Node, Syntax};

const BLOCKS: [&str; 8] = [
    "compound_statement",
    "for_statement",
    "for_range_loop",
    "while_statement",
    "if_statement",
    "catch_clause",
    "lambda_expression",
    "function_definition",
];

/// The name in a declaration.
#[derive(Clone, Copy)]
pub struct Declaration<'a>(pub Node<'a>);

pub fn declarations<'a>(syntax: &'a Syntax, name: &str) -> Vec<Declaration<'a>> {
    let named = syntax.nodes().filter(|it| it.kind().ends_with("identifier") && it.text() == name);
    named.filter_map(Declaration::by).collect()
}

impl<'a> Declaration<'a> {
    pub fn by(name: Node<'a>) -> Option<Declaration<'a>> {
        let parent = name.parent()?;
        let declares = match parent.kind() {
            "reference_declarator"
            | "parenthesized_declarator"
            | "structured_binding_declarator" => true,
            "preproc_params" | "type_parameter_declaration" | "using_declaration" => true,
            "enumerator"
            | "preproc_def"
            | "preproc_function_def"
            | "alias_declaration"
            | "namespace_definition" => name.role() == "name",
            kind if kind.ends_with("_specifier") => parent.field("body").is_some(),
            _ => name.role() == "declarator",
        };
        declares.then_some(Declaration(name))
    }

    /// The block or function that it is local to.
    pub fn block(self) -> Option<Node<'a>> {
        let own = |block: &Node| {
            self.is_function() && self.whole().map(Node::bytes) == Some(block.bytes())
        };
        let mut blocks = self.0.ancestors().filter(|it| BLOCKS.contains(&it.kind()) && !own(it));
        let prototype = || self.0.inside(&["parameter_list"]);
        // A function's parameters and its body share one scope.
        let widen = |block: Node<'a>| {
            block.parent().filter(|it| it.kind() == "function_definition").unwrap_or(block)
        };
        blocks
            .next()
            .map(widen)
            .or_else(prototype)
            .filter(|_| !self.0.parent_kind().starts_with("preproc"))
    }

    pub fn is_member(self) -> bool {
        self.block().is_none() && self.0.inside(&["field_declaration_list"]).is_some()
    }

    /// Whether it names a struct, class, union or enum, as `point` does in `struct point { .. }`.
    pub fn is_tag(self) -> bool {
        self.0.parent_kind().ends_with("_specifier")
    }

    pub fn is_function(self) -> bool {
        self.0.parent_kind() == "function_declarator"
    }

    /// A member counts as seen from anywhere, since a method may be defined outside its class.
    pub fn is_seen_from(self, at: usize) -> bool {
        self.is_member()
            || self.0.start() <= at && self.block().is_none_or(|it| it.bytes().contains(&at))
    }

    /// The declaration or definition that it is the name in.
    pub fn whole(self) -> Option<Node<'a>> {
        self.0.ancestors().find(|it| !it.kind().ends_with("declarator"))
    }

    pub fn has_body(self) -> bool {
        self.whole().is_some_and(|it| it.kind() == "function_definition")
    }

    /// Its type, if it is a variable with no `*`, `&` or `[]`.
    pub fn plain_type(self) -> Option<Node<'a>> {
        let is_plain = matches!(
            self.0.parent_kind(),
            "init_declarator" | "declaration" | "parameter_declaration"
        );
        self.whole()?.field("type").filter(|_| is_plain)
    }

    /// Whether it is a function that can be called with this many arguments, or may be.
    pub fn takes(self, count: usize) -> bool {
        let list = self.0.parent().and_then(|it| it.field("parameters"));
        let Some(list) = list.filter(|it| !it.text().contains("...")) else { return true };
        let all: Vec<_> = list.named_children().filter(|it| it.text() != "void").collect();
        let needed = all.iter().filter(|it| it.kind() == "parameter_declaration").count();
        (needed..=all.len()).contains(&count)
    }

    pub fn is_non_public_member(self) -> bool {
        let is_in_body = |it: &Node| it.parent_kind() == "field_declaration_list";
        let Some(member) = self.0.ancestors().find(is_in_body) else { return false };
        let mut above = std::iter::successors(member.previous(), |it| it.previous());
        match above.find(|it| it.kind() == "access_specifier") {
            Some(access) => access.text() != "public",
            None => member.parent().is_some_and(|it| it.parent_kind() == "class_specifier"),
        }
    }
}
