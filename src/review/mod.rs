//! The marking page: a web server on this machine, over one output folder.
//!
//! `server` takes each request to the one [`Session`]. `actions` turns what the marker did into a
//! decision, which is on the disk before `screens` draws the answer. `publisher` then rewrites the
//! reports, on a thread of its own, so that a marker never waits for the rest of the class.

mod actions;
mod highlight;
mod publisher;
mod screens;
mod server;
mod session;
mod veil;

pub use server::Server;
pub use session::{Session, Settings};
