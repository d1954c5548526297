//! Decides whether a program did the right thing. Nothing here touches a file or a process.

pub mod source;
