//! Marks as people and other programs read them.

pub mod terminal;
