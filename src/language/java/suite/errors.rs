//! javac's errors, read from what it prints, and worded for a student.

use std::fmt;

use crate::text;

#[derive(Debug, Default)]
pub struct CompileError {
    pub file: String,
    pub line: usize,
    /// The line as it was compiled, and how many characters of it come before the caret.
    pub quoted: String,
    pub column: usize,
    message: String,
    /// As in `method remove(String)` and `variable cart of type Cart`.
    symbol: String,
    location: String,
    /// What to tell the student in place of javac's words.
    pub cause: Option<String>,
}

impl CompileError {
    pub fn all_in(printed: &str) -> Vec<CompileError> {
        let (mut errors, mut previous) = (Vec::<CompileError>::new(), "");
        for line in printed.lines() {
            let start = line.split_once(": error: ").and_then(|(place, message)| {
                let (file, number) = place.rsplit_once(':')?;
                Some((file.into(), number.parse().ok()?, message.into()))
            });
            if let Some((file, line, message)) = start {
                errors.push(CompileError { file, line, message, ..CompileError::default() });
            } else if let Some(error) = errors.last_mut() {
                match line.trim().split_once(':') {
                    _ if line.trim() == "^" => {
                        (error.quoted, error.column) = (previous.into(), line.len() - 1);
                    }
                    Some(("symbol", symbol)) => error.symbol = symbol.trim().into(),
                    Some(("location", location)) => error.location = location.trim().into(),
                    _ => {}
                }
            }
            previous = line;
        }
        errors
    }

    /// The class, method or variable that the compiler cannot find.
    pub fn missing_name(&self) -> Option<&str> {
        // `Outer.Inner` is taken for a class of the package `Outer`.
        let package = self.message.strip_prefix("package ").and_then(|it| it.split(' ').next());
        let symbol = || self.symbol.split('(').next()?.rsplit(' ').next();
        package.or_else(symbol).filter(|name| !name.is_empty())
    }

    /// The class in which the missing name was looked for, without its package.
    pub fn owner(&self) -> &str {
        let raw = self.location.split('<').next().unwrap_or_default();
        raw.rsplit([' ', '.']).next().unwrap_or_default()
    }

    /// Whether it is a member that is missing, and not a class. A class looks like a variable in
    /// `Cart.empty()`.
    pub fn is_of_member(&self) -> bool {
        let is_capital = self.missing_name().is_some_and(|name| {
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
        });
        self.symbol.starts_with("method") || self.symbol.starts_with("variable") && !is_capital
    }

    /// A sentence without its full stop. `is_suite_class` says whether a class is declared in the
    /// course's files, and not the student's.
    pub fn for_student(&self, is_suite_class: impl Fn(&str) -> bool) -> String {
        let owner = Some(self.owner()).filter(|owner| !owner.is_empty() && !is_suite_class(owner));
        let whose = owner.map_or("Your code".into(), |owner| format!("Your {owner}"));
        match (&self.cause, self.missing_name(), self.symbol.split_once(' ')) {
            (Some(cause), ..) => cause.clone(),
            (_, _, Some((kind, symbol))) if self.is_of_member() => {
                format!("{whose} has no {} `{symbol}`", kind.replace("variable", "field"))
            }
            (_, Some(name), _) => format!("{whose} has no class `{name}`"),
            _ => format!("It does not compile with your code: {}", text::clip(&self.message, 200)),
        }
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)?;
        if self.symbol.is_empty() { Ok(()) } else { write!(f, ": {}", self.symbol) }
    }
}
