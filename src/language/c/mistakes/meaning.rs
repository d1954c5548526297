//! Mistakes of names and types at the place of an error, as far as declarations show them.
//!
//! A rule applies only where the source shows something that is certainly a mistake, so that its
//! sentence is true whatever the compiler's words were. Where there is doubt, there is no sentence.

use super::diagnostic::Diagnostic;
use super::library::{c_header, cpp_header, stands_alone};
use super::names::{Declaration, declarations};
use crate::judge::source::syntax::{Node, Syntax};
use crate::language::Language;
use crate::language::spot::Spot;
use crate::submission::Source;

const NUMBER_TYPES: [&str; 5] = ["int", "long", "char", "float", "double"];

pub enum Finding {
    Code(&'static str),
    /// This header is not included.
    Header(&'static str),
}

struct Place<'a> {
    spot: &'a Spot,
    token: Node<'a>,
    error: &'a Diagnostic<'a>,
    source: &'a Source,
    /// The program's other files, which may be headers of this one.
    others: &'a [Syntax],
    is_cpp: bool,
}

pub fn finding_at(spot: &Spot, error: &Diagnostic, source: &Source) -> Option<Finding> {
    let others = source.files.iter().filter(|(_, text)| *text != spot.syntax.text);
    let parse = |(_, text): &(_, String)| Syntax::parse(source.language, text.clone()).ok()?;
    let others: &[Syntax] = &others.map(parse).collect::<Option<Vec<_>>>()?;
    let (token, is_cpp) =
        (spot.token().filter(|_| spot.parses())?, source.language == Language::Cpp);
    let place = Place { spot, token, error, source, others, is_cpp };
    let rules = [
        Place::unknown_name,
        Place::declaration,
        Place::method,
        Place::member,
        Place::call,
        Place::operator,
    ];
    place.library_name().or_else(|| rules.iter().find_map(|rule| rule(&place)).map(Finding::Code))
}

impl<'a> Place<'a> {
    fn declared_here(&self, name: &str) -> Vec<Declaration<'a>> {
        declarations(&self.spot.syntax, name)
    }

