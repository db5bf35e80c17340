"""Controls and their snapshots."""

import enum
from ctypes import byref, c_double
from fractions import Fraction
from typing import NamedTuple

from ._errors import check
from ._native import Handle, RawSnapshot, library
from ._owner import Owner
from ._seconds import Seconds, fraction, pair, unsigned


class State(enum.IntEnum):
    RUNNING = 0
    PAUSED = 1
    HALTED = 2


class Snapshot(NamedTuple):
    """A pacer's settings and statistics. `time` is exact; the durations are wall seconds."""

    time: Fraction
    state: State
    requested_speed: float
    achieved_speed: float
    ticks: int
    events: int
    overruns: int
    skipped: int
    load: float
    forgiven: float
    lateness_p50: float
    lateness_p99: float
    lateness_max: float


class Control(Owner):
    """Steers a pacer from any thread, at once. Get one from `Pacer.control`."""

    def __init__(self, handle: Handle | None) -> None:
        self._handle = handle

    def halt(self) -> None:
        """Ends the pacer's iteration, and makes every wait raise `Halted` until a restart."""
        check(library.simtick_control_halt(self._handle))

    def pause(self) -> None:
        check(library.simtick_control_pause(self._handle))

    def resume(self) -> None:
        check(library.simtick_control_resume(self._handle))

    def step(self, count: int = 1) -> None:
        """Lets ticks, scheduled events or limits through a pause."""
        check(library.simtick_control_step(self._handle, unsigned(count, "count")))

    def set_speed(self, speed: float) -> None:
        """Simulated seconds per wall second. `math.inf` is as fast as possible."""
        check(library.simtick_control_set_speed(self._handle, c_double(speed)))

    def schedule(self, time: Seconds, token: int = 0) -> None:
        """Sends an event that comes at exactly this time, or raises `PastError` or `FullError`."""
        check(library.simtick_control_schedule(self._handle, pair(time), unsigned(token, "token")))

    def inject(self, token: int = 0) -> None:
        """Sends an event that comes as soon as possible, or raises `FullError`."""
        check(library.simtick_control_inject(self._handle, unsigned(token, "token")))

    def snapshot(self) -> Snapshot:
        raw = RawSnapshot()
        check(library.simtick_control_snapshot(self._handle, byref(raw)))
        spans = raw.forgiven, raw.lateness_p50, raw.lateness_p99, raw.lateness_max
        return Snapshot(
            fraction(raw.time),
            State(raw.state),
            raw.requested_speed,
            raw.achieved_speed,
            raw.ticks,
            raw.events,
            raw.overruns,
            raw.skipped,
            raw.load,
            *[span.secs + span.nanos / 1e9 for span in spans],
        )

    def reset_statistics(self) -> None:
        check(library.simtick_control_reset_statistics(self._handle))
