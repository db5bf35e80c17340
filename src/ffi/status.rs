//! Statuses and their messages, and the library's version.

use std::ffi::c_char;

use crate::Error;
pub use crate::error::status::*;

/// SIMTICK_OK, a condition (positive) or an error (negative).
pub type simtick_status = i32;

/// A status on its way out through `?`.
pub(super) struct Status(pub simtick_status);

impl From<Error> for Status {
    #[cold]
    fn from(error: Error) -> Self {
        Self(error.status())
    }
}

/// Static text for any value. [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn simtick_status_message(status: simtick_status) -> *const c_char {
    message(status).unwrap_or("not a simtick status\0").as_ptr().cast()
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
