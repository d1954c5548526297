//! Opens zip and tar archives into a submission, refusing paths that escape and links.

use std::io::{Cursor, Read};

use super::aside::is_ignored;
use super::files::{MAX_BYTES, Refusal, Submission};
use crate::text;

/// File systems allow 255 bytes, and a build adds to a name.
const MAX_NAME_BYTES: usize = 200;

/// Whether the name is that of an archive that labcheck opens.
pub fn is_archive(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    [".zip", ".tar", ".tar.gz", ".tgz"].iter().any(|ending| path.ends_with(ending))
}

pub(super) fn unpack(
    into: &mut Submission,
    path: &str,
    bytes: &[u8],
    archives_deep: usize,
) -> Result<(), Refusal> {
    let mut archive = Unpacking { into, path, archives_deep };
    let name = path.to_ascii_lowercase();
    if name.ends_with(".zip") {
        archive.zip(bytes)
    } else if name.ends_with(".tar") {
        archive.tar(bytes)
    } else {
        // Ignored entries must still be inflated to get past them, so the whole stream is bounded.
        archive.tar(flate2::read::GzDecoder::new(bytes).take(8 * MAX_BYTES))
    }
}

struct Unpacking<'a> {
    into: &'a mut Submission,
    path: &'a str,
    archives_deep: usize,
}

enum Entry {
    File { mode: u32 },
    Folder,
    Link,
}

impl Unpacking<'_> {
    fn zip(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        for index in 0..zip.len() {
            if let Some(why) = unsupported(&zip.by_index_raw(index).map_err(damaged)?) {
                return Err(Refusal::Unsupported(why));
            }
            let mut file = zip.by_index(index).map_err(damaged)?;
            let name = file.name().map_err(damaged)?.to_string();
            let entry = if file.is_symlink() {
                Entry::Link
            } else if name.ends_with(['/', '\\']) {
                Entry::Folder
            } else {
                Entry::File { mode: file.unix_mode().unwrap_or(0) }
            };
            self.add(&name, entry, &mut file)?;
        }
        Ok(())
    }

    fn tar(&mut self, bytes: impl Read) -> Result<(), Refusal> {
        for file in tar::Archive::new(bytes).entries().map_err(damaged)? {
            let mut file = file.map_err(damaged)?;
            let name = String::from_utf8_lossy(&file.path_bytes()).into_owned();
            let entry = match file.header().entry_type() {
                kind if kind.is_file() => Entry::File { mode: file.header().mode().unwrap_or(0) },
                kind if kind.is_symlink() || kind.is_hard_link() => Entry::Link,
                _ => Entry::Folder,
            };
            self.add(&name, entry, &mut file)?;
        }
        Ok(())
    }

    fn add(&mut self, name: &str, entry: Entry, content: &mut dyn Read) -> Result<(), Refusal> {
        let refuse = |what| {
            Refusal::Whole(format!(
                "{} holds {name}, which {what}. Make the archive again from the files themselves.",
                self.path
            ))
        };
        // Some tools give the top folder an entry of its own.
        if name == "/" {
            return Ok(());
        }
        let inner = enclosed(name).ok_or_else(|| refuse("points outside the archive"))?;
        let inner = inner.split('/').map(shortened).collect::<Vec<_>>().join("/");
        let path = format!("{}/{inner}", self.path);
        match entry {
            _ if is_ignored(&inner) => Ok(()),
            Entry::Link => Err(refuse("is a link")),
            Entry::Folder => self.into.count_entry(&path),
            Entry::File { mode } => {
                self.into.add_nested(&path, content, mode & 0o111 != 0, self.archives_deep)
            }
        }
    }
}

/// An entry's name as a plain relative path, or `None` if it could land outside the archive.
pub fn enclosed(name: &str) -> Option<String> {
    let name = name.replace('\\', "/");
    let parts: Vec<&str> = name.split('/').filter(|part| !["", "."].contains(part)).collect();
    let drive = name.as_bytes().get(1) == Some(&b':');
    let escapes = drive || name.starts_with('/') || parts.contains(&"..") || name.contains('\0');
    (!escapes).then(|| parts.join("/"))
}

