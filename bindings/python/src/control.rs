//! Controls.

use pyo3::prelude::*;
use simtick::{Error, Time};

use crate::argument::{Argument, Object};
use crate::error::{UnsupportedError, raise};
use crate::guarded::Shared;
use crate::values::{self, TRACE_LENGTH, fraction};

/// Steers from any thread, at once. Get one from `Pacer.control` or `Timeline.control`.
#[pyclass(frozen, weakref, module = "simtick")]
pub struct Control(Shared<simtick::Control>);

impl Control {
    /// It is closed from the start if there is nothing to steer.
    pub fn new(control: Option<simtick::Control>) -> Self {
        Self(Shared::new("control", control))
    }

    fn call<T>(&self, call: impl FnOnce(&simtick::Control) -> simtick::Result<T>) -> PyResult<T> {
        self.0.with(call)?.map_err(raise)
    }

    /// For a call that refuses a time that has passed.
    fn call_at(
        &self,
        time: &Object<'_>,
        call: impl FnOnce(&simtick::Control, Time) -> simtick::Result<()>,
    ) -> PyResult<()> {
        let argument = Argument("time", time);
        let time = argument.time()?;
        match self.0.with(|control| call(control, time))? {
            Err(error @ Error::Past) => {
                let now = self.call(simtick::Control::now)?;
                Err(argument.refused(error, format!("{error}: it is at {now}")))
            }
            result => result.map_err(refused_event),
        }
    }
}

#[pymethods]
impl Control {
    /// Ends iteration, and makes every wait raise `Halted` until a restart or `clear_halt`.
    fn halt(&self) -> PyResult<()> {
        self.call(simtick::Control::halt)
    }

    /// Freezes time, and forgives any backlog.
    fn pause(&self) -> PyResult<()> {
        self.call(simtick::Control::pause)
    }

    /// Pauses at exactly this time, after every step up to and at it.
    fn pause_at(&self, time: &Object<'_>) -> PyResult<()> {
        self.call_at(time, simtick::Control::pause_at)
    }

    /// Goes on from where time froze.
    fn resume(&self) -> PyResult<()> {
        self.call(simtick::Control::resume)
    }

    /// Lets ticks, scheduled events or limits through a pause.
    #[pyo3(signature = (count=None), text_signature = "($self, count=1)")]
    fn step(&self, count: Option<&Object<'_>>) -> PyResult<()> {
        let count = count.map_or(Ok(1), |count| Argument("count", count).unsigned())?;
        self.call(|control| control.step(count))
    }

    /// Simulated seconds per wall second. `math.inf` is as fast as possible.
    fn set_speed(&self, speed: &Object<'_>) -> PyResult<()> {
        let argument = Argument("speed", speed);
        let speed = argument.real()?;
        self.0.with(|control| control.set_speed(speed))?.map_err(|error| match error {
            Error::Argument => argument.refused(error, "it must be above 0; pause() stops time"),
            error => raise(error),
        })
    }

    /// Sends an event that comes at exactly this time, or raises `PastError` or `FullError`.
    #[pyo3(signature = (time, token=None), text_signature = "($self, time, token=0)")]
    fn schedule(&self, time: &Object<'_>, token: Option<&Object<'_>>) -> PyResult<()> {
        let token = token_or_zero(token)?;
        self.call_at(time, |control, time| control.schedule(time, token))
    }

    /// Sends an event that comes as soon as possible, or raises `FullError`.
    #[pyo3(signature = (token=None), text_signature = "($self, token=0)")]
    fn inject(&self, token: Option<&Object<'_>>) -> PyResult<()> {
        let token = token_or_zero(token)?;
        self.0.with(|control| control.inject(token))?.map_err(refused_event)
    }

    /// Makes the pacer read its clock again, after that has jumped.
    fn wake(&self) -> PyResult<()> {
        self.call(simtick::Control::wake)
    }

    /// The present simulation time, between steps too.
    fn now<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        fraction(py, self.call(simtick::Control::now)?)
    }

    /// The settings, and the statistics as of one step.
    fn snapshot<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        values::snapshot(py, &self.call(simtick::Control::snapshot)?)
    }

    /// Starts the statistics again from zero.
    fn reset_statistics(&self) -> PyResult<()> {
        self.call(simtick::Control::reset_statistics)
    }

    /// The pacer's records from `cursor` on. Pass the answer's cursor to read on from there.
    #[pyo3(signature = (cursor=None), text_signature = "($self, cursor=0)")]
    fn read_trace<'py>(
        &self,
        py: Python<'py>,
        cursor: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        values::trace(py, cursor, |cursor, take| {
            let missed = self.0.with(|control| control.read_trace(cursor, take, TRACE_LENGTH))?;
            missed.map_err(|error| match error {
                Error::Unsupported => UnsupportedError::new_err(
                    "there is no trace: call Pacer.enable_trace(), and use that pacer's control",
                ),
                error => raise(error),
            })
        })
    }

    /// Lets go of this handle. The pacer and its other controls go on.
    fn close(&self) {
        self.0.set(None);
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, _exception: &Object<'_>) {
        self.close();
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(crate::not_copyable("control", "ask its pacer or timeline for another"))
    }

    fn __repr__(&self) -> String {
        format!("<simtick.Control {}>", describe(&self.0))
    }
}

/// Where things stand, for a `repr`.
pub fn describe(control: &Shared<simtick::Control>) -> String {
    let Ok(Ok(snapshot)) = control.with(simtick::Control::snapshot) else { return "closed".into() };
    let state = format!("{:?}", snapshot.state).to_lowercase();
    format!("at {}, {state}, speed {}", snapshot.time, snapshot.requested_speed)
}

fn token_or_zero(token: Option<&Object<'_>>) -> PyResult<u64> {
    token.map_or(Ok(0), |token| Argument("token", token).unsigned())
}

fn refused_event(error: Error) -> PyErr {
    match error {
        Error::Unsupported => {
            UnsupportedError::new_err("a timeline has no inbox: send events to a pacer's control")
        }
        error => raise(error),
    }
}
