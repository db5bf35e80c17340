//! Paths that are put together without allocating.

use std::ffi::c_char;
use std::fmt;
use std::io::Write;
use std::os::fd::{AsRawFd, BorrowedFd};

pub const FOLDER: &str = "/dev/shm";

/// As long as a socket's address, and ended by a zero.
#[derive(Clone, Copy)]
pub struct Path(pub [u8; 108]);

impl Path {
    pub fn new(text: fmt::Arguments) -> Self {
        let mut bytes = [0; 108];
        let _every_path_fits = (&mut bytes[..107]).write_fmt(text);
        Self(bytes)
    }

    pub fn of_name(name: &str) -> Self {
        Self::new(format_args!("{FOLDER}/simtick-{}-{name}", user()))
    }

    /// No name gives this path, as it has no `-` after the user.
    pub fn of_socket(file: u64, place: usize) -> Self {
        Self::new(format_args!("{FOLDER}/simtick-{}+{file:x}-{place}", user()))
    }

    /// Leads to the open file, whether or not that has a name.
    pub fn of_descriptor(descriptor: BorrowedFd) -> Self {
        Self::new(format_args!("/proc/thread-self/fd/{}", descriptor.as_raw_fd()))
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }

    pub fn remove(&self) {
        // SAFETY: the path ends with a zero.
        unsafe { libc::unlink(self.as_ptr()) };
    }
}

pub fn user() -> libc::uid_t {
    // SAFETY: the call has no arguments, and cannot fail.
    unsafe { libc::geteuid() }
}
