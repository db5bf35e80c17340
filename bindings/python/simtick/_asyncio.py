"""Waiting in an asyncio task, on the pacer's descriptor."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

from ._native import Pacer, Step, Steps


async def wait(pacer: Pacer, poll: Callable[..., Step | None], *arguments: object) -> Step:
    loop, news = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        # The loop may have been closed with this task in it.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(news.set)

    # A backlog must not starve the other tasks.
    await asyncio.sleep(0)
    descriptor = pacer.fileno()
    pacer._claim(wake)
    try:
        while not (step := poll(*arguments)):
            news.clear()
            await _readable(loop, descriptor, news)
        return step
    finally:
        pacer._release()


async def _readable(loop: asyncio.AbstractEventLoop, descriptor: int, news: asyncio.Event) -> None:
    # The pacer may be closed meanwhile, and its descriptor's number be given to another file.
    duplicate = os.dup(descriptor)
    try:
        loop.add_reader(duplicate, news.set)
        await news.wait()
    finally:
        loop.remove_reader(duplicate)
        os.close(duplicate)


async def next_step(pacer: Pacer, steps: Steps) -> Step:
    try:
        if steps._ended:
            raise StopAsyncIteration
        return await wait(pacer, steps._poll)
    except StopAsyncIteration:
        steps.close()
        raise
