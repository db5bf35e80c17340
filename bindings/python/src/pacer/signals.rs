//! Ending a sleep when Python has a signal handler to run.
//!
//! A signal cuts a sleep short by itself, but not if it goes to another thread, comes just before the
//! sleep, or is simulated by `_thread.interrupt_main`. Python writes all of those to its wakeup
//! descriptor. So during a long wait a thread reads that, and wakes the pacer.

use std::time::Duration;

use pyo3::prelude::*;

/// Most waits for another member, or for an event, are over before a thread is worth starting.
const GRACE: Duration = Duration::from_millis(10);
/// No thread is started or stopped this near to a deadline, where it would make the step late.
const APPROACH: Duration = Duration::from_millis(20);

/// What one wait does about signals.
#[derive(Default)]
pub struct Signals {
    /// Once one has been tried: the relay, which only the main thread needs or can have.
    relay: Option<Option<Relay>>,
}

impl Signals {
    /// How long the next sleep may last, in a wait that will end after `left` at the latest.
    pub fn longest_sleep(
        &mut self,
        py: Python<'_>,
        pacer: &simtick::Pacer,
        waited: Duration,
        left: Option<Duration>,
    ) -> PyResult<Option<Duration>> {
        if left.is_some_and(|left| left < 2 * APPROACH) {
            self.relay = None;
            return Ok(Some(2 * APPROACH));
        }
        if waited < GRACE || cfg!(not(unix)) {
            return Ok(Some(GRACE));
        }
        if self.relay.is_none() {
            self.relay = Some(Relay::start(py, pacer.control())?);
            // A signal may have come before the relay was ready.
            return Ok(Some(Duration::ZERO));
        }
        Ok(left.map(|left| left - APPROACH))
    }
}

#[cfg(unix)]
use unix::Relay;

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::io::{Read, Write};
    use std::net::Shutdown;
    use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
    use std::os::unix::net::UnixStream;

    use pyo3::exceptions::PyValueError;
    use pyo3::prelude::*;

    use crate::imported;

    /// Stands in as Python's wakeup descriptor until it is dropped.
    pub struct Relay {
        inlet: UnixStream,
        /// The descriptor that it replaced, or -1.
        replaced: RawFd,
    }

    impl Relay {
        /// Gives none on any thread but the main one.
        pub fn start(py: Python<'_>, control: simtick::Control) -> PyResult<Option<Self>> {
            let (inlet, mut outlet) = UnixStream::pair()?;
            inlet.set_nonblocking(true)?;
            let relay = match set_wakeup_fd(py, inlet.as_raw_fd()) {
                Ok(replaced) => Self { inlet, replaced },
                Err(error) if error.is_instance_of::<PyValueError>(py) => return Ok(None),
                Err(error) => return Err(error),
            };
            // An event loop learns of signals through its descriptor, so it still gets them.
            let mut onward = (relay.replaced >= 0).then(|| duplicate(relay.replaced)).flatten();
            std::thread::Builder::new().name("simtick signals".into()).spawn(move || {
                let mut signal = [0];
                while outlet.read_exact(&mut signal).is_ok() {
                    // Python too drops a signal that the descriptor has no room for.
                    let _ = onward.as_mut().map(|onward| onward.write(&signal));
                    let _ = control.wake();
                }
            })?;
            Ok(Some(relay))
        }
    }

    impl Drop for Relay {
        fn drop(&mut self) {
            // If the old descriptor has been closed meanwhile, ours must still not stay in place.
            let _ = Python::attach(|py| {
                set_wakeup_fd(py, self.replaced).or_else(|_| set_wakeup_fd(py, -1))
            });
            // Closing would not end the thread if a forked child had a copy.
            let _ = self.inlet.shutdown(Shutdown::Write);
        }
    }

    fn set_wakeup_fd(py: Python<'_>, descriptor: RawFd) -> PyResult<RawFd> {
        imported!(py, "signal", "set_wakeup_fd").call1((descriptor,))?.extract()
    }

    fn duplicate(descriptor: RawFd) -> Option<File> {
        // SAFETY: it is not -1, and whoever gives Python a wakeup descriptor keeps it open.
        let borrowed = unsafe { BorrowedFd::borrow_raw(descriptor) };
        borrowed.try_clone_to_owned().ok().map(File::from)
    }
}

/// Elsewhere, no sleep lasts longer than the grace.
#[cfg(not(unix))]
enum Relay {}

#[cfg(not(unix))]
impl Relay {
    fn start(_: Python<'_>, _: simtick::Control) -> PyResult<Option<Self>> {
        Ok(None)
    }
}
