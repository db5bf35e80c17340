"""What a wait returns."""

import enum
from fractions import Fraction
from typing import NamedTuple

from ._seconds import BILLION


class Cause(enum.IntEnum):
    """Why a step happens. Steps at one time come in this order."""

    EVENT = 1
    TICK = 2
    LIMIT = 3


class Step(NamedTuple):
    """One advance of the simulation. `late` is set only under `Overrun.FAIL`."""

    time_ns: int
    lag_ns: int
    cause: Cause
    due: int
    skipped: int
    token: int
    late: bool

    @property
    def time(self) -> Fraction:
        """The simulation time to advance to, in seconds."""
        return Fraction(self.time_ns, BILLION)

    @property
    def lag(self) -> Fraction:
        """Wall seconds past the deadline."""
        return Fraction(self.lag_ns, BILLION)
