//! macOS 14.4 and later: sleeping on an address, which needs no descriptor and survives `fork`.

use std::sync::atomic::AtomicU32;

use super::timer_facts::less_macos_leeway;
use crate::Result;
use crate::time::NANOS_PER_SEC;

#[inline]
pub fn now() -> u64 {
    let mut reading = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a local. This clock is mach_absolute_time, which the sleep follows.
    unsafe { libc::clock_gettime(libc::CLOCK_UPTIME_RAW, &mut reading) };
    reading.tv_sec as u64 * NANOS_PER_SEC + reading.tv_nsec as u64
}

pub fn processor() -> u32 {
    let mut number = u32::MAX as usize;
    // SAFETY: the pointer is to a local, which is left alone if the call fails.
    unsafe { libc::pthread_cpu_number_np(&mut number) };
    number as u32
}

pub struct Parker;

impl Parker {
    pub fn new() -> Result<Self> {
        Ok(Self)
    }

    pub fn park(&self, word: &AtomicU32, seen: u32, timeout: Option<u64>) {
        // A timeout of zero is refused. An endless sleep is one a day.
        let nanos = less_macos_leeway(timeout.unwrap_or(u64::MAX)).clamp(1, 86_400 * NANOS_PER_SEC);
        // SAFETY: the word is aligned, has the stated size and outlives the call. Every error just
        // ends the sleep.
        unsafe {
            libc::os_sync_wait_on_address_with_timeout(
                word.as_ptr().cast(),
                seen.into(),
                size_of::<u32>(),
                libc::OS_SYNC_WAIT_ON_ADDRESS_NONE,
                libc::OS_CLOCK_MACH_ABSOLUTE_TIME,
                nanos,
            )
        };
    }

    pub fn unpark(&self, word: &AtomicU32) {
        // SAFETY: the word is as in `park`, and `__error` points to this thread's errno. With no
        // sleeper the call sets ENOENT, which a signal handler must not leave behind.
        unsafe {
            let errno = *libc::__error();
            libc::os_sync_wake_by_address_any(
                word.as_ptr().cast(),
                size_of::<u32>(),
                libc::OS_SYNC_WAKE_BY_ADDRESS_NONE,
            );
            *libc::__error() = errno;
        }
    }
}
