//! Pacers: their methods here, then how they wait, hear signals and are iterated.

mod signals;
mod steps;
mod waiting;

pub use steps::Steps;

use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{PyTraverseError, PyVisit};
use simtick::{Error, Overrun, WaitMode, monotonic_now};

use crate::argument::{self, Argument, Object, bound_or_zero, time_or_zero};
use crate::callback::Callback;
use crate::control::{self, Control};
use crate::error::{ArgumentError, BusyError, raise};
use crate::guarded::{Exclusive, Shared};
use crate::imported;
use crate::step::Step;
use crate::ticker::Ticker;
use crate::values::fraction;
use waiting::{Caller, State, step_of};

/// Twenty years. A start that is further off comes from `time.time()`, or is in nanoseconds.
const FARTHEST_START: Duration = Duration::from_secs(20 * 365 * 86_400);

/// Paces one loop. Iterate over it, with `for` or `async for`, until a halt or the last tick.
///
/// `ticks` is a ticker, a period, or None for events and limits alone.
#[pyclass(frozen, subclass, weakref, module = "simtick")]
pub struct Pacer {
    state: Exclusive<State>,
    control: Shared<simtick::Control>,
    name: String,
    /// The objects behind its ticker and its clock, and how to wake a task that is waiting.
    kept: Py<PyDict>,
}

impl Pacer {
    /// One with nothing inside yet, which acts as if it were closed.
    pub fn named(py: Python<'_>, name: &str) -> Self {
        let (state, control) = (Exclusive::new("pacer", None), Shared::new("pacer", None));
        Self { state, control, name: name.into(), kept: PyDict::new(py).unbind() }
    }

    pub fn fill(
        &self,
        py: Python<'_>,
        pacer: simtick::Pacer,
        ticker: Option<Bound<'_, Ticker>>,
    ) -> PyResult<()> {
        let control = pacer.control();
        if !self.state.fill(State::new(pacer)) {
            return Err(BusyError::new_err("a pacer is initialised only once"));
        }
        self.control.set(Some(control));
        self.kept.bind(py).set_item("ticker", ticker)
    }

    /// Takes a turn, in the middle of another thread's wait too.
    #[inline(always)]
    fn with<T>(&self, py: Python<'_>, call: impl FnOnce(&mut State) -> PyResult<T>) -> PyResult<T> {
        self.state.with(py, || self.wake(), call)
    }

    fn call<T>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut simtick::Pacer) -> simtick::Result<T>,
    ) -> PyResult<T> {
        self.with(py, |state| call(&mut state.pacer).map_err(raise))
    }

    fn is_closed(&self) -> bool {
        self.control.with(|_| ()).is_err()
    }

    fn wake(&self) {
        // This fails only when the pacer is closed, and then nobody waits.
        let _ = self.control.with(simtick::Control::wake);
    }
}

