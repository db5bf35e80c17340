"""Exact ticks and real-time pacing for simulators.

Times go in as seconds, written any way: 0.001, 1 / 60, "1ms", Fraction, Decimal or timedelta.
They come out as exact Fractions of seconds, or as whole nanoseconds where a name ends in _ns.
"""

from . import _native
from ._errors import (
    ArgumentError,
    ArgumentTypeError,
    BusyError,
    ClosedError,
    Ended,
    Error,
    FullError,
    Halted,
    Lost,
    MismatchError,
    NotFoundError,
    NotFutureError,
    PastError,
    PeriodError,
    Restarted,
    TimeOverflowError,
    UnboundedError,
    UnsupportedError,
)
from ._native import Control, Pacer, Step, Steps, Ticker, Timeline, boost_thread, now
from ._numbers import Seconds
from ._values import (
    Activity,
    Boost,
    Cause,
    Overrun,
    PacerInfo,
    Snapshot,
    State,
    Trace,
    TraceKind,
    TraceRecord,
    WaitMode,
)

__version__ = _native.VERSION

__all__ = [
    "Activity",
    "ArgumentError",
    "ArgumentTypeError",
    "Boost",
    "BusyError",
    "Cause",
    "ClosedError",
    "Control",
    "Ended",
    "Error",
    "FullError",
    "Halted",
    "Lost",
    "MismatchError",
    "NotFoundError",
    "NotFutureError",
    "Overrun",
    "Pacer",
    "PacerInfo",
    "PastError",
    "PeriodError",
    "Restarted",
    "Seconds",
    "Snapshot",
    "State",
    "Step",
    "Steps",
    "Ticker",
    "TimeOverflowError",
    "Timeline",
    "Trace",
    "TraceKind",
    "TraceRecord",
    "UnboundedError",
    "UnsupportedError",
    "WaitMode",
    "boost_thread",
    "now",
]
