//! insta's `.snap` files. insta reads only from a path and offers no way to write, so the two
//! are done here, and a test holds them to insta's own reading.

use crate::judge::compare::Printout;
use crate::text;

const FINGERPRINT: &str = "description: recorded from input ";
const LENGTH: &str = "  length: ";
const PROMPTS: &str = "  prompts_end_at: ";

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
