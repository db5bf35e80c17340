//! The library's values as Python's: numbers, and the enums and records of `simtick/_values.py`.

use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use simtick::{Activity, PacerInfo, Snapshot, Time, TraceRecord};

use crate::argument::{Argument, Object};
use crate::float::BILLION;
use crate::imported;

#[inline]
pub fn nanos(py: Python<'_>, time: impl Into<Time>) -> Object<'_> {
    let nanos = time.into().as_nanos();
    // The stable ABI has no quick way to make a wider int.
    let Ok(int) = match u64::try_from(nanos) {
        Ok(narrow) => narrow.into_pyobject(py),
        Err(_) => nanos.into_pyobject(py),
    };
    int.into_any()
}

pub fn fraction(py: Python<'_>, time: impl Into<Time>) -> PyResult<Object<'_>> {
    imported!(py, "fractions", "Fraction").call1((nanos(py, time), BILLION as u64))
}

fn float(duration: Duration) -> f64 {
    Time::from(duration).as_secs_f64()
}

/// The member of a Python enum that is named as this variant is.
pub fn variant<'py>(
    py: Python<'py>,
    class: &str,
    variant: impl std::fmt::Debug,
) -> PyResult<Object<'py>> {
    imported!(py, "simtick._values", "variant").call1((class, format!("{variant:?}")))
}

/// Makes one of the named tuples.
macro_rules! record {
    ($py:ident, $class:literal { $($field:ident: $value:expr),* $(,)? }) => {{
        let fields = PyDict::new($py);
        $(fields.set_item(pyo3::intern!($py, stringify!($field)), $value)?;)*
        imported!($py, "simtick._values", $class).call((), Some(&fields))
    }};
}

pub fn snapshot<'py>(py: Python<'py>, snapshot: &Snapshot) -> PyResult<Object<'py>> {
    record!(
        py,
        "Snapshot" {
            time: fraction(py, snapshot.time)?,
            state: variant(py, "State", snapshot.state)?,
            requested_speed: snapshot.requested_speed,
            achieved_speed: snapshot.achieved_speed,
            ticks: snapshot.ticks,
            events: snapshot.events,
            overruns: snapshot.overruns,
            skipped: snapshot.skipped,
            load: snapshot.load,
            forgiven: float(snapshot.forgiven),
            lateness_p50: float(snapshot.lateness_p50),
            lateness_p99: float(snapshot.lateness_p99),
            lateness_max: float(snapshot.lateness_max),
            lateness_max_time: fraction(py, snapshot.lateness_max_time)?,
            recent_speed: snapshot.recent_speed,
            started: snapshot.started,
        }
    )
}

pub fn pacer_info<'py>(py: Python<'py>, info: &PacerInfo) -> PyResult<Object<'py>> {
    record!(
        py,
        "PacerInfo" {
            id: info.id,
            name: info.name(),
            process: info.process,
            rank: info.rank,
            lookahead: fraction(py, info.lookahead)?,
            observer: info.observer,
            activity: variant(py, "Activity", info.activity)?,
            held_by: if let Activity::Held { by } = info.activity { Some(by) } else { None },
            snapshot: snapshot(py, &info.snapshot)?,
        }
    )
}

fn trace_record<'py>(py: Python<'py>, record: &TraceRecord) -> PyResult<Object<'py>> {
    record!(
        py,
        "TraceRecord" {
            kind: variant(py, "TraceKind", record.kind)?,
            time_ns: nanos(py, record.time),
            deadline_ns: record.deadline.map(|deadline| nanos(py, deadline)),
            release_ns: nanos(py, record.release),
            end_ns: nanos(py, record.end),
            held_by: record.held_by,
            speed: record.speed,
            overrun: record.overrun,
        }
    )
}

/// A pacer keeps this many records. Asking for more could follow a fast one for ever.
pub const TRACE_LENGTH: usize = simtick::Pacer::TRACE_LENGTH;

/// Reads a trace. `read` moves the cursor, hands over the records, and says how many it missed.
pub fn trace<'py>(
    py: Python<'py>,
    cursor: Option<&Object<'py>>,
    read: impl FnOnce(&mut u64, &mut dyn FnMut(TraceRecord)) -> PyResult<u64>,
) -> PyResult<Object<'py>> {
    let mut cursor = cursor.map_or(Ok(0), |cursor| Argument("cursor", cursor).unsigned())?;
    let mut records = Vec::new();
    let missed = read(&mut cursor, &mut |record| records.push(record))?;
    let records = records.iter().map(|record| trace_record(py, record));
    record!(py, "Trace" { records: records.collect::<PyResult<Vec<_>>>()?, cursor: cursor, missed: missed })
}
