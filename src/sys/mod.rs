//! The operating system. Each system provides:
//!
//! - `now`, the monotonic clock in nanoseconds;
//! - `Parker`, with which a thread sleeps on a word until that changes or a timeout passes;
//! - `processor`, the core that the thread is on.
//!
//! Linux also provides descriptors and shared memory, which `unsupported` refuses elsewhere.

#[cfg_attr(all(test, simtick_loom), path = "loom.rs")]
#[cfg_attr(all(target_os = "linux", not(all(test, simtick_loom))), path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub(crate) mod boost;
pub(crate) mod heap;
pub(crate) mod timer_facts;
#[cfg(any(not(target_os = "linux"), all(test, simtick_loom)))]
#[cfg_attr(simtick_loom, allow(dead_code))]
mod unsupported;
mod zeroed;

pub(crate) use system::{Parker, now, processor};
pub(crate) use zeroed::{Atomics, atomics};

#[cfg(target_os = "linux")]
pub(crate) use system::{Descriptor, Lock, Receiver, SharedFile, Timer};
#[cfg(not(target_os = "linux"))]
pub(crate) use unsupported::{Descriptor, Lock, Receiver, SharedFile, Timer};

// A model checker can stand in for the processor.
#[cfg(all(test, simtick_loom))]
pub(crate) use loom::sync::atomic;
#[cfg(not(all(test, simtick_loom)))]
pub(crate) use std::sync::atomic;

/// Goes between a `SeqCst` update and a `SeqCst` load that must not overtake it. The language
/// orders those already, but loom knows that only of fences.
#[inline(always)]
pub(crate) fn after_update() {
    if cfg!(all(test, simtick_loom)) {
        atomic::fence(atomic::Ordering::SeqCst);
    }
}

/// What C calls a descriptor.
pub(crate) fn number_of(descriptor: Descriptor) -> std::ffi::c_int {
    #[cfg(unix)]
    return std::os::fd::AsRawFd::as_raw_fd(&descriptor);
    #[cfg(not(unix))]
    match *descriptor {}
}

/// Runs a sleep whose timeout should be kept as closely as the system can.
pub(crate) fn punctually(sleep: impl FnOnce()) {
    #[cfg(all(target_os = "linux", not(all(test, simtick_loom))))]
    let _no_slack = system::NoTimerSlack::begin();
    sleep();
}
