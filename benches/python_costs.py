"""The three calls that a Python loop makes most, beside the same in plain Python."""

import math
import random
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from simtick import Pacer, Ticker

CALLS, TURNS = 20_000, 31

Loop = Callable[[], None]


class PlainTicker:
    def __init__(self, period_ns: int, origin_ns: int = 0) -> None:
        self.period_ns, self.origin_ns = period_ns, origin_ns

    def next_ns(self, after_ns: int) -> int:
        return after_ns + self.period_ns - (after_ns - self.origin_ns) % self.period_ns

    def due(self, seconds: float) -> int:
        return (round(seconds * 1e9) - self.origin_ns) % self.period_ns == 0

    def steps(self) -> Iterator[int]:
        time_ns = 0
        while True:
            time_ns = self.next_ns(time_ns)
            yield time_ns


def next_ticks(ticker: Ticker | PlainTicker) -> Loop:
    next_ns, times = ticker.next_ns, [n * 1_234_567 for n in range(CALLS)]

    def loop() -> None:
        for after in times:
            next_ns(after)

    return loop


def take_steps(steps: Iterator[object]) -> Loop:
    def loop() -> None:
        for _ in islice(steps, CALLS):
            pass

    return loop


def read_floats(ticker: Ticker | PlainTicker, floats: Sequence[float]) -> Loop:
    due = ticker.due

    def loop() -> None:
        for seconds in floats:
            due(seconds)

    return loop


def costs(*loops: Loop) -> list[float]:
    """The median nanoseconds a call of each loop. They run by turns."""

    def cost(loop: Loop) -> float:
        began = time.perf_counter_ns()
        loop()
        return (time.perf_counter_ns() - began) / CALLS

    turns = [[cost(loop) for loop in loops] for _ in range(TURNS)]
    return [statistics.median(column) for column in zip(*turns, strict=True)]


def main() -> None:
    ticker, plain, pacer = Ticker.periodic(0.001, 0), PlainTicker(1_000_000), Pacer(0.001)
    pacer.control().set_speed(math.inf)
    choose = random.Random(1)
    floats = {
        "typed": [n / 1000 for n in range(CALLS)],
        "`n * (1 / 240)`": [n * (1 / 240) for n in range(CALLS)],
        "random, up to an hour": [choose.uniform(0, 3600) for _ in range(CALLS)],
        "random, up to a year": [choose.uniform(0, 3.2e7) for _ in range(CALLS)],
        "random nanoseconds, the slowest": [choose.randrange(10**9) / 1e9 for _ in range(CALLS)],
    }
    rows = {
        "`next_ns`": costs(next_ticks(ticker), next_ticks(plain)),
        "a step at infinite speed": costs(take_steps(iter(pacer)), take_steps(plain.steps())),
    }
    for name, each in floats.items():
        rows[f"`due` of a float: {name}"] = costs(
            read_floats(ticker, each), read_floats(plain, each)
        )

    print("| ns per call, with its loop | simtick | plain Python |\n|---|--:|--:|")
    for name, (ours, theirs) in rows.items():
        print(f"| {name} | {ours:.0f} | {theirs:.0f} |")


if __name__ == "__main__":
    main()
