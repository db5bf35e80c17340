//! Exact ticks and real-time pacing for simulators.
//!
//! A [`Ticker`] says which tick follows a time. A [`Pacer`] waits until the next step is due on
//! the wall clock. A [`Control`] halts it, pauses it, changes its speed or hands it events, from
//! any thread and in the middle of a wait. A [`Timeline`] puts many pacers, in threads or processes,
//! on one time. C programs get the same through `include/simtick.h`.
//!
//! ```
//! use simtick::{Pacer, Periodic, Time};
//! use std::time::Duration;
//!
//! let ticker = Periodic::new(Duration::from_millis(1))?;
//! let mut pacer = Pacer::new(Some(ticker.into()), Time::ZERO)?;
//! let control = pacer.control();
//! for step in &mut pacer {
//!     if step?.time == Time::from_nanos(5_000_000) {
//!         control.halt()?;
//!     }
//! }
//! # Ok::<(), simtick::Error>(())
//! ```

#![deny(unsafe_code)]
#![warn(missing_docs, clippy::missing_errors_doc)]

mod error;
// Public for the tests that drive the C ABI. It is no part of the Rust API.
#[allow(unsafe_code)]
#[doc(hidden)]
pub mod ffi;
mod hint;
mod pacer;
mod sync;
#[allow(unsafe_code)]
mod sys;
mod ticker;
mod time;
mod timeline;

use sys::heap;

pub use error::{Error, Result};
pub use pacer::{
    Cause, Clock, Control, Outcome, Overrun, Pacer, PacerInfo, Role, Snapshot, State, Step, Steps,
    Timeline, TraceKind, TraceRecord, WaitMode, monotonic_now,
};
pub use sys::boost::{Boost, boost_thread};
pub use ticker::{AnyTicker, Custom, Merged, Periodic, Ticker};
pub use time::Time;
pub use time::text::ParseTimeError;
pub use timeline::Activity;
