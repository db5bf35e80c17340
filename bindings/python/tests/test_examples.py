import math
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import simpy

import simtick

EXAMPLES = Path(__file__).parents[3] / "examples"
PacedEnvironment = runpy.run_path(str(EXAMPLES / "simpy_environment.py"))["PacedEnvironment"]


def output_of(example, *arguments):
    return subprocess.check_output([sys.executable, EXAMPLES / example, *arguments], text=True)


def test_the_first_loop():
    assert output_of("loop.py").splitlines() == [f"tick at 0.0{n} s" for n in range(1, 6)]


@pytest.mark.skipif(sys.platform != "linux", reason="needs the descriptor")
def test_the_asyncio_loop():
    assert output_of("asyncio_loop.py").splitlines()[-2:] == ["frame at 0.100 s", "6 frames"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs named timelines")
def test_a_rig_of_processes_gives_what_one_loop_would_at_any_speed():
    temperature = power = 0.0
    for millisecond in range(1, 501):
        temperature += 0.001 * (power - temperature)
        if millisecond % 10 == 0:
            power = 60 + 20 * (60 - temperature)
    for speed in ["2", "inf"]:
        assert output_of("process_rig.py", speed) == f"{temperature!r} degrees after 0.5 s\n"


def test_the_simpy_example():
    output = output_of("simpy_environment.py", "5")
    assert "30 frames at 60 Hz took until 0.500 s" in output
    assert "order 7 came" in output


def frames(env, log, hertz):
    while True:
        yield env.timeout(1 / hertz)
        log.append((env.now, hertz))


def test_simpy_runs_the_same_paced_or_not():
    logs = [], []
    paced = PacedEnvironment(initial_time=7)
    paced.pacer.control().set_speed(math.inf)
    for env, log in zip([paced, simpy.Environment(7)], logs, strict=True):
        for hertz in (60, 30, 100):
            env.process(frames(env, log, hertz))
        env.run(until=67.001)
    assert logs[0] == logs[1]
    assert len(logs[0]) == 60 * 190


def test_simpy_is_never_early_and_a_halt_ends_its_run():
    env, began = PacedEnvironment(), simtick.now()
    env.process(frames(env, [], 100))
    env.run(until=0.05)
    assert simtick.now() - began >= 0.05
    env.pacer.control().halt()
    with pytest.raises(simtick.Halted):
        env.run()


def test_simpy_waits_for_the_outside_only_while_a_process_does():
    env = PacedEnvironment()
    order = env.outside.get()
    threading.Timer(0.02, env.pacer.control().schedule, [0.125, 7]).start()
    env.pacer.control().set_speed(math.inf)
    env.run()
    assert (order.value, env.now) == (7, 0.125)
