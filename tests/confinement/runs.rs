//! What a running program cannot do.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::{MODES, Workspace, is_root};
use crate::common::{check, folder, ids, named, result_of};

fn assert_works_only_unconfined(workspace: &Workspace, attempts: &[String]) {
    for attempt in attempts {
        for mode in MODES {
            assert_eq!(
                workspace.run(mode, "probe", attempt),
                format!("{attempt}\nrefused\n"),
                "{mode} as {:?}",
                workspace.user
            );
        }
        assert!(
            workspace.run("none", "probe", attempt).ends_with("done\n"),
            "{attempt} as {:?}",
            workspace.user
        );
    }
}

#[test]
fn it_can_neither_read_nor_change_other_files() {
    for workspace in Workspace::each() {
        let at = |verb: &str, name: &str| format!("{verb} {}", workspace.path(name).display());
        let on_secret = ["read", "write", "link", "chmod", "touch", "empty", "remove"]
            .map(|verb| at(verb, "secret"));
        assert_works_only_unconfined(
            &workspace,
            &[at("read", "lab/lab.toml"), at("list", ""), at("write", "new")],
        );
        assert_works_only_unconfined(&workspace, &on_secret);
    }
}

#[test]
fn it_has_no_network() {
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    for workspace in Workspace::each() {
        let _unix = UnixDatagram::bind(workspace.path("socket")).unwrap();
        fs::set_permissions(workspace.path("socket"), fs::Permissions::from_mode(0o777)).unwrap();
        let ports = [
            format!("tcp {}", tcp.local_addr().unwrap().port()),
            format!("udp {}", udp.local_addr().unwrap().port()),
        ];
        assert_works_only_unconfined(&workspace, &ports);
        assert_works_only_unconfined(
            &workspace,
            &[format!("unix {}", workspace.path("socket").display())],
        );
    }
}

#[test]
fn it_can_neither_signal_nor_inspect_another_process() {
    for workspace in Workspace::each() {
        let mut other = workspace.command("cat").stdin(Stdio::piped()).spawn().unwrap();
        let id = other.id();
        assert_works_only_unconfined(
            &workspace,
            &[format!("signal {id}"), format!("inspect {id}"), format!("read /proc/{id}/environ")],
        );
        other.wait().unwrap();
        assert!(
            workspace.run("landlock", "probe", "variable GRADERS_TOKEN").ends_with("refused\n")
        );
        assert!(workspace.run("landlock", "probe", "variable LABCHECK_SEED").ends_with("done\n"));
    }
}

#[test]
fn the_limit_that_it_hits_is_named() {
    for workspace in Workspace::each() {
        for (attempt, limit) in
            [("fork", "8 processes"), ("disk", "4 MB of files"), ("memory", "48 MB of memory")]
        {
            for mode in MODES {
                let shown = workspace.run(mode, "probe", attempt);
                assert!(
                    shown.contains(&format!("stopped at the limit of {limit}")),
                    "{mode}: {shown}"
                );
            }
            assert!(workspace.run("none", "probe", attempt).contains("done\n"));
        }
    }
}

#[test]
fn its_scratch_folder_is_fresh_for_each_run() {
    let lab = folder(&[
        ("lab.toml", "compare.patterns = ['done']"),
        ("cases/a.in", "fresh"),
        ("cases/b.in", "fresh"),
    ]);
    let java = "class A { public static void main(String[] a) throws Exception {\n\
                if (new java.io.File(\"made\").createNewFile()) System.out.println(\"done\"); } }";
    for program in [
        ("a.c", include_str!("probe.c")),
        ("a.py", "open('made', 'x'); print('done')"),
        ("A.java", java),
    ] {
        for mode in MODES {
            assert_eq!(
                ids(
                    &check(lab.path(), folder(&[program]).path(), &["--confinement", mode]),
                    "passed"
                ),
                ["build", "a", "b"]
            );
        }
    }
}

/// The living process that the probe gave this name.
fn process_named(name: &str) -> Option<Pid> {
    fs::read_dir("/proc").unwrap().flatten().find_map(|entry| {
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        let is_alive = stat.contains(&format!("({name}) ")) && !stat.contains(") Z ");
        Pid::from_raw(entry.file_name().to_str()?.parse().ok()?).filter(|_| is_alive)
    })
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..1500).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    })
}

