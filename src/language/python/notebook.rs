//! A Jupyter notebook as a Python program: its code cells in order, each under a comment that
//! numbers it. What the notebook has saved of earlier runs is never read.

use serde::Deserialize;

use crate::judge::style::Finding;
use crate::text;

/// Followed by the cell's number. Cells count from 1, with those of text, as editors count them.
const HEADING: &str = "# ---- cell ";
/// A notebook shows its plots at the end of each cell, and starts the next on a new one.
const SHOW: &str = "plt.show()";
/// Followed by a line that only IPython understands.
const LEFT_OUT: &str = "pass  # ";
/// The cell magics after which the cell is still Python that runs.
const RUNNING: [&str; 4] = ["%%time", "%%timeit", "%%prun", "%%python"];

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

/// The error completes a sentence that starts with the file's name. Code is given back as it is.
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

/// The cell without what only IPython understands. Each line keeps its place.
fn python_of(cell: &str) -> String {
    let magic = cell.split_whitespace().next().filter(|word| word.starts_with("%%"));
    let is_python = magic.is_none_or(|word| RUNNING.contains(&word) || word == "%%capture");
    // IPython takes away the indentation of a cell's first line.
    let first = cell.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let margin = if first.trim_start().starts_with('#') {
        ""
    } else {
        &first[..first.len() - first.trim_start().len()]
    };
    let (mut python, mut open) = (String::new(), Open::default());
    for line in cell.lines().map(|line| line.strip_prefix(margin).unwrap_or(line)) {
        let (indent, statement) = line.split_at(line.len() - line.trim_start().len());
        let line = match statement {
            _ if !is_python => format!("# {line}"),
            _ if open.continues() => line.into(),
            _ if statement.starts_with("%time ") => {
                format!("{indent}{}", statement[5..].trim_start())
            }
            _ if is_for_ipython(statement) => format!("{indent}{LEFT_OUT}{statement}"),
            _ => line.into(),
        };
        open.read(&line);
        python.extend([&line, "\n"]);
    }
    python
}

fn is_for_ipython(statement: &str) -> bool {
    let asks_for_help = statement.ends_with('?') && !statement.contains([' ', '#', '"', '\'']);
    statement.starts_with(['%', '!', '?'])
        || asks_for_help
        || statement.starts_with("pip install ")
        || statement.trim_end() == "from IPython.display import display"
}

/// What is still open at the end of a line. A line that goes on a statement may start with `%`.
#[derive(Default)]
struct Open {
    brackets: usize,
    quote: Option<&'static str>,
    has_backslash: bool,
}

impl Open {
    fn continues(&self) -> bool {
        self.brackets > 0 || self.quote.is_some() || self.has_backslash
    }

    fn read(&mut self, mut line: &str) {
        self.has_backslash = false;
        while let Some(first) = line.chars().next() {
            let mut length = first.len_utf8();
            let starts = |quote: &&str| line.starts_with(quote);
            match (self.quote, first) {
                (_, '\\') => {
                    (self.has_backslash, length) = (line.len() == 1, line.ceil_char_boundary(2))
                }
                (Some(quote), _) if starts(&quote) => (self.quote, length) = (None, quote.len()),
                (Some(_), _) => {}
                (None, '#') => break,
                (None, '(' | '[' | '{') => self.brackets += 1,
                (None, ')' | ']' | '}') => self.brackets = self.brackets.saturating_sub(1),
                (None, _) => {
                    self.quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(starts);
                    length = self.quote.map_or(length, str::len);
                }
            }
            line = &line[length..];
        }
        self.quote = self.quote.filter(|quote| quote.len() == 3 || self.has_backslash);
    }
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

/// Whether the code was made from a notebook, under whatever name it is now built.
pub fn has_cells(code: &str) -> bool {
    code.lines().next().and_then(heading).is_some()
}

/// Whether a linter's finding is only there because the cells were joined into one file.
pub fn excuses(code: &str, finding: &Finding) -> bool {
    /// In Ruff, Flake8 and Pylint: a late import, a bare expression, and the module's name and docstring.
    const OF_FILES: [&str; 7] = ["E402", "C0413", "B018", "W0104", "N999", "D100", "C0114"];
    let Finding { line, rule, message, .. } = finding;
    let text = code.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim_start();
    let is_added = heading(text).is_some() || text.starts_with(LEFT_OUT) || text == SHOW;
    let is_gap_between_cells =
        rule.starts_with("E30") && cell_of(code, *line).is_some_and(|(_, line)| line == 1);
    let is_name = message.contains("Module name") || message.contains("display");
    is_added || is_gap_between_cells || is_name || OF_FILES.contains(&&**rule)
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
        let cell = |source: &&str| serde_json::json!({"cell_type": if source.is_empty() { "markdown" } else { "code" }, "source": source});
        code(&serde_json::json!({"cells": Vec::from_iter(cells.iter().map(cell))}).to_string())
            .unwrap()
    }

    #[test]
    fn only_what_ipython_would_take_is_taken_out() {
        let kept = "r = (a\n  % 60)\ns = '''it's\n%d # (\n'''\nt = a \\\n  % 2\nu = a != b\n";
        assert_eq!(python_of(kept), kept);
        let cell = "%matplotlib inline\nif a:\n  !ls (\n%time f()\nlen?";
        assert_eq!(
            python_of(cell),
            "pass  # %matplotlib inline\nif a:\n  pass  # !ls (\nf()\npass  # len?\n"
        );
        assert_eq!(python_of("%%bash\necho 'a"), "# %%bash\n# echo 'a\n");
        assert_eq!(python_of("%%time\nf()"), "pass  # %%time\nf()\n");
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
