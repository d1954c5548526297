//! insta's `.snap` files. insta reads only from a path and offers no way to write, so the two
//! are done here, and a test holds them to insta's own reading.

use crate::judge::compare::Printout;
use crate::text;

const FINGERPRINT: &str = "description: recorded from input ";
const LENGTH: &str = "  length: ";
const PROMPTS: &str = "  prompts_end_at: ";

/// The first line of a body that is the bytes of a binary file, which follow in rows.
const BINARY: &str = "[labcheck: a binary file, in hexadecimal]";
const ROW_BYTES: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub body: String,
    /// Where each prompt ends in the body, as far as that is known.
    pub prompts: Vec<usize>,
    /// Of the case that it was recorded from, so that a changed case is noticed.
    pub fingerprint: Option<String>,
}

impl Snapshot {
    pub fn new(output: &str, fingerprint: Option<String>) -> Snapshot {
        let body = output.replace("\r\n", "\n").trim_end().into();
        Snapshot { body, prompts: Vec::new(), fingerprint }
    }

    pub fn of(printout: &Printout, fingerprint: Option<String>) -> Snapshot {
        let snapshot = Snapshot::new(&printout.text, fingerprint);
        let prompts = printout.prompts.iter().map(|&at| at.min(snapshot.body.len())).collect();
        Snapshot { prompts, ..snapshot }
    }

    /// Of an output file. One that is not plain UTF-8 text is kept byte for byte.
    pub fn of_file(bytes: &[u8], fingerprint: Option<String>) -> Snapshot {
        let is_binary = |c: char| c < ' ' && !"\t\n\r\x0c\x1b".contains(c);
        if str::from_utf8(bytes).is_ok_and(|text| !text.contains(is_binary)) {
            return Snapshot::new(&text::decode(bytes), fingerprint);
        }
        let rows: Vec<String> = bytes.chunks(ROW_BYTES).map(text::hex).collect();
        Snapshot::new(&format!("{BINARY}\n{}", rows.join("\n")), fingerprint)
    }

    /// `None` unless it is of a binary file.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let words = self.body.strip_prefix(BINARY)?.split_ascii_whitespace();
        words.map(|word| u8::from_str_radix(word, 16).ok()).collect()
    }

    pub fn printout(&self) -> Printout {
        Printout::new(&self.body, &self.prompts)
    }

    pub fn parse(bytes: &[u8]) -> Result<Snapshot, String> {
        let text = format!("{}\n", text::decode(bytes).replace("\r\n", "\n"));
        let parts = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
        let (header, body) =
            parts.ok_or("it does not start with a header between two `---` lines")?;
        let field = |name| header.lines().find_map(|line| line.strip_prefix(name));
        let snapshot = Snapshot::new(body, field(FINGERPRINT).map(String::from));
        if snapshot.body.starts_with(BINARY) && snapshot.bytes().is_none() {
            return Err("some of its bytes are not hexadecimal".into());
        }
        // In a body that was edited, the prompts are no longer where they were.
        let prompts = field(PROMPTS)
            .filter(|_| field(LENGTH) == Some(&snapshot.body.len().to_string()))
            .and_then(|list| serde_json::from_str(list).ok());
        Ok(Snapshot { prompts: prompts.unwrap_or_default(), ..snapshot })
    }

    pub fn to_file(&self) -> String {
        let Snapshot { body, prompts, fingerprint } = self;
        let mut header = String::from("source: lab.toml\n");
        header.extend(fingerprint.iter().map(|print| format!("{FINGERPRINT}{print}\n")));
        if !prompts.is_empty() {
            header += &format!("info:\n{LENGTH}{}\n{PROMPTS}{prompts:?}\n", body.len());
        }
        format!("---\n{header}---\n{body}\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn insta_reads_what_labcheck_writes_and_crlf_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        for output in ["", "  indented \n---\n\nlast\r\n\n", "\n\nafter blank lines"] {
            let snapshot = Snapshot::of(&Printout::new(output, &[2, 5]), Some("0a1b".into()));
            let path = folder.path().join("case.snap");
            std::fs::write(&path, snapshot.to_file()).unwrap();
            let by_insta = insta::Snapshot::from_file(&path).unwrap();
            assert_eq!(by_insta.as_text().unwrap().to_string(), snapshot.body);
            let checked_out = snapshot.to_file().replace('\n', "\r\n");
            assert_eq!(Snapshot::parse(checked_out.as_bytes()), Ok(snapshot));
        }
        assert!(Snapshot::parse(b"no header\n\nbody").is_err());
    }
}
