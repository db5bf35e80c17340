//! Tickers.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use pyo3::exceptions::{PyMemoryError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict, PyMemoryView, PySlice, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use simtick::{AnyTicker, Custom, Error, Merged, Periodic, Ticker as _, Time};

use crate::argument::{Argument, Object, time_from_nanos, time_or_zero};
use crate::callback::{Callback, Keeper};
use crate::error::{ArgumentError, ArgumentTypeError, ClosedError, TimeOverflowError, raise};
use crate::float::{BILLION, Ratio};
use crate::guarded::Exclusive;
use crate::values::{fraction, nanos};

/// A set of times. Make one with `periodic`, `rate`, `merged` or `custom`.
#[pyclass(frozen, weakref, module = "simtick")]
pub struct Ticker {
    state: Exclusive<State>,
    settled: Settled,
    /// The method and the arguments that made it, for `repr` and `pickle`.
    maker: &'static str,
    arguments: Py<PyTuple>,
    rule: Option<Py<Keeper>>,
}

struct State {
    ticks: AnyTicker,
    history: History,
}

/// All that can have changed a ticker since it was made.
#[derive(Clone, Copy, Default)]
struct History {
    /// The time of the first successful query, which is the origin of a period that had none.
    first_query: Option<Time>,
    start: Time,
}

/// A copy of a periodic ticker that has its origin. It answers `next` with no lock, which would be a
/// quarter of that call's cost, until the ticker is delayed or closed.
#[derive(Default)]
struct Settled {
    ticks: OnceLock<Periodic>,
    is_stale: AtomicBool,
}

impl Settled {
    #[inline(always)]
    fn next(&self, time: Time) -> Option<Time> {
        self.ticks.get().filter(|_| !self.is_stale.load(Relaxed))?.clone().next(time).ok()
    }

    fn discard(&self) {
        self.is_stale.fetch_or(self.ticks.get().is_some(), Relaxed);
    }
}

impl Ticker {
    fn made(maker: &'static str, arguments: Bound<'_, PyTuple>, ticks: AnyTicker) -> Self {
        let state = Exclusive::new("ticker", Some(State { ticks, history: History::default() }));
        Self {
            state,
            settled: Settled::default(),
            maker,
            arguments: arguments.unbind(),
            rule: None,
        }
    }

    /// What a pacer takes as its ticks: a ticker, a period or nothing. The Python object keeps any
    /// rules alive.
    pub fn for_pacer<'py>(
        ticks: Option<&Object<'py>>,
    ) -> PyResult<(Option<AnyTicker>, Option<Bound<'py, Self>>)> {
        let Some(ticks) = ticks else { return Ok((None, None)) };
        let ticker = match ticks.cast::<Self>() {
            Ok(ticker) => ticker.clone(),
            Err(_) => Bound::new(ticks.py(), Self::periodic(ticks, None)?)?,
        };
        Ok((Some(ticker.get().clone_state(ticks.py())?.ticks), Some(ticker)))
    }

    /// The call that made it.
    pub fn recipe(&self, py: Python<'_>) -> String {
        let arguments = self.arguments.bind(py).iter().map(|argument| format!("{argument:?}"));
        format!("Ticker.{}({})", self.maker, arguments.collect::<Vec<_>>().join(", "))
    }

    fn clone_state(&self, py: Python<'_>) -> PyResult<State> {
        self.with(py, |State { ticks, history }| {
            Ok(State { ticks: ticks.try_clone().map_err(raise)?, history: *history })
        })
    }

    fn with<T>(&self, py: Python<'_>, call: impl FnOnce(&mut State) -> PyResult<T>) -> PyResult<T> {
        self.state.with(py, || (), call)
    }

    fn query<T>(
        &self,
        py: Python<'_>,
        time: Time,
        query: impl FnOnce(&mut AnyTicker) -> simtick::Result<T>,
    ) -> PyResult<T> {
        self.with(py, |State { ticks, history }| {
            let answer = query(ticks).map_err(raise)?;
            history.first_query.get_or_insert(time);
            if let AnyTicker::Periodic(periodic) = ticks {
                self.settled.ticks.get_or_init(|| periodic.clone());
            }
            Ok(answer)
        })
    }

    #[inline(always)]
    fn next_after(&self, py: Python<'_>, time: Time) -> PyResult<Option<Time>> {
        if let Some(tick) = self.settled.next(time) {
            return Ok(Some(tick));
        }
        self.query(py, time, |ticks| match ticks.next(time) {
            Err(Error::End) => Ok(None),
            tick => tick.map(Some),
        })
    }
}

