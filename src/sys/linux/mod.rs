//! Linux: the clock, and a futex to sleep on, which needs no descriptor.
//!
//! Sleeps and timers are relative. An absolute time would go wrong where the C library's clock is
//! not the kernel's, as under libfaketime.

mod path;
mod shared_file;
mod socket;
mod timer;

pub use shared_file::{Lock, SharedFile};
pub use socket::Receiver;
pub use std::os::fd::BorrowedFd as Descriptor;
pub use timer::Timer;

use std::os::fd::{FromRawFd, OwnedFd};
use std::ptr;
use std::sync::atomic::AtomicU32;

use crate::{Error, Result};

const NANOS_PER_SEC: u64 = 1_000_000_000;

#[inline]
pub fn now() -> u64 {
    let mut reading = timespec(0);
    // SAFETY: the pointer is to a local. This clock always exists, so the call cannot fail.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut reading) };
    reading.tv_sec as u64 * NANOS_PER_SEC + reading.tv_nsec as u64
}

pub fn processor() -> u32 {
    // SAFETY: the call has no arguments. It fails with -1, which is `u32::MAX`.
    unsafe { libc::sched_getcpu() as u32 }
}

/// A length of over 68 years is cut to that.
#[inline]
fn timespec(nanos: u64) -> libc::timespec {
    // SAFETY: it is integers. On some systems private padding keeps it from being written out.
    let mut length: libc::timespec = unsafe { std::mem::zeroed() };
    length.tv_sec = (nanos / NANOS_PER_SEC).min(i32::MAX as u64) as _;
    length.tv_nsec = (nanos % NANOS_PER_SEC) as _;
    length
}

/// # Safety
/// `descriptor` is negative, or new and nobody else's.
unsafe fn own(descriptor: i32) -> Result<OwnedFd> {
    // SAFETY: the caller's promise.
    (descriptor >= 0).then(|| unsafe { OwnedFd::from_raw_fd(descriptor) }).ok_or(Error::Resource)
}

pub struct Parker {
    /// A private futex is quicker, and is the child's own after `fork`.
    scope: i32,
}

impl Parker {
    pub fn new() -> Result<Self> {
        Ok(Self { scope: libc::FUTEX_PRIVATE_FLAG })
    }

    pub fn park(&self, word: &AtomicU32, seen: u32, timeout: Option<u64>) {
        self.futex(word, libc::FUTEX_WAIT, seen, timeout.map(timespec).as_ref());
    }

    pub fn unpark(&self, word: &AtomicU32) {
        self.futex(word, libc::FUTEX_WAKE, 1, None);
    }

    fn futex(&self, word: &AtomicU32, call: i32, value: u32, timeout: Option<&libc::timespec>) {
        let timeout = timeout.map_or(ptr::null(), ptr::from_ref);
        // SAFETY: the word and the time outlive the call. EINTR, EAGAIN and ETIMEDOUT all just end a
        // sleep, and a wake does not fail, so it leaves errno alone in a signal handler.
        unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), call | self.scope, value, timeout) };
    }
}

/// While this lives, the kernel may not put off the thread's timers to batch them with others.
pub struct NoTimerSlack {
    original: libc::c_long,
}

impl NoTimerSlack {
    pub fn begin() -> Option<Self> {
        let original = prctl(libc::PR_GET_TIMERSLACK, 0);
        // Real-time threads have 0, which cannot be set back: setting 0 means "the default".
        (original > 1).then(|| {
            prctl(libc::PR_SET_TIMERSLACK, 1);
            Self { original }
        })
    }
}

impl Drop for NoTimerSlack {
    fn drop(&mut self) {
        prctl(libc::PR_SET_TIMERSLACK, self.original);
    }
}

/// The C library's wrapper would cut the result to an int.
fn prctl(option: i32, value: libc::c_long) -> libc::c_long {
    // SAFETY: the timer slack options take and return integers only.
    unsafe { libc::syscall(libc::SYS_prctl, option, value, 0usize, 0usize, 0usize) }
}
