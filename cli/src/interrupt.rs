//! Ctrl-C and `kill`, for the commands that have something to finish first.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// The first signal is only noted. A second one ends the process.
    pub fn catch() -> io::Result<Self> {
        let happened = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, Arc::clone(&happened))?;
            flag::register(signal, Arc::clone(&happened))?;
        }
        Ok(Self(happened))
    }

    pub fn happened(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