#[pymethods]
impl Ticker {
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords), text_signature = "()")]
    fn new(_arguments: &Object<'_>, _keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        Err(PyTypeError::new_err("make a ticker with Ticker.periodic, rate, merged or custom"))
    }

    /// Ticks every `period`, counted from `origin` or else from its first query.
    ///
    /// A period such as 1/60, which is no whole number of nanoseconds, is kept exact as a rate. Its
    /// default origin is 0.
    #[staticmethod]
    #[pyo3(signature = (period, origin=None))]
    fn periodic(period: &Object<'_>, origin: Option<&Object<'_>>) -> PyResult<Self> {
        let argument = Argument("period", period);
        let origin_time = origin.map(|origin| Argument("origin", origin).time()).transpose()?;
        let ticks = periodic(argument, argument.ratio(false)?, origin_time)?;
        Ok(Self::made("periodic", given(period, origin)?, ticks.into()))
    }

    /// Ticks at a rate such as 60 or Fraction(30000, 1001), and never drifts.
    #[staticmethod]
    #[pyo3(signature = (hertz, origin=None), text_signature = "(hertz, origin=0)")]
    fn rate(hertz: &Object<'_>, origin: Option<&Object<'_>>) -> PyResult<Self> {
        let argument = Argument("hertz", hertz);
        let Ratio { numerator, denominator } = argument.ratio(true)?;
        let period = Ratio { numerator: denominator, denominator: numerator };
        let ticks = periodic(argument, period, Some(time_or_zero("origin", origin)?))?;
        Ok(Self::made("rate", given(hertz, origin)?, ticks.into()))
    }

    /// The union of 1 to 64 tickers. Bit i of a step's `due` is member i.
    #[staticmethod]
    #[pyo3(signature = (*members))]
    fn merged(py: Python<'_>, members: &Bound<'_, PyTuple>) -> PyResult<Self> {
        let (mut copies, mut ticks) = (Vec::new(), Vec::new());
        for member in members {
            let Ok(ticker) = member.cast::<Self>() else {
                let rule = "each must be a Ticker, as in merged(a, b) or merged(*tickers)";
                return Err(ArgumentTypeError::new_err(Argument("a member", &member).but(rule)));
            };
            let copy = ticker.get().copy(py)?;
            ticks.push(copy.clone_state(py)?.ticks);
            copies.push(copy);
        }
        let merged = Merged::new(&ticks.iter().collect::<Vec<_>>()).map_err(|error| match error {
            Error::Argument => ArgumentError::new_err(format!(
                "the count of members is {}, but a merge has 1 to {} tickers, nested ones included",
                ticks.len(),
                Merged::LIMIT
            )),
            error => raise(error),
        })?;
        Ok(Self::made("merged", PyTuple::new(py, copies)?, merged.into()))
    }

    /// `rule(time)` gives the first tick after that time, or None if there are no more.
    #[staticmethod]
    fn custom(rule: &Object<'_>) -> PyResult<Self> {
        let (callback, keeper) = Callback::new(Argument("rule", rule))?;
        let ticks = Custom::new(callback).map_err(raise)?;
        let ticker = Self::made("custom", given(rule, None)?, ticks.into());
        Ok(Self { rule: Some(keeper.unbind()), ..ticker })
    }

    /// An independent copy. A custom ticker's copies call the same rule.
    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(Self {
            state: Exclusive::new("ticker", Some(self.clone_state(py)?)),
            settled: Settled::default(),
            maker: self.maker,
            arguments: self.arguments.clone_ref(py),
            rule: self.rule.as_ref().map(|rule| rule.clone_ref(py)),
        })
    }

    /// Removes the ticks before `start`.
    fn delay_until(&self, py: Python<'_>, start: &Object<'_>) -> PyResult<()> {
        let start = Argument("start", start).time()?;
        self.with(py, |State { ticks, history }| {
            self.settled.discard();
            ticks.delay_until(start);
            history.start = history.start.max(start);
            Ok(())
        })
    }

    /// The first tick strictly after a time, or None if the ticker has ended.
    fn next<'py>(&self, py: Python<'py>, after: &Object<'py>) -> PyResult<Option<Object<'py>>> {
        let tick = self.next_after(py, Argument("after", after).time()?)?;
        tick.map(|tick| fraction(py, tick)).transpose()
    }

    /// The same in whole nanoseconds, which is quicker.
    fn next_ns<'py>(
        &self,
        py: Python<'py>,
        after_ns: &Object<'py>,
    ) -> PyResult<Option<Object<'py>>> {
        let tick = self.next_after(py, Argument("after_ns", after_ns).nanos()?)?;
        Ok(tick.map(|tick| nanos(py, tick)))
    }

    /// The next `count` ticks, or fewer if the ticker ends, as rows of uint64 [secs, nanos].
    fn fill<'py>(
        &self,
        py: Python<'py>,
        after: &Object<'py>,
        count: &Object<'py>,
    ) -> PyResult<Object<'py>> {
        let (after, argument) = (Argument("after", after).time()?, Argument("count", count));
        let count = argument.integer(0, usize::MAX)?;
        let mut ticks = Vec::new();
        let reserved = ticks.try_reserve_exact(count);
        reserved
            .map_err(|_| PyMemoryError::new_err(argument.but("there is no room for that many")))?;
        ticks.resize(count, Time::ZERO);
        if count > 0 {
            let written = self.query(py, after, |ticker| match ticker.fill(after, &mut ticks) {
                (written, Ok(()) | Err(Error::End)) => Ok(written),
                (_, Err(error)) => Err(error),
            })?;
            ticks.truncate(written);
        }
        rows(py, &ticks)
    }

    /// The bits of the members that tick at exactly this time.
    fn due(&self, py: Python<'_>, time: &Object<'_>) -> PyResult<u64> {
        let time = Argument("time", time).time()?;
        self.query(py, time, |ticks| ticks.due(time))
    }

    /// How many ticks lie after one time and no later than another.
    fn count(&self, py: Python<'_>, after: &Object<'_>, until: &Object<'_>) -> PyResult<u64> {
        let argument = Argument("until", until);
        let (after, until) = (Argument("after", after).time()?, argument.time()?);
        if until < after {
            return Err(ArgumentError::new_err(argument.but(format!("`after` is later: {after}"))));
        }
        self.query(py, after, |ticks| ticks.count(after, until))
    }

    /// The nth tick after a time, counting from 1.
    fn nth<'py>(
        &self,
        py: Python<'py>,
        after: &Object<'py>,
        n: &Object<'py>,
    ) -> PyResult<Object<'py>> {
        let (after, n) = (Argument("after", after).time()?, Argument("n", n).integer(1, u64::MAX)?);
        fraction(py, self.query(py, after, |ticks| ticks.nth(after, n))?)
    }

    /// Frees it now, or as soon as a call that is using it returns. Copies go on working.
    fn close(&self, py: Python<'_>) {
        self.state.close(py, || ());
        self.settled.discard();
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: &Object<'_>) {
        self.close(py);
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy(py)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let History { first_query, start } = self.with(py, |state| Ok(state.history))?;
        let history = (first_query.map(|time| nanos(py, time)), nanos(py, start));
        (py.get_type::<Self>().getattr(self.maker)?, &self.arguments, history).into_pyobject(py)
    }

    fn __setstate__(
        &self,
        py: Python<'_>,
        history: (Option<Object<'_>>, Object<'_>),
    ) -> PyResult<()> {
        let (first_query, start) = history;
        self.delay_until(py, &fraction(py, Argument("start", &start).nanos()?)?)?;
        // A rule that stands alone has no origin to find, so it need not be called.
        if let Some(time) = first_query.filter(|_| self.rule.is_none()) {
            let time = Argument("time", &time).nanos()?;
            self.query(py, time, |ticks| ticks.due(time))?;
        }
        Ok(())
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let call = self.recipe(py);
        match self.with(py, |state| Ok(state.history.start)) {
            Ok(start) if start > Time::ZERO => format!("<{call} from {start}>"),
            Err(error) if error.is_instance_of::<ClosedError>(py) => {
                format!("<{call}, closed>")
            }
            _ => call,
        }
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.arguments)?;
        visit.call(&self.rule)
    }
}

