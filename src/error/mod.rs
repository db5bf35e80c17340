//! The one error type, and the statuses that stand for it in C.

use std::collections::TryReserveError;
use std::fmt;

/// A result whose error is simtick's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! statuses {
    ($($name:ident = $code:literal $(=> $error:ident)?, $message:literal;)*) => {
        pub(crate) mod status {
            $(#[doc = $message] pub const $name: i32 = $code;)*

            /// Ends with a zero, for C.
            pub(crate) fn message(status: i32) -> Option<&'static str> {
                match status {
                    $($name => Some(concat!($message, "\0")),)*
                    _ => None,
                }
            }
        }

        /// Why a call gave no answer. The call changed nothing.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Error {
            $($(#[doc = concat!("\"", $message, "\"")] $error,)?)*
            /// A custom ticker or clock failed with a negative code of its own.
            Host(i32),
        }

        impl Error {
            pub(crate) fn status(self) -> i32 {
                match self {
                    $($(Self::$error => $code,)?)*
                    Self::Host(status) => status,
                }
            }

            pub(crate) fn from_status(status: i32) -> Option<Self> {
                match status {
                    $($($code => Some(Self::$error),)?)*
                    _ => None,
                }
            }
        }
    };
}

include!("table.rs");

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, status::message(self.status())) {
            (Self::Host(_), _) | (_, None) => {
                write!(formatter, "a custom ticker or clock failed with {}", self.status())
            }
            (_, Some(message)) => formatter.write_str(message.trim_end_matches('\0')),
        }
    }
}

impl std::error::Error for Error {}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::Memory
    }
}
