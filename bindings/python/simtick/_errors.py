"""The exceptions."""

from fractions import Fraction


class Error(Exception):
    """Anything that simtick raises. The call changed nothing."""


class Halted(Error):
    """A control has halted the pacer."""


class Ended(Error):
    """There is no tick, event or limit left to wait for, or an observer's run is over."""


class Lost(Error):
    """A member's process ended without leaving the timeline. Waiting again goes on without it."""


class Restarted(Error):
    """Another pacer restarted the timeline at `time`. Reset the model, and then wait again."""

    def __init__(self, time: Fraction) -> None:
        super().__init__(time)
        self.time = time

    def __str__(self) -> str:
        return f"the timeline was restarted at {float(self.time)} s"


class ArgumentError(Error, ValueError):
    """A time, speed, count or other value is out of range."""


class ArgumentTypeError(ArgumentError, TypeError):
    """A value is of a type that makes no sense there, such as True for a period."""


class PeriodError(ArgumentError):
    """A period is under one nanosecond."""


class TimeOverflowError(Error, OverflowError):
    """A time lies past 2**64 seconds."""


class NotFutureError(Error):
    """A custom ticker gave a tick that is not after the time asked."""


class PastError(Error):
    """The simulation has already passed that time."""


class FullError(Error):
    """The event inbox or the timeline is full."""


class ClosedError(Error):
    """The object or a control's pacer has been closed, or the timeline's run is over."""


class UnboundedError(Error):
    """A custom or merged ticker cannot answer that in bounded time."""


class BusyError(Error):
    """A callback used the object that is calling it, or the pacer has a waiter already."""


class NotFoundError(Error):
    """There is no such timeline, or no such pacer on it."""


class MismatchError(Error):
    """The timeline of that name has another start, count of members or version."""


class UnsupportedError(Error):
    """This system, or this kind of pacer or control, cannot do that."""
