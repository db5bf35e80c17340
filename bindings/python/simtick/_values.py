"""The enums and the records. The enums' values are those of simtick.h."""

import enum
import functools
from fractions import Fraction
from typing import NamedTuple

from ._errors import ArgumentError


class Cause(enum.IntEnum):
    """Why a step happens. Steps at one time come in this order."""

    EVENT = 1
    TICK = 2
    LIMIT = 3


class Overrun(enum.IntEnum):
    """What follows a step whose deadline had passed when the host first asked for it."""

    CATCH_UP = 0
    SKIP = 1
    SLIP = 2
    FAIL = 3


class WaitMode(enum.IntEnum):
    """How a pacer passes the time until a deadline."""

    ADAPTIVE = 0
    SLEEP = 1
    SPIN = 2


class State(enum.IntEnum):
    """What the controls have last asked for."""

    RUNNING = 0
    PAUSED = 1
    HALTED = 2


class Boost(enum.IntEnum):
    """The scheduling that `boost_thread` got."""

    NONE = 0
    SLICE = 1
    PRIORITY = 2
    REAL_TIME = 3


class Activity(enum.IntEnum):
    """What a timeline's pacer is doing. It is WAITING for the clock, and HELD by a member."""

    WORKING = 0
    WAITING = 1
    HELD = 2
    PAUSED = 3
    IDLE = 4
    STARTING = 5
    HALTED = 6
    LOST = 7


class TraceKind(enum.IntEnum):
    """A step's cause, or a mark for something that was done to time."""

    EVENT = 1
    TICK = 2
    LIMIT = 3
    PAUSE = 4
    RESUME = 5
    SPEED = 6
    RESTART = 7


class Snapshot(NamedTuple):
    """A pacer's settings and statistics. Times are exact; the durations are wall seconds."""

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
    lateness_max_time: Fraction
    recent_speed: float
    started: bool


class PacerInfo(NamedTuple):
    """A member or an observer of a timeline. `held_by` is another's `id`."""

    id: int
    name: str
    process: int
    rank: int
    lookahead: Fraction
    observer: bool
    activity: Activity
    held_by: int | None
    snapshot: Snapshot


class TraceRecord(NamedTuple):
    """A finished step, or a mark. `time_ns` is simulated, and the others are on `now()`'s clock."""

    kind: TraceKind
    time_ns: int
    deadline_ns: int | None
    release_ns: int
    end_ns: int
    held_by: int | None
    speed: float
    overrun: bool


class Trace(NamedTuple):
    """Records, the cursor to read on from, and how many before them had been overwritten."""

    records: list[TraceRecord]
    cursor: int
    missed: int


CAUSES = (None, *Cause)
_ENUMS = {
    kind.__name__: kind for kind in (Cause, Overrun, WaitMode, State, Boost, Activity, TraceKind)
}


@functools.lru_cache
def variant(kind: str, printed: str) -> enum.IntEnum:
    """The member for a variant as Rust prints it, such as "RealTime" or "Held { by: 2 }"."""
    name = printed.partition(" ")[0].upper()
    return next(each for each in _ENUMS[kind] if each.name.replace("_", "") == name)


def member(name: str, value: object, kind: str) -> int:
    """An argument that must be a member of this enum, or the plain number of one."""
    members = _ENUMS[kind]
    if type(value) not in (members, int) or value not in list(members):
        choices = ", ".join(f"{kind}.{each.name}" for each in members)
        raise ArgumentError(f"{name} is {value!r}, but it must be one of {choices}")
    assert isinstance(value, int)
    return value
