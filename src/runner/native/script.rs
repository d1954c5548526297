//! A script that names its interpreter on a `#!` line.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::runner::sandbox::{Command, SEARCH_PATH};
use crate::text;

/// The interpreter, and its one argument if it has any, as the kernel reads them.
fn first_line(script: &[u8]) -> Option<(String, Option<String>)> {
    let line = text::decode(script.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?);
    let (program, argument) = line.trim().split_once([' ', '\t']).unwrap_or((line.trim(), ""));
    Some((program.into(), (!argument.is_empty()).then(|| argument.trim().into())))
}

/// The name of the program that will read the script, and where a confined run would find it.
fn interpreter(script: &[u8]) -> Option<(String, Option<PathBuf>)> {
    let (program, argument) = first_line(script)?;
    let words = argument.iter().flat_map(|words| words.split_whitespace());
    let mut named = words.filter(|word| !word.starts_with('-') && !word.contains('='));
    let name = named.next().filter(|_| text::file_name(&program) == "env").unwrap_or(&program);
    Some((name.into(), which::which_in(name, Some(SEARCH_PATH), "/").ok()))
}

/// Changes when a script's interpreter is installed, removed or replaced.
pub fn interpreter_stamp(script: &[u8]) -> Option<String> {
    let found = std::fs::metadata(interpreter(script)?.1?).ok()?;
    Some(format!("{} {:?}", found.len(), found.modified().ok()))
}

/// `None` for a program that is no script.
pub fn interpreter_command(script: &[u8]) -> Result<Option<Command>> {
    if let Some((name, None)) = interpreter(script) {
        let tool = format!("The interpreter {}, which the script names,", text::clip(&name, 80));
        let install = format!("sudo apt install {}", text::shell_word(text::file_name(&name)));
        return Err(Error::MissingTool { tool, install });
    }
    Ok(first_line(script).map(|(program, argument)| Command::new(program).args(argument)))
}
