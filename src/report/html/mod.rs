//! The class report, each student's page, and each similar pair's. All are single files that need
//! no network.

pub mod evidence;
pub mod listing;
mod overview;
pub mod similar;
mod student;
mod tally;

pub use overview::class_page;
pub use student::student_page;
pub use tally::Tally;

use crate::error::{Error, Result};
use crate::text;

/// Templates escape every value. Characters that could hide or reorder text are drawn here, over
/// the finished page, so that no value can miss it.
pub fn render(template: &impl askama::Template) -> Result<String> {
    let page = template.render().map_err(|error| Error::Internal(error.to_string()))?;
    let mut shown = String::with_capacity(page.len());
    for line in page.split_inclusive('\n') {
        if line.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
            shown += line;
        } else {
            shown += &text::printable(&line.replace("\r\n", "\n")).replace("<U+", "&lt;U+");
        }
    }
    Ok(shown)
}
