//! `grade --slurm` on a one-node cluster that the test starts in its own folder: its own
//! configuration, munge key and socket, on loopback, with no cgroups and no system service.

use std::fs::{self, File};
use std::net::{TcpListener, ToSocketAddrs};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use assert_cmd::assert::OutputAssertExt;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::course::*;

struct Cluster {
    folder: TempDir,
    daemons: Vec<Child>,
}

impl Cluster {
    fn start() -> Cluster {
        let mut cluster = Cluster { folder: tempfile::tempdir().unwrap(), daemons: Vec::new() };
        let at = cluster.folder.path().display().to_string();
        cluster.configure(&at);
        let files = ["socket", "key-file", "pid-file", "log-file", "seed-file"];
        let files = files.map(|file| format!("--{file}={at}/munge.{file}"));
        cluster.spawn("munged", [&["--foreground".into(), "--force".into()], &files[..]].concat());
        cluster.wait_until("munged listens", || Path::new(&format!("{at}/munge.socket")).exists());
        cluster.spawn("slurmctld", vec!["-D".into()]);
        cluster.spawn("slurmd", vec!["-D".into(), "-N".into(), "node".into()]);
        cluster.wait_until("the node is idle", || {
            cluster.output_of("sinfo", &["-h", "-o%T"]) == "idle"
        });
        cluster
    }

    fn configure(&self, at: &str) {
        // The daemons listen on whatever address the machine's name has.
        let host = self.output_of("uname", &["-n"]);
        let mut addresses = (host.as_str(), 0).to_socket_addrs().unwrap();
        assert!(addresses.all(|address| address.ip().is_loopback()), "{host} is not loopback");
        let short = host.split('.').next().unwrap();
        let user = self.output_of("id", &["-un"]);
        let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [controller, node] = free.map(|listener| listener.local_addr().unwrap().port());
        let configuration = format!(
            "ClusterName=test\nSlurmctldHost={short}({host})\nSlurmUser={user}\nSlurmdUser={user}\n\
             SlurmctldPort={controller}\nSlurmdPort={node}\n\
             CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\n\
             AuthType=auth/munge\nAuthInfo=socket={at}/munge.socket\n\
             StateSaveLocation={at}/state\nSlurmdSpoolDir={at}/spool\n\
             SlurmctldPidFile={at}/slurmctld.pid\nSlurmdPidFile={at}/slurmd.pid\n\
             SlurmctldLogFile={at}/slurmctld.log\nSlurmdLogFile={at}/slurmd.log\n\
             ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\n\
             JobAcctGatherType=jobacct_gather/none\nMailProg=/bin/true\n\
             SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\n\
             SchedulerParameters=sched_interval=1,batch_sched_delay=0\n\
             SlurmdParameters=config_overrides\n\
             NodeName=node NodeHostname={short} NodeAddr={host} CPUs=2\n\
             PartitionName=all Nodes=node Default=YES\n"
        );
        fs::write(format!("{at}/slurm.conf"), configuration).unwrap();
        // slurmd always loads a cgroup plugin. Version 1's does nothing until it is used.
        fs::write(format!("{at}/cgroup.conf"), "CgroupPlugin=cgroup/v1\n").unwrap();
        let mut key = [0; 64];
        std::io::Read::read_exact(&mut File::open("/dev/urandom").unwrap(), &mut key).unwrap();
        fs::write(format!("{at}/munge.key-file"), key).unwrap();
        fs::set_permissions(format!("{at}/munge.key-file"), PermissionsExt::from_mode(0o600))
            .unwrap();
    }

    fn use_this_cluster<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let inherited = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
        for name in
            inherited.filter(|name| name.starts_with("SLURM_") || name.starts_with("SBATCH_"))
        {
            command.env_remove(name);
        }
        command.env("SLURM_CONF", self.folder.path().join("slurm.conf"))
    }

    fn spawn(&mut self, daemon: &str, arguments: Vec<String>) {
        let log = File::create(self.folder.path().join(format!("{daemon}.out"))).unwrap();
        let mut command = Command::new(format!("/usr/sbin/{daemon}"));
        self.use_this_cluster(&mut command)
            .args(arguments)
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        self.daemons.push(command.spawn().expect("slurm-wlm and munge"));
    }

    fn output_of(&self, program: &str, arguments: &[&str]) -> String {
        let output = self.use_this_cluster(Command::new(program).args(arguments)).output().unwrap();
        String::from_utf8_lossy(&output.stdout).trim().to_string()
    }

    fn wait_until(&self, what: &str, done: impl Fn() -> bool) {
        let start = Instant::now();
        while !done() {
            let log = |name: &str| fs::read_to_string(self.folder.path().join(name));
            let logs = ["munged.out", "slurmctld.out", "slurmd.out"].into_iter().flat_map(log);
            assert!(start.elapsed().as_secs() < 120, "never: {what}\n{}", logs.collect::<String>());
            std::thread::sleep(Duration::from_millis(200));
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() && self.daemons.len() == 3 {
            for job in self.output_of("squeue", &["-h", "-o%F"]).lines() {
                self.output_of("scancel", &[job]);
            }
        }
        while let Some(mut daemon) = self.daemons.pop() {
            let _ = kill_process(Pid::from_child(&daemon), Signal::TERM);
            let _ = daemon.wait();
        }
    }
}

#[test]
#[ignore = "needs slurm-wlm and munge"]
fn a_job_array_and_its_merge_give_the_marks_of_one_run() {
    let course = Course::of(&[("ada", RIGHT), ("bo", NO_MINUS), ("cy", SQUARES), ("di", "print(")]);
    course.write("it's a $list.csv", "id,name\nada,Ada L\ned,Ed Ng\n");
    let roster = ["--roster", "it's a $list.csv"];
    course.grade("class", &roster).success();

    let cluster = Cluster::start();
    let out = "on 100%a";
    let submit = |more: &[&str]| {
        let grade = ["grade", "double", "class", "--unconfined", "--slurm", "3", "--out", out];
        cluster
            .use_this_cluster(&mut course.command(&[&grade[..], &roster, more].concat()))
            .assert()
    };
    let refused = submit(&["--sbatch=--partition=none"]).code(2);
    assert_holds(&printed(&refused), &["Slurm refused the job", "partition"]);
    assert_holds(&printed(&submit(&["--sbatch", "--time=5"]).success()), &["(3 shards)"]);
    cluster.wait_until("the jobs end", || cluster.output_of("squeue", &["-h"]).is_empty());

    assert_holds(&course.read(&format!("{out}/shards/2.log")), &["shard 2/3"]);
    assert_holds(&course.read(&format!("{out}/shards/merge.log")), &["Marked 5 students"]);
    assert_eq!(course.marks(out), course.marks("out"));
}

#[test]
fn without_slurm_the_error_says_what_to_install() {
    let course = Course::of(&[("ada", RIGHT)]);
    let mut grade = course.command(&["grade", "double", "class", "--slurm", "2", "--out", "out"]);
    let failed = grade.env("PATH", course.path("none")).assert().code(2);
    assert_holds(&printed(&failed), &["sbatch", "slurm-client"]);
}