fn given<'py>(first: &Object<'py>, second: Option<&Object<'py>>) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(first.py(), [first].into_iter().chain(second).collect::<Vec<_>>())
}

/// Ticks that are `period` seconds apart.
fn periodic(argument: Argument<'_, '_>, period: Ratio, origin: Option<Time>) -> PyResult<Periodic> {
    let too_long =
        || TimeOverflowError::new_err(argument.but("a period must be under 2**64 seconds"));
    let too_fine = |_| ArgumentError::new_err(argument.but("as a fraction it needs over 64 bits"));
    let nanos = period.numerator.checked_mul(BILLION);
    let periodic = match nanos.filter(|nanos| nanos.is_multiple_of(period.denominator)) {
        Some(nanos) => {
            let period = time_from_nanos(nanos / period.denominator).ok_or_else(too_long)?.into();
            origin
                .map_or_else(|| Periodic::new(period), |origin| Periodic::anchored(period, origin))
        }
        None if nanos.is_some_and(|nanos| nanos < period.denominator) => Err(Error::Period),
        None => Periodic::rate(
            period.denominator.try_into().map_err(too_fine)?,
            period.numerator.try_into().map_err(too_fine)?,
            origin.unwrap_or_default(),
        ),
    };
    periodic.map_err(|error| argument.refused(error, error))
}

fn rows<'py>(py: Python<'py>, ticks: &[Time]) -> PyResult<Object<'py>> {
    // A memoryview cannot be cast to a shape with a zero in it, but can be sliced to one.
    let height = ticks.len().max(1);
    let bytes = PyByteArray::new_with(py, height * size_of::<[u64; 2]>(), |bytes| {
        for (row, tick) in bytes.as_chunks_mut::<8>().0.chunks_exact_mut(2).zip(ticks) {
            row.copy_from_slice(&[tick.secs(), tick.subsec_nanos()].map(u64::to_ne_bytes));
        }
        Ok(())
    })?;
    let rows =
        PyMemoryView::from(&bytes)?.call_method1(pyo3::intern!(py, "cast"), ("Q", (height, 2)))?;
    rows.get_item(PySlice::new(py, 0, ticks.len() as isize, 1))
}
