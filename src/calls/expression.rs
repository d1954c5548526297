//! Reads an author's example. Literals and calls look nearly alike in the five languages, so one
//! small grammar reads them all, and the parameter's type later says what each bracket meant.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Value;

const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    /// A number, a character or a text; or any value, once a type has been applied.
    Value(Value),
    /// Items between this opening bracket and its match.
    Group(char, Vec<Expression>),
    /// `key: value`, `name = value` or `.field = value`.
    Pair(Box<Expression>, Box<Expression>),
    /// The parts of a name such as `Color.RED`.
    Name(Vec<String>),
    Call(Vec<String>, Vec<Expression>),
    /// The object, the method's name, and the arguments.
    Method(Box<Expression>, String, Vec<Expression>),
    /// A lambda, of which only two things are read: its number of parameters, and whether its body
    /// is a comparison.
    Lambda(usize, bool),
    /// Once a type has been applied: the object that a call gives, as the callable's index and its
    /// arguments.
    Made(usize, Vec<Expression>),
    /// Once a type has been applied: a collection with `Made` objects among its items.
    Holding(super::Shape, Vec<Expression>),
    /// An argument that the example leaves open.
    Any,
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"#;
    let number =
        r"0[xX][0-9a-fA-F_]+|(?:[0-9][0-9_]*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\w*";
    Regex::new(&format!(r"{quoted}|{number}|[\w\u0080-\uffff]+|::|\S")).expect("a valid pattern")
});

/// The error says what could not be read.
pub fn parse(text: &str) -> Result<Expression, String> {
    let tokens = TOKEN.find_iter(text.trim().trim_end_matches(';')).map(|it| it.as_str());
    let mut parser = Parser { tokens: tokens.collect(), at: 0 };
    match parser.expression(0) {
        Some(expression) if parser.peek(0).is_empty() => Ok(expression),
        _ if parser.peek(0).is_empty() => Err("it ends too soon".into()),
        _ => Err(format!("`{}` is not part of a literal or a call", parser.peek(0))),
    }
}

/// A number, character or text, as any of the languages writes it.
pub fn literal(token: &str) -> Option<Value> {
    if let Some(quote) = token.chars().next().filter(|first| "\"'".contains(*first)) {
        let text = unescape(token.strip_prefix(quote)?.strip_suffix(quote)?);
        let mut letters = text.chars();
        return Some(match (quote, letters.next(), letters.next()) {
            ('\'', Some(letter), None) => Value::Char(letter),
            _ => Value::Text(text),
        });
    }
    let token = token.replace('_', "").to_lowercase();
    if let Some(digits) = token.strip_prefix("0x") {
        return i128::from_str_radix(digits, 16).ok().map(Value::Int);
    }
    let is_number = token.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
    let digits = token.split(['i', 'u', 'l', 'f', 'd']).next().filter(|_| is_number)?;
    digits.parse().map(Value::Int).or_else(|_| digits.parse().map(Value::Decimal)).ok()
}

fn unescape(written: &str) -> String {
    let (mut text, mut letters) = (String::new(), written.chars());
    while let Some(letter) = letters.next() {
        text.push(match (letter == '\\').then(|| letters.next()).flatten() {
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some('0') => '\0',
            escaped => escaped.unwrap_or(letter),
        });
    }
    text
}

