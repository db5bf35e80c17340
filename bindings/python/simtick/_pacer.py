"""The pacer."""

import asyncio
import enum
import math
import struct
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from ctypes import byref, c_int, c_uint32
from datetime import datetime, timezone
from fractions import Fraction
from time import monotonic_ns

from ._control import Control
from ._errors import Ended, Halted, check
from ._native import (
    DEFAULT_INBOX,
    IDLE,
    LATE,
    OK,
    TIMEOUT,
    Handle,
    Pair,
    RawStep,
    blocking_wait,
    library,
)
from ._owner import Owner, construct
from ._seconds import BILLION, Seconds, exact_nanoseconds, fraction, pair, unsigned
from ._step import Cause, Step
from ._ticker import Ticker

# Python runs signal handlers only between calls, so a wait comes up for air this often.
_SLICE_NS = 10_000_000
_SLICE = byref(Pair(0, _SLICE_NS))
_NO_WAIT = byref(Pair())
_CAUSES = (None, *Cause)
_unpack_step = struct.Struct("7QI").unpack_from


class Overrun(enum.IntEnum):
    """What follows a step whose deadline had passed when the host first asked for it."""

    CATCH_UP = 0
    SKIP = 1
    SLIP = 2
    FAIL = 3


class WaitMode(enum.IntEnum):
    ADAPTIVE = 0
    SLEEP = 1
    SPIN = 2


def now() -> Fraction:
    """Reads the monotonic clock that pacers follow."""
    return fraction(library.simtick_time_now())


def _as_ticker(ticks: Ticker | Seconds | None) -> Ticker | None:
    """A private copy, which also refuses a closed ticker."""
    if isinstance(ticks, Ticker):
        return ticks.copy()
    return None if ticks is None else Ticker.periodic(ticks)


def _reference(time: Seconds | None) -> object:
    return None if time is None else byref(pair(time))


