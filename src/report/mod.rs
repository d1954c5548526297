//! Marks as people and other programs read them.

#[cfg(feature = "cli")]
pub mod class;
#[cfg(feature = "cli")]
mod html;
pub mod terminal;
#[cfg(feature = "cli")]
mod upload;
