//! Hands a class's shards to Slurm as a job array, with a merge job after it.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{Doing, Error, Result};
use crate::text::{self, shell_word};

/// Slurm copies only a job's script, so every path here must be on storage that the nodes share.
/// Jobs start in the folder that they were submitted from.
pub struct Batch<'a> {
    pub program: PathBuf,
    /// `grade` and its arguments, without `--out` or `--shard`.
    pub grade: Vec<String>,
    pub out: &'a Path,
    /// Holds each shard's output folder and log.
    pub folder: &'a Path,
    pub shards: usize,
    pub cores: usize,
    /// For sbatch. They come after labcheck's own, and so win.
    pub options: &'a [String],
}

impl Batch<'_> {
    /// The ids of the array and of the merge job.
    pub fn submit(&self) -> Result<(String, String)> {
        let array = [
            "--job-name=labcheck".to_string(),
            format!("--array=1-{}", self.shards),
            format!("--cpus-per-task={}", self.cores),
            self.log("%a.log")?,
        ];
        let array = self.sbatch(&array, &self.shard_script())?;
        // `afterany`, so that a failed shard ends in merge's message and not in a job that waits for ever.
        let merge = [
            "--job-name=labcheck-merge".to_string(),
            format!("--dependency=afterany:{array}"),
            self.log("merge.log")?,
        ];
        let merge = self.sbatch(&merge, &self.merge_script()).map_err(|error| {
            Error::Usage(format!("job array {array} was submitted, but its merge was not: {error}"))
        })?;
        Ok((array, merge))
    }

    fn log(&self, name: &str) -> Result<String> {
        let folder = std::path::absolute(self.folder).doing("find the current folder")?;
        Ok(format!("--output={}/{name}", folder.to_string_lossy().replace('%', "%%")))
    }

    fn shard_script(&self) -> String {
        let words: Vec<String> = self.grade.iter().map(|word| shell_word(word)).collect();
        // The count is written out: Slurm's own changes when only some tasks are run again.
        format!(
            "#!/bin/sh\nexec {} {} --reuse={} --out={}/\"$SLURM_ARRAY_TASK_ID\" \
             --shard=\"$SLURM_ARRAY_TASK_ID\"/{}\n",
            word(&self.program),
            words.join(" "),
            word(self.out),
            word(self.folder),
            self.shards
        )
    }

    fn merge_script(&self) -> String {
        let shards = (1..=self.shards).map(|index| word(&self.folder.join(index.to_string())));
        let shards = shards.collect::<Vec<_>>().join(" ");
        format!(
            "#!/bin/sh\nexec {} merge --out={} -- {shards}\n",
            word(&self.program),
            word(self.out)
        )
    }

    fn sbatch(&self, options: &[String], script: &str) -> Result<String> {
        let mut command = Command::new("sbatch");
        command.arg("--parsable").args(options).args(self.options);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut sbatch = match command.spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let install = "sudo apt install slurm-client".into();
                return Err(Error::MissingTool { tool: "Slurm's sbatch".into(), install });
            }
            started => started.doing("start sbatch")?,
        };
        // If sbatch refuses its options it reads no script, and its own message is the one to show.
        let sent = sbatch.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
        let output = sbatch.wait_with_output().doing("wait for sbatch")?;
        if !output.status.success() {
            let message = text::decode(&output.stderr);
            return Err(Error::Usage(format!("Slurm refused the job:\n{}", message.trim_end())));
        }
        sent.transpose().doing("send sbatch its script")?;
        // The answer is `<job id>` or `<job id>;<cluster>`.
        Ok(text::decode(&output.stdout).trim().split(';').next().unwrap_or_default().to_string())
    }
}

fn word(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}
