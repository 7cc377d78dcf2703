import asyncio

from hypothesis import given
from hypothesis import strategies as st

from serving.core.grouping import Grouped, Limits


@given(
    delays=st.lists(st.integers(0, 12), max_size=30),
    faulty=st.sets(st.integers(0, 29), max_size=3),
    size=st.integers(1, 30),
    in_flight=st.integers(1, 3),
)
def test_each_call_gets_its_own_answer_or_its_groups_error(delays, faulty, size, in_flight):
    groups = []

    async def negate(items):
        groups.append(items)
        await asyncio.sleep(0)
        if faulty & set(items):
            raise ValueError
        return [-item for item in items]

    async def call(item, delay):
        for _ in range(delay):
            await asyncio.sleep(0)
        return await grouped(item)

    async def run():
        return await asyncio.gather(
            *(call(*each) for each in enumerate(delays)), return_exceptions=True
        )

    grouped = Grouped(negate, Limits(size, waiting=30, patience=60, in_flight=in_flight))
    answers = asyncio.run(run())
    assert sorted(item for group in groups for item in group) == list(range(len(delays)))
    for group in groups:
        assert len(group) <= size
        for item in group:
            failed = faulty & set(group)
            assert isinstance(answers[item], ValueError) if failed else answers[item] == -item


def test_a_stuck_group_and_a_cancelled_call_harm_no_other():
    async def run():
        async def echo(items):
            if "stuck" in items:
                await release.wait()
            return items

        release, grouped = asyncio.Event(), Grouped(echo, Limits(2, waiting=3, patience=0.01))
        gone, stuck, free = (grouped(item) for item in ("gone", "stuck", "free"))
        assert await free == "free"
        gone.cancel()
        release.set()
        assert await stuck == "stuck"

    asyncio.run(run())
