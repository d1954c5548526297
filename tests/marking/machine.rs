//! The machine's faults are errors and never marks, and what a run uses is measured fairly.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use predicates::str::contains;
use rustix::process::{Pid, Signal, kill_process};

use crate::common::{cache, check, folder, ids, labcheck};

fn lab(limits: &str) -> tempfile::TempDir {
    folder(&[("lab.toml", limits), ("cases/a.in", "2"), ("cases/a.ans", "4")])
}

/// The processes under this one, however deep, each with its name.
fn descendants(id: u32) -> Vec<(u32, String)> {
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let listed =
        threads.map(|it| fs::read_to_string(it.path().join("children")).unwrap_or_default());
    let children: Vec<u32> = listed
        .flat_map(|ids| Vec::from_iter(ids.split_whitespace().flat_map(str::parse::<u32>)))
        .collect();
    let name =
        |id| fs::read_to_string(format!("/proc/{id}/comm")).unwrap_or_default().trim().into();
    children
        .into_iter()
        .flat_map(|id| descendants(id).into_iter().chain([(id, name(id))]))
        .collect()
}

/// Marks a program that cannot end by itself, and kills each process of that name that labcheck starts.
fn assert_kills_give_no_mark(file: (&str, &str), victim: &str) {
    let (lab, work) = (lab("limits.cpu_seconds = 60"), folder(&[file]));
    let mut command = Command::new(env!("CARGO_BIN_EXE_labcheck"));
    command.arg("check").args([lab.path(), work.path()]).env("LABCHECK_CACHE", cache());
    let mut marking = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut seen = Vec::new();
    while marking.try_wait().unwrap().is_none() {
        let found = descendants(marking.id()).into_iter().filter(|(_, name)| name == victim);
        // labcheck's own helpers may be compiling too, and they are not confined.
        let is_confined = |id: &u32| {
            fs::read_to_string(format!("/proc/{id}/status"))
                .is_ok_and(|it| it.contains("NoNewPrivs:\t1"))
        };
        let found: Vec<u32> = found.map(|(id, _)| id).filter(is_confined).collect();
        for &id in found.iter().filter(|id| seen.contains(*id)) {
            let _ = kill_process(Pid::from_raw(id as i32).unwrap(), Signal::KILL);
        }
        seen = found;
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let done = marking.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&done.stderr);
    assert!(done.status.code() == Some(2) && said.contains("killed from outside"), "{done:?}");
}

#[test]
fn a_kill_from_outside_is_no_mark() {
    // The kernel keeps 15 letters of a name.
    assert_kills_give_no_mark(("a.c", "int main() { for (;;); }"), "labcheck-progra");
    assert_kills_give_no_mark(
        ("A.java", "class A { public static void main(String[] a) { for (;;); } }"),
        "java",
    );
    // A billion tokens. The compiler's driver reports its helper's death with the status of a mistake.
    let macros: String = (0..30).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    assert_kills_give_no_mark(("a.c", &format!("#define M0\n{macros}M30 int main() {{}}")), "cc1");
}

