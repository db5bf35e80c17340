//! `simtick._native`: the classes of the Python package, over the Rust API.

mod argument;
mod callback;
mod control;
mod error;
mod float;
mod guarded;
mod pacer;
mod step;
mod ticker;
mod timeline;
mod values;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

/// An attribute of a Python module, looked up once.
macro_rules! imported {
    ($py:expr, $module:literal, $name:literal) => {{
        static CELL: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
        CELL.import($py, $module, $name)?
    }};
}
pub(crate) use imported;

fn not_copyable(kind: &str, instead: &str) -> PyErr {
    PyTypeError::new_err(format!("a {kind} cannot be copied or pickled: {instead}"))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    use crate::argument::{Argument, Object};
    use crate::values;
    #[pymodule_export]
    use crate::{
        argument::{simplest, unit_ns},
        control::Control,
        pacer::{Pacer, Steps},
        step::Step,
        ticker::Ticker,
        timeline::Timeline,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Reads the monotonic clock that pacers follow.
    #[pyfunction]
    fn now(py: Python<'_>) -> PyResult<Object<'_>> {
        values::fraction(py, simtick::monotonic_now())
    }

    /// Runs the `simtick` command, and returns its exit code.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| simtick_cli::run(arguments))
    }

    /// Gives this thread the most punctual scheduling allowed for a loop of this period.
    #[pyfunction]
    fn boost_thread<'py>(py: Python<'py>, period: &Object<'py>) -> PyResult<Object<'py>> {
        let argument = Argument("period", period);
        let boost = simtick::boost_thread(argument.duration()?);
        values::variant(py, "Boost", boost.map_err(|error| argument.refused(error, error))?)
    }
}
