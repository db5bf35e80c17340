//! macOS 14.4 and later: sleeping on an address, which needs no descriptor and survives `fork`.

pub use super::no_alarm::Alarm;
pub use std::sync::atomic;

use atomic::AtomicU32;
use atomic::Ordering::Relaxed;

use crate::Result;
use crate::time::NANOS_PER_SEC;

pub const LONGEST_SPIN: u64 = 1_000_000;

#[inline]
pub fn now() -> u64 {
    let mut reading = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a local. This clock is mach_absolute_time, which the sleep follows.
    unsafe { libc::clock_gettime(libc::CLOCK_UPTIME_RAW, &mut reading) };
    reading.tv_sec as u64 * NANOS_PER_SEC + reading.tv_nsec as u64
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
        // The timeout is relative, and zero is refused. An endless sleep is one a day.
        let length = until.unwrap_or(u64::MAX).saturating_sub(now());
        let nanos = super::timer_facts::less_macos_leeway(length).clamp(1, 86_400 * NANOS_PER_SEC);
        // SAFETY: the word is aligned, has the stated size and outlives the call. Every error just
        // ends the sleep.
        unsafe {
            libc::os_sync_wait_on_address_with_timeout(
                self.rings.as_ptr().cast(),
                ticket.into(),
                size_of::<u32>(),
                libc::OS_SYNC_WAIT_ON_ADDRESS_NONE,
                libc::OS_CLOCK_MACH_ABSOLUTE_TIME,
                nanos,
            )
        };
    }

    pub fn ring(&self) {
        self.rings.fetch_add(1, Relaxed);
        // SAFETY: the word is as in `sleep`, and `__error` points to this thread's errno. With no
        // sleeper the call sets ENOENT, which a signal handler must not leave behind.
        unsafe {
            let errno = *libc::__error();
            libc::os_sync_wake_by_address_any(
                self.rings.as_ptr().cast(),
                size_of::<u32>(),
                libc::OS_SYNC_WAKE_BY_ADDRESS_NONE,
            );
            *libc::__error() = errno;
        }
    }
}
