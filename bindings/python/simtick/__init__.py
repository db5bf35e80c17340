"""Exact ticks and real-time pacing for simulators.

Times go in as seconds, written any way: 0.001, Fraction(1, 60), "1/60", Decimal or timedelta.
They come out as exact Fractions of seconds, or as whole nanoseconds where a name ends in _ns.
"""

from ._control import Control, Snapshot, State
from ._errors import (
    ArgumentError,
    BusyError,
    ClosedError,
    Ended,
    Error,
    FullError,
    Halted,
    NotFutureError,
    PastError,
    PeriodError,
    TimeOverflowError,
    UnboundedError,
)
from ._pacer import Overrun, Pacer, WaitMode, now
from ._seconds import Seconds
from ._step import Cause, Step
from ._ticker import Ticker

__all__ = [
    "ArgumentError",
    "BusyError",
    "Cause",
    "ClosedError",
    "Control",
    "Ended",
    "Error",
    "FullError",
    "Halted",
    "NotFutureError",
    "Overrun",
    "Pacer",
    "PastError",
    "PeriodError",
    "Seconds",
    "Snapshot",
    "State",
    "Step",
    "Ticker",
    "TimeOverflowError",
    "UnboundedError",
    "WaitMode",
    "now",
]
