//! The system's clock and sleep. Each file provides the same five things:
//!
//! - `now`, the monotonic clock in nanoseconds;
//! - `Bell`, on which one thread sleeps until a time or a ring. A ring after `ticket` was read is
//!   never lost, and a sleep may end for no reason;
//! - `Alarm`, a descriptor that turns readable at a time;
//! - `LONGEST_SPIN`, the most wake-up delay that is worth spinning for;
//! - `atomic`, so that a model checker can stand in for the processor.

#[cfg_attr(all(test, simtick_loom), path = "loom.rs")]
#[cfg_attr(all(target_os = "linux", not(all(test, simtick_loom))), path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[allow(dead_code)]
mod system;

pub(crate) mod boost;
pub(crate) mod heap;
#[cfg(not(target_os = "linux"))]
mod no_alarm;
pub(crate) mod timer_facts;

pub(crate) use system::{Alarm, Bell, atomic, now};
