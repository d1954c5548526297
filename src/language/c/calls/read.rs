//! Reads the functions of C and C++, and the classes of C++. Only what has a body is a callable.

use super::super::Dialect;
use super::EMPTY;
use super::types::{STRUCTS, Types, name_in};
use crate::calls::reading::{self, File, Idioms, head_and_arguments};
use crate::calls::{Callable, Class, Interface, Role, Type};
use crate::error::Result;
use crate::judge::source::syntax::Node;

const IDIOMS: Idioms = Idioms {
    printers: &["printf", "puts", "putchar", "cout", "stdout"],
    is_throw: |node| node.kind() == "throw_statement",
};

pub fn read(dialect: Dialect, files: &[(String, String)]) -> Result<Interface> {
    let files = reading::parse(dialect.language(), files)?;
    let (types, mut interface) = (Types::new(dialect, &files), Interface::default());
    let outside = |file| File::nodes_outside(file, "compound_statement");
    let classes: Vec<(&File, Node)> =
        files.iter().flat_map(|file| outside(file).map(move |it| (file, it))).collect();
    let classes: Vec<_> = classes
        .into_iter()
        .filter(|(_, it)| STRUCTS.contains(&it.kind()) && it.field("body").is_some())
        .collect();
    for file in &files {
        for node in outside(file)
            .filter(|it| it.kind() == "function_definition" && it.field("body").is_some())
        {
            interface.callables.extend(function(file, node, &types, &classes));
        }
        let variables = file
            .syntax
            .nodes()
            .filter(|it| it.kind() == "declaration" && declarator_of(*it).is_none());
        interface.has_state |= { variables }.any(|it| {
            let is_kept =
                it.inside(&["compound_statement"]).is_none() || it.text().starts_with("static");
            is_kept && it.inside(&STRUCTS).is_none() && !it.text().contains("const")
        });
    }
    for (file, node) in classes.iter().filter(|(_, it)| !is_exception(*it)) {
        add_class(dialect, file, *node, &types, &mut interface);
    }
    reading::finish(&mut interface, &files, &IDIOMS);
    Ok(interface)
}

pub fn is_exception(class: Node) -> bool {
    let parents = class.child("base_class_clause").map_or("", Node::text);
    ["exception", "_error", "invalid_argument", "out_of_range"]
        .iter()
        .any(|it| parents.contains(it))
}

/// The part of a function's declaration that has its name and its parameters.
pub fn declarator_of(node: Node) -> Option<Node> {
    let mut chain = std::iter::successors(node.field("declarator"), |it| {
        it.field("declarator").or(it.child("function_declarator"))
    });
    chain.find(|it| it.kind() == "function_declarator")
}

fn template_variables(node: Node<'_>) -> Vec<&str> {
    let lists = node
        .ancestors()
        .filter(|it| it.kind() == "template_declaration")
        .filter_map(|it| it.field("parameters"));
    lists
        .flat_map(Node::named_children)
        .filter_map(|it| it.named_children().last())
        .map(Node::text)
        .collect()
}

fn namespaces(node: Node) -> String {
    let around = node
        .ancestors()
        .filter(|it| it.kind() == "namespace_definition")
        .filter_map(|it| it.field("name"));
    around.fold(String::new(), |inner, name| format!("{}::{inner}", name.text()))
}

/// Whether a member of a class is in a public part of it.
pub fn is_public(member: Node) -> bool {
    let member = member.parent().filter(|it| it.kind() == "template_declaration").unwrap_or(member);
    let access = std::iter::successors(member.previous(), |it| it.previous())
        .find(|it| it.kind() == "access_specifier");
    access.map_or(member.inside(&STRUCTS).is_some_and(|it| it.kind() == STRUCTS[0]), |it| {
        it.text() == "public"
    })
}

