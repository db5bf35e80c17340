//! Puts the default clock under the test's control, for one thread at a time.
//!
//! The library reads it through `clock_gettime`, and a program's own definition comes before libc's.

use std::cell::Cell;

use simtick::Time;

thread_local!(static READING: Cell<Option<Time>> = const { Cell::new(None) });

/// Stops this thread's monotonic clock at `reading`. `None` gives it the real one back.
pub fn set(reading: Option<Time>) {
    READING.set(reading);
}

#[cfg(target_os = "linux")]
#[unsafe(no_mangle)]
extern "C" fn clock_gettime(clock: libc::clockid_t, out: &mut libc::timespec) -> libc::c_int {
    match READING.get() {
        Some(reading) if clock == libc::CLOCK_MONOTONIC => {
            (out.tv_sec, out.tv_nsec) = (reading.secs() as _, reading.subsec_nanos() as _);
            0
        }
        // SAFETY: the system call writes one timespec.
        _ => unsafe { libc::syscall(libc::SYS_clock_gettime, clock, &raw mut *out) as _ },
    }
}
