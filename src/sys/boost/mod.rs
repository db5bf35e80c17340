//! Asking the scheduler to run a thread on time. Each system's file provides `boost`.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::time::Duration;

use crate::{Error, Result};

/// The scheduling that a thread has after [`boost_thread`], from the least punctual to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Boost {
    /// The system allowed nothing.
    None,
    /// A short time slice: the thread's turn comes sooner, but its share of the processor is the
    /// same. Linux 6.12 and later allow it without privilege.
    Slice,
    /// A higher priority than ordinary threads have.
    Priority,
    /// Real-time scheduling: ordinary threads run only when this one waits.
    RealTime,
}

/// Gives the calling thread the most punctual scheduling that the system allows it, for a loop of
/// this period.
///
/// It never lowers what the thread has, and threads and processes that it starts later do not
/// inherit the boost. A real-time thread that never sleeps starves the others on its core.
///
/// ```
/// use simtick::{Boost, boost_thread};
/// use std::time::Duration;
///
/// if boost_thread(Duration::from_millis(1))? < Boost::Priority {
///     eprintln!("steps may be late while the machine is busy");
/// }
/// # Ok::<(), simtick::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Period`] if the period is zero. Getting no boost is no error.
pub fn boost_thread(period: Duration) -> Result<Boost> {
    if period.is_zero() {
        return Err(Error::Period);
    }
    Ok(system::boost(period))
}

/// Whether a yield by the calling thread leaves threads of lower priority waiting. macOS and Windows
/// let those run.
pub(crate) fn yields_to_equals_only() -> bool {
    #[cfg(target_os = "linux")]
    return system::scheduling().as_ref().is_some_and(system::is_real_time);
    #[cfg(not(target_os = "linux"))]
    false
}