/// One callable for each number of arguments that it can be given.
fn function(file: &File, node: Node, types: &Types, classes: &[(&File, Node)]) -> Vec<Callable> {
    let Some((list, whole_name)) =
        declarator_of(node).and_then(|it| it.field("parameters").zip(name_in(it)))
    else {
        return Vec::new();
    };
    let (qualifier, name) = whole_name.text().rsplit_once("::").unwrap_or(("", whole_name.text()));
    let (name, qualifier) = (name.replace(' ', ""), head_and_arguments(qualifier, '<').0);
    let around = node.inside(&STRUCTS).filter(|_| node.parent_kind() != "friend_declaration");
    let class = around.or(classes
        .iter()
        .map(|(_, it)| *it)
        .find(|it| !qualifier.is_empty() && it.field_text("name") == qualifier));
    // A method that is defined outside its class is declared inside, with its access and defaults.
    let members = class.and_then(|it| it.field("body")).into_iter().flat_map(Node::named_children);
    let declares = |member: &Node| {
        declarator_of(*member).is_some_and(|it| {
            it.field_text("declarator").replace(' ', "") == name
                && it
                    .field("parameters")
                    .is_some_and(|it| it.named_children().count() == list.named_children().count())
        })
    };
    let declaration = { members }.find(declares).filter(|_| around.is_none()).unwrap_or(node);
    let is_static =
        declaration.child("storage_class_specifier").is_some_and(|it| it.text() == "static");
    let class_name = class.map(|it| it.field_text("name").to_string());
    let role = match &class_name {
        Some(class) if *class == name => Role::Constructor,
        Some(_) if !is_static => Role::Method,
        _ => Role::Function,
    };
    let is_open = class.map_or(!is_static, |it| {
        is_public(declaration) && !is_exception(it) && it.inside(&STRUCTS).is_none()
    });
    let is_called = !name.starts_with('~') && !["operator=", "operator>>"].contains(&&*name);

    let variables = template_variables(node);
    let result = &file.syntax.text[node.start()..whole_name.start()];
    let result = reading::replace_words(result, |word| variables.contains(&word).then_some("int"));
    let mut returns = types.of(&types.declared(&result, None), 0);
    let mut parameters =
        types.parameters(list, node.field("body"), returns == Type::Nothing, &variables);
    let describes = name == "operator<<" && parameters.len() == 2;
    match (role, &class_name) {
        (Role::Constructor, Some(class)) => returns = Type::Object(class.clone()),
        (Role::Method, Some(class)) => {
            parameters.iter_mut().flat_map(|it| &mut it.length_of).for_each(|at| *at += 1);
            parameters.insert(0, reading::receiver("self", Type::Object(class.clone()), class));
        }
        _ if describes => (returns, parameters) = (Type::Text, parameters.split_off(1)),
        _ => {}
    }
    let declared_list =
        declarator_of(declaration).and_then(|it| it.field("parameters")).unwrap_or(list);
    let optional =
        declared_list.children().filter(|it| it.kind() == "optional_parameter_declaration").count();
    let callable = file.callable(node, &name, is_open && is_called);
    let callable = Callable {
        describes: describes
            || (["toString", "to_string"].contains(&&*name) && role == Role::Method),
        signature: reading::on_one_line(
            &file.syntax.text[node.start()..list.parent().unwrap_or(list).bytes().end],
        ),
        scope: namespaces(node),
        class: class_name,
        role,
        returns,
        ..callable
    };
    let counts = parameters.len().saturating_sub(optional)..=parameters.len();
    counts
        .map(|count| Callable { parameters: parameters[..count].into(), ..callable.clone() })
        .collect()
}

fn add_class(dialect: Dialect, file: &File, node: Node, types: &Types, interface: &mut Interface) {
    let alias = node
        .parent()
        .filter(|it| it.kind() == "type_definition")
        .map_or("", |it| it.field_text("declarator"));
    let name = node.field("name").map_or(alias, Node::text);
    let (Some(of_type @ Type::Object(_)), Some(body)) =
        (types.declared.get(name), node.field("body"))
    else {
        return;
    };
    let parents = node.child("base_class_clause").into_iter().flat_map(Node::named_children);
    let parents = parents
        .filter(|it| it.kind() != "access_specifier")
        .map(|it| head_and_arguments(it.text(), '<').0.into());
    let arguments = vec!["int"; template_variables(node).len()].join(", ");
    let is_tagged = dialect == Dialect::C && node.field("name").is_some();
    interface.classes.push(Class {
        name: name.into(),
        parents: parents.collect(),
        scope: if is_tagged { "struct ".into() } else { namespaces(node) },
        arguments: if arguments.is_empty() { arguments } else { format!("<{arguments}>") },
        file: file.path.into(),
    });
    let own = |it: &&mut Callable| it.class.as_deref() == Some(name);
    let is_abstract = body
        .named_children()
        .any(|it| it.text().starts_with("virtual") && it.text().replace(' ', "").ends_with("=0;"));
    let mut members: Vec<&mut Callable> = interface.callables.iter_mut().filter(own).collect();
    members
        .iter_mut()
        .for_each(|it| it.definition.is_public &= !(is_abstract && it.role == Role::Constructor));
    let has_methods = members.iter().any(|it| it.role == Role::Method);
    let has_constructor = is_abstract || members.iter().any(|it| it.role == Role::Constructor);
    let takes_it = |it: &Callable| it.parameters.iter().any(|it| it.of_type == *of_type);
    let has_maker = interface.callables.iter().any(|it| it.returns == *of_type && !takes_it(it));
    let is_linked =
        body.descendants().any(|it| it.kind() == "type_identifier" && it.text() == name);
    let supplied = file.supplied(name, body, format!("{name}()"));
    if has_methods && !has_constructor {
        interface.callables.insert(0, supplied);
    } else if !has_methods && !has_maker && is_linked {
        // No student writes this constructor, so it shares the check of the first function that
        // takes the structure.
        let first_user =
            interface.callables.iter().find(|it| takes_it(it) && it.definition.is_public);
        let empty =
            first_user.map(|it| Callable { id: it.name.clone(), name: EMPTY.into(), ..supplied });
        interface.callables.extend(empty);
    }
}
