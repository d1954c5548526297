//! Makes a program's addresses the same in every run, so that a faulty one does the same each time.

use std::ffi::{CString, NulError};

/// The arguments and the environment are padded to a multiple of this.
const PADDED_BYTES: usize = 4096;

/// Turns off address randomisation for the programs that this thread starts from now on, and says
/// whether it could. Docker's default seccomp filter refuses the call.
pub fn fix_addresses() -> bool {
    const ASK: libc::c_ulong = 0xffff_ffff;
    // SAFETY: the call takes a number and touches no memory.
    unsafe { libc::personality((libc::personality(ASK) | libc::ADDR_NO_RANDOMIZE) as _) != -1 }
}

/// The kernel forgets [`fix_addresses`] for a program that would gain capabilities, as root's do
/// once the supervisor has dropped its own. Root must still have them when it calls this.
pub fn keep_for_root() {
    let _ = rustix::thread::set_capabilities_secure_bits(
        rustix::thread::CapabilitiesSecureBits::NO_ROOT,
    );
}

/// Tries [`fix_addresses`] on a thread of its own, so that no other thread is affected.
pub fn can_fix_addresses() -> bool {
    std::thread::spawn(fix_addresses).join().unwrap_or(false)
}

/// The stack starts below the program's path, its arguments and its environment, which name
/// temporary folders. This variable gives them the same length whatever those folders are.
pub fn padding(words: &[CString], env: &[CString]) -> Result<CString, NulError> {
    let texts = words.iter().chain(env);
    let bytes: usize = texts.map(|text| text.as_bytes_with_nul().len()).sum();
    CString::new(format!("LABCHECK_PADDING={}", "-".repeat(PADDED_BYTES - bytes % PADDED_BYTES)))
}
