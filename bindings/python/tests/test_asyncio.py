import asyncio
import math
import sys
import threading

import pytest

import simtick
from simtick import Cause, Pacer, Timeline

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs the descriptor")


def in_a_loop(test):
    return lambda: asyncio.run(test())


async def waiting(pacer):
    task = asyncio.create_task(pacer.wait_async())
    await asyncio.sleep(0.005)
    await asyncio.sleep(0)
    return task


@in_a_loop
async def test_other_tasks_run_and_cancelling_loses_no_step():
    pacer = Pacer(3600)
    control, loop = pacer.control(), asyncio.get_running_loop()
    with pytest.raises(asyncio.TimeoutError):
        await asyncio.wait_for(pacer.wait_async(), 0.01)
    (await waiting(pacer)).cancel()
    loop.call_later(0.01, control.inject, 7)
    assert (await pacer.wait_async()).token == 7

    control.set_speed(math.inf)
    loop.call_later(0.01, control.halt)
    times = [step.time async for step in pacer]
    assert times == [3600 * (tick + 1) for tick in range(len(times))]


@in_a_loop
async def test_until_and_ticks_work_with_async_for():
    pacer = Pacer(0.002)
    pacer.control().schedule(0.005)
    assert [step.cause async for step in pacer.until(0.003)] == [Cause.TICK, Cause.LIMIT]
    assert [step.time_ns async for step in pacer.ticks(0.006)] == [4_000_000, 6_000_000]


@in_a_loop
async def test_a_second_waiter_is_refused_and_the_first_goes_on():
    pacer = Pacer(3600)
    first = await waiting(pacer)
    with pytest.raises(simtick.BusyError):
        await pacer.wait_async()
    with pytest.raises(simtick.BusyError):
        pacer.wait(timeout=0)
    assert pacer.time_left() > 0
    pacer.control().inject(7)
    assert pacer.time_left() == 0
    assert (await first).token == 7


@in_a_loop
async def test_a_waiting_task_hears_of_a_new_ticker():
    pacer = Pacer()
    task = await waiting(pacer)
    pacer.set_ticker(0.001)
    assert (await task).time_ns == 1_000_000


@in_a_loop
async def test_closing_ends_a_wait_from_any_thread():
    for close in [Pacer.close, lambda pacer: threading.Thread(target=pacer.close).start()]:
        pacer = Pacer()
        task = await waiting(pacer)
        close(pacer)
        # This one is likely to get the number of the closed descriptor.
        assert (await Pacer(0.001).wait_async()).time_ns == 1_000_000
        with pytest.raises(simtick.ClosedError):
            await task


@in_a_loop
async def test_tasks_run_in_lockstep_and_an_ended_loop_holds_nobody():
    timeline, order = Timeline.open(members=2), []
    timeline.control().set_speed(math.inf)
    first, second = (timeline.join(1, rank=rank) for rank in (0, 1))

    async def run(pacer, name):
        async for step in pacer.ticks(3):
            await asyncio.sleep(0.001)
            order.append(f"{name}{step.time}")

    await asyncio.gather(run(second, "b"), run(first, "a"))
    assert order == ["a1", "b1", "a2", "b2", "a3", "b3"]
