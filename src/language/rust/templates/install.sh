
# Not in root's home folder, which programs cannot open.
curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs |
    RUSTUP_HOME=/opt/rustup CARGO_HOME=/opt/cargo sh -s -- -y --no-modify-path --profile minimal --default-toolchain {rust}
ln -s /opt/rustup/toolchains/*/bin/{rustc,cargo} /usr/local/bin/
