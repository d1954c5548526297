//! The driver of C and C++ includes the student's files, and has a line for each callable.

use std::collections::BTreeSet;

use super::super::Dialect;
use super::transfer::Transfer;
use super::{EMPTY, base_and_brackets, is_array};
use crate::calls::{Callable, Driving, FUNCTIONS, Function, Parameter, Passing, Role, Type};
use crate::submission::Source;

const HEADER: &str = include_str!("driver.h");
const RUNTIME: &str = include_str!("driver.c");
/// Makes the student's `main` an unused inline function. It is never compiled into the program, so
/// it may call functions that are missing.
const HIDE_MAIN: &str = "#define main static inline labcheck_own_main\n";
/// `addr2line` reports the first function as being in the driver's file, wherever it really is. So
/// this empty one comes before the student's.
const FIRST_FUNCTION: &str = "void lc_first(void) {}\n";
const STRICT_CHECKS: &str = "#pragma GCC optimize (\"trapv\")\n#define _GLIBCXX_ASSERTIONS\n";
/// A function with one of these in its name frees its object, which must not be used again.
const DESTRUCTOR_WORDS: [&str; 3] = ["free", "destroy", "dispose"];

pub fn add(dialect: Dialect, source: &mut Source, driving: &Driving) {
    let Driving { contract, binding, .. } = driving;
    let transfer = Transfer { dialect, driving, depth: 0 };
    let bound = binding.callables.iter().flatten().map(|it| &it.definition.file);
    let bound: BTreeSet<&String> =
        bound.chain(binding.classes.values().map(|it| &it.file)).collect();
    let is_included = |path: &str| {
        let name = format!("{}\"", crate::text::file_name(path));
        let includes =
            |text: &str| text.lines().any(|line| line.contains("include") && line.contains(&name));
        source.files.iter().any(|(other, text)| bound.contains(other) && includes(text))
    };
    let paths = source.files.iter().map(|(path, _)| path);
    let own = paths.filter(|it| {
        (bound.contains(it) || (bound.is_empty() && *it == source.main())) && !is_included(it)
    });
    let mut driver = format!(
        "{}{FIRST_FUNCTION}{HIDE_MAIN}",
        if driving.is_strict { STRICT_CHECKS } else { "" }
    );
    driver.extend(own.map(|path| format!("#include \"{path}\"\n")));
    driver += "#undef main\n";

    let callables = contract.interface.callables.iter().enumerate();
    let is_there = |(index, it): &(usize, &Callable)| {
        let has_class = it
            .class
            .as_ref()
            .is_none_or(|class| binding.classes.contains_key(class) || it.role == Role::Function);
        !binding.misfits.contains_key(index)
            && has_class
            && (binding.callables[*index].is_some() || it.name == EMPTY)
    };
    let callables: Vec<(usize, &Callable)> = callables.filter(is_there).collect();
    if dialect == Dialect::Cpp {
        let uses_stream = callables.iter().any(|(_, it)| it.describes && it.role == Role::Function);
        driver += if uses_stream { "#include <sstream>\n" } else { "" };
        driver += "#include <utility>\nusing namespace std;\n";
    }
    driver += HEADER;
    for (at, function) in FUNCTIONS.iter().enumerate().filter(|_| dialect == Dialect::C) {
        let names = Function::parameters(function.body).replace(' ', " int ");
        driver +=
            &format!("static int lc_function{at}(int {names}) {{ return {}; }}\n", function.body);
    }
    driver += &classes(transfer, &callables);
    for (index, callable) in &callables {
        driver +=
            &format!("static void lc_call{index}(void) {{ {} }}", call(transfer, *index, callable));
        driver += &Driving::mark(*index);
    }
    let cases: String = callables
        .iter()
        .map(|(index, _)| format!("case {index}: lc_call{index}(); break; "))
        .collect();
    let switch = format!("switch (lc_index) {{ {cases}default: lc_put(\"missing\"); }}");
    let switch = match dialect {
        Dialect::C => switch,
        Dialect::Cpp => format!("try {{ {switch} }} catch (...) {{ lc_caught(); }}"),
    };
    let is_strict = u8::from(driving.is_strict);
    driver += &format!(
        "int main(void) {{ lc_begin({is_strict}); \
         for (int lc_index; (lc_index = lc_next()) >= 0;) {switch} return 0; }}\n"
    );

    let extension = dialect.language().profile().extensions()[0];
    source.files.insert(0, (format!("{}.{extension}", Driving::FILE), driver));
    source
        .files
        .push((format!("{}_runtime.{extension}", Driving::FILE), format!("{HEADER}{RUNTIME}")));
}

