//! The plain parts of a LaTeX statement, as Markdown. Mathematics stays as it is, between `$`s.

use std::collections::BTreeSet;

use regex_lite::{Captures, Regex};

/// Text that no rule may touch: verbatim text, mathematics, escapes and comments.
const PROTECTED: &str = r"(?s)\\begin\{(?:verbatim|lstlisting)\}\n?(?<code>.*?)\\end\{(?:verbatim|lstlisting)\}|\\verb\|(?<verb>[^|]*)\||(?<kept>\\\\|\\\$|\$\$.*?\$\$|\$(?:\\.|[^$\\])+\$)|\\\((?<inline>.*?)\\\)|\\\[(?<display>.*?)\\\]|\\(?<escaped>[%&#_{}])|(?<comment>%[^\n]*\n?[ \t]*)";
/// While the rules run, each protected text is replaced by its index between two of these.
const MARK: char = '\u{e000}';
/// Rules are applied from the inside out, this many times.
const MAX_NESTING: usize = 4;

const RULES: [(&str, &str); 17] = [
    (r"\\problemname\{[^{}]*\}", ""),
    (r"\\section\*?\{([^{}]*)\}", "\n\n## $1\n\n"),
    (r"\\(?:sub)+section\*?\{([^{}]*)\}", "\n\n### $1\n\n"),
    (r"\\begin\{(Input|Output|Interaction)\}", "\n\n## $1\n\n"),
    (r"\\(?:emph|textit)\{([^{}]*)\}", "*$1*"),
    (r"\\textbf\{([^{}]*)\}", "**$1**"),
    (r"``([^`]*?)''", "\"$1\""),
    (r"\\texttt\{([^{}]*)\}", "`$1`"),
    (r"\\url\{([^{}]*)\}", "<$1>"),
    (r"\\href\{([^{}]*)\}\{([^{}]*)\}", "[$2]($1)"),
    (r"\\footnote\{([^{}]*)\}", " ($1)"),
    (
        r"\\(?:begin|end)\{(?:itemize|enumerate|center|quote)\}|\\end\{(?:Input|Output|Interaction)\}",
        "\n",
    ),
    (r"\s*\\item\b *", "\n- "),
    (r"\\l?dots\b(?:\{\})?", "..."),
    (
        r"\\(?:noindent|centering|medskip|bigskip|smallskip|newpage|clearpage|nextsample|remainingsamples)\b",
        "",
    ),
    (r"~|\\[, ]", " "),
    (r"\n[ \t]+", "\n"),
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is valid")
}

pub fn name(latex: &str) -> Option<String> {
    let patterns = [r"%%\s*plainproblemname:(.*)", r"\\problemname\{(.*)\}"];
    patterns.iter().find_map(|it| Some(regex(it).captures(latex)?[1].trim().to_string()))
}

/// The Markdown, and the commands that are still in it.
pub fn to_markdown(latex: &str) -> (String, BTreeSet<String>) {
    let (latex, mut kept) = (latex.replace(MARK, ""), Vec::new());
    let protect = |found: &Captures| {
        let forms = [
            ("code", "\n```\n", "```\n"),
            ("verb", "`", "`"),
            ("kept", "", ""),
            ("inline", "$", "$"),
            ("display", "$$", "$$"),
            ("escaped", "", ""),
        ];
        let written = forms.iter().find_map(|(name, before, after)| {
            Some(format!("{before}{}{after}", found.name(name)?.as_str()))
        });
        match written {
            None => String::new(),
            Some(text) if text == r"\\" => text,
            Some(text) => {
                kept.push(text);
                format!("{MARK}{}{MARK}", kept.len() - 1)
            }
        }
    };
    let mut text = regex(PROTECTED).replace_all(&latex, protect).into_owned();
    let tabular = regex(r"(?s)\\begin\{tabular\}\{(?:[^{}]|\{[^{}]*\})*\}(.*?)\\end\{tabular\}");
    text = tabular.replace_all(&text, |found: &Captures| table(&found[1])).replace(r"\\", "\n\n");
    let rules = RULES.map(|(pattern, with)| (regex(pattern), with));
    for (pattern, with) in rules.iter().cycle().take(MAX_NESTING * RULES.len()) {
        text = pattern.replace_all(&text, *with).into_owned();
    }
    text = regex(r"\n{3,}").replace_all(text.trim(), "\n\n").into_owned();
    let commands = regex(r"\\begin\{[^{}]*\}|\\[A-Za-z]+");
    let left = commands.find_iter(&text).map(|it| it.as_str().to_string());
    let left = left.filter(|command| command != r"\end").collect();
    let restore = |found: &Captures| {
        found[1].parse().ok().and_then(|index: usize| kept.get(index).cloned()).unwrap_or_default()
    };
    (regex(&format!("{MARK}([0-9]+){MARK}")).replace_all(&text, restore).into_owned(), left)
}

fn table(body: &str) -> String {
    let body = regex(r"\\(?:hline|toprule|midrule|bottomrule)\b").replace_all(body, "");
    let mut table = String::from("\n\n");
    for (index, row) in body.split(r"\\").filter(|row| !row.trim().is_empty()).enumerate() {
        let cell = |cell: &str| cell.split_whitespace().collect::<Vec<_>>().join(" ");
        let cells: Vec<String> = row.split('&').map(cell).collect();
        table += &format!("| {} |\n", cells.join(" | "));
        if index == 0 {
            table += &format!("|{}\n", " --- |".repeat(cells.len()));
        }
    }
    table + "\n"
}
