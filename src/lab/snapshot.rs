//! insta's `.snap` files. insta reads only from a path and offers no way to write, so the two
//! are done here, and a test holds them to insta's own reading.

use crate::text;

const FINGERPRINT: &str = "description: recorded from input ";

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub body: String,
    /// Of the case that it was recorded from, so that a changed case is noticed.
    pub fingerprint: Option<String>,
}

impl Snapshot {
    pub fn new(output: &str, fingerprint: Option<String>) -> Snapshot {
        Snapshot { body: output.replace("\r\n", "\n").trim_end().into(), fingerprint }
    }

    pub fn parse(bytes: &[u8]) -> Result<Snapshot, String> {
        let text = format!("{}\n", text::decode(bytes).replace("\r\n", "\n"));
        let parts = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
        let (header, body) =
            parts.ok_or("it does not start with a header between two `---` lines")?;
        let fingerprint = header.lines().find_map(|line| line.strip_prefix(FINGERPRINT));
        Ok(Snapshot::new(body, fingerprint.map(String::from)))
    }

    pub fn to_file(&self) -> String {
        let fingerprint = self.fingerprint.as_ref().map(|print| format!("{FINGERPRINT}{print}\n"));
        format!("---\nsource: lab.toml\n{}---\n{}\n", fingerprint.unwrap_or_default(), self.body)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn insta_reads_what_labcheck_writes_and_crlf_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        for output in ["", "  indented \n---\n\nlast\r\n\n", "\n\nafter blank lines"] {
            let snapshot = Snapshot::new(output, Some("0a1b".into()));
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
