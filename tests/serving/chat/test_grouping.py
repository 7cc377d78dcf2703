import asyncio

from hypothesis import given
from hypothesis import strategies as st

from serving.chat import grouping
from serving.chat.grouping import Grouped


@given(st.lists(st.integers(0, 12), max_size=30), st.sets(st.integers(0, 29), max_size=3))
def test_each_call_gets_its_own_answer_or_its_groups_error(delays, faulty):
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

    grouped = Grouped(negate)
    answers = asyncio.run(run())
    assert sorted(item for group in groups for item in group) == list(range(len(delays)))
    for group in groups:
        for item in group:
            failed = faulty & set(group)
            assert isinstance(answers[item], ValueError) if failed else answers[item] == -item


def test_a_stuck_group_and_a_cancelled_call_harm_no_other(monkeypatch):
    monkeypatch.setattr(grouping, "PATIENCE", 0.01)
    monkeypatch.setattr(grouping, "MAX_GROUP", 2)

    async def run():
        async def echo(items):
            if "stuck" in items:
                await release.wait()
            return items

        release, grouped = asyncio.Event(), Grouped(echo)
        gone, stuck, free = (asyncio.create_task(grouped(x)) for x in ("gone", "stuck", "free"))
        assert await free == "free"
        gone.cancel()
        release.set()
        assert await stuck == "stuck"

    asyncio.run(run())
