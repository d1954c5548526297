//! Cases: fixed inputs, each with the output that the reference gave.

use std::collections::BTreeMap;

use super::snapshot::Snapshot;
use super::spec::CaseSpec;
use crate::judge::Trial;
use crate::text;

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: String,
    pub spec: CaseSpec,
    pub input: Vec<String>,
    /// The input's bytes, if the lab sets `exact_input` and they differ from `input` with a line
    /// break after each line.
    pub exact_input: Option<Vec<u8>>,
    /// The names and bytes of the files that the program is given.
    pub files: Vec<(String, Vec<u8>)>,
    /// The output's snapshot is under `None`, and each output file's under its name.
    pub snapshots: BTreeMap<Option<String>, Snapshot>,
    /// The `.ans` or `.out` file in `cases/` that stands in for the output's snapshot.
    pub answer_file: Option<String>,
}

/// What a file of expected output ends in, beside a `.in` file.
pub const ANSWER_ENDINGS: [&str; 2] = ["ans", "out"];

impl Case {
    pub fn trial(&self) -> Trial {
        let case = Some(self.name.clone());
        Trial { script: self.input.clone(), case, ..Trial::seeded(self.spec.seed) }
    }

    /// What the program is sent.
    pub fn input_bytes(&self) -> Vec<u8> {
        self.exact_input.clone().unwrap_or_else(|| typed_bytes(&self.input))
    }

    pub fn lacks_last_line_break(&self) -> bool {
        self.exact_input.as_ref().is_some_and(|bytes| !bytes.ends_with(b"\n"))
    }

    pub fn arguments_and_input(&self) -> Vec<String> {
        [&self.spec.args[..], &self.input].concat()
    }

    /// The keys of its snapshots: `None` for the printed output, then each output file's name.
    pub fn outputs(&self) -> impl Iterator<Item = Option<String>> + use<> {
        [None].into_iter().chain(self.spec.output_files.clone().into_iter().map(Some))
    }

    pub fn snapshot_name(&self, output: &Option<String>) -> String {
        match output {
            None => format!("{}.snap", self.name),
            Some(file) => format!("{}@{file}.snap", self.name),
        }
    }

    /// FNV-1a over all that decides the reference's output. It is stored in snapshots, so it must
    /// never change. Carriage returns are left out, since git may add them.
    pub fn fingerprint(&self) -> String {
        let mut bytes =
            format!("{}\0{}\0{}", self.input.join("\n"), self.spec.args.join("\0"), self.spec.seed)
                .into_bytes();
        bytes.extend(self.files.iter().flat_map(|(_, content)| content));
        bytes.extend(self.exact_input.iter().flatten());
        format!("{:016x}", text::hash(bytes.into_iter().filter(|&byte| byte != b'\r')))
    }
}

/// Each line with its line break.
pub fn typed_bytes(lines: &[String]) -> Vec<u8> {
    lines.iter().flat_map(|line| line.bytes().chain([b'\n'])).collect()
}

/// A `.in` file is a list of lines: CRLF and a missing last line break change nothing.
pub fn input_lines(bytes: &[u8]) -> Vec<String> {
    text::decode(bytes).lines().map(String::from).collect()
}