/// For each class, how to get an object of it from a slot, and in C++ how to describe one.
fn classes(transfer: Transfer, callables: &[(usize, &Callable)]) -> String {
    let Driving { contract, binding, .. } = transfer.driving;
    let all = contract
        .interface
        .classes
        .iter()
        .enumerate()
        .filter(|(_, it)| binding.classes.contains_key(&it.name));
    let (mut declarations, mut definitions) = (String::new(), String::new());
    for (_, class) in all.clone() {
        let (name, own) = (&class.name, transfer.class(&class.name));
        let subclasses =
            all.clone().filter(|(_, it)| contract.interface.lineage(&it.name).contains(&&**name));
        let casts: String = subclasses
            .map(|(kind, it)| {
                format!(
                    "if (lc_kind(slot) == {kind}) return ({own} *) ({} *) *lc_slot(slot); ",
                    transfer.class(&it.name)
                )
            })
            .collect();
        declarations +=
            &format!("static {own} *lc_as_{name}(long long slot) {{ {casts}return 0; }}\n");
        if transfer.dialect == Dialect::C {
            continue;
        }
        declarations += &format!("static void lc_describe_{name}(const {own} *);\n");
        let is_getter = |(_, it): &&(usize, &Callable)| {
            it.role == Role::Method
                && it.arguments().is_empty()
                && it.returns != Type::Nothing
                && contract.interface.applies_to(it, name)
        };
        let (mut count, mut fields) = ("0".to_string(), String::new());
        for (index, getter) in callables.iter().filter(is_getter) {
            let call = expression(transfer, *index, getter, &[format!("(*({own} *) lc_self)")]);
            count += &format!(" + lc_is_getter({index})");
            fields += &format!(
                "if (lc_is_getter({index})) {{ lc_put(\" s{index}\"); lc_nest(1); \
                 try {{ auto&& lc_got = {call}; {} }} \
                 catch (...) {{ lc_put(\" x\"); }} lc_nest(-1); }}{}",
                transfer.write("lc_got", &getter.returns, ""),
                Driving::mark(*index)
            );
        }
        definitions += &format!(
            "static void lc_describe_{name}(const {own} *lc_self) {{ \
             if (!lc_self) {{ lc_put(\" n\"); return; }} \
             lc_put_count('r', {count}); lc_put(\" s{name}\");\n{fields}}}\n"
        );
    }
    declarations + &definitions
}

fn expression(transfer: Transfer, index: usize, asked: &Callable, args: &[String]) -> String {
    let own = transfer.driving.binding.callables[index].as_ref().unwrap_or(asked);
    let (name, all) = (&own.name, args.join(", "));
    let sign = name
        .strip_prefix("operator")
        .filter(|it| !it.contains(char::is_alphanumeric) && !["[]", "()"].contains(it));
    match (asked.role, sign, args) {
        _ if asked.name == EMPTY => "0".into(),
        (Role::Constructor, ..) => {
            format!("new {}({all})", transfer.class(asked.makes().unwrap_or_default()))
        }
        (_, Some("<<"), [object]) => format!(
            "[&] {{ std::ostringstream lc_out; lc_out << {object}; return lc_out.str(); }}()"
        ),
        (_, Some(sign), [left, right]) => format!("({left} {sign} {right})"),
        (Role::Function, ..) => {
            let class = own.class.as_ref().map_or(String::new(), |it| format!("{it}::"));
            // The library's `std::max` must not be chosen over the student's.
            let global = if transfer.dialect == Dialect::Cpp && sign.is_none() { "::" } else { "" };
            format!("{global}{}{class}{name}({all})", own.scope)
        }
        _ => format!("{}.{name}({})", args[0], args[1..].join(", ")),
    }
}

