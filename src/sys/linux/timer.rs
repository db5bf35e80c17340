//! A descriptor that turns readable after a time.

use std::os::fd::BorrowedFd;
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::timespec;
use crate::{Error, Result};

/// Has no descriptor, and does nothing, until it is opened.
#[derive(Default)]
pub struct Timer {
    /// The process that opened the descriptor, above the descriptor; zero before that.
    owner_and_descriptor: AtomicU64,
}

impl Timer {
    /// Only one thread opens it.
    pub fn open(&self) -> Result<BorrowedFd<'_>> {
        if self.descriptor().is_none() {
            let flags = libc::TFD_CLOEXEC | libc::TFD_NONBLOCK;
            // SAFETY: the call takes integers only.
            let made = unsafe { libc::timerfd_create(libc::CLOCK_MONOTONIC, flags) };
            let made = u32::try_from(made).map_err(|_| Error::Resource)?;
            // Pairs with the load in `descriptor`.
            self.owner_and_descriptor
                .store(u64::from(std::process::id()) << 32 | u64::from(made), Release);
        }
        let descriptor = self.descriptor().ok_or(Error::Resource)?;
        // SAFETY: it stays open until `self` is dropped.
        Ok(unsafe { BorrowedFd::borrow_raw(descriptor) })
    }

    /// Makes the descriptor unreadable for that many nanoseconds, or for ever.
    pub fn set(&self, after: Option<u64>) {
        let Some(descriptor) = self.descriptor() else { return };
        // A time of zero disarms the timer.
        let it_value = timespec(after.map_or(0, |after| after.max(1)));
        let setting = libc::itimerspec { it_interval: timespec(0), it_value };
        // SAFETY: the setting is a local, and the descriptor is open until `self` is dropped.
        unsafe { libc::timerfd_settime(descriptor, 0, &setting, ptr::null_mut()) };
    }

    /// A forked child shares its parent's timer, or has closed it, so it never touches that one.
    fn descriptor(&self) -> Option<i32> {
        let both = self.owner_and_descriptor.load(Acquire);
        (both != 0 && both >> 32 == std::process::id().into()).then_some(both as i32)
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if let Some(descriptor) = self.descriptor() {
            // SAFETY: `open` made this descriptor, and nothing else closes it.
            unsafe { libc::close(descriptor) };
        }
    }
}
