//! Marks as people and other programs read them.

#[cfg(feature = "cli")]
pub mod class;
#[cfg(feature = "cli")]
mod feedback;
#[cfg(feature = "cli")]
pub mod github;
#[cfg(feature = "cli")]
pub mod html;
#[cfg(feature = "cli")]
pub mod junit;
#[cfg(feature = "cli")]
pub mod platforms;
#[cfg(feature = "cli")]
pub mod progress;
pub mod terminal;
#[cfg(feature = "cli")]
pub mod upload;
