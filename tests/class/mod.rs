//! Marking a class through the real binary, from the download to the upload.

#[cfg(unix)]
mod browser;
mod course;
#[cfg(unix)]
mod docs;
mod folder;
mod hand_marks;
mod importers;
mod lms;
mod pages;
mod regrade;
mod review;
mod shards;
mod similar;
#[cfg(target_os = "linux")]
mod slurm;
mod uploads;
mod zeros;
