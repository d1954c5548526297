//! The `labcheck` command.

fn main() -> std::process::ExitCode {
    labcheck::main()
}
