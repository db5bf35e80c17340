//! A system for the loom model checker. Its clock stands still, so only a ring ends a sleep, and a
//! lost wake-up is a deadlock that loom reports.

pub use loom::sync::atomic;

use atomic::Ordering::Relaxed;
use loom::sync::{Condvar, Mutex};

use crate::Result;

pub const LONGEST_SPIN: u64 = 250_000;

pub fn now() -> u64 {
    0
}

pub struct Bell {
    rings: atomic::AtomicU32,
    kernel: Mutex<()>,
    sleeper: Condvar,
}

impl Bell {
    pub fn new() -> Result<Self> {
        Ok(Self {
            rings: atomic::AtomicU32::new(0),
            kernel: Mutex::new(()),
            sleeper: Condvar::new(),
        })
    }

    pub fn ticket(&self) -> u32 {
        self.rings.load(Relaxed)
    }

    pub fn sleep(&self, ticket: u32, _until: Option<u64>) {
        let kernel = self.kernel.lock().unwrap();
        if self.rings.load(Relaxed) == ticket {
            drop(self.sleeper.wait(kernel));
        }
    }

    pub fn ring(&self) {
        self.rings.fetch_add(1, Relaxed);
        let _kernel = self.kernel.lock().unwrap();
        self.sleeper.notify_one();
    }
}

#[derive(Default)]
pub struct Alarm {
    at: Mutex<Option<u64>>,
}

impl Alarm {
    pub fn open(&self) -> Result<i32> {
        Ok(0)
    }

    pub fn set(&self, at: Option<u64>) {
        *self.at.lock().unwrap() = at;
    }

    pub fn is_readable(&self) -> bool {
        *self.at.lock().unwrap() == Some(now())
    }
}
