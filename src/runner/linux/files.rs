//! The Landlock rules: which files a run may read, and the folders that it may write.

use std::error::Error;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};

/// Not all of `/usr`: containers keep their application in `/usr/src`.
const SYSTEM: &str = "/bin /lib /lib32 /lib64 /usr/bin /usr/include /usr/lib /usr/lib32 /usr/lib64 \
    /usr/libexec /usr/share /usr/local/bin /usr/local/include /usr/local/lib /nix/store \
    /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d /etc/crypto-policies /etc/ssl/openssl.cnf \
    /dev/random /dev/urandom /dev/zero";

/// The version of Landlock that the kernel has, or 0.
pub fn landlock_version() -> i64 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) }.max(0)
}

/// What an older kernel lacks of these rules, the seccomp filter refuses.
pub fn ruleset(
    readable: &[PathBuf],
    writable: &[&Path],
    is_build: bool,
) -> Result<OwnedFd, Box<dyn Error>> {
    use AccessFs::*;
    let abi = ABI::V6;
    let read = AccessFs::from_read(abi);
    let write = WriteFile | Truncate | MakeDir | MakeReg | RemoveDir | RemoveFile;
    // Landlock's first version lets no file move between folders. Builds are held to that on every
    // kernel, so that the way round it in `rename.c` is always in use, and tested.
    let write = if is_build { write } else { write | Refer };
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(SYSTEM.split_whitespace(), read))?
        .add_rules(path_beneath_rules(readable, read))?
        .add_rules(path_beneath_rules(["/dev/null"], ReadFile | WriteFile | Truncate))?
        .add_rules(path_beneath_rules(writable, read | write))?;
    Option::from(ruleset).ok_or("this kernel has no Landlock".into())
}

/// Lets this process read the files of `/proc` that AddressSanitizer needs about itself, and no
/// other process's. It makes system calls only.
pub fn allow_own_map(ruleset: &OwnedFd) {
    /// The kernel's `landlock_path_beneath_attr`.
    #[repr(C, packed)]
    struct Rule(u64, libc::c_int);
    const PATH_BENEATH: u32 = 1;
    for path in [c"/proc/self/maps", c"/proc/self/cmdline", c"/proc/self/environ"] {
        // SAFETY: both pointers are to live values of the types that the calls read.
        unsafe {
            // The file is left open. Otherwise the kernel could drop the inode that the rule is
            // for, and make another.
            let rule = Rule(AccessFs::ReadFile as u64, libc::open(path.as_ptr(), libc::O_PATH));
            let ruleset = ruleset.as_raw_fd();
            libc::syscall(libc::SYS_landlock_add_rule, ruleset, PATH_BENEATH, &raw const rule, 0);
        }
    }
}
