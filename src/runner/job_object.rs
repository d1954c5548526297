//! The portable runner's part for Windows. A run is a job object, which holds all that the program
//! starts, ends with the run or with labcheck, and is watched for its use of memory.

use std::io;
use std::ops::{Deref, DerefMut};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{self, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{ptr, thread};

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_JOB_MEMORY, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    CREATE_SUSPENDED, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE,
    WaitForSingleObject,
};

use super::sandbox::Policy;

/// How often the use of memory is looked at.
const TICK: Duration = Duration::from_millis(25);
/// How long the processes of an ended job get to close their files.
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_LISTED_PROCESSES: usize = 1024;

// The standard library does not give a new process's thread, and the documented way to find it
// lists every thread of the machine, for each run.
#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// A process in a job of its own.
pub struct Child {
    process: process::Child,
    job: Arc<Job>,
    /// The thread that watches the job ends when this is dropped.
    _watched: Sender<()>,
}

impl Child {
    pub fn spawn(command: &mut Command, policy: &Policy) -> io::Result<Child> {
        let job = Arc::new(Job::new(policy)?);
        // Suspended, so that it can start nothing before it is in the job.
        let mut process = command.creation_flags(CREATE_SUSPENDED).spawn()?;
        if let Err(error) = job.admit(&process) {
            let _ = process.kill().and_then(|()| process.wait());
            return Err(error);
        }
        let ((_watched, ended), watched) = (mpsc::channel(), job.clone());
        thread::spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                watched.check_memory();
            }
        });
        Ok(Child { process, job, _watched })
    }

    /// Whether the run went over its limit on memory, at a check or between two checks.
    pub fn was_too_large(&self) -> bool {
        let used = memory_of(&self.process);
        self.job.is_too_large.load(Ordering::SeqCst)
            || used.PeakWorkingSetSize.min(used.PeakPagefileUsage) as u64 > self.job.max_bytes
    }
}

impl Deref for Child {
    type Target = process::Child;

    fn deref(&self) -> &process::Child {
        &self.process
    }
}

impl DerefMut for Child {
    fn deref_mut(&mut self) -> &mut process::Child {
        &mut self.process
    }
}

pub fn has_exited(child: &mut Child) -> bool {
    !matches!(child.try_wait(), Ok(None))
}

/// Waits for all of the run to be gone, since Windows deletes no file that a process has open.
pub fn kill(child: &mut Child) {
    let since = Instant::now();
    loop {
        let members = child.job.members();
        child.job.terminate();
        let left = || EXIT_TIMEOUT.saturating_sub(since.elapsed());
        if members.is_empty() || left().is_zero() {
            return;
        }
        for member in members {
            // SAFETY: the handle is open.
            unsafe { WaitForSingleObject(member.as_raw_handle(), left().as_millis() as u32) };
        }
    }
}

struct Job {
    handle: OwnedHandle,
    max_bytes: u64,
    is_too_large: AtomicBool,
}

impl Job {
    fn new(policy: &Policy) -> io::Result<Job> {
        // SAFETY: both arguments may be null, and the result is a new handle.
        let handle = unsafe { owned(CreateJobObjectW(ptr::null(), ptr::null())) }?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // Without `DIE_ON_UNHANDLED_EXCEPTION`, a crash can wait for someone to close its dialog.
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            | JOB_OBJECT_LIMIT_JOB_MEMORY;
        // A backstop for memory that grows faster than `check_memory` runs. It cannot be the lab's
        // limit: it counts pages that were never touched, and only makes an allocation fail. Wine
        // accepts it and ignores it.
        limits.JobMemoryLimit = policy.address_bytes().min(isize::MAX as u64) as usize;
        // SAFETY: the struct is the one that this class reads, and has this size.
        succeeded(unsafe {
            SetInformationJobObject(
                handle.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            )
        })?;
        let max_bytes = u64::from(policy.limits.memory_mb) << 20;
        Ok(Job { handle, max_bytes, is_too_large: AtomicBool::new(false) })
    }

    /// Takes in a suspended process, and lets it run.
    fn admit(&self, process: &process::Child) -> io::Result<()> {
        let (job, process) = (self.handle.as_raw_handle(), process.as_raw_handle());
        // SAFETY: both handles are open.
        succeeded(unsafe { AssignProcessToJobObject(job, process) })?;
        // SAFETY: the handle is open.
        match unsafe { NtResumeProcess(process) } {
            0.. => Ok(()),
            status => Err(io::Error::other(format!("it could not be resumed ({status:#x})"))),
        }
    }

    /// Ends the job if it is over its limit.
    fn check_memory(&self) {
        // Both figures are too high: the working set counts shared libraries, and the page file
        // usage counts untouched pages.
        let in_use = |used: PROCESS_MEMORY_COUNTERS| used.WorkingSetSize.min(used.PagefileUsage);
        let bytes: u64 = self.members().iter().map(|it| in_use(memory_of(it)) as u64).sum();
        if bytes > self.max_bytes {
            self.is_too_large.store(true, Ordering::SeqCst);
            self.terminate();
        }
    }

    fn terminate(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.handle.as_raw_handle(), 1) };
    }

    /// Its processes, to be measured or waited for.
    fn members(&self) -> Vec<OwnedHandle> {
        /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for its ids.
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            ids: [usize; MAX_LISTED_PROCESSES],
        }
        let mut list = List { assigned: 0, listed: 0, ids: [0; MAX_LISTED_PROCESSES] };
        // SAFETY: the struct has this size. If more are in the job, it fails and lists those that fit.
        unsafe {
            QueryInformationJobObject(
                self.handle.as_raw_handle(),
                JobObjectBasicProcessIdList,
                (&raw mut list).cast(),
                size_of::<List>() as u32,
                ptr::null_mut(),
            )
        };
        let rights = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE;
        // SAFETY: the call reads no memory, and its result is a new handle.
        let open = |&id: &usize| unsafe { owned(OpenProcess(rights, 0, id as u32)) }.ok();
        list.ids.iter().take(list.listed as usize).filter_map(open).collect()
    }
}

/// All zeros for a process that cannot be measured any more.
fn memory_of(process: &impl AsRawHandle) -> PROCESS_MEMORY_COUNTERS {
    let mut used = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&used) as u32;
    // SAFETY: the handle is open, and the struct has this size.
    unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut used, size) };
    used
}

/// # Safety
///
/// The handle is null, or is open and nobody else's to close.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    succeeded((!handle.is_null()).into())?;
    // SAFETY: the caller's promise.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
