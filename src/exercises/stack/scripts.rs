//! Sequences of calls on stacks: making them, reading them, and showing them as code.

use crate::judge::Dice;

/// Up to this many items, a stack is not yet deep.
pub const MAX_SHALLOW_ITEMS: usize = 8;
const MAX_CALLS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    New,
    Push,
    Pop,
    Peek,
    Empty,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Method::New => "the constructor",
            Method::Push => "push()",
            Method::Pop => "pop()",
            Method::Peek => "peek()",
            Method::Empty => "empty()",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub method: Method,
    pub stack: char,
    pub item: i32,
}

impl Call {
    pub fn request(&self) -> String {
        let request = format!("{:?} {}", self.method, self.stack).to_lowercase();
        if self.method == Method::Push { format!("{request} {}", self.item) } else { request }
    }
}

/// Parses a script, and adds a constructor call before the first call on each stack.
pub fn calls(script: &[String]) -> Result<Vec<Call>, String> {
    let mut calls: Vec<Call> = Vec::new();
    for line in script {
        let unknown =
            || format!("`{line}` is not a call such as `push a 5`, `pop a` or `fill a 100`");
        let words: Vec<&str> = line.split_whitespace().collect();
        let stack = words.get(1).and_then(|name| name.parse().ok()).ok_or_else(unknown)?;
        let number = words.get(2).map_or(Ok(0), |n| n.parse::<i32>()).map_err(|_| unknown())?;
        let call = |method, item| Call { method, stack, item };
        if !calls.iter().any(|call| call.stack == stack) {
            calls.push(call(Method::New, 0));
        }
        let repeats = (1..=number).take(MAX_CALLS.saturating_sub(calls.len()));
        match words[0] {
            "push" => calls.push(call(Method::Push, number)),
            "pop" => calls.push(call(Method::Pop, 0)),
            "peek" => calls.push(call(Method::Peek, 0)),
            "empty" => calls.push(call(Method::Empty, 0)),
            "fill" => calls.extend(repeats.map(|item| call(Method::Push, item))),
            "drain" => calls.extend(repeats.map(|_| call(Method::Pop, 0))),
            _ => return Err(unknown()),
        }
    }
    Ok(calls)
}

pub fn generate(index: usize, dice: &mut Dice) -> Vec<String> {
    // Half of the scripts only push and pop, so a faulty peek() or empty() hides nothing else.
    let uses_peek_and_empty = dice.below(2) == 0 || index.is_multiple_of(10);
    let mut script = Script { lines: Vec::new(), depths: [0; 2], uses_peek_and_empty, dice };
    script.add("empty a/push a 1/empty a/push a 2/peek a/peek a/pop a/peek a/pop a/empty a");
    match index % 10 {
        0..4 => script.add_random(1, 60, MAX_SHALLOW_ITEMS),
        4 => script.add_random(1, 150, 70),
        5 | 6 => {
            let tallest = if index % 20 == 5 { 5000 } else { 300 };
            for _ in 0..2 {
                let items = tallest / 2 + script.dice.below(tallest / 2);
                let taken = script.dice.pick(&[items, items, items * 3 / 4, items / 2]);
                script.add(&format!("fill a {items}/peek a/drain a {taken}/empty a"));
                script.depths[0] += items - taken;
                script.add_random(1, 10, usize::MAX);
            }
            script.add(&format!("drain a {}/empty a", script.depths[0]));
        }
        7 | 8 => script.add_random(2, 40, MAX_SHALLOW_ITEMS),
        _ => {
            if script.dice.below(2) == 0 {
                script.lines.clear();
            }
            let call = script.dice.pick(&["pop a", "peek a"]);
            script.lines.push(call.into());
            script.add("empty a/push a 3/pop a/pop a");
        }
    }
    script.lines
}

struct Script<'a> {
    lines: Vec<String>,
    depths: [usize; 2],
    uses_peek_and_empty: bool,
    dice: &'a mut Dice,
}

impl Script<'_> {
    /// Adds calls that are separated by `/`, without `peek` and `empty` if this script uses none.
    fn add(&mut self, calls: &str) {
        let wanted = |call: &&str| {
            self.uses_peek_and_empty || !call.starts_with("peek") && !call.starts_with('e')
        };
        self.lines.extend(calls.split('/').filter(wanted).map(String::from));
    }

    /// Random calls that never take from an empty stack.
    fn add_random(&mut self, stacks: usize, calls: usize, deepest: usize) {
        for _ in 0..calls {
            let which = self.dice.below(stacks);
            let (name, depth) = (['a', 'b'][which], self.depths[which]);
            match self.dice.below(8) {
                0..4 if depth < deepest => {
                    // Small items repeat, and large ones are past Java's cache of Integers.
                    let bound = self.dice.pick(&[4, 1000]);
                    let item = self.dice.below(bound);
                    self.add(&format!("push {name} {item}"));
                    self.depths[which] += 1;
                }
                0..6 if depth > 0 => {
                    self.add(&format!("pop {name}"));
                    self.depths[which] -= 1;
                }
                6 if depth > 0 => self.add(&format!("peek {name}/peek {name}")),
                _ => self.add(&format!("empty {name}")),
            }
        }
    }
}

/// The calls as lines for a test, of which the last should give `expected`, or throw.
pub fn as_test(calls: &[Call], expected: &Option<String>, rust: bool) -> String {
    let code = |call: &Call, item: &str| match (call.method, rust) {
        (Method::New, true) => format!("let mut {} = Stack::new()", call.stack),
        (Method::New, false) => format!("Stack<Integer> {} = new Stack<>()", call.stack),
        (Method::Push, _) => format!("{}.push({item})", call.stack),
        (method, _) => format!("{}.{}", call.stack, method.name()),
    };
    let Some((last, before)) = calls.split_last() else { return String::new() };
    let follows = |a: &Call, b: &Call| {
        let step = i32::from(a.method == Method::Push);
        (a.method, a.stack, a.item.wrapping_add(step)) == (b.method, b.stack, b.item)
    };
    let mut lines = Vec::new();
    for run in before.chunk_by(follows) {
        let (from, body) = (i64::from(run[0].item), code(&run[0], "i"));
        let to = from + run.len() as i64;
        match (run.len(), rust) {
            (..4, _) => lines.extend(run.iter().map(|c| code(c, &c.item.to_string()) + ";")),
            (_, true) => lines.push(format!("for i in {from}..{to} {{ {body}; }}")),
            (_, false) => lines.push(format!("for (int i = {from}; i < {to}; i++) {{ {body}; }}")),
        }
    }
    let call = code(last, &last.item.to_string());
    lines.push(match (expected, last.method, rust) {
        (_, Method::New, _) => format!("{call};"),
        (None, _, true) => format!("assert_eq!({call}, None);"),
        (None, _, false) => format!("assertThrows(EmptyStackException.class, () -> {call});"),
        (Some(value), Method::Empty, true) => format!("assert_eq!({call}, {value});"),
        (Some(value), Method::Empty, false) => format!("assertEquals({value}, {call});"),
        (Some(value), Method::Push, true) => format!("assert_eq!({call}, &{value});"),
        (Some(value), Method::Peek, true) => format!("assert_eq!({call}, Some(&{value}));"),
        (Some(value), _, true) => format!("assert_eq!({call}, Some({value}));"),
        (Some(value), _, false) => format!("assertEquals(Integer.valueOf({value}), {call});"),
    });
    lines.join("\n")
}
