//! A case's files: those that its run is given, and those that the run must write.

use crate::judge::compare::{Comparer, Mismatch};
use crate::judge::transcript::Transcript;
use crate::lab::Case;
use crate::result::Evidence;
use crate::text;

pub const NO_FILE: &str = "An output file is missing";
/// How many bytes are shown from the first that differs.
const SHOWN_BYTES: usize = 16;

/// What a case gives its run besides typed input, which a student needs to repeat it.
pub fn evidence_of_setup(case: &Case) -> Vec<Evidence> {
    let args: Vec<String> = case.spec.args.iter().map(|arg| text::shell_word(arg)).collect();
    let args = (!args.is_empty()).then(|| ("Arguments".to_string(), args.join(" ")));
    let ending = case.lacks_last_line_break().then(|| {
        ("The end of the input".to_string(), "The last line has no line break.".to_string())
    });
    let files = case.files.iter().take(3);
    let files = files.map(|(name, bytes)| (format!("The file {name}"), start_of(bytes)));
    let all = args.into_iter().chain(ending).chain(files);
    all.map(|(caption, text)| Evidence::Text { caption, text }).collect()
}

fn start_of(file: &[u8]) -> String {
    let content = text::decode(&file[..file.len().min(4096)]);
    if content.contains('\0') {
        return format!("{}, which are not text", text::count(file.len() as u64, "byte"));
    }
    let mut lines: Vec<_> = content.lines().take(11).map(|it| text::clip(it, 200)).collect();
    lines.iter_mut().skip(10).for_each(|line| *line = "...".into());
    lines.join("\n")
}

pub fn compare_files(comparer: &Comparer, case: &Case, run: &Transcript) -> Option<Mismatch> {
    case.spec.output_files.iter().find_map(|name| {
        let expected = case.snapshots.get(&Some(name.clone()))?;
        let Some(bytes) = run.files.get(name) else {
            return Some(Mismatch {
                cause: NO_FILE,
                message: format!("the program did not write the file {name}. Check its name, capitals too, and its folder"),
                line: None,
                evidence: None,
                is_only_incomplete: true,
            });
        };
        let mismatch = match expected.bytes() {
            Some(expected) => compare_bytes(&expected, bytes)?,
            None => comparer.compare_file(
                &expected.body,
                &Transcript { output: bytes.clone(), ..Transcript::default() },
            )?,
        };
        let place = mismatch.line.map_or(String::new(), |line| format!(", line {line}"));
        let message = format!("in the file {name}{place}, {}", mismatch.message);
        Some(Mismatch { message, line: None, ..mismatch })
    })
}

fn compare_bytes(expected: &[u8], written: &[u8]) -> Option<Mismatch> {
    let at = expected.iter().zip(written).take_while(|(a, b)| a == b).count();
    let shown = |bytes: &[u8]| {
        (at < bytes.len()).then(|| text::hex(&bytes[at..bytes.len().min(at + SHOWN_BYTES)]))
    };
    let mut message = format!("the bytes from offset {at} are not as expected");
    if expected.len() != written.len() {
        let [wanted, found] = [expected, written].map(|it| text::count(it.len() as u64, "byte"));
        message += &format!(". It has {found}, and should have {wanted}");
    }
    (expected != written).then(|| Mismatch {
        cause: "An output file is not as expected",
        message: message + ". They are shown in hexadecimal",
        line: None,
        evidence: Some(Evidence::Difference { expected: shown(expected), printed: shown(written) }),
        is_only_incomplete: at == written.len(),
    })
}
