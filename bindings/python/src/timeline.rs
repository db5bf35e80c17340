//! Timelines.

use pyo3::prelude::*;
use simtick::{Error, Role};

use crate::argument::{self, Argument, Object, bound_or_zero, time_or_zero};
use crate::control::{self, Control};
use crate::error::{exception, raise};
use crate::guarded::Shared;
use crate::pacer::Pacer;
use crate::ticker::Ticker;
use crate::values::{self, TRACE_LENGTH};

const MAX_PACERS: u32 = simtick::Timeline::MAX_PACERS as u32;

/// One time for several loops, in threads or in processes. Get one from `open` or `attach`.
#[pyclass(frozen, weakref, module = "simtick")]
pub struct Timeline {
    timeline: Shared<simtick::Timeline>,
    /// Its name, or None if it is for this process alone.
    #[pyo3(get)]
    name: Option<String>,
    /// How many members it waits for before time starts.
    #[pyo3(get)]
    members: u32,
}

impl Timeline {
    fn found(name: Option<&str>, timeline: simtick::Result<simtick::Timeline>) -> PyResult<Self> {
        let timeline = timeline.map_err(|error| {
            let rule = match error {
                Error::Argument => {
                    "it must be 1 to 63 ASCII letters, digits, '_', '-' and '.', with no dot first"
                }
                Error::NotFound => "this user has no timeline of that name",
                Error::Mismatch => {
                    "one of that name has another start, count of members or version"
                }
                Error::Unsupported => "only Linux has named timelines",
                error => return raise(error),
            };
            exception(
                error,
                format!("name is '{}', but {rule}", name.unwrap_or_default().escape_debug()),
            )
        })?;
        let (name, members) = (name.map(str::to_owned), timeline.members());
        Ok(Self { timeline: Shared::new("timeline", Some(timeline)), name, members })
    }

    fn call<T>(&self, call: impl FnOnce(&simtick::Timeline) -> simtick::Result<T>) -> PyResult<T> {
        self.timeline.with(call)?.map_err(raise)
    }
}

#[pymethods]
impl Timeline {
    /// Makes or finds a timeline, whose time starts when `members` members are waiting.
    ///
    /// One with a name is for this user's processes, on Linux. One without is for threads.
    #[staticmethod]
    #[pyo3(
        signature = (name=None, *, start=None, members=None),
        text_signature = "(name=None, *, start=0, members=1)"
    )]
    fn open(
        py: Python<'_>,
        name: Option<&str>,
        start: Option<&Object<'_>>,
        members: Option<&Object<'_>>,
    ) -> PyResult<Self> {
        let start = time_or_zero("start", start)?;
        let members =
            members.map_or(Ok(1), |members| Argument("members", members).integer(1, MAX_PACERS))?;
        Self::found(name, py.detach(|| simtick::Timeline::open(name, start, members)))
    }

    /// Finds a named timeline, or raises `NotFoundError`. The handle does not keep the name in use.
    #[staticmethod]
    fn attach(py: Python<'_>, name: &str) -> PyResult<Self> {
        Self::found(Some(name), py.detach(|| simtick::Timeline::attach(name)))
    }

    /// The names of this user's live timelines, sorted.
    #[staticmethod]
    fn names(py: Python<'_>) -> PyResult<Vec<String>> {
        py.detach(simtick::Timeline::names).map_err(raise)
    }

    /// Makes a pacer that follows this timeline. Closing it leaves.
    ///
    /// The others may run `lookahead` ahead of its work. At equal times a lower `rank` goes first.
    /// An `observer` holds up nobody.
    #[pyo3(
        signature = (ticks=None, *, name="", lookahead=None, rank=None, observer=false, inbox=None),
        text_signature = "($self, ticks=None, *, name='', lookahead=0, rank=0, observer=False, inbox=4096)"
    )]
    #[expect(clippy::too_many_arguments)]
    fn join(
        &self,
        py: Python<'_>,
        ticks: Option<&Object<'_>>,
        name: &str,
        lookahead: Option<&Object<'_>>,
        rank: Option<&Object<'_>>,
        observer: bool,
        inbox: Option<&Object<'_>>,
    ) -> PyResult<Pacer> {
        let (ticks, ticker) = Ticker::for_pacer(ticks)?;
        let role = Role {
            name,
            lookahead: bound_or_zero("lookahead", lookahead)?,
            rank: rank.map_or(Ok(0), |rank| Argument("rank", rank).integer(i32::MIN, i32::MAX))?,
            observer,
            inbox: argument::inbox(inbox)?,
        };
        let joined = py.detach(|| self.timeline.with(|timeline| timeline.join(ticks, &role)))?;
        let pacer = joined.map_err(|error| match error {
            Error::Argument => exception(
                error,
                format!(
                    "name is '{}', but it must be at most 63 bytes, with no NUL",
                    name.escape_debug()
                ),
            ),
            Error::Full => {
                exception(error, format!("the timeline has {MAX_PACERS} pacers already"))
            }
            error => raise(error),
        })?;
        let joined = Pacer::named(py, name);
        joined.fill(py, pacer, ticker)?;
        Ok(joined)
    }

    /// A control for the whole timeline. Its halt halts every pacer, and it has no inbox.
    fn control(&self) -> PyResult<Control> {
        Ok(Control::new(Some(self.call(simtick::Timeline::control)?)))
    }

    /// Its members and observers, and what each is doing.
    fn pacers<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        let pacers: Vec<_> = self.call(|timeline| Ok(timeline.pacers()?.collect()))?;
        pacers.iter().map(|pacer| values::pacer_info(py, pacer)).collect()
    }

    /// The records from `cursor` on of the pacer with this `id`, on a named timeline.
    #[pyo3(signature = (id, cursor=None), text_signature = "($self, id, cursor=0)")]
    fn read_trace<'py>(
        &self,
        py: Python<'py>,
        id: &Object<'py>,
        cursor: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let argument = Argument("id", id);
        let id = argument.unsigned()?;
        values::trace(py, cursor, |cursor, take| {
            let missed = self
                .timeline
                .with(|timeline| timeline.read_trace(id, cursor, take, TRACE_LENGTH))?;
            missed.map_err(|error| match error {
                Error::NotFound => {
                    argument.refused(error, "no pacer with that id has a trace here")
                }
                Error::Unsupported => exception(
                    error,
                    "this timeline has no name: read a trace through its pacer's control".into(),
                ),
                error => raise(error),
            })
        })
    }

    /// Lets go of this handle. Its pacers and controls go on.
    fn close(&self, py: Python<'_>) {
        py.detach(|| self.timeline.set(None));
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: &Object<'_>) {
        self.close(py);
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(crate::not_copyable("timeline", "open it by name in each process"))
    }

    fn __repr__(&self) -> String {
        let name = self.name.as_ref().map(|name| format!("'{name}' ")).unwrap_or_default();
        let control = Shared::new("control", self.call(simtick::Timeline::control).ok());
        format!("<simtick.Timeline {name}of {}, {}>", self.members, control::describe(&control))
    }
}
