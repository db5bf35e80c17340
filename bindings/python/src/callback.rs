//! Python functions that the library calls: custom tickers' rules, and clocks.

use std::cell::Cell;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyWeakrefReference;
use pyo3::{PyTraverseError, PyVisit};
use simtick::{Error, Time};

use crate::argument::{Argument, Object};
use crate::values::fraction;

thread_local! {
    /// What a callback raised, on its way through the library.
    static EXCEPTION: Cell<Option<PyErr>> = const { Cell::new(None) };
}

pub fn take_exception() -> Option<PyErr> {
    EXCEPTION.take()
}

/// Keeps a function alive. The library gets only a weak reference, since the garbage collector
/// cannot see inside it, and a model that gives its own method to its own pacer is a cycle.
#[pyclass(frozen, weakref, module = "simtick._native")]
pub struct Keeper(Py<PyAny>);

#[pymethods]
impl Keeper {
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.0)
    }
}

/// Calls a function for as long as its [`Keeper`] lives.
#[derive(Clone)]
pub struct Callback(Arc<Py<PyWeakrefReference>>);

impl Callback {
    pub fn new<'py>(function: Argument<'_, 'py>) -> PyResult<(Self, Bound<'py, Keeper>)> {
        function.callable()?;
        let keeper = Bound::new(function.1.py(), Keeper(function.1.clone().unbind()))?;
        Ok((Self(Arc::new(PyWeakrefReference::new(&keeper)?.unbind())), keeper))
    }

    fn call<T>(&self, call: impl FnOnce(&Object<'_>) -> PyResult<T>) -> simtick::Result<T> {
        let answer = Python::try_attach(|py| {
            let keeper = self.0.bind(py).upgrade_as::<Keeper>().ok()??;
            Some(call(keeper.get().0.bind(py)))
        });
        answer.flatten().ok_or(Error::Closed)?.map_err(|exception| {
            EXCEPTION.set(Some(exception));
            Error::Host(-1)
        })
    }
}

impl simtick::Ticker for Callback {
    fn next(&mut self, time: Time) -> simtick::Result<Time> {
        let tick = self.call(|rule| {
            let tick = rule.call1((fraction(rule.py(), time)?,))?;
            if tick.is_none() { Ok(None) } else { Argument("the rule's tick", &tick).limit() }
        });
        tick?.ok_or(Error::End)
    }
}

impl simtick::Clock for Callback {
    fn now(&mut self) -> simtick::Result<Time> {
        self.call(|clock| Argument("the clock's reading", &clock.call0()?).time())
    }
}
