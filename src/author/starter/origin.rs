//! Where a starter and its workflows get labcheck.

use std::path::Path;

use toml::Table;

use crate::author::new::quoted;
use crate::error::{Doing, Error, Result};
use crate::runner;
use crate::text;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub enum Origin {
    Folder(String),
    /// `is_checked` says that the repository was reached, and has that revision.
    Git {
        url: String,
        revision: String,
        is_checked: bool,
    },
}

impl Origin {
    /// `source` is a folder, or a git URL that may end in `#REF`.
    pub fn find(source: &str) -> Result<Origin> {
        // It goes into workflows, where `${{` starts an expression even inside quotes.
        if source.contains(char::is_control) || source.contains("${{") {
            return Err(Error::Usage("--labcheck-source cannot hold `${{` or a line break".into()));
        }
        let (place, named) =
            source.split_once('#').map_or((source, None), |(url, name)| (url, Some(name)));
        let scp_like = place.split_once(':').filter(|(host, _)| host.contains('@'));
        let url = match scp_like {
            _ if place.contains("://") => place.strip_prefix("git+").unwrap_or(place).to_string(),
            // Cargo takes only a real URL.
            Some((host, path)) => format!("ssh://{host}/{}", path.trim_start_matches('/')),
            None => return Origin::folder(Path::new(source)),
        };
        let user = url.split('/').nth(2).and_then(|host| host.rsplit_once('@'));
        if user.is_some_and(|(user, _)| user.contains(':')) {
            return Err(Error::Usage(
                "the URL holds a password, which every student would get".into(),
            ));
        }
        let tag = format!("v{VERSION}");
        let name = named.unwrap_or(&tag);
        let is_commit = name.len() >= 7 && name.chars().all(|c| c.is_ascii_hexdigit());
        // An annotated tag is an object of its own, and `^{}` is the commit behind it.
        let mut refs = vec![format!("refs/tags/{name}^{{}}"), format!("refs/tags/{name}")];
        refs.push(named.map_or("HEAD".into(), |name| format!("refs/heads/{name}")));
        let refs: Vec<&str> = refs.iter().map(String::as_str).collect();
        let (revision, is_checked) = match runner::remote_refs(&url, &refs) {
            Ok(listed) => {
                let commit = refs.iter().find_map(|name| {
                    listed.lines().find_map(|line| line.strip_suffix(&format!("\t{name}")))
                });
                let missing = || Error::Usage(format!("{url} has no tag or branch `{name}`"));
                (commit.or(is_commit.then_some(name)).ok_or_else(missing)?.to_string(), true)
            }
            Err(_) if is_commit => (name.to_string(), false),
            Err(_) => (format!("refs/tags/{name}"), false),
        };
        Ok(Origin::Git { url, revision, is_checked })
    }

    fn folder(folder: &Path) -> Result<Origin> {
        let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        let manifest: Table = manifest.parse().unwrap_or_default();
        let field = |key| manifest.get("package")?.get(key)?.as_str();
        let problem = match (field("name"), field("version")) {
            (Some("labcheck"), Some(VERSION)) => {
                let whole = std::path::absolute(folder).doing("find labcheck's source")?;
                // On Windows a canonical path has a prefix that Cargo does not take.
                let whole = whole.canonicalize().ok().filter(|_| cfg!(unix)).unwrap_or(whole);
                return Ok(Origin::Folder(whole.to_string_lossy().into_owned()));
            }
            (Some("labcheck"), Some(other)) => format!("holds labcheck {other}, and this is {VERSION}"),
            _ => "is neither a folder with labcheck's Cargo.toml nor a git URL, such as https://... or file://...".into(),
        };
        Err(Error::Usage(format!("{} {problem}", folder.display())))
    }

    pub fn note(&self) -> Option<String> {
        match self {
            Origin::Folder(folder) => Some(format!(
                "The starter takes labcheck from {folder}, so it works only where that folder \
                 exists. For students' own computers and hosted CI, pass a git URL."
            )),
            Origin::Git { is_checked: true, .. } => None,
            Origin::Git { url, revision, .. } => Some(format!(
                "git could not read {url}, so the starter asks for {revision} unchecked. Make \
                 sure that it exists."
            )),
        }
    }

    /// The command that installs exactly this labcheck.
    pub fn install(&self) -> String {
        match self {
            Origin::Folder(folder) => {
                format!("cargo install --locked --path {}", text::shell_word(folder))
            }
            Origin::Git { url, revision, .. } => {
                let [url, revision] = [url, revision].map(|word| text::shell_word(word));
                format!("cargo install --locked --git {url} --rev {revision} labcheck")
            }
        }
    }

    /// A word that differs whenever the labcheck does, for a cache's key.
    pub fn cache_key(&self) -> String {
        format!("{VERSION}-{:016x}", text::hash(self.install().bytes()))
    }

    /// The value of `labcheck` in a manifest's dependencies.
    pub fn dependency(&self) -> String {
        let source = match self {
            Origin::Folder(folder) => format!("path = {}", quoted(folder)),
            Origin::Git { url, revision, .. } => {
                format!("git = {}, rev = {}", quoted(url), quoted(revision))
            }
        };
        format!("{{ {source}, version = \"={VERSION}\", default-features = false }}")
    }
}