/// A name that a file system can hold, with its extension, and unlike that of any other entry.
fn shortened(name: &str) -> String {
    if name.len() <= MAX_NAME_BYTES {
        return name.into();
    }
    let (start, end) = (name.floor_char_boundary(150), name.ceil_char_boundary(name.len() - 16));
    format!("{}_{:016x}_{}", &name[..start], text::hash(name.bytes()), &name[end..])
}

/// What keeps labcheck from reading this entry.
fn unsupported<R: Read>(file: &zip::read::ZipFile<R>) -> Option<String> {
    use zip::CompressionMethod as Method;
    let method = match file.compression() {
        _ if file.encrypted() => return Some("has a password".into()),
        Method::Stored | Method::Deflated => return None,
        Method::DEFLATE64 => "Deflate64",
        Method::BZIP2 => "bzip2",
        Method::LZMA | Method::XZ => "LZMA",
        Method::ZSTD => "Zstandard",
        _ => "an unusual method",
    };
    Some(format!("is compressed with {method}"))
}

fn damaged(error: impl std::fmt::Display) -> Refusal {
    Refusal::Damaged(error.to_string())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;
    use crate::submission::files::{MAX_ARCHIVE_DEPTH, MAX_ENTRIES};

    fn zip<'a>(files: impl IntoIterator<Item = (String, &'a [u8])>) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            let method = if bytes.is_empty() {
                zip::CompressionMethod::Stored
            } else {
                zip::CompressionMethod::Deflated
            };
            zip.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn read(name: &str, bytes: &mut dyn Read) -> Submission {
        let mut submission = Submission::default();
        submission.add(name, bytes, false);
        submission
    }

    fn refusal(bytes: &[u8]) -> String {
        let submission = read("a.zip", &mut &*bytes);
        assert!(submission.files.is_empty());
        submission.refusal.unwrap()
    }

    #[test]
    fn paths_that_escape_and_links_are_refused() {
        for name in ["../x", "a/../../x", "/etc/x", "C:\\x", "a\\..\\..\\x"] {
            assert!(refusal(&zip([(name.into(), &b"x"[..])])).contains("points outside"), "{name}");
        }
        let mut linked = ZipWriter::new(Cursor::new(Vec::new()));
        linked.add_symlink("A.java", "../answers", SimpleFileOptions::default()).unwrap();
        assert!(refusal(&linked.finish().unwrap().into_inner()).contains("is a link"));
    }

    #[test]
    fn entries_nesting_and_real_bytes_are_limited() {
        assert!(
            refusal(&zip((0..MAX_ENTRIES).map(|n| (n.to_string(), &b""[..]))))
                .contains("10,000 files")
        );
        let nested = (0..=MAX_ARCHIVE_DEPTH)
            .fold(Vec::new(), |inner, _| zip([("a.zip".into(), &inner[..])]));
        assert!(refusal(&nested).contains("nested more than 3"));
        assert!(read("endless", &mut std::io::repeat(0)).refusal.unwrap().contains("128 MB"));
    }

    #[test]
    fn what_tools_made_is_left_out_and_half_an_archive_is_not_marked() {
        let names = ["src/A.java", "__MACOSX/src/._A.java", "target/big", ".git/HEAD"];
        let bytes = zip(names.map(|name| (name.into(), &b"text"[..])));
        assert_eq!(
            read("a.zip", &mut &bytes[..]).files.keys().collect::<Vec<_>>(),
            ["a.zip/src/A.java"]
        );
        let cut = read("a.zip", &mut &bytes[..bytes.len() / 2]);
        assert!(cut.files.is_empty() && cut.notes[0].contains("cut off"));
    }
}