struct Parser<'a> {
    tokens: Vec<&'a str>,
    at: usize,
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).copied().unwrap_or_default()
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek(0) == token;
        self.at += usize::from(is_next);
        is_next
    }

    fn word(&mut self) -> Option<String> {
        let word = Some(self.peek(0)).filter(|it| is_word(it))?;
        self.at += 1;
        Some(word.into())
    }

    fn expression(&mut self, depth: usize) -> Option<Expression> {
        let mut expression = self.primary(Some(depth + 1).filter(|it| *it < MAX_DEPTH)?)?;
        for _ in 0..MAX_DEPTH {
            if !self.eat(".") {
                break;
            }
            let name = self.word()?;
            let args = if self.peek(0) == "(" { self.items(depth + 1)? } else { Vec::new() };
            if !["to_string", "to_owned", "to_vec", "into"].contains(&&*name) {
                expression = Expression::Method(expression.into(), name, args);
            }
        }
        Some(expression)
    }

    fn primary(&mut self, depth: usize) -> Option<Expression> {
        while self.eat("&") || self.eat("mut") || self.eat("new") || self.eat("+") {}
        let (is_negative, token) = (self.eat("-"), self.peek(0));
        if let Some(value) = literal(token) {
            self.at += 1;
            return Some(Expression::Value(match value {
                Value::Int(number) if is_negative => Value::Int(-number),
                Value::Decimal(number) if is_negative => Value::Decimal(-number),
                value => Some(value).filter(|_| !is_negative)?,
            }));
        }
        if token == "(" && is_word(self.peek(1)) {
            // C's `(int[]){1, 2}` has a type in its first brackets.
            let close = (1..12).find(|&ahead| self.peek(ahead) == ")");
            self.at += close.filter(|close| self.peek(close + 1) == "{").map_or(0, |at| at + 1);
        }
        match self.peek(0).chars().next().filter(|_| !is_negative)? {
            open @ ('(' | '[' | '{') => {
                let mut items = self.items(depth)?;
                let is_bracketed =
                    open == '(' && items.len() == 1 && self.tokens[self.at - 2] != ",";
                if is_bracketed { items.pop() } else { Some(Expression::Group(open, items)) }
            }
            _ => self.named(depth),
        }
    }

    fn named(&mut self, depth: usize) -> Option<Expression> {
        let mut name = vec![self.word()?];
        loop {
            if self.eat(".") || self.eat("::") {
                name.extend(self.word());
            } else if self.eat("<") {
                let mut open = 1;
                while open > 0 && !self.peek(0).is_empty() {
                    open += i32::from(self.peek(0) == "<") - i32::from(self.peek(0) == ">");
                    self.at += 1;
                }
            } else if self.eat("!") {
                return self.primary(Some(depth + 1).filter(|it| *it < MAX_DEPTH)?);
            } else if (self.peek(0), self.peek(1)) == ("[", "]") {
                self.at += 2;
            } else {
                break;
            }
        }
        Some(match self.peek(0) {
            "(" => Expression::Call(name, self.items(depth)?),
            "{" => Expression::Group('{', self.items(depth)?),
            // Java's `new int[0]`.
            "[" if (self.peek(1), self.peek(2)) == ("0", "]") => {
                self.at += 3;
                Expression::Group('{', Vec::new())
            }
            _ => Expression::Name(name),
        })
    }

    /// Passes over `lambda a: ...`, `(a, b) -> ...`, `|a| ...` or `[](int a) {...}`.
    fn lambda(&mut self) -> Option<Expression> {
        let rest = &self.tokens[self.at.min(self.tokens.len())..];
        let after = |mark: &str| rest.iter().skip(1).position(|it| *it == mark).map(|at| at + 2);
        let head = match rest {
            ["lambda", ..] => after(":"),
            ["|", ..] => after("|"),
            ["[", "]", "(", ..] => after(")"),
            ["(", ..] => {
                after(")").filter(|&at| rest[at..].starts_with(&["-", ">"])).map(|at| at + 2)
            }
            [_, "-", ">", ..] => Some(3),
            _ => None,
        }?;
        let mut open = 0;
        let length = rest[head..].iter().position(|token| {
            open += i32::from("([{".contains(token)) - i32::from(")]}".contains(token));
            open < 0 || (open == 0 && *token == ",")
        })?;
        let arity = 1 + rest[..head].iter().filter(|it| **it == ",").count();
        let compares =
            rest[head..head + length].iter().any(|it| ["<", ">", "=", "in", "not"].contains(it));
        self.at += head + length;
        Some(Expression::Lambda(arity, compares))
    }

    /// From an opening bracket to its match.
    fn items(&mut self, depth: usize) -> Option<Vec<Expression>> {
        let close = [")", "]", "}"]["([{".find(self.peek(0))?];
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat(close) {
            self.eat(".");
            let mut item = self.lambda().or_else(|| self.expression(depth))?;
            if self.eat(":") || self.eat("=") {
                let value = self.lambda().or_else(|| self.expression(depth))?;
                item = Expression::Pair(item.into(), value.into());
            }
            items.push(item);
            (self.eat(",") || self.peek(0) == close).then_some(())?;
        }
        Some(items)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_list_is_read_alike_in_each_language() {
        let items = [1, -2].map(|number| Expression::Value(Value::Int(number))).to_vec();
        for written in ["[1, -2]", "new long[] {1L, -2}", "&mut vec![1i32, -2]", "(int[]){1, -2,}"]
        {
            assert!(
                matches!(parse(written), Ok(Expression::Group(_, it)) if it == items),
                "{written}"
            );
        }
        assert_eq!(parse("(1)"), Ok(Expression::Value(Value::Int(1))));
        assert!(matches!(parse("(1,)"), Ok(Expression::Group('(', _))));
    }

    #[test]
    fn a_lambda_is_passed_over() {
        for lambda in [
            "lambda a, b: f(a, 1) < b",
            "(a, b) -> a < b",
            "|a, b| a < b",
            "[](int a, int b) { return a < b; }",
        ] {
            let args = vec![Expression::Lambda(2, true), Expression::Value(Value::Int(3))];
            assert_eq!(
                parse(&format!("g({lambda}, 3)")),
                Ok(Expression::Call(vec!["g".into()], args))
            );
        }
    }

    #[test]
    fn what_is_not_a_literal_is_named() {
        assert_eq!(parse("f(1 * 2)"), Err("`*` is not part of a literal or a call".into()));
        assert_eq!(parse("f([1"), Err("it ends too soon".into()));
        assert!(parse(&"[".repeat(100_000)).is_err());
    }
}
