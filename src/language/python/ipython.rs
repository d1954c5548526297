//! Turns one cell of a notebook into plain Python. The `labcheck_` functions that the result calls
//! are in `labcheck_notebook.py`.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// Put before a line that only IPython understands, to make it do nothing.
pub const LEFT_OUT: &str = "pass  # ";
/// The cell magics after which the cell is still Python that runs.
const PYTHON_CELL_MAGICS: [&str; 5] = ["%%time", "%%timeit", "%%prun", "%%python", "%%capture"];
/// Python allows this import only at the top of a file, but a notebook allows it in any cell.
pub const FUTURE: &str = "from __future__ import ";
/// Alone in a cell, these need no `%`.
const BARE_COMMANDS: [&str; 7] = ["ls", "pwd", "cd", "cat", "mkdir", "pip", "conda"];

/// As in `files = !ls`.
static ASSIGNED_MAGIC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\w+\s*=\s*[!%]").expect("it is valid"));
/// The start of a string that is a path on Colab, and a file's name if it ends with one.
static COLAB_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(['"])/content(?:/[^'"\n]*?)??(/|/[^/'"\n]+\.[^/'"\n]+)?(['"])"#)
        .expect("it is valid")
});

/// The cell without what only IPython understands. Each line keeps its place.
pub fn python_of(cell: &str) -> String {
    let magic = cell.split_whitespace().next().filter(|word| word.starts_with("%%"));
    let is_python = magic.is_none_or(|word| PYTHON_CELL_MAGICS.contains(&word));
    // The lab's data is in the working folder, wherever the student kept it.
    let cell = &*COLAB_PATH.replace_all(cell, |path: &Captures| {
        format!("{}.{}{}", &path[1], path.get(2).map_or("", |it| it.as_str()), &path[3])
    });
    let is_command = cell.trim().lines().count() == 1
        && cell.split_whitespace().next().is_some_and(|word| BARE_COMMANDS.contains(&word))
        && !cell.contains(['=', '(']);
    // IPython takes away the indentation of a cell's first line.
    let first = cell.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let margin = if first.trim_start().starts_with('#') {
        ""
    } else {
        &first[..first.len() - first.trim_start().len()]
    };
    let first = &first[margin.len()..];
    let lines = cell.split_inclusive('\n').map(|line| line.strip_prefix(margin).unwrap_or(line));
    let cell = &lines.collect::<String>();
    let (mut python, mut open) = (String::new(), Unclosed::default());
    for line in cell.lines() {
        let (indent, statement) = line.split_at(line.len() - line.trim_start().len());
        let line = match statement {
            _ if line == first && magic == Some("%%writefile") => writefile_call(cell),
            _ if !is_python => format!("# {line}"),
            _ if open.continues() => line.into(),
            _ if statement.starts_with("%%capture") => "labcheck_capture(True)".into(),
            _ if ASSIGNED_MAGIC.is_match(statement) => {
                let (name, command) = statement.split_once(['!', '%']).unwrap_or_default();
                format!("{indent}{name}[]  # labcheck_left_out: {command}")
            }
            _ if statement.starts_with("%time ") => {
                format!("{indent}{}", statement[5..].trim_start())
            }
            _ if is_command || is_for_ipython(statement) => {
                format!("{indent}{LEFT_OUT}{statement}")
            }
            _ => line.into(),
        };
        open.read(&line);
        python.extend([&line, "\n"]);
    }
    python + if magic == Some("%%capture") { "labcheck_capture(False)\n" } else { "" }
}

/// One line that does what a cell of `%%writefile` does. A string of JSON is one of Python too.
fn writefile_call(cell: &str) -> String {
    let (head, body) = cell.trim_start().split_once('\n').unwrap_or((cell, ""));
    let name = head.split_whitespace().last().unwrap_or_default().trim_matches(['"', '\'']);
    let mode = if head.contains(" -a") || head.contains(" --append") { "a" } else { "w" };
    let body = format!("{}\n", body.strip_suffix('\n').unwrap_or(body));
    let words = [name, mode, &body].map(|it| serde_json::Value::from(it).to_string());
    format!("labcheck_write({})", words.join(", "))
}

fn is_for_ipython(statement: &str) -> bool {
    let asks_for_help = statement.ends_with('?') && !statement.contains([' ', '#', '"', '\'']);
    statement.starts_with(['%', '!', '?'])
        || asks_for_help
        || statement.starts_with("pip install ")
        || statement.starts_with(FUTURE)
}

/// What is still open at the end of a line. A line that continues a statement is Python, even if it
/// starts with `%`.
#[derive(Default)]
struct Unclosed {
    brackets: usize,
    quote: Option<&'static str>,
    has_backslash: bool,
}

impl Unclosed {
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

#[cfg(test)]
mod tests {
    use super::*;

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
    fn commands_and_colabs_paths_do_no_harm() {
        for (cell, python) in [
            ("ls", "pass  # ls"),
            ("cat = 1", "cat = 1"),
            ("x = !ls", "x = []  # labcheck_left_out: ls"),
            ("open('/content/drive/My Drive/a b.csv')", "open('./a b.csv')"),
            ("f('/content/drive/', \"/content\", '/contents')", "f('./', \".\", '/contents')"),
            (
                "%%writefile -a h.py\nx = 1",
                "labcheck_write(\"h.py\", \"a\", \"x = 1\\n\")\n# x = 1",
            ),
        ] {
            assert_eq!(python_of(cell).trim_end(), python);
        }
    }

    #[test]
    fn an_indented_cell_writes_its_file_without_the_margin() {
        let python = python_of("\n  %%writefile h.py\n  if a:\n    b()");
        assert_eq!(python, python_of("\n%%writefile h.py\nif a:\n  b()"));
        assert!(python.contains(r#"labcheck_write("h.py", "w", "if a:\n  b()\n")"#));
    }
}