#[test]
fn a_compiler_that_builds_nothing_is_no_mark() {
    // It compiles labcheck's own helpers, and then fails as on a mistake.
    let script = "#!/bin/sh\ncase \"$*\" in *-fcommon*) exit 1;; esac\nexec /usr/bin/cc \"$@\"\n";
    let tools = folder(&[("bin/cc", script), ("a.c", "int main() {}")]);
    fs::set_permissions(tools.path().join("bin/cc"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/bin:/bin", tools.path().join("bin").display());
    let lab = lab("");
    let marked = labcheck()
        .env("PATH", path)
        .arg("check")
        .arg(lab.path())
        .arg(tools.path().join("a.c"))
        .assert();
    marked.code(2).stdout("").stderr(contains("cannot build even a correct program"));
}

#[test]
fn a_broken_cargo_configuration_is_no_mark() {
    let home = folder(&[("config.toml", "[[[")]);
    let manifest = "[package]\nname = 'a'\n[dependencies]\nrand = '>=0.0.1'";
    let (lab, work) =
        (lab(""), folder(&[("Cargo.toml", manifest), ("src/main.rs", "fn main() {}")]));
    let marked = labcheck()
        .env("CARGO_HOME", home.path())
        .arg("check")
        .args([lab.path(), work.path()])
        .assert();
    marked.code(2).stdout("");
}

#[test]
fn a_missing_interpreter_is_named() {
    for first_line in ["#!/usr/bin/env no-such-shell", "#!/opt/none/no-such-shell -e"] {
        let (lab, work) = (lab(""), folder(&[("twice", &format!("{first_line}\necho 4\n"))]));
        labcheck()
            .arg("check")
            .args([lab.path(), work.path()])
            .assert()
            .code(2)
            .stderr(contains("no-such-shell"));
    }
}

#[test]
#[ignore = "needs unshare, and user namespaces"]
fn a_full_disk_is_no_mark() {
    let writes = "import tempfile\nwith tempfile.TemporaryFile(dir='.') as file:\n    file.write(bytes(2 << 20))\nprint(4)";
    let (lab, work, disk) = (lab(""), folder(&[("a.py", writes)]), tempfile::tempdir().unwrap());
    for (size, status) in [("1m", 2), ("8m", 0)] {
        let script = r#"mount -t tmpfs -o size="$0" tmpfs "$TMPDIR" && exec "$@""#;
        let mut command = assert_cmd::Command::new("unshare");
        command.args(["-rm", "sh", "-c", script, size, env!("CARGO_BIN_EXE_labcheck"), "check"]);
        command.args([lab.path(), work.path(), Path::new("--confinement=landlock")]);
        command.env("TMPDIR", disk.path()).env("LABCHECK_CACHE", cache()).assert().code(status);
    }
}

#[test]
fn a_program_that_is_blocked_for_good_is_not_waited_for() {
    let java = "class A { public static void main(String[] a) throws Exception { new java.util.concurrent.Semaphore(0).acquire(); } }";
    for file in [
        ("A.java", java),
        ("a.py", "import queue\nqueue.Queue().get()"),
        ("a.c", "int pause();\nint main() { pause(); }"),
    ] {
        // The limit is an hour, so this test ends only if labcheck sees that nothing can happen.
        let result = check(lab("limits.wall_seconds = 3600").path(), folder(&[file]).path(), &[]);
        assert_eq!(result["checks"][1]["cause"], "The program does not stop");
    }
}

/// A JVM naps for 0.3 s at its exit while a thread is in a system call, and all others wait.
#[test]
fn a_jvm_that_is_slow_to_exit_is_not_taken_for_blocked() {
    let java = "class A { public static void main(String[] a) throws Exception {
        java.nio.channels.Pipe pipe = java.nio.channels.Pipe.open();
        Thread reader = new Thread(new java.util.concurrent.FutureTask<>(
            () -> pipe.source().read(java.nio.ByteBuffer.allocate(1))));
        reader.setDaemon(true); reader.start(); Thread.sleep(100); System.out.println(4); } }";
    let result = check(lab("").path(), folder(&[("A.java", java)]).path(), &[]);
    assert_eq!(ids(&result, "passed"), ["build", "a"], "{result:#}");
}

#[test]
fn memory_that_processes_share_counts_once() {
    let forks = |child: &str| {
        format!(
            "#include <stdio.h>\n#include <string.h>\n#include <sys/wait.h>\n#include <poll.h>\n#include <unistd.h>\n\
             char big[30 << 20];\nint main() {{ memset(big, 1, sizeof big);\n\
             for (int i = 0; i < 4; i++) if (!fork()) {{ {child} poll(0, 0, 300); _exit(0); }}\n\
             while (wait(0) > 0); puts(\"4\"); }}"
        )
    };
    for (child, failed) in [("", &[][..]), ("memset(big, 2, sizeof big); pause();", &["a"])] {
        let result = check(
            lab("limits.memory_mb = 100").path(),
            folder(&[("a.c", &forks(child))]).path(),
            &[],
        );
        assert_eq!(ids(&result, "failed"), failed);
        assert!(
            failed.is_empty()
                || result["checks"][1]["message"].as_str().unwrap().contains("100 MB")
        );
    }
}
