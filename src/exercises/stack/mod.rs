//! Stack: any sequence of calls must behave like a `Vec`.
//!
//! A script has a line per call, such as `push a 5` or `pop b`. `fill a 100` and `drain a 100`
//! stand for that many pushes or pops, which keeps a deep trial short and lets it shrink.

#[cfg(feature = "cli")]
pub mod reference;
mod scripts;

use std::collections::BTreeMap;

use self::scripts::{Call, MAX_SHALLOW_ITEMS, Method};
use super::driver::Reply;
use crate::judge::{Dice, Referee, RefereeError, Run};

pub struct StackReferee;

/// Longer scripts are sent all at once, which is quicker but reads less well in a transcript.
const MAX_CALLS_SENT_SINGLY: usize = 200;

impl Referee for StackReferee {
    fn script(
        &mut self,
        index: usize,
        dice: &mut Dice,
    ) -> Result<Option<Vec<String>>, RefereeError> {
        Ok(Some(scripts::generate(index, dice)))
    }

    fn judge(&mut self, run: &mut Run) -> Result<(), RefereeError> {
        let calls = scripts::calls(run.script())?;
        let at_once = calls.len() > MAX_CALLS_SENT_SINGLY;
        if at_once {
            run.send(&calls.iter().map(Call::request).collect::<Vec<_>>().join("\n"));
        }
        let mut model = Model::default();
        for (index, call) in calls.iter().enumerate() {
            if !at_once {
                run.send(&call.request());
            }
            let expected = model.apply(call, run);
            let previous = index.checked_sub(1).map(|previous| calls[previous].method);
            let check = model.check(call.method, previous);
            let reply = Reply::read(run);
            let right = match (&reply, &expected) {
                (Reply::Value(value), Some(expected)) => value == expected,
                (Reply::Threw { name, .. }, None) => name == "EmptyStackException",
                _ => false,
            };
            if right {
                run.pass(check);
                continue;
            }
            // A push that returns the wrong value has still pushed, so later calls can be judged.
            let goes_on = call.method == Method::Push && matches!(reply, Reply::Value(_));
            let check = if goes_on { "push" } else { check };
            let is_rust = run.language() == "rust";
            let should = match &expected {
                _ if call.method == Method::New => "make an empty stack".into(),
                Some(value) => format!("return {value}"),
                None if is_rust => "return None, because the stack is empty".into(),
                None => "throw EmptyStackException, because the stack is empty".into(),
            };
            if let Some(fault) = reply.fault(run, check, call.method.name(), &should) {
                run.fault(fault.with_input(scripts::as_test(&calls[..=index], &expected, is_rust)));
            }
            if !goes_on {
                break;
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Model {
    stacks: BTreeMap<char, Vec<i32>>,
    deepest: usize,
    /// A stack has been emptied since one was thousands of items deep.
    drained: bool,
}

impl Model {
    /// The reply that the call should get, or `None` if it should throw.
    fn apply(&mut self, call: &Call, run: &mut Run) -> Option<String> {
        let stack = self.stacks.entry(call.stack).or_default();
        let item = match call.method {
            Method::New => return Some("ok".into()),
            Method::Empty => return Some(stack.is_empty().to_string()),
            Method::Push => {
                stack.push(call.item);
                Some(call.item)
            }
            Method::Peek => stack.last().copied(),
            Method::Pop => stack.pop(),
        };
        self.deepest = self.deepest.max(stack.len());
        self.drained |= self.deepest >= 2000 && stack.is_empty();
        match stack.len() {
            _ if item.is_none() => run.situation("empty-stack"),
            100 if self.drained => run.situation("drained-and-grown-again"),
            2000 => run.situation("thousands-deep"),
            _ => {}
        }
        item.map(|item| item.to_string())
    }

    /// The check that a wrong answer now points to. Every script starts on the simple calls, so
    /// a simple fault is found before it can be blamed on depth or on a second stack.
    fn check(&self, method: Method, previous: Option<Method>) -> &'static str {
        match method {
            _ if self.stacks.len() > 1 => "separate",
            _ if self.deepest > MAX_SHALLOW_ITEMS => "deep",
            _ if previous == Some(Method::Peek) => "peek",
            Method::Peek => "peek",
            Method::Empty => "empty",
            Method::Push => "push",
            Method::Pop | Method::New => "pop",
        }
    }
}
