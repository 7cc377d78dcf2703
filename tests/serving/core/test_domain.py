import asyncio
from contextlib import suppress

from serving.core.domain import running


def test_a_loop_is_restarted_and_stopped_even_if_it_swallows_a_cancellation():
    events = []

    async def main():
        is_running = asyncio.Event()

        async def loop(_):
            events.append("started")
            if len(events) == 1:
                raise OSError
            is_running.set()
            with suppress(asyncio.CancelledError):
                await asyncio.Future()
            events.append("swallowed")
            await asyncio.Future()

        async with asyncio.timeout(30), running([loop], None):
            await is_running.wait()

    asyncio.run(main())
    assert events == ["started", "started", "swallowed"]