#[pymethods]
impl Pacer {
    /// Leaves the work to `__init__`, so that a subclass may take other arguments.
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords), text_signature = "(ticks=None, start=0, inbox=4096)")]
    fn new(py: Python<'_>, _arguments: &Object<'_>, _keywords: Option<&Object<'_>>) -> Self {
        Self::named(py, "")
    }

    #[pyo3(signature = (ticks=None, start=None, inbox=None))]
    fn __init__(
        &self,
        py: Python<'_>,
        ticks: Option<&Object<'_>>,
        start: Option<&Object<'_>>,
        inbox: Option<&Object<'_>>,
    ) -> PyResult<()> {
        let (ticks, ticker) = Ticker::for_pacer(ticks)?;
        let (start, inbox) = (time_or_zero("start", start)?, argument::inbox(inbox)?);
        self.fill(py, simtick::Pacer::with_inbox(ticks, start, inbox).map_err(raise)?, ticker)
    }

    /// The earliest of the next tick, the next event and `limit`, when it is due.
    ///
    /// Returns None after `timeout`, and raises `Halted`, `Ended`, `Lost` or `Restarted`. Other
    /// threads and signal handlers run meanwhile.
    #[pyo3(signature = (limit=None, timeout=None))]
    fn wait(
        &self,
        py: Python<'_>,
        limit: Option<&Object<'_>>,
        timeout: Option<&Object<'_>>,
    ) -> PyResult<Option<Step>> {
        let limit = argument::limit("limit", limit)?;
        let timeout = timeout.map_or(Ok(None), |timeout| Argument("timeout", timeout).timeout())?;
        step_of(py, self.wait_as(py, Caller::Thread(timeout), limit)?.0)
    }

    /// `wait` for asyncio, on Linux. Cancelling it loses no step.
    #[pyo3(signature = (limit=None))]
    fn wait_async<'py>(
        this: &Bound<'py, Self>,
        limit: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let poll = this.getattr(pyo3::intern!(this.py(), "_poll"))?;
        imported!(this.py(), "simtick._asyncio", "wait").call1((this, poll, limit))
    }

    /// The steps up to and including the one at `limit`, for `for` or `async for`.
    fn until(this: Py<Self>, limit: Option<&Object<'_>>) -> PyResult<Steps> {
        Ok(Steps::all(this, argument::limit("limit", limit)?))
    }

    /// The ticks up to and at `until`, for `for` or `async for`. Events are passed over.
    #[pyo3(signature = (until=None))]
    fn ticks(this: Py<Self>, until: Option<&Object<'_>>) -> PyResult<Steps> {
        Ok(Steps::ticks(this, argument::limit("until", until)?))
    }

    fn __iter__(this: Py<Self>) -> Steps {
        Steps::all(this, None)
    }

    fn __aiter__(this: Py<Self>) -> Steps {
        Steps::all(this, None)
    }

    /// Says that the last step's work is done, and asks for the next without waiting for it.
    #[pyo3(signature = (limit=None))]
    fn finish(&self, py: Python<'_>, limit: Option<&Object<'_>>) -> PyResult<()> {
        let limit = argument::limit("limit", limit)?;
        self.with(py, |state| state.finish(limit))
    }

    /// The time of the last step or restart.
    #[getter]
    fn time<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        fraction(py, self.call(py, |pacer| Ok(pacer.time()))?)
    }

    /// A handle for other threads and tasks. Any thread may ask for one, during a wait too.
    fn control(&self) -> Control {
        Control::new(self.control.with(Clone::clone).ok())
    }

    /// Ties the current time to a `datetime`, or to a reading of `now()` or of the clock that was set.
    fn start_at(&self, py: Python<'_>, instant: &Object<'_>) -> PyResult<()> {
        let since_1970 = imported!(py, "simtick._numbers", "since_1970").call1((instant,))?;
        if !since_1970.is_none() {
            let unix_time = Argument("the instant's Unix time", &since_1970).time()?;
            return self.call(py, |pacer| pacer.start_at_utc(unix_time));
        }
        let argument = Argument("instant", instant);
        let reading = argument.time()?;
        if reading > monotonic_now() + FARTHEST_START && !self.kept.bind(py).contains("clock")? {
            return Err(ArgumentError::new_err(argument.but(
                "that is decades after simtick.now(): it is in seconds, and for a Unix time there is \
                 datetime.fromtimestamp()",
            )));
        }
        self.call(py, |pacer| pacer.start_at(reading))
    }

    /// Sets the time, and clears a halt that a wait has reported.
    fn restart(&self, py: Python<'_>, time: &Object<'_>) -> PyResult<()> {
        let time = Argument("time", time).time()?;
        self.call(py, |pacer| pacer.restart(time))
    }

    /// Goes on after a halt that a wait has reported, without moving time.
    fn clear_halt(&self, py: Python<'_>) -> PyResult<()> {
        self.call(py, simtick::Pacer::clear_halt)
    }

    /// Removes the pending events with this token, or all of them, and says how many there were.
    #[pyo3(signature = (token=None))]
    fn cancel(&self, py: Python<'_>, token: Option<&Object<'_>>) -> PyResult<u64> {
        let token = token.map(|token| Argument("token", token).unsigned()).transpose()?;
        self.call(py, |pacer| pacer.cancel(token))
    }

    /// Takes the ticks after the current time from another ticker or period, or from none.
    fn set_ticker(&self, py: Python<'_>, ticks: Option<&Object<'_>>) -> PyResult<()> {
        let (ticks, ticker) = Ticker::for_pacer(ticks)?;
        self.with(py, |state| {
            state.pacer.set_ticker(ticks).map_err(raise)?;
            self.kept.bind(py).set_item("ticker", ticker)
        })
    }

    /// Paces by `clock()`, which gives seconds. It may run at any rate, stall or go back.
    fn set_clock(&self, py: Python<'_>, clock: &Object<'_>) -> PyResult<()> {
        let argument = Argument("clock", clock);
        let (callback, keeper) = Callback::new(argument)?;
        self.with(py, |state| {
            state.pacer.set_clock(callback).map_err(|error| match error {
                Error::Unsupported => {
                    argument.refused(error, "this pacer follows a shared timeline")
                }
                error => raise(error),
            })?;
            self.kept.bind(py).set_item("clock", keeper)
        })
    }

    /// Chooses what follows a step whose deadline had passed when it was asked for.
    #[pyo3(signature = (policy, tolerance=None), text_signature = "($self, policy, tolerance=0)")]
    fn set_overrun(
        &self,
        py: Python<'_>,
        policy: &Object<'_>,
        tolerance: Option<&Object<'_>>,
    ) -> PyResult<()> {
        let (argument, tolerance) =
            (Argument("policy", policy), bound_or_zero("tolerance", tolerance)?);
        let policies = [|_| Overrun::CatchUp, Overrun::Skip, Overrun::Slip, Overrun::Fail];
        let policy = policies[argument.member("Overrun")?](tolerance);
        self.with(py, |state| {
            state.pacer.set_overrun(policy).map_err(|error| match error {
                Error::Unsupported => argument.refused(error, "an observer cannot move time"),
                error => raise(error),
            })
        })
    }

    /// Chooses between sleeping and spinning.
    fn set_wait_mode(&self, py: Python<'_>, mode: &Object<'_>) -> PyResult<()> {
        let modes = [WaitMode::Adaptive, WaitMode::Sleep, WaitMode::Spin];
        let mode = modes[Argument("mode", mode).member("WaitMode")?];
        self.with(py, |state| {
            state.pacer.set_wait_mode(mode);
            Ok(())
        })
    }

    /// Bounds the spin that follows each sleep in `WaitMode.ADAPTIVE`.
    fn set_spin(&self, py: Python<'_>, least: &Object<'_>, most: &Object<'_>) -> PyResult<()> {
        let argument = Argument("least", least);
        let bounds = (argument.duration()?, Argument("most", most).bound()?);
        self.with(py, |state| {
            state.pacer.set_spin(bounds.0, bounds.1).map_err(|error| match error {
                Error::Argument => argument.refused(error, format!("`most` is less: {most:?}")),
                error => raise(error),
            })
        })
    }

    /// Records each step for `Control.read_trace`. A named timeline's pacers always do.
    fn enable_trace(&self, py: Python<'_>) -> PyResult<()> {
        self.call(py, simtick::Pacer::enable_trace)
    }

    /// On Linux, a descriptor that is readable when `wait(timeout=0)` has news.
    fn fileno(&self, py: Python<'_>) -> PyResult<i32> {
        #[cfg(unix)]
        return self.call(py, |pacer| Ok(std::os::fd::AsRawFd::as_raw_fd(&pacer.descriptor()?)));
        #[cfg(not(unix))]
        self.call(py, |_| Err(Error::Unsupported))
    }

    /// Seconds until a wait has something to report, or None if that is up to somebody else.
    #[pyo3(signature = (limit=None))]
    fn time_left<'py>(
        &self,
        py: Python<'py>,
        limit: Option<&Object<'py>>,
    ) -> PyResult<Option<Object<'py>>> {
        let limit = argument::limit("limit", limit)?;
        let left = self.with(py, |state| state.time_left(limit))?;
        left.map(|left| fraction(py, left)).transpose()
    }

    /// Frees the pacer. A wait in another thread or task ends with `ClosedError`.
    fn close(&self, py: Python<'_>) -> PyResult<()> {
        self.state.close(py, || self.wake());
        self.control.set(None);
        let kept = self.kept.bind(py);
        let wake_task = kept.get_item("wake_task")?;
        kept.clear();
        wake_task.map_or(Ok(()), |wake| wake.call0().map(drop))
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: &Object<'_>) -> PyResult<()> {
        self.close(py)
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(crate::not_copyable("pacer", "share its control(), or join a Timeline"))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let name = if self.name.is_empty() { String::new() } else { format!("'{}' ", self.name) };
        let kept = self.kept.bind(py).get_item("ticker")?;
        let ticker = kept.and_then(|ticker| ticker.cast_into::<Ticker>().ok());
        let ticker = ticker.map(|ticker| format!(", on {}", ticker.get().recipe(py)));
        let state = control::describe(&self.control);
        Ok(format!("<simtick.Pacer {name}{state}{}>", ticker.unwrap_or_default()))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.kept)
    }

    /// Makes a task the one waiter, until `_release`. Closing the pacer calls `wake`.
    fn _claim(&self, py: Python<'_>, wake: &Object<'_>) -> PyResult<()> {
        self.with(py, |state| {
            state.claim()?;
            self.kept.bind(py).set_item("wake_task", wake)
        })
    }

    fn _release(&self, py: Python<'_>) {
        // A pacer that has been closed has nothing to release.
        let _ = self.with(py, |state| {
            state.release();
            self.kept.bind(py).del_item("wake_task")
        });
    }

    /// A wait with no timeout to spare, for the task that has made the claim.
    fn _poll(&self, py: Python<'_>, limit: Option<&Object<'_>>) -> PyResult<Option<Step>> {
        step_of(py, self.wait_as(py, Caller::Task, argument::limit("limit", limit)?)?.0)
    }
}