    fn declared_elsewhere(&self, name: &str) -> Vec<Declaration<'a>> {
        let all = self.others.iter().flat_map(|syntax| declarations(syntax, name));
        all.filter(|it| it.block().is_none()).collect()
    }

    fn declared_anywhere(&self, name: &str) -> Vec<Declaration<'a>> {
        [self.declared_here(name), self.declared_elsewhere(name)].concat()
    }

    /// The variable that an expression is, if it is just a name.
    fn variable(&self, node: Node) -> Option<Declaration<'a>> {
        let own = self.declared_here(node.text()).into_iter().filter(|it| !it.is_member());
        own.rev().find(|it| node.kind() == "identifier" && it.is_seen_from(node.start()))
    }

    fn mentions(&self, words: &str) -> bool {
        self.source.files.iter().any(|(_, text)| text.contains(words))
    }

    /// Whether it is a struct or a class of the student's own.
    fn is_record(&self, kind: Node) -> bool {
        let is_struct = |it: Node| it.kind() == "struct_specifier";
        let is_one = |it: &Declaration| {
            let parent = it.0.parent();
            matches!(it.0.parent_kind(), "struct_specifier" | "class_specifier")
                || parent.and_then(|it| it.field("type")).is_some_and(is_struct)
        };
        is_struct(kind) || self.declared_anywhere(kind.text()).iter().any(is_one)
    }

    fn library_name(&self) -> Option<Finding> {
        let is_named = |it: &Node| cpp_header(it.text()).or(c_header(it.text())).is_some();
        let after_std =
            || self.token.parent()?.field("name").filter(|_| self.token.text() == "std");
        // For a stream whose header is missing, the compilers point into its declaration.
        let stream = || {
            let kind = self.token.inside(&["declaration"])?.field("type")?;
            Some(kind.field("name").unwrap_or(kind)).filter(|it| it.text().ends_with("stream"))
        };
        let pointed =
            Some(self.token).filter(|it| self.error.quotes(it.text()) || it.kind() != "identifier");
        let node = [pointed, after_std().map(|it| it.field("name").unwrap_or(it)), stream()];
        let node = node.into_iter().flatten().find(is_named)?;
        let name = node.text();
        if node.kind() == "field_identifier" || !self.declared_anywhere(name).is_empty() {
            return None;
        }
        // A `round` or a `set` with no bracket after it is a variable that was never declared.
        let is_applied =
            self.spot.syntax.text[node.bytes().end..].trim_start().starts_with(['(', '<']);
        if !is_applied && !stands_alone(name) {
            return None;
        }
        let in_std = cpp_header(name).filter(|_| self.is_cpp);
        let is_reached = self.spot.syntax.text[..node.start()].ends_with("::")
            || self.mentions("namespace std")
            || self.mentions(&format!("using std::{name}"));
        if in_std.is_some() && !is_reached {
            return Some(Finding::Code("needs-std"));
        }
        let header = in_std.or(c_header(name)).filter(|it| !self.is_cpp || *it != "stdbool.h")?;
        let forms = [format!("{header}>"), format!("<c{}>", header.trim_end_matches(".h"))];
        // Another header may bring it in, and the error is then about how it is used.
        let is_there = forms.iter().any(|it| self.mentions(it))
            || self.mentions("bits/stdc++.h")
            || header == "string" && self.mentions("<iostream>")
            || !name.ends_with("stream") && self.error.finds_in_library(name, self.source);
        (!is_there).then_some(Finding::Header(header))
    }

    fn unknown_name(&self) -> Option<&'static str> {
        let (token, name) = (self.token, self.token.text());
        let is_use = matches!(token.kind(), "identifier" | "type_identifier")
            && Declaration::by(token).is_none()
            && !self.spot.syntax.text[..token.start()].ends_with("::");
        if !is_use || !self.error.quotes(name) || !self.declared_elsewhere(name).is_empty() {
            return None;
        }
        let own = self.declared_here(name);
        let is_of_library = cpp_header(name).filter(|_| self.is_cpp).or(c_header(name)).is_some();
        match own.first() {
            Some(_) if !self.is_cpp && own.iter().all(|it| it.is_tag()) => {
                (token.role() == "type").then_some("needs-struct")
            }
            _ if own.iter().any(|it| it.is_seen_from(self.spot.at)) => None,
            _ if self.error.finds_in_library(name, self.source) => None,
            None => (!is_of_library || !stands_alone(name) && self.spot.after()?.text() != "(")
                .then_some("undeclared"),
            Some(first) if first.is_function() => Some("declared-later"),
            Some(_) => Some("out-of-scope"),
        }
    }

    /// The heading of a method that is defined, once, outside its class.
    fn method(&self) -> Option<&'static str> {
        let is_heading =
            |it: &Node| it.kind() == "qualified_identifier" && it.role() == "declarator";
        let heading = self.token.parent().filter(is_heading)?;
        let same =
            self.spot.syntax.nodes().filter(|it| is_heading(it) && it.text() == heading.text());
        let is_method = heading.parent_kind() == "function_declarator"
            && self.is_record(heading.field("scope")?);
        let has_body =
            self.declared_anywhere(heading.field_text("name")).iter().any(|it| it.has_body());
        let is_constructor = heading.field_text("name") == heading.field_text("scope");
        (is_method && !has_body && !is_constructor && same.count() == 1).then_some("method-heading")
    }

    fn declaration(&self) -> Option<&'static str> {
        let (this, name) = (Declaration::by(self.token)?, self.token.text());
        let block = |it: &Declaration| it.block().map(Node::bytes);
        let mut earlier = self.declared_here(name);
        earlier.retain(|it| it.0.start() < this.0.start() && block(it) == block(&this));
        earlier.extend(
            self.declared_elsewhere(name)
                .into_iter()
                .filter(|it| this.is_function() && !it.has_body()),
        );
        earlier.retain(|it| !it.is_member() && !it.is_tag() && !this.is_member());
        let Some(first) = earlier.first() else {
            // C takes a function that is called too early to return `int`, and objects only here.
            let is_call = |it: Node| it.role() == "function" && it.text() == name;
            let is_called =
                self.spot.tokens().take_while(|it| it.start() < this.0.start()).any(is_call);
            return (!self.is_cpp && this.is_function() && is_called).then_some("declared-later");
        };
        match (this.is_function(), first.is_function()) {
            (true, true) if this.has_body() && earlier.iter().any(|it| it.has_body()) => {
                Some("redefined")
            }
            (true, true) => Some("prototype"),
            _ => Some("redeclared"),
        }
    }

    fn member(&self) -> Option<&'static str> {
        let access = self.token.parent().filter(|it| it.kind() == "field_expression")?;
        let (name, sign) = (access.field_text("field"), access.field_text("operator"));
        if let Some(variable) = self.variable(access.field("argument")?) {
            let is_record = |kind| self.is_record(kind);
            if sign == "." && variable.0.parent_kind() == "pointer_declarator" {
                return Some("needs-arrow");
            } else if sign == "->"
                && variable.plain_type().is_some_and(is_record)
                && !self.mentions("operator->")
            {
                return Some("needs-dot");
            }
        }
        let mut members = self.declared_anywhere(name);
        members.retain(|it| it.is_member());
        let function =
            self.token.inside(&["function_definition"]).and_then(|it| it.field("declarator"));
        let is_outside = function.is_some_and(|it| !it.text().contains("::"))
            && self.token.inside(&["field_declaration_list"]).is_none()
            && !self.mentions("friend");
        if !self.error.quotes(name) || self.error.finds_in_library(name, self.source) {
            None
        } else if members.is_empty() {
            // The compiler also quotes the name of a library's method that lacks its `()`, and that
            // member does exist.
            (!self.is_cpp || access.role() == "function" || !self.is_of_library(access))
                .then_some("no-member")
        } else {
            (is_outside && members.iter().all(|it| it.is_non_public_member())).then_some("private")
        }
    }

    /// Whether the object of this member access may be of a library's type, as it may unless it is
    /// known to have one of the student's own.
    fn is_of_library(&self, access: Node) -> bool {
        let variable = access.field("argument").and_then(|it| self.variable(it));
        let kind = variable.and_then(|it| it.whole()?.field("type"));
        kind.is_none_or(|it| {
            self.declared_anywhere(it.field("name").unwrap_or(it).text()).is_empty()
        })
    }

    fn call(&self) -> Option<&'static str> {
        let call = self.token.inside(&["call_expression"])?;
        let function = call.field("function")?;
        let count = call.field("arguments")?.named_children().count();
        let declared = self.declared_anywhere(function.field("field").unwrap_or(function).text());
        let is_own = function.kind() == "identifier" || !self.is_of_library(function);
        let is_library = self.error.finds_in_library(function.text(), self.source);
        (is_own
            && !is_library
            && !declared.is_empty()
            && !declared.iter().any(|it| it.takes(count)))
        .then_some("argument-count")
    }

    fn operator(&self) -> Option<&'static str> {
        let has_type = |node: Option<Node>, types: &[&str]| {
            let kind = node.and_then(|it| self.variable(it)?.plain_type());
            kind.is_some_and(|it| types.contains(&it.text()))
        };
        let is_string = |node: Option<Node>| node.is_some_and(|it| it.kind() == "string_literal");
        let mut around = self.token.ancestors().take_while(|it| !it.kind().ends_with("statement"));
        around.find_map(|node| match (node.kind(), node.field_text("operator")) {
            ("assignment_expression" | "update_expression", _) => {
                let variable = self.variable(node.field("left").or(node.field("argument"))?)?;
                if has_type(node.field("left"), &NUMBER_TYPES) && is_string(node.field("right")) {
                    return Some("string-as-number");
                }
                let whole = variable.whole()?;
                let is_const =
                    whole.children().any(|it| matches!(it.text(), "const" | "constexpr"));
                if variable.0.parent_kind() == "array_declarator" && whole.kind() == "declaration" {
                    return Some("array-assignment");
                }
                (is_const && variable.plain_type().is_some()).then_some("const-assignment")
            }
            ("init_declarator", _) => (has_type(node.field("declarator"), &NUMBER_TYPES)
                && is_string(node.field("value")))
            .then_some("string-as-number"),
            ("subscript_expression", _) => {
                has_type(node.field("argument"), &NUMBER_TYPES).then_some("not-an-array")
            }
            ("binary_expression", "%") => {
                let is_decimal = |side| has_type(node.field(side), &["float", "double"]);
                (is_decimal("left") || is_decimal("right")).then_some("decimal-remainder")
            }
            ("binary_expression", sign @ ("<<" | ">>")) => {
                let first = std::iter::successors(Some(node), |it| it.field("left")).last()?;
                let stream = first.text().trim_start_matches("std::");
                let kind = node.field("right").and_then(|it| self.variable(it)?.plain_type());
                let is_own =
                    kind.is_some_and(|it| self.is_record(it)) && !self.mentions("operator");
                match (stream, sign) {
                    ("cin", "<<") | ("cout", ">>") => Some("stream-direction"),
                    ("cin" | "cout", _) if is_own => Some("no-stream-operator"),
                    _ => None,
                }
            }
            _ => None,
        })
    }
}
