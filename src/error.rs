//! The one error type.

use std::collections::TryReserveError;
use std::ffi::CStr;
use std::fmt;

/// A result whose error is simtick's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call gave no answer. The call changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The ticker has no more ticks.
    End,
    /// A nanosecond field is 10^9 or more.
    Nanos,
    /// A period is zero or under one nanosecond.
    Period,
    /// The answer is outside the range of its type.
    Overflow,
    /// A speed, a count or a size is out of range.
    Argument,
    /// A custom ticker gave a tick that is not after the time asked.
    NotFuture,
    /// The simulation has already passed that time.
    Past,
    /// The event inbox is full.
    Full,
    /// The control's pacer is gone.
    Closed,
    /// This ticker cannot answer in bounded time.
    Unbounded,
    /// Memory ran out.
    Memory,
    /// The system refused a descriptor or a timer.
    Resource,
    /// This system lacks the feature.
    Unsupported,
    /// A custom ticker or clock failed with a negative code of its own.
    Host(i32),
}

impl Error {
    pub(crate) const fn message(self) -> &'static CStr {
        match self {
            Self::End => c"the ticker has no more ticks",
            Self::Nanos => c"nanos must be below 1000000000",
            Self::Period => c"a period must be at least 1 ns",
            Self::Overflow => c"the answer lies outside the representable range",
            Self::Argument => c"a speed, policy, mode, count or other value is out of range",
            Self::NotFuture => c"a custom ticker must give a tick after the time asked",
            Self::Past => c"the simulation has already passed that time",
            Self::Full => c"the event inbox is full",
            Self::Closed => c"the control's pacer has been freed",
            Self::Unbounded => c"a custom or merged ticker cannot answer this in bounded time",
            Self::Memory => c"out of memory",
            Self::Resource => c"the system refused a descriptor or a timer",
            Self::Unsupported => c"this call is not available on this system",
            Self::Host(_) => c"a custom ticker or clock failed",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message().to_string_lossy())
    }
}

impl std::error::Error for Error {}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::Memory
    }
}
