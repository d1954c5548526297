//! insta's `.snap` files. insta reads only from a path and offers no way to write, so reading and
//! writing are done here. Tests check that insta reads these files in the same way.

mod header;

use self::header::Entry;
use crate::judge::compare::Printout;
use crate::text;

/// insta drops keys that it does not know, so all of ours are in `description` or under `info`.
const FINGERPRINT: &str = "recorded from input ";
const LENGTH: &str = "length";
const PROMPTS: &str = "prompts_end_at";

/// The first line of a body that is the bytes of a binary file, which follow in rows.
const BINARY: &str = "[labcheck: a binary file, in hexadecimal]";
const ROW_BYTES: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub body: String,
    /// Where each prompt ends in the body, as far as that is known.
    pub prompts: Vec<usize>,
    /// The fingerprint of the case that it was recorded from, so that a changed case is noticed.
    pub fingerprint: Option<String>,
}

impl Snapshot {
    pub fn new(output: &str, fingerprint: Option<String>) -> Snapshot {
        let body = with_plain_breaks(output).trim_end().into();
        Snapshot { body, prompts: Vec::new(), fingerprint }
    }

    pub fn of(printout: &Printout, fingerprint: Option<String>) -> Snapshot {
        let snapshot = Snapshot::new(&printout.text, fingerprint);
        let has_returns = printout.text.contains("\r\n");
        let moved = |&at: &usize| {
            let before = printout.text.get(..at).filter(|_| has_returns);
            before.map_or(at, |it| with_plain_breaks(it).len()).min(snapshot.body.len())
        };
        let prompts = printout.prompts.iter().map(moved).collect();
        Snapshot { prompts, ..snapshot }
    }

    /// The snapshot of an output file. A file that is not plain UTF-8 text is kept in hexadecimal.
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
        let header = Entry::whole(header);
        let description = header.get("description").and_then(|it| it.text());
        let fingerprint = description.and_then(|it| it.strip_prefix(FINGERPRINT).map(String::from));
        let snapshot = Snapshot::new(body, fingerprint);
        if snapshot.body.starts_with(BINARY) && snapshot.bytes().is_none() {
            return Err("some of its bytes are not hexadecimal".into());
        }
        // In a body that was edited, the prompts are no longer where they were.
        let info = |key| header.get("info")?.get(key);
        let length = info(LENGTH).and_then(|it| it.text()?.parse().ok());
        let prompts = info(PROMPTS)
            .filter(|_| length == Some(snapshot.body.len()))
            .and_then(|it| it.numbers());
        Ok(Snapshot { prompts: prompts.unwrap_or_default(), ..snapshot })
    }

    pub fn to_file(&self) -> String {
        let Snapshot { body, prompts, fingerprint } = self;
        let mut header = String::from("source: lab.toml\n");
        header
            .extend(fingerprint.iter().map(|print| format!("description: {FINGERPRINT}{print}\n")));
        if !prompts.is_empty() {
            header += &format!("info:\n  {LENGTH}: {}\n  {PROMPTS}: {prompts:?}\n", body.len());
        }
        format!("---\n{header}---\n{body}\n")
    }
}

/// Drops all carriage returns before a line break. insta drops one each time that it reads a
/// snapshot, so any that were left would change the body.
fn with_plain_breaks(text: &str) -> String {
    let lines = text.split_inclusive('\n').flat_map(|line| match line.strip_suffix('\n') {
        Some(line) => [line.trim_end_matches('\r'), "\n"],
        None => [line, ""],
    });
    lines.collect()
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

    #[test]
    fn nothing_is_lost_when_insta_writes_a_snapshot_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("case.snap");
        let outputs = [
            "",
            "\n\n  Ad: Yaş: \n---\ninfo:\n\t \n",
            "a\r\r\r\nb: \rc\u{a0}\u{2028}",
            "\u{feff}marked",
        ];
        let prints = [None, Some("0123456789012345"), Some("t1-a_B, exit status -1")];
        for (output, print) in outputs.iter().flat_map(|it| prints.map(|print| (it, print))) {
            let print = print.map(String::from);
            for snapshot in [
                Snapshot::of(&Printout::new(output, &[0, 8, 99]), print.clone()),
                Snapshot::of_file(&[output.as_bytes(), &[0, 255]].concat(), print),
            ] {
                std::fs::write(&path, snapshot.to_file()).unwrap();
                // This is all that cargo-insta does to accept a snapshot.
                insta::Snapshot::from_file(&path).unwrap().save(&path).unwrap();
                let written = std::fs::read_to_string(&path).unwrap();
                assert_eq!(written.contains("    - 0\n"), !snapshot.prompts.is_empty());
                assert_eq!(Snapshot::parse(written.as_bytes()), Ok(snapshot), "{written}");
            }
        }
        let moved = Snapshot::of(&Printout::new("a\r\r\nb: c", &[7]), None);
        assert_eq!(&moved.body[..moved.prompts[0]], "a\nb: ");
    }
}
