//! The reference stack, of linked nodes, and its end of the driver protocol.

use std::collections::BTreeMap;

use crate::exercises::reference::Console;

pub struct Stack<E> {
    top: Option<Box<Node<E>>>,
}

struct Node<E> {
    item: E,
    below: Option<Box<Node<E>>>,
}

impl<E> Default for Stack<E> {
    fn default() -> Self {
        Stack { top: None }
    }
}

impl<E> Stack<E> {
    pub fn empty(&self) -> bool {
        self.top.is_none()
    }

    pub fn push(&mut self, item: E) -> &E {
        let below = self.top.take();
        &self.top.insert(Box::new(Node { item, below })).item
    }

    pub fn peek(&self) -> Option<&E> {
        self.top.as_ref().map(|node| &node.item)
    }

    pub fn pop(&mut self) -> Option<E> {
        let node = self.top.take()?;
        self.top = node.below;
        Some(node.item)
    }
}

/// The default drop would recurse once per item, and overflow on a deep stack.
impl<E> Drop for Stack<E> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}

#[derive(Default)]
pub struct Driver(BTreeMap<String, Stack<String>>);

impl Console for Driver {
    fn answer(&mut self, line: &str, out: &mut String) -> bool {
        let words: Vec<&str> = line.split_whitespace().collect();
        let stack = self.0.entry(words.get(1).unwrap_or(&"").to_string()).or_default();
        let reply = match words[..] {
            ["new", _] => Some("ok".into()),
            ["push", _, item] => Some(stack.push(item.into()).clone()),
            ["peek", _] => stack.peek().cloned(),
            ["pop", _] => stack.pop(),
            ["empty", _] => Some(stack.empty().to_string()),
            _ => Some("threw UnknownRequest".into()),
        };
        *out += reply.as_deref().unwrap_or("threw EmptyStackException");
        out.push('\n');
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::exercises::testing::seeded(100))]

        #[test]
        fn the_stack_behaves_like_a_vec(calls in prop::collection::vec(any::<Option<u8>>(), 0..300)) {
            let (mut stack, mut model) = (Stack::default(), Vec::new());
            for call in calls {
                match call {
                    Some(item) => {
                        model.push(item);
                        prop_assert_eq!(stack.push(item), &item);
                    }
                    None => prop_assert_eq!(stack.pop(), model.pop()),
                }
                prop_assert_eq!((stack.peek(), stack.empty()), (model.last(), model.is_empty()));
            }
        }
    }
}
