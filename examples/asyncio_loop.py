"""A 60 Hz loop as one task among others. For Linux."""

import asyncio

import simtick


async def main() -> None:
    with simtick.Pacer(1 / 60) as pacer:
        async for step in pacer.ticks(until=0.1):
            print(f"frame at {step.seconds:.3f} s")
        print(pacer.control().snapshot().ticks, "frames")


asyncio.run(main())
