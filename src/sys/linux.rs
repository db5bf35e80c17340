//! Linux: a futex to sleep on, which needs no descriptor and is private after `fork`, and a timerfd
//! for hosts that poll.

pub use std::sync::atomic;

use atomic::Ordering::{Acquire, Relaxed, Release};
use atomic::{AtomicU32, AtomicU64};
use std::ptr;

use crate::time::NANOS_PER_SEC;
use crate::{Error, Result};

pub const LONGEST_SPIN: u64 = 250_000;

#[inline]
pub fn now() -> u64 {
    let mut reading = timespec(0);
    // SAFETY: the pointer is to a local. This clock always exists, so the call cannot fail.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut reading) };
    reading.tv_sec as u64 * NANOS_PER_SEC + reading.tv_nsec as u64
}

fn timespec(nanos: u64) -> libc::timespec {
    libc::timespec {
        tv_sec: (nanos / NANOS_PER_SEC).min(i32::MAX as u64) as _,
        tv_nsec: (nanos % NANOS_PER_SEC) as _,
    }
}

pub struct Bell {
    rings: AtomicU32,
}

impl Bell {
    pub fn new() -> Result<Self> {
        Ok(Self { rings: AtomicU32::new(0) })
    }

    pub fn ticket(&self) -> u32 {
        self.rings.load(Relaxed)
    }

    pub fn sleep(&self, ticket: u32, until: Option<u64>) {
        let _punctual = until.and_then(|_| NoTimerSlack::begin());
        // Unlike FUTEX_WAIT, this one takes an absolute time on the monotonic clock.
        self.futex(libc::FUTEX_WAIT_BITSET, ticket, until.map(timespec).as_ref());
    }

    pub fn ring(&self) {
        self.rings.fetch_add(1, Relaxed);
        self.futex(libc::FUTEX_WAKE, 1, None);
    }

    fn futex(&self, operation: i32, value: u32, until: Option<&libc::timespec>) {
        // SAFETY: the word and the time outlive the call. EINTR, EAGAIN and ETIMEDOUT all just end a
        // sleep, and a wake does not fail, so it leaves errno alone in a signal handler.
        unsafe {
            libc::syscall(
                libc::SYS_futex,
                self.rings.as_ptr(),
                operation | libc::FUTEX_PRIVATE_FLAG,
                value,
                until.map_or(ptr::null(), ptr::from_ref),
                ptr::null::<u32>(),
                libc::FUTEX_BITSET_MATCH_ANY,
            )
        };
    }
}

/// While this lives, the kernel may not put off the thread's timers to batch them with others.
struct NoTimerSlack {
    original: libc::c_long,
}

impl NoTimerSlack {
    fn begin() -> Option<Self> {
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

#[derive(Default)]
pub struct Alarm {
    /// The process that opened the descriptor, above the descriptor; zero before that.
    owner_and_descriptor: AtomicU64,
}

impl Alarm {
    pub fn open(&self) -> Result<i32> {
        if let Some(descriptor) = self.descriptor() {
            return Ok(descriptor);
        }
        // SAFETY: the call takes integers only.
        let descriptor = unsafe {
            libc::timerfd_create(libc::CLOCK_MONOTONIC, libc::TFD_CLOEXEC | libc::TFD_NONBLOCK)
        };
        let low = u32::try_from(descriptor).map_err(|_| Error::Resource)?;
        self.owner_and_descriptor
            .store(u64::from(std::process::id()) << 32 | u64::from(low), Release);
        Ok(descriptor)
    }

    /// Makes the descriptor unreadable until `at`.
    pub fn set(&self, at: Option<u64>) {
        let Some(descriptor) = self.descriptor() else { return };
        // A time of zero disarms the timer.
        let setting = libc::itimerspec {
            it_interval: timespec(0),
            it_value: timespec(at.map_or(0, |at| at.max(1))),
        };
        // SAFETY: the setting is a local, and the descriptor is open until `self` is dropped.
        unsafe {
            libc::timerfd_settime(descriptor, libc::TFD_TIMER_ABSTIME, &setting, ptr::null_mut())
        };
    }

    /// A forked child shares its parent's timer, or has closed it, so it never touches that one.
    fn descriptor(&self) -> Option<i32> {
        let both = self.owner_and_descriptor.load(Acquire);
        (both != 0 && both >> 32 == std::process::id().into()).then_some(both as i32)
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        if let Some(descriptor) = self.descriptor() {
            // SAFETY: `open` made this descriptor, and nothing else closes it.
            unsafe { libc::close(descriptor) };
        }
    }
}