class Pacer(Owner):
    """Paces one loop. Iterate over it, with `for` or `async for`, until a halt or the last tick.

    `ticks` is a ticker, a period, or None for events and limits alone.
    """

    def __init__(
        self, ticks: Ticker | Seconds | None = None, start: Seconds = 0, inbox: int = DEFAULT_INBOX
    ) -> None:
        # Kept for its callbacks, which the pacer's own copy calls.
        self._ticker = _as_ticker(ticks)
        inputs = self._ticker and self._ticker._handle, pair(start), unsigned(inbox, "inbox")
        self._handle = construct(
            library.simtick_pacer_new_with_inbox, library.simtick_pacer_free, *inputs
        )
        self._control: Handle | None = construct(
            library.simtick_pacer_control, library.simtick_control_free, self._handle
        )
        # A wait releases the GIL, so that cannot keep a second thread out.
        self._lock = threading.RLock()
        self._step = RawStep()
        self._step_reference = byref(self._step)

    def wait(self, limit: Seconds | None = None, timeout: Seconds | None = None) -> Step | None:
        """The earliest of the next tick, the next event and `limit`, when it is due.

        Returns None after `timeout`, and raises `Halted` or `Ended`. Other threads run meanwhile.
        """
        bound = _reference(limit)
        if timeout is None or timeout == math.inf:
            return self._next_step(bound)
        left = math.ceil(exact_nanoseconds(timeout))
        give_up = monotonic_ns() + left
        while left > _SLICE_NS:
            if step := self._wait_once(bound, _SLICE):
                return step
            left = give_up - monotonic_ns()
        return self._wait_once(bound, byref(Pair(0, left)) if left > 0 else _NO_WAIT)

    def _next_step(self, limit: object) -> Step:
        while not (step := self._wait_once(limit, _SLICE)):
            pass
        return step

    def _wait_once(self, limit: object, timeout: object) -> Step | None:
        with self._lock:
            raw = self._step
            # If KeyboardInterrupt came just as a step did, that step is still here.
            status = (
                OK
                if raw.cause
                else blocking_wait(self._handle, limit, timeout, self._step_reference)
            )
            if status and status != LATE:
                if status == TIMEOUT:
                    return None
                check(status)
            secs, nanos, lag_secs, lag_nanos, due, skipped, token, cause = _unpack_step(raw)
            time, lag = secs * BILLION + nanos, lag_secs * BILLION + lag_nanos
            step = tuple.__new__(
                Step, (time, lag, _CAUSES[cause], due, skipped, token, status == LATE)
            )
            raw.cause = 0
            return step

    def until(self, limit: Seconds | None) -> Iterator[Step]:
        """The steps up to and including the one at `limit`."""
        bound = _reference(limit)
        with suppress(Halted, Ended):
            while (step := self._next_step(bound)).cause is not Cause.LIMIT:
                yield step
            yield step

    def __iter__(self) -> Iterator[Step]:
        return self.until(None)

    async def wait_async(self, limit: Seconds | None = None) -> Step:
        """`wait` for asyncio, on Linux. Cancelling it loses no step."""
        bound, loop, readable = _reference(limit), asyncio.get_running_loop(), asyncio.Event()
        # Holding the handle keeps the descriptor open.
        _handle, descriptor = self._handle, self.fileno()
        # A backlog must not starve the other tasks.
        await asyncio.sleep(0)
        while not (step := self._wait_once(bound, _NO_WAIT)):
            readable.clear()
            loop.add_reader(descriptor, readable.set)
            try:
                await readable.wait()
            finally:
                loop.remove_reader(descriptor)
        return step

    async def __aiter__(self) -> AsyncIterator[Step]:
        with suppress(Halted, Ended):
            while True:
                yield await self.wait_async()

    def close(self) -> None:
        """Frees the pacer. A wait in another thread or task ends with `ClosedError`."""
        handle, self._handle = self._handle, None
        with self._lock:
            # A restart makes the descriptor readable, which wakes a task that is waiting on it.
            library.simtick_pacer_restart(handle, Pair())
        self._control = None

    def control(self) -> Control:
        """A handle for other threads and tasks. Any thread may ask for one, during a wait too."""
        return Control(self._control)

    def start_at(self, instant: Seconds | datetime) -> None:
        """Ties the current time to a reading of `now()`, or to a calendar instant."""
        if isinstance(instant, datetime):
            unix_time = instant.astimezone(timezone.utc) - datetime.fromtimestamp(0, timezone.utc)
            self._call(library.simtick_pacer_start_at_utc, pair(unix_time))
        else:
            self._call(library.simtick_pacer_start_at, pair(instant))

    def restart(self, time: Seconds) -> None:
        """Sets the time, and clears a halt that a wait has reported."""
        self._call(library.simtick_pacer_restart, pair(time))
        self._step.time = pair(time)
        if self._step.cause != Cause.EVENT:
            self._step.cause = 0

    def set_ticker(self, ticks: Ticker | Seconds | None) -> None:
        """Takes the ticks after the current time from another ticker or period, or from none."""
        ticker = _as_ticker(ticks)
        self._call(library.simtick_pacer_set_ticker, ticker and ticker._handle)
        self._ticker = ticker

    def set_overrun(self, policy: Overrun, tolerance: Seconds = 0) -> None:
        self._call(library.simtick_pacer_set_overrun, c_uint32(Overrun(policy)), pair(tolerance))

    def set_wait_mode(self, mode: WaitMode) -> None:
        self._call(library.simtick_pacer_set_wait_mode, c_uint32(WaitMode(mode)))

    def fileno(self) -> int:
        """On Linux, a descriptor that is readable when `wait(timeout=0)` has news."""
        descriptor = c_int()
        self._call(library.simtick_pacer_descriptor, byref(descriptor))
        return descriptor.value

    def time_left(self, limit: Seconds | None = None) -> Fraction | None:
        """Seconds until a wait has something to report, or None if that is up to a control."""
        left = Pair()
        with self._lock:
            status = library.simtick_pacer_time_left(self._handle, _reference(limit), byref(left))
        check(OK if status == IDLE else status)
        return None if status == IDLE else fraction(left)

    def _call(self, function: Callable[..., int], *inputs: object) -> None:
        with self._lock:
            check(function(self._handle, *inputs))
