//! A Jupyter notebook as a Python program: its code cells in order, each under a comment that
//! numbers it. What the notebook has saved of earlier runs is never read.

use serde::Deserialize;
use serde_json::json;

use super::ipython::{FUTURE, LEFT_OUT, python_of};
use crate::judge::style::Finding;
use crate::text;

/// Starts the comment above each cell, and is followed by the cell's number. Cells count from 1,
/// text cells included, as editors count them.
const HEADING: &str = "# ---- cell ";
/// Added after a cell that draws, since a notebook shows the figure at the end of each cell and
/// starts a new one in the next.
const SHOW: &str = "plt.show()";

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Lines,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Lines {
    One(String),
    Many(Vec<String>),
}

pub fn is_notebook(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".ipynb")
}

/// The notebook's cells as one program. Text that is code already is given back as it is. The error
/// completes a sentence that starts with the file's name.
pub fn code(notebook: &str) -> Result<String, String> {
    if !notebook.trim_start().starts_with(['{', '<']) {
        return Ok(notebook.into());
    }
    let Notebook { cells, metadata } = serde_json::from_str(notebook).map_err(
        |_| "is damaged, or is no notebook. Save it again, and hand in the .ipynb file itself",
    )?;
    let language = metadata["kernelspec"]["language"].as_str().unwrap_or("python");
    if !language.to_lowercase().starts_with("python") {
        return Err(format!("is a notebook in {}, not in Python", text::clip(language, 40)));
    }
    let (mut code, mut has_plots) = (String::new(), false);
    for (number, cell) in (1..).zip(cells).filter(|(_, cell)| cell.cell_type == "code") {
        let source = match cell.source {
            Lines::One(text) => text,
            Lines::Many(lines) => lines.concat(),
        };
        let python = python_of(&source);
        if source.lines().any(|line| line.starts_with(FUTURE) && line.contains("annotations")) {
            code.insert_str(0, &format!("{FUTURE}annotations\n"));
        }
        has_plots |= python
            .lines()
            .any(|line| line.starts_with(['i', 'f']) && line.trim_end().ends_with("pyplot as plt"));
        let draws = has_plots
            && (python.contains("plt.") || python.contains(".plot"))
            && !python.contains("show(");
        code += &format!("{HEADING}{number}\n{}\n", python.trim_end());
        code.extend(draws.then(|| format!("{SHOW}\n")));
    }
    Ok(code)
}

/// The number of the cell that a line of the code is in, and the line's own number within it.
pub fn cell_of(code: &str, line: usize) -> Option<(usize, usize)> {
    let headings =
        (1..=line).zip(code.lines()).filter_map(|(at, text)| Some((heading(text)?, line - at)));
    headings.last().map(|(cell, line)| (cell, line.max(1)))
}

fn heading(line: &str) -> Option<usize> {
    line.strip_prefix(HEADING)?.parse().ok()
}

/// A notebook with this code in it, split into cells at each two blank lines. Text that is a
/// notebook already is given back as it is.
pub fn from_code(code: &str) -> String {
    if code.trim_start().starts_with('{') {
        return code.into();
    }
    let lines: Vec<&str> = code.lines().filter(|line| heading(line).is_none()).collect();
    let cell = |(id, source): (usize, &str)| {
        json!({"cell_type": "code", "id": format!("cell-{id}"), "metadata": {}, "execution_count": null,
               "outputs": [], "source": source.trim()})
    };
    let code = lines.join("\n");
    // A blank line within a definition ends no cell.
    let mut paragraphs: Vec<String> = Vec::new();
    for part in code.split_inclusive("\n\n\n") {
        match paragraphs.last_mut().filter(|_| part.starts_with(char::is_whitespace)) {
            Some(last) => *last += part,
            None => paragraphs.push(part.into()),
        }
    }
    let cells: Vec<_> = paragraphs.iter().map(String::as_str).enumerate().map(cell).collect();
    let kernel = json!({"name": "python3", "display_name": "Python 3", "language": "python"});
    let metadata = json!({"kernelspec": kernel});
    format!(
        "{:#}\n",
        json!({"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells})
    )
}

/// Whether the code was made from a notebook, under whatever name it is now built.
pub fn has_cells(code: &str) -> bool {
    code.lines().find(|line| !line.starts_with(FUTURE)).and_then(heading).is_some()
}

/// Whether a linter's finding is only there because the cells were joined into one file.
pub fn excuses(code: &str, finding: &Finding) -> bool {
    /// In Ruff, Flake8 and Pylint: a late import, a bare expression, and the module's name and docstring.
    const WHOLE_FILE_RULES: [&str; 7] = ["E402", "C0413", "B018", "W0104", "N999", "D100", "C0114"];
    let Finding { line, rule, message, .. } = finding;
    let text = code.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim_start();
    let is_added = heading(text).is_some()
        || text.starts_with(LEFT_OUT)
        || text.contains("labcheck_")
        || text == SHOW;
    let is_gap_between_cells =
        rule.starts_with("E30") && cell_of(code, *line).is_some_and(|(_, line)| line == 1);
    let mut quoted = message.split(['`', '\'']).skip(1);
    let is_name = message.contains("Module name")
        || quoted.any(|it| ["display", "get_ipython"].contains(&it));
    is_added || is_gap_between_cells || is_name || WHOLE_FILE_RULES.contains(&&**rule)
}

/// The code with each cell made to print, as it starts, its number between two of `mark`.
pub fn announcing_cells(code: &str, mark: char) -> String {
    let line = |line: &str| match heading(line) {
        Some(cell) => format!("print(end='{mark}{cell}{mark}')\n"),
        None => format!("{line}\n"),
    };
    code.lines().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(cells: &[&str]) -> String {
        let cell = |source: &&str| json!({"cell_type": if source.is_empty() { "markdown" } else { "code" }, "source": source});
        code(&json!({"cells": Vec::from_iter(cells.iter().map(cell))}).to_string()).unwrap()
    }

    #[test]
    fn a_line_knows_its_cell_and_cells_of_text_count() {
        let code = of(&["a = 1", "", "b = 2\nc = 3"]);
        let line = code.lines().position(|line| line == "c = 3").unwrap() + 1;
        assert_eq!(cell_of(&code, line), Some((3, 2)));
        assert_eq!(super::code(&code).unwrap(), code);
        assert!(super::code("{\"cells\": [").unwrap_err().contains("damaged"));
    }
}
