//! The library's errors as the exceptions of `simtick/_errors.py`.

use pyo3::exceptions::PyMemoryError;
use pyo3::import_exception;
use pyo3::prelude::*;

use crate::callback;

macro_rules! import_exceptions {
    ($($name:ident),*) => { $(import_exception!(simtick._errors, $name);)* };
}

import_exceptions! {
    ArgumentError, ArgumentTypeError, BusyError, ClosedError, Ended, Error, FullError, Halted, Lost,
    MismatchError, NotFoundError, NotFutureError, PastError, PeriodError, Restarted,
    TimeOverflowError, UnboundedError, UnsupportedError
}

/// The exception for an error. One that a callback raised is raised again as it was.
#[cold]
pub fn exception(error: simtick::Error, message: String) -> PyErr {
    use simtick::Error::*;
    match error {
        End => Ended::new_err(message),
        Period => PeriodError::new_err(message),
        Overflow => TimeOverflowError::new_err(message),
        Argument | Nanos => ArgumentError::new_err(message),
        NotFuture => NotFutureError::new_err(message),
        Past => PastError::new_err(message),
        Full => FullError::new_err(message),
        Closed => ClosedError::new_err(message),
        Unbounded => UnboundedError::new_err(message),
        Memory => PyMemoryError::new_err(message),
        Unsupported => UnsupportedError::new_err(message),
        NotFound => NotFoundError::new_err(message),
        Mismatch => MismatchError::new_err(message),
        Host(_) => callback::take_exception().unwrap_or_else(|| Error::new_err(message)),
        _ => Error::new_err(message),
    }
}

/// The exception for an error, in the library's own words.
#[cold]
pub fn raise(error: simtick::Error) -> PyErr {
    exception(error, error.to_string())
}