#[test]
fn nothing_outlives_its_run_even_after_setsid_or_when_labcheck_is_killed() {
    let name = format!("probe{}", std::process::id());
    for workspace in Workspace::each() {
        for mode in MODES {
            assert!(workspace.run(mode, "probe", &format!("hide {name}")).ends_with("done\n"));
            assert_eq!(process_named(&name), None, "{mode}");
            for signal in [Signal::INT, Signal::KILL] {
                let mut labcheck = workspace.start(mode, "probe", &format!("stay {name}"));
                // A shell's background job, as this test may be, ignores SIGINT and hands that on.
                // SAFETY: `signal` may be called between `fork` and `exec`.
                unsafe {
                    labcheck.pre_exec(|| {
                        libc::signal(libc::SIGINT, libc::SIG_DFL);
                        Ok(())
                    })
                };
                let mut labcheck = labcheck.env("TMPDIR", workspace.path("")).spawn().unwrap();
                assert!(eventually(|| process_named(&name).is_some()));
                kill_process(Pid::from_child(&labcheck), signal).unwrap();
                assert_eq!(labcheck.wait().unwrap().signal(), Some(signal.as_raw()));
                assert!(eventually(|| process_named(&name).is_none()), "{mode}");
            }
        }
        workspace.run("none", "probe", &format!("hide {name}"));
        kill_process(process_named(&name).expect("unconfined, it gets away"), Signal::KILL)
            .unwrap();
        assert!(eventually(|| process_named(&name).is_none()));
    }
}

#[test]
fn a_warm_jvm_and_a_forked_python_are_confined_too() {
    for workspace in Workspace::each() {
        workspace.write("lab/lab.toml", "");
        workspace.write("lab/cases/a.in", workspace.path("secret").to_str().unwrap());
        workspace.write("lab/cases/a.ans", "\"the answer\"");
        workspace.write("a.py", "print(open(input()).read())");
        let read = "java.nio.file.Files.readString(java.nio.file.Path.of(new java.util.Scanner(System.in).nextLine()))";
        workspace.write("A.java", &format!("class A {{ public static void main(String[] a) throws Exception {{ System.out.print({read}); }} }}"));
        for (program, refusal) in [("a.py", "PermissionError"), ("A.java", "AccessDeniedException")]
        {
            // `run` would take the plain way. The case passes if the fast way reads the secret.
            let mark = |mode| {
                let mut check = workspace.command(workspace.path("labcheck"));
                check.args(["check", "lab", program, "--confinement", mode]);
                result_of(&mut check.into())
            };
            for result in MODES.map(mark) {
                assert_eq!(result["exercises"][0]["way"], "fast");
                assert!(named(&result, "a").to_string().contains(refusal), "{result:#}");
            }
            assert_eq!(ids(&mark("none"), "passed"), ["build", "a"]);
        }
    }
}

#[test]
fn without_landlock_root_runs_it_as_a_user_who_owns_nothing() {
    let workspace = Workspace::new(None);
    fs::set_permissions(workspace.path("secret"), fs::Permissions::from_mode(0o600)).unwrap();
    let mut labcheck =
        workspace.start("user", "probe", &format!("read {}", workspace.path("secret").display()));
    let shown =
        String::from_utf8(labcheck.env_remove("LABCHECK_CACHE").output().unwrap().stdout).unwrap();
    assert!(shown.ends_with(if is_root() { "refused\n" } else { "done\n" }), "{shown}");
}

#[test]
fn the_memory_pass_works_in_each_mode_and_reads_no_other_process() {
    for workspace in Workspace::each() {
        let mut other = workspace.command("cat").stdin(Stdio::piped()).spawn().unwrap();
        workspace.write("lab/lab.toml", "[[check]]\nid = 'memory'\nkind = 'memory'");
        workspace.write("lab/cases/a.in", "");
        workspace.write("lab/cases/a.ans", "done");
        // Line 5 is at fault if the other's file can be opened, and line 6 if it cannot.
        let program = format!(
            "#include <stdio.h>\nint main(void) {{\nint a[1] = {{0}}, at = 1, none = 0;\nputs(\"done\");\n\
             if (fopen(\"/proc/{}/maps\", \"r\")) return !!a[at] & none;\nreturn !!a[at] & none;\n}}\n",
            other.id()
        );
        workspace.write("main.c", &program);
        for (mode, line) in [("namespaces", 6), ("landlock", 6), ("none", 5)] {
            let mut check = workspace.command(workspace.path("labcheck"));
            let done =
                check.args(["check", "lab", "main.c", "--confinement", mode]).output().unwrap();
            let shown = String::from_utf8_lossy(&done.stdout);
            assert!(shown.contains(&format!("line {line} uses the index 1")), "{mode}: {done:?}");
        }
        other.wait().unwrap();
    }
}
