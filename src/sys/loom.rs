//! A system for the loom model checker. Its clock stands still, so only `unpark` ends a sleep, and
//! a lost wake-up is a deadlock that loom reports.

use std::os::fd::BorrowedFd;

use loom::sync::atomic::AtomicU32;
use loom::sync::atomic::Ordering::Relaxed;
use loom::sync::{Condvar, Mutex};

pub use super::unsupported::{Descriptor, Lock, Receiver, SharedFile};
use crate::Result;

pub fn now() -> u64 {
    0
}

pub fn processor() -> u32 {
    0
}

pub struct Parker {
    kernel: Mutex<()>,
    sleeper: Condvar,
}

impl Parker {
    pub fn new() -> Result<Self> {
        Ok(Self { kernel: Mutex::new(()), sleeper: Condvar::new() })
    }

    pub fn park(&self, word: &AtomicU32, seen: u32, _timeout: Option<u64>) {
        let kernel = self.kernel.lock().unwrap();
        if word.load(Relaxed) == seen {
            drop(self.sleeper.wait(kernel));
        }
    }

    pub fn unpark(&self, _: &AtomicU32) {
        let _kernel = self.kernel.lock().unwrap();
        self.sleeper.notify_one();
    }
}

#[derive(Default)]
pub struct Timer {
    after: Mutex<Option<u64>>,
}

impl Timer {
    pub fn open(&self) -> Result<BorrowedFd<'_>> {
        // SAFETY: standard input stays open, and nothing uses the descriptor.
        Ok(unsafe { BorrowedFd::borrow_raw(0) })
    }

    pub fn set(&self, after: Option<u64>) {
        *self.after.lock().unwrap() = after;
    }

    pub fn is_readable(&self) -> bool {
        *self.after.lock().unwrap() == Some(0)
    }
}
