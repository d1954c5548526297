//! The crate that stands in for `rand`, so that a Rust program can be seeded and steered on every
//! system. It exports all of the real crate but the generators that the system seeds.
//!
//! A starter holds a copy. `labcheck check` uses its own, whatever was handed in.

use toml::{Table, Value};

use crate::lab::STARTER_FOLDER;

const PACKAGE: &str = "labcheck-rand";

/// The source files that every version of the stand-in uses.
const SHARED: [(&str, &str); 3] = [
    ("steering.rs", include_str!("source/steering.rs")),
    ("generators.rs", include_str!("source/generators.rs")),
    ("functions.rs", include_str!("source/functions.rs")),
];

#[derive(Clone, Copy)]
pub struct StandIn {
    /// The version of rand, as a manifest asks for it.
    pub version: &'static str,
    /// The text of the crate's root file.
    root: &'static str,
    /// The features of rand that a manifest may ask for. Each is passed on to the real crate.
    features: &'static str,
}

/// The newest is last.
const ALL: [StandIn; 3] = [
    StandIn {
        version: "0.8",
        root: include_str!("source/rand_0_8.rs"),
        features: "alloc getrandom log min_const_gen small_rng std std_rng",
    },
    StandIn {
        version: "0.9",
        root: include_str!("source/rand_0_9.rs"),
        features: "alloc log os_rng small_rng std std_rng thread_rng unbiased",
    },
    StandIn {
        version: "0.10",
        root: include_str!("source/rand_0_10.rs"),
        features: "alloc chacha log std std_rng sys_rng thread_rng unbiased",
    },
];

impl StandIn {
    /// The stand-in for a full version number of rand, such as `0.8.5`.
    pub fn of(version: &str) -> Option<StandIn> {
        ALL.into_iter().find(|it| version.starts_with(&format!("{}.", it.version)))
    }

    /// Whether it has each feature that this dependency asks for.
    pub fn has_features(self, wanted: &Value) -> bool {
        let mut asked = wanted.get("features").and_then(Value::as_array).into_iter().flatten();
        asked.all(|feature| self.features.split(' ').any(|own| feature.as_str() == Some(own)))
    }

    /// The path and the text of each file. Each version's crate is the folder of that name.
    pub fn files() -> Vec<(String, String)> {
        let shared = SHARED.map(|(name, text)| (name.to_string(), text.to_string()));
        let own = ALL.into_iter().flat_map(|it| {
            let root = format!("rand_{}.rs", it.version.replace('.', "_"));
            [(format!("{}/Cargo.toml", it.version), it.manifest(&root)), (root, it.root.into())]
        });
        shared.into_iter().chain(own).collect()
    }

    /// The stand-in's `Cargo.toml`. It declares a workspace of its own, since Cargo would otherwise
    /// look for one in each folder above it, which a confined build cannot read.
    fn manifest(self, root: &str) -> String {
        let version = self.version;
        let passed = self.features.split(' ').map(|it| format!("{it} = [\"real/{it}\"]\n"));
        format!(
            "[package]\nname = \"{PACKAGE}\"\nversion = \"{version}.0\"\nedition = \"2021\"\n\n\
             [workspace]\n\n[lib]\npath = \"../{root}\"\n\n\
             [dependencies]\nreal = {{ package = \"rand\", version = \"{version}\" }}\n\n\
             [features]\n{}",
            passed.collect::<String>()
        )
    }

    /// What a manifest has in place of `wanted`, where the files are in `folder`.
    pub fn dependency(self, folder: &str, wanted: &Value) -> Value {
        let path = format!("{folder}/{}", self.version);
        let mut dependency = toml::toml! { package = PACKAGE path = path };
        dependency.extend(wanted.get("features").map(|it| ("features".into(), it.clone())));
        dependency.into()
    }

    /// Where a starter has the files.
    pub fn starter_folder() -> String {
        format!("{STARTER_FOLDER}/rand")
    }

    /// The lines of a starter's manifest.
    pub fn for_starter() -> String {
        let (folder, [older @ .., newest]) = (StandIn::starter_folder(), ALL.map(|it| it.version));
        format!(
            "# This is rand {newest}, which the checks can seed. For another, end the path in {}.\n\
             rand = {{ package = \"{PACKAGE}\", path = \"{folder}/{newest}\" }}\n",
            older.join(" or ")
        )
    }

    /// The real rand, if this is a starter's dependency on the stand-in.
    pub fn real(wanted: &Value) -> Option<Value> {
        (wanted.get("package")?.as_str()? == PACKAGE).then_some(())?;
        let folder = wanted.get("path")?.as_str()?.trim_end_matches(['/', '\\']);
        let version = ALL.iter().find(|it| folder.ends_with(it.version))?.version;
        let mut real = Table::from_iter([("version".into(), version.into())]);
        real.extend(wanted.get("features").map(|it| ("features".into(), it.clone())));
        Some(real.into())
    }
}
