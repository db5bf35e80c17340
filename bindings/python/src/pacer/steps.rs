//! Iterating over a pacer, with `for` or `async for`.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use pyo3::exceptions::PyStopAsyncIteration;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};
use simtick::{Cause, Outcome, Time};

use super::Pacer;
use super::waiting::{Caller, step_of};
use crate::argument::Object;
use crate::error::Error;
use crate::imported;
use crate::step::Step;

/// A pacer's steps, until a halt, the last tick or the limit. Leaving the loop finishes the last.
///
/// `Lost` and `Restarted` are raised from the loop. Iterating again goes on.
#[pyclass(frozen, module = "simtick")]
pub struct Steps {
    pacer: Py<Pacer>,
    limit: Option<Time>,
    ticks_alone: bool,
    // Atomic only because Python may hand any object to another thread.
    /// The pacer's count for the step that was last given out, or 0.
    given: AtomicU64,
    /// Whether that step was the limit's.
    at_limit: AtomicBool,
    ended: AtomicBool,
}

enum Next {
    Step(Step),
    NotYet,
    End,
}

impl Steps {
    pub fn all(pacer: Py<Pacer>, limit: Option<Time>) -> Self {
        Self::new(pacer, limit, false)
    }

    pub fn ticks(pacer: Py<Pacer>, limit: Option<Time>) -> Self {
        Self::new(pacer, limit, true)
    }

    fn new(pacer: Py<Pacer>, limit: Option<Time>, ticks_alone: bool) -> Self {
        let (given, at_limit, ended) = Default::default();
        Self { pacer, limit, ticks_alone, given, at_limit, ended }
    }

    #[inline(always)]
    fn next(&self, py: Python<'_>, caller: Caller) -> PyResult<Next> {
        while !self.ended.load(Relaxed) {
            let (outcome, count) = self.pacer.get().wait_as(py, caller, self.limit)?;
            match outcome {
                Outcome::Step(step) => {
                    self.given.store(count, Relaxed);
                    if step.cause == Cause::Limit {
                        self.at_limit.store(true, Relaxed);
                        self.ended.store(true, Relaxed);
                    }
                    if !self.ticks_alone || matches!(step.cause, Cause::Tick { .. }) {
                        return Ok(Next::Step(step.into()));
                    }
                }
                Outcome::Halted | Outcome::End => self.ended.store(true, Relaxed),
                other => return step_of(py, other).map(|_| Next::NotYet),
            }
        }
        Ok(Next::End)
    }
}

#[pymethods]
impl Steps {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Step>> {
        match self.next(py, Caller::Thread(None))? {
            Next::Step(step) => Ok(Some(step)),
            Next::NotYet | Next::End => self.close(py).map(|()| None),
        }
    }

    fn __aiter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __anext__<'py>(this: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        let (py, steps) = (this.py(), this.get());
        imported!(py, "simtick._asyncio", "next_step").call1((&steps.pacer, this))
    }

    /// Ends the iteration, and finishes its last step. Dropping the iterator does the same.
    fn close(&self, py: Python<'_>) -> PyResult<()> {
        self.ended.store(true, Relaxed);
        let given = self.given.swap(0, Relaxed);
        let limit = self.limit.filter(|_| !self.at_limit.load(Relaxed));
        if given == 0 || self.pacer.get().is_closed() {
            return Ok(());
        }
        self.pacer.get().with(py, |state| state.finish_step(given, limit))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let limit = self.limit.map(|limit| format!(" until {limit}")).unwrap_or_default();
        format!("<simtick.Steps{limit} of {:?}>", self.pacer.bind(py))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.pacer)
    }

    /// The next step if it is due, for the task that has claimed the pacer.
    fn _poll(&self, py: Python<'_>) -> PyResult<Option<Step>> {
        match self.next(py, Caller::Task)? {
            Next::Step(step) => Ok(Some(step)),
            Next::NotYet => Ok(None),
            Next::End => Err(PyStopAsyncIteration::new_err(())),
        }
    }

    #[getter]
    fn _ended(&self) -> bool {
        self.ended.load(Relaxed)
    }
}

impl Drop for Steps {
    fn drop(&mut self) {
        Python::try_attach(|py| {
            // An exception may be leaving the loop, and a custom ticker cannot run under it.
            let leaving = PyErr::take(py);
            // The library's errors come again with the next wait, but a rule's may not.
            if let Err(error) = self.close(py)
                && !error.is_instance_of::<Error>(py)
            {
                error.write_unraisable(py, None);
            }
            leaving.map(|exception| exception.restore(py))
        });
    }
}
