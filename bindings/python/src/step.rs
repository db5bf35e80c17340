//! What a wait returns. A step holds plain numbers, and makes an object only of those that are read.

use pyo3::prelude::*;
use pyo3::types::PyType;
use simtick::{Cause, Time};

use crate::argument::{Argument, Object};
use crate::imported;
use crate::values::{fraction, nanos};

const EVENT: u8 = 1;
const TICK: u8 = 2;
const LIMIT: u8 = 3;

/// One advance of the simulation.
#[pyclass(frozen, eq, hash, module = "simtick")]
#[derive(PartialEq, Eq, Hash)]
pub struct Step {
    time: Time,
    lag: Time,
    work: Time,
    cause: u8,
    /// For a tick, bit i is member i of a merge, and any other ticker is 1.
    #[pyo3(get)]
    due: u64,
    /// The ticks that `Overrun.SKIP` dropped before this one.
    #[pyo3(get)]
    skipped: u64,
    /// An event's token.
    #[pyo3(get)]
    token: u64,
    /// Whether the lag is more than `Overrun.FAIL` allows.
    #[pyo3(get)]
    late: bool,
    /// Whether the deadline had passed when the step was first asked for.
    #[pyo3(get)]
    overrun: bool,
}

impl From<simtick::Step> for Step {
    #[inline]
    fn from(step: simtick::Step) -> Self {
        let (cause, due, skipped, token) = match step.cause {
            Cause::Event { token } => (EVENT, 0, 0, token),
            Cause::Tick { due, skipped } => (TICK, due, skipped, 0),
            _ => (LIMIT, 0, 0, 0),
        };
        let simtick::Step { time, lag, work, late, overrun, .. } = step;
        Self { time, lag: lag.into(), work: work.into(), cause, due, skipped, token, late, overrun }
    }
}

/// The constructor's arguments.
type Fields<'py> = (Object<'py>, Object<'py>, u8, u64, u64, u64, bool, bool, Object<'py>);

#[pymethods]
impl Step {
    #[new]
    #[pyo3(signature = (time_ns, lag_ns, cause, due, skipped, token, late, overrun=false, work_ns=None))]
    #[expect(clippy::too_many_arguments)]
    fn new(
        time_ns: &Object<'_>,
        lag_ns: &Object<'_>,
        cause: &Object<'_>,
        due: u64,
        skipped: u64,
        token: u64,
        late: bool,
        overrun: bool,
        work_ns: Option<&Object<'_>>,
    ) -> PyResult<Self> {
        let time = Argument("time_ns", time_ns).nanos()?;
        let lag = Argument("lag_ns", lag_ns).nanos()?;
        let work = work_ns.map_or(Ok(Time::ZERO), |work| Argument("work_ns", work).nanos())?;
        let cause = Argument("cause", cause).member("Cause")? as u8;
        Ok(Self { time, lag, work, cause, due, skipped, token, late, overrun })
    }

    /// The simulation time to advance to, in seconds, exactly.
    #[getter]
    fn time<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        fraction(py, self.time)
    }

    /// The same as a float, for format strings, numpy and JSON.
    #[getter]
    fn seconds(&self) -> f64 {
        self.time.as_secs_f64()
    }

    #[getter]
    fn time_ns<'py>(&self, py: Python<'py>) -> Object<'py> {
        nanos(py, self.time)
    }

    /// Wall seconds past the deadline, getting the GIL back included.
    #[getter]
    fn lag<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        fraction(py, self.lag)
    }

    #[getter]
    fn lag_ns<'py>(&self, py: Python<'py>) -> Object<'py> {
        nanos(py, self.lag)
    }

    /// Wall seconds that the work on the step before took. Zero unless this step is paced.
    #[getter]
    fn work<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        fraction(py, self.work)
    }

    #[getter]
    fn work_ns<'py>(&self, py: Python<'py>) -> Object<'py> {
        nanos(py, self.work)
    }

    /// Why the step happens.
    #[getter]
    fn cause<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        imported!(py, "simtick._values", "CAUSES").get_item(self.cause)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let mut text =
            format!("<simtick.Step {} at {}", self.cause(py)?.getattr("name")?, self.time);
        let details = [
            (self.cause == TICK, format!("due {:#b}", self.due)),
            (self.cause == EVENT, format!("token {}", self.token)),
            (self.skipped != 0, format!("skipped {}", self.skipped)),
            (self.lag != Time::ZERO, format!("lag {}", self.lag)),
            (self.overrun, "overrun".into()),
            (self.late, "late".into()),
        ];
        text.extend(details.iter().filter(|(shown, _)| *shown).flat_map(|(_, text)| [", ", text]));
        Ok(text + ">")
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Fields<'py>) {
        let Self { time, lag, work, cause, due, skipped, token, late, overrun } = *self;
        let [time, lag, work] = [time, lag, work].map(|time| nanos(py, time));
        (py.get_type::<Self>(), (time, lag, cause, due, skipped, token, late, overrun, work))
    }
}
