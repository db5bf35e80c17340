"""SimPy in real time, with a pause, a speed and events from other threads.

Usage: python simpy_environment.py [speed]
"""

import math
import sys
import threading
from collections.abc import Generator

import simpy

import simtick


class PacedEnvironment(simpy.Environment):
    """Takes the place of `simpy.rt.RealtimeEnvironment`. Steer it with `pacer.control()`.

    The tokens of the control's events arrive in the store `outside`. While a process waits for one,
    an empty queue does not end the run. A halt raises `simtick.Halted` from `run`.
    """

    def __init__(self, initial_time: float = 0) -> None:
        super().__init__(initial_time)
        self.pacer = simtick.Pacer(start=initial_time)
        self.outside = simpy.Store(self)

    def step(self) -> None:
        if self.peek() < math.inf or self.outside.get_queue:
            while (step := self.pacer.wait(limit=self.peek())).cause is simtick.Cause.EVENT:
                arrival = self.timeout(max(0, step.seconds - self.now), step.token)
                arrival.callbacks.append(self._arrive)
        super().step()

    def _arrive(self, arrival: simpy.Event) -> None:
        self.outside.put(arrival.value)


def count_frames(env: simpy.Environment, hertz: int) -> Generator[simpy.Event, None, None]:
    for _ in range(hertz // 2):
        yield env.timeout(1 / hertz)
    print(f"{hertz // 2} frames at {hertz} Hz took until {env.now:.3f} s")


def serve_one_order(env: PacedEnvironment) -> Generator[simpy.Event, int, None]:
    order = yield env.outside.get()
    print(f"order {order} came at {env.now:.3f} s")


def main(speed: float) -> None:
    env = PacedEnvironment()
    control = env.pacer.control()
    control.set_speed(speed)
    env.process(count_frames(env, 60))
    env.process(count_frames(env, 30))
    env.process(serve_one_order(env))
    threading.Timer(0.2 / speed, control.inject, [7]).start()
    env.run()


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 1.0)
