//! Statuses and their messages, and the library's version.

use std::ffi::c_char;

use crate::Error;

/// SIMTICK_OK, a condition (positive) or an error (negative).
pub type simtick_status = i32;

/// Success.
pub const SIMTICK_OK: i32 = 0;
/// A control has halted the pacer.
pub const SIMTICK_HALTED: i32 = 1;
/// The timeout passed before a step was due.
pub const SIMTICK_TIMEOUT: i32 = 2;
/// A step was delivered, but later than SIMTICK_OVERRUN_FAIL allows.
pub const SIMTICK_LATE: i32 = 3;
/// The ticker has no more ticks.
pub const SIMTICK_END: i32 = 4;
/// No step will come unless a control acts.
pub const SIMTICK_IDLE: i32 = 5;
/// A required pointer is null.
pub const SIMTICK_ERR_NULL: i32 = -1;
/// nanos is 1000000000 or more.
pub const SIMTICK_ERR_NANOS: i32 = -2;
/// A period is zero or under 1 ns.
pub const SIMTICK_ERR_PERIOD: i32 = -3;
/// The answer lies past 2^64 seconds, or otherwise outside its type.
pub const SIMTICK_ERR_OVERFLOW: i32 = -4;
/// A speed, policy, mode, count or other value is out of range.
pub const SIMTICK_ERR_ARGUMENT: i32 = -5;
/// A custom ticker gave a tick that is not after the time asked.
pub const SIMTICK_ERR_NOT_FUTURE: i32 = -6;
/// The simulation has already passed that time.
pub const SIMTICK_ERR_PAST: i32 = -7;
/// The event inbox is full.
pub const SIMTICK_ERR_FULL: i32 = -8;
/// The control's pacer has been freed.
pub const SIMTICK_ERR_CLOSED: i32 = -9;
/// This ticker cannot answer that in bounded time.
pub const SIMTICK_ERR_UNBOUNDED: i32 = -10;
/// Memory ran out.
pub const SIMTICK_ERR_MEMORY: i32 = -11;
/// The system refused a descriptor or a timer.
pub const SIMTICK_ERR_RESOURCE: i32 = -12;
/// The call is not available on this system.
pub const SIMTICK_ERR_UNSUPPORTED: i32 = -13;
/// A callback used the handle that is calling it.
pub const SIMTICK_ERR_BUSY: i32 = -14;
/// A fault in simtick itself. Free the handle.
pub const SIMTICK_ERR_INTERNAL: i32 = -15;

const ERRORS: [(simtick_status, Error); 13] = [
    (SIMTICK_END, Error::End),
    (SIMTICK_ERR_NANOS, Error::Nanos),
    (SIMTICK_ERR_PERIOD, Error::Period),
    (SIMTICK_ERR_OVERFLOW, Error::Overflow),
    (SIMTICK_ERR_ARGUMENT, Error::Argument),
    (SIMTICK_ERR_NOT_FUTURE, Error::NotFuture),
    (SIMTICK_ERR_PAST, Error::Past),
    (SIMTICK_ERR_FULL, Error::Full),
    (SIMTICK_ERR_CLOSED, Error::Closed),
    (SIMTICK_ERR_UNBOUNDED, Error::Unbounded),
    (SIMTICK_ERR_MEMORY, Error::Memory),
    (SIMTICK_ERR_RESOURCE, Error::Resource),
    (SIMTICK_ERR_UNSUPPORTED, Error::Unsupported),
];

/// A status on its way out through `?`.
pub(super) struct Status(pub simtick_status);

impl Status {
    pub(super) fn error(self) -> Option<Error> {
        ERRORS.into_iter().find(|&(status, _)| status == self.0).map(|(_, error)| error)
    }
}

impl From<Error> for Status {
    #[cold]
    fn from(error: Error) -> Self {
        if let Error::Host(status) = error {
            return Self(status);
        }
        Self(
            ERRORS
                .into_iter()
                .find(|&(_, known)| known == error)
                .map_or(SIMTICK_ERR_INTERNAL, |row| row.0),
        )
    }
}

/// Static text for any value. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_status_message(status: simtick_status) -> *const c_char {
    match status {
        SIMTICK_OK => c"success",
        SIMTICK_HALTED => c"the pacer is halted",
        SIMTICK_TIMEOUT => c"the timeout passed before a step was due",
        SIMTICK_LATE => c"the step is later than the tolerance allows",
        SIMTICK_IDLE => c"no step will come unless a control acts",
        SIMTICK_ERR_NULL => c"a required pointer is null",
        SIMTICK_ERR_BUSY => c"a callback must not use the handle that is calling it",
        SIMTICK_ERR_INTERNAL => c"a fault in simtick itself",
        _ => Status(status).error().map_or(c"not a simtick status", Error::message),
    }
    .as_ptr()
}

/// The SIMTICK_VERSION of the library that is loaded. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_version() -> u32 {
    [
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    ]
    .into_iter()
    .fold(0, |version, part| version * 1000 + part.parse().unwrap_or(0))
}
