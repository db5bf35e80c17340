"""Tickers."""

from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint64, c_void_p
from fractions import Fraction
from typing import Any

from ._errors import ArgumentError, carry, check
from ._native import END, OK, Handle, Pair, Rule, library
from ._owner import Owner, construct
from ._seconds import (
    BILLION,
    Number,
    Seconds,
    exact,
    exact_nanoseconds,
    fraction,
    pair,
    pair_from_ns,
    unsigned,
)

_next = library.simtick_ticker_next


class Ticker(Owner):
    """A set of times. Make one with `periodic`, `rate`, `merged` or `custom`."""

    def __init__(self, handle: Handle) -> None:
        if not isinstance(handle, Handle):
            raise TypeError("make a ticker with Ticker.periodic, rate, merged or custom")
        self._handle = handle

    @classmethod
    def _new(
        cls, new: Callable[..., int], *inputs: object, keep: tuple[object, ...] = ()
    ) -> "Ticker":
        handle = construct(new, library.simtick_ticker_free, *inputs)
        handle.callbacks = keep
        return cls(handle)

    @property
    def _callbacks(self) -> tuple[object, ...]:
        return self._handle.callbacks if self._handle else ()

    @classmethod
    def periodic(cls, period: Seconds, origin: Seconds | None = None) -> "Ticker":
        """Ticks every `period`, counted from `origin` or else from its first query.

        A period such as 1/60, which is no whole number of nanoseconds, is kept exact as a rate. Its
        default origin is 0.
        """
        nanoseconds = exact_nanoseconds(period)
        if isinstance(nanoseconds, Fraction):
            return cls.rate(BILLION / nanoseconds, origin or 0)
        if origin is None:
            return cls._new(library.simtick_ticker_new_periodic, pair_from_ns(nanoseconds))
        return cls._new(
            library.simtick_ticker_new_anchored, pair_from_ns(nanoseconds), pair(origin)
        )

    @classmethod
    def rate(cls, hertz: Number, origin: Seconds = 0) -> "Ticker":
        """Ticks at a rate such as 60 or Fraction(30000, 1001), and never drifts."""
        ticks, per_secs = exact(hertz).as_integer_ratio()
        if ticks <= 0:
            raise ArgumentError("a rate or period must be positive")
        ratio = unsigned(ticks, "a rate's numerator"), unsigned(per_secs, "a rate's denominator")
        return cls._new(library.simtick_ticker_new_rate, *ratio, pair(origin))

    @classmethod
    def merged(cls, *members: "Ticker") -> "Ticker":
        """The union of 1 to 64 tickers. Bit i of a step's `due` is member i."""
        handles = (c_void_p * len(members))(*(member._handle for member in members))
        keep = tuple(member._callbacks for member in members)
        return cls._new(
            library.simtick_ticker_new_merged, handles, c_size_t(len(members)), keep=keep
        )

    @classmethod
    def custom(cls, rule: Callable[[Fraction], Seconds | None]) -> "Ticker":
        """`rule(time)` gives the first tick after that time, or None if there are no more."""

        def call(_user: int | None, time: Pair, tick: Any) -> int:
            try:
                answer = rule(fraction(time))
                if answer is None:
                    return END
                tick[0] = pair(answer)
            except BaseException as exception:
                return carry(exception)
            return OK

        callback = Rule(call)
        return cls._new(library.simtick_ticker_new_custom, callback, None, None, keep=(callback,))

    def copy(self) -> "Ticker":
        """An independent copy."""
        return self._new(library.simtick_ticker_clone, self._handle, keep=self._callbacks)

    __copy__ = copy

    def delay_until(self, start: Seconds) -> None:
        """Removes the ticks before `start`."""
        check(library.simtick_ticker_delay_until(self._handle, pair(start)))

    def next(self, after: Seconds) -> Fraction | None:
        """The first tick strictly after a time, or None if the ticker has ended."""
        tick = self._next(pair(after))
        return None if tick is None else Fraction(tick, BILLION)

    def next_ns(self, after_ns: int) -> int | None:
        """The same in whole nanoseconds, which is quicker."""
        return self._next(pair_from_ns(after_ns))

    def _next(self, time: Pair) -> int | None:
        if status := _next(self._handle, time, byref(time)):
            if status == END:
                return None
            check(status)
        tick: int = time.secs * BILLION + time.nanos
        return tick

    def fill(self, after: Seconds, count: int) -> memoryview:
        """The next `count` ticks, or fewer if the ticker ends, as rows of uint64 [secs, nanos]."""
        size, written = unsigned(count, "count"), c_size_t()
        ticks = (c_uint64 * 2 * max(count, 1))()
        status = library.simtick_ticker_fill(self._handle, pair(after), ticks, size, byref(written))
        check(OK if status == END else status)
        return memoryview(ticks).cast("B").cast("Q", (len(ticks), 2))[: written.value]

    def due(self, time: Seconds) -> int:
        """The bits of the members that tick at exactly this time."""
        members = c_uint64()
        check(library.simtick_ticker_due(self._handle, pair(time), byref(members)))
        return members.value

    def count(self, after: Seconds, until: Seconds) -> int:
        """How many ticks lie after one time and no later than another."""
        count = c_uint64()
        check(library.simtick_ticker_count(self._handle, pair(after), pair(until), byref(count)))
        return count.value

    def nth(self, after: Seconds, n: int) -> Fraction:
        """The nth tick after a time, counting from 1."""
        tick = Pair()
        check(library.simtick_ticker_nth(self._handle, pair(after), unsigned(n, "n"), byref(tick)))
        return fraction(tick)
