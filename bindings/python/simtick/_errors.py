"""Statuses as exceptions."""

import threading

from ._native import END, HALTED, NULL, library


class Error(Exception):
    """Anything that simtick raises. The call changed nothing."""


class Halted(Error):
    """A control has halted the pacer."""


class Ended(Error):
    """The ticker has no more ticks, and there is no event or limit to wait for."""


class ArgumentError(Error, ValueError):
    """A time, speed, count or other value is out of range."""


class PeriodError(ArgumentError):
    """A period is under one nanosecond."""


class TimeOverflowError(Error, OverflowError):
    """A time lies past 2**64 seconds."""


class NotFutureError(Error):
    """A custom ticker gave a tick that is not after the time asked."""


class PastError(Error):
    """The simulation has already passed that time."""


class FullError(Error):
    """The event inbox is full."""


class ClosedError(Error):
    """The object, or a control's pacer, has been closed."""


class UnboundedError(Error):
    """A custom or merged ticker cannot answer that in bounded time."""


class BusyError(Error):
    """A callback used the object that is calling it."""


_CLASSES: dict[int, type[Exception]] = {
    HALTED: Halted,
    END: Ended,
    -3: PeriodError,
    -4: TimeOverflowError,
    -5: ArgumentError,
    -6: NotFutureError,
    -7: PastError,
    -8: FullError,
    -9: ClosedError,
    -10: UnboundedError,
    -11: MemoryError,
    -14: BusyError,
}

_CALLBACK_RAISED = -1000
_raised = threading.local()


def carry(exception: BaseException) -> int:
    """Keeps a callback's exception, and gives the status for which `check` raises it again."""
    _raised.exception = exception
    return _CALLBACK_RAISED


def check(status: int) -> None:
    if status == 0:
        return
    if status == _CALLBACK_RAISED:
        raise vars(_raised).pop("exception")
    if status == NULL:
        raise ClosedError("this object has been closed")
    raise _CLASSES.get(status, Error)(library.simtick_status_message(status).decode())