/// The statements that make a parameter's variable, and the argument that passes it.
fn argument(transfer: Transfer, parameter: &Parameter) -> (String, String) {
    let Parameter { name, of_type, written, passing, .. } = parameter;
    let (base, brackets) = base_and_brackets(written);
    let read = transfer.read(name, of_type);
    let address = format!("&{name}");
    match of_type {
        Type::Object(class) => {
            let own = transfer.class(class);
            let slot = format!(
                "long long lc_slot_{name} = lc_whole(); \
                 if (lc_kind(lc_slot_{name}) < 0) {{ lc_put(\"skipped\"); return; }} "
            );
            let pointer = format!("{slot}{own} *{name} = lc_as_{class}(lc_slot_{name}); ");
            match passing {
                Passing::Address => (pointer, format!("({own} **) lc_slot(lc_slot_{name})")),
                _ if written.ends_with('*') => (pointer, name.clone()),
                _ => (
                    format!(
                        "{} {own}& {name} = *lc_as_{class}(lc_slot_{name}); ",
                        slot + &format!(
                            "if (!lc_as_{class}(lc_slot_{name})) {{ lc_put(\"skipped\"); return; }}"
                        )
                    ),
                    name.clone(),
                ),
            }
        }
        Type::Function(takes, gives) if written.contains('(') || !written.contains("function") => {
            let spelt = |it: &Type| {
                if *it == Type::Bool && transfer.dialect == Dialect::Cpp { "bool" } else { "int" }
            };
            let takes: Vec<&str> = takes.iter().map(spelt).collect();
            (format!("{} (*{name})({}) = 0; {read} ", spelt(gives), takes.join(", ")), name.clone())
        }
        Type::Text if written.ends_with('*') => {
            (format!("char *{name} = lc_buffer(); "), name.clone())
        }
        _ if is_array(of_type) => {
            let declared = format!("{base} (*{name}){}", &brackets[2..]);
            let room = format!("(__typeof__({name})) lc_room(lc_length_{name} * sizeof *{name})");
            (
                format!("long lc_length_{name} = lc_peek(); {declared} = {room}; {read} "),
                name.clone(),
            )
        }
        _ => {
            let start = if transfer.dialect == Dialect::C { " = {0}" } else { "{}" };
            let passed = if *passing == Passing::Address { address } else { name.clone() };
            (format!("{} {name}{start}; {read} ", written.replace("string_view", "string")), passed)
        }
    }
}

fn call(transfer: Transfer, index: usize, callable: &Callable) -> String {
    let Driving { contract, is_reference, .. } = transfer.driving;
    // The reference's names for its parameters, which `valid` uses, may be macros of a student's.
    let named = callable.parameters.iter().enumerate().map(|(at, it)| Parameter {
        name: if *is_reference { it.name.clone() } else { format!("lc_argument{at}") },
        ..it.clone()
    });
    let parameters: Vec<Parameter> = named.collect();
    let (mut code, args): (String, Vec<String>) =
        parameters.iter().map(|it| argument(transfer, it)).unzip();
    if let Some(valid) = transfer.driving.valid(index) {
        code += &format!("if (!({valid})) {{ lc_put(\"skipped\"); return; }} ");
    }
    let call = expression(transfer, index, callable, &args);
    let kind = contract
        .interface
        .classes
        .iter()
        .position(|it| Some(&*it.name) == callable.returns.class());
    code += &match (&callable.returns, transfer.dialect) {
        (Type::Nothing, _) => format!("{call}; "),
        (Type::Object(class), Dialect::C) => {
            format!("{} *lc_result = {call}; ", transfer.class(class))
        }
        (Type::Object(class), _) if callable.name == EMPTY => {
            format!("{} *lc_result = 0; ", transfer.class(class))
        }
        (Type::Object(_), _) => format!("auto lc_result = lc_kept({call}); "),
        (_, Dialect::C) => format!("__typeof__({call}) lc_result = {call}; "),
        (_, Dialect::Cpp) => format!("auto&& lc_result = {call}; "),
    };
    let values = parameters
        .iter()
        .filter(|it| it.of_type.class().is_none() && !matches!(it.of_type, Type::Function(..)));
    let result = (callable.returns != Type::Nothing).then_some("lc_result");
    for name in values.map(|it| it.name.as_str()).chain(result) {
        code += &format!("lc_hold((const void *) &{name}, sizeof {name}); ");
    }
    code.extend(kind.map(|kind| format!("lc_keep((void *) lc_result, {kind}); ")));
    let returns =
        if callable.role == Role::Constructor { &Type::Nothing } else { &callable.returns };
    code += &format!("lc_put(\"returned\"); {}", transfer.write("lc_result", returns, ""));
    for Parameter { name, of_type, is_result, .. } in &parameters {
        code.extend(is_result.then(|| transfer.write(name, of_type, &format!("lc_length_{name}"))));
        let is_disposal =
            DESTRUCTOR_WORDS.iter().any(|it| callable.name.to_lowercase().contains(it));
        if is_disposal
            && parameters.len() == 1
            && of_type.class().is_some()
            && *returns == Type::Nothing
        {
            code += &format!(" lc_forget(lc_slot_{name});");
        }
    }
    code
}
