//! Marking a class through the real binary, from the download to the upload.

mod course;
#[cfg(unix)]
mod docs;
mod folder;
mod hand_marks;
mod lms;
mod pages;
mod regrade;
mod shards;
#[cfg(target_os = "linux")]
mod slurm;
mod zeros;
