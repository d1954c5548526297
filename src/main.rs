//! The `labcheck` command.
fn main() {}
