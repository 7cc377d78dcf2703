import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from features import behaviour
from models.learning.ledger import Ledger
from models.learning.schedule import Step
from models.learning.taste import CANDIDATE, VIEWER
from spark_jobs.features import replay
from spark_jobs.features.replay import SWIPES_PER_PART, Round
from spark_jobs.tables import BEHAVIOUR


@given(st.dictionaries(st.integers(0, 800), st.integers(1, 3 * SWIPES_PER_PART), max_size=20))
def test_a_plan_keeps_every_step_and_no_part_is_too_large(by_day):
    steps = list(replay.steps(by_day))
    rounds = replay.plan(steps, by_day)
    assert [step for each in rounds for step in each.steps] == steps
    for each in rounds:
        read = {day for day in by_day for step in each.steps if step.first_day <= day <= step.day}
        assert sum(map(by_day.get, read)) <= each.parts * SWIPES_PER_PART
        assert each.parts == 1 or len(each.steps) == 1


def test_steps_that_are_split_into_parts_give_what_one_ledger_does(spark, lake):
    random, ids = np.random.default_rng(0), np.arange(1, 61) * (10**17 + 1)
    swipers, targets = np.divmod(random.permutation(60 * 60)[:600], 60)
    days, liked = random.integers(1, 4, 600), random.random(600) < 0.4
    columns = {"swiper": ids[swipers], "target": ids[targets], "day": days.astype("datetime64[D]")}
    columns |= {"decision": 1 + liked, "revision": days * 0 + 1, "swiped_at": days}
    rounds = [
        Round((Step(1), Step(2)), parts=1),
        Round((Step(3),), parts=3),
        Round((Step(3, VIEWER),), parts=2),
        Round((Step(3, CANDIDATE),), parts=3),
    ]
    found = replay.replay(spark.createDataFrame(pa.table(columns)), lake.empty(BEHAVIOUR), rounds)

    ledger, expected = Ledger(ids), {}
    ledger.remember(swipers, targets, days, liked)
    for step in (step for each in rounds for step in each.steps):
        before = behaviour.encode(ledger.states)
        changed, after = ledger.take(step), behaviour.encode(ledger.states)
        for row in changed:
            morning, _ = expected.get((ids[row], step.day), (before.row(row).tobytes(), None))
            expected[ids[row], step.day] = morning, after.row(row).tobytes()
    rows = found.selectExpr("id", "unix_date(day)", "morning", "evening").collect()
    assert {(person, day): tuple(records) for person, day, *records in rows} == expected
