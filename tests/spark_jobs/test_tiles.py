"""What the tasks of `pools`, `score` and `allocate` do to their Arrow rows, without Spark."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pyarrow as pa

from features.people import LISTS, PROFILE_COLUMNS
from features.vocabulary import DAY
from models import registry
from models.decks import demand
from models.decks.options import DeckOptions
from models.scoring.rankers import simple_order
from spark_jobs.allocate import job as allocate
from spark_jobs.core.arrow import to_binary, to_ragged
from spark_jobs.maintain.forget import _without_cards
from spark_jobs.pools import job as pools
from spark_jobs.score.job import Scoring, score_tile
from tests.spark_jobs.test_tiling import census_of
from tests.support.crowd import NOW, crowd
from tests.support.world import PARIS

OPTIONS = DeckOptions(seed=1, deck_size=20, budget=40)


def shortlists(tile, people):
    held = [name for name in PROFILE_COLUMNS if name in LISTS or name in vars(people)]
    columns = {name: getattr(people, name) for name in held}
    columns |= {name: to_binary(columns[name]) for name in held if name in LISTS}
    roles = dict.fromkeys(["is_viewer", "is_candidate"], np.ones(len(people), bool))
    rows = pa.table({**columns, **roles, "tile": np.full(len(people), tile)}).sort_by("id")
    scoring = Scoring(OPTIONS, NOW, NOW - 30 * DAY, registry.InService(), (simple_order,), {})
    return pa.concat_tables(score_tile(rows, scoring, Counter()))


def test_decks_do_not_depend_on_how_rows_are_batched_and_an_erasure_keeps_chances_in_line():
    rows = pa.concat_tables(shortlists(tile, crowd(300, seed=tile)) for tile in range(2))
    whole, pieces = (
        pa.concat_batches(list(allocate._decks(OPTIONS, None, batches)))
        for batches in (rows.combine_chunks().to_batches(), rows.to_batches(max_chunksize=70))
    )
    assert whole == pieces

    def chances_by_card(decks):
        cards, chances = to_ragged(decks["cards"], "<i8"), to_ragged(decks["chances"], "<u4")
        return list(zip(cards.values.tolist(), chances.values.tolist(), strict=True))

    before = chances_by_card(whole)
    erased = before[0][0]
    after = chances_by_card(pa.record_batch(_without_cards(np.array([erased]), whole)))
    assert len(before) > 5000
    assert after == [card for card in before if card[0] != erased]


def test_a_tile_in_which_nobody_suits_anybody_has_empty_decks():
    rows = shortlists(0, crowd(5, age_max=np.zeros(5))).to_batches()
    assert not len(demand.tally(allocate._cards(rows[0]), OPTIONS)["id"])
    (decks,) = allocate._decks(OPTIONS, demand.Demand(np.empty(0), np.empty(0)), rows)
    assert decks["cards"].to_pylist() == [[]] * 5


def test_a_pool_has_every_active_person_and_is_filled_up_with_the_dormant():
    census, _ = census_of([PARIS], [30], [50], dormant=3000)
    tiling = pools.Tiling.cut(census, 10**9, budget=200, cap=500, seed=1)
    ids = np.arange(1, 3031)
    residents = {
        "id": ids,
        "cell": census.cell.repeat(len(ids)),
        "kind": np.where(ids <= 30, 9, pools.DORMANT),
        "max_distance_km": np.full(len(ids), 50),
        "is_viewer": ids == 1,
        "admirers": pa.array([[]] * len(ids), pa.list_(pa.int64())),
    }
    links = pools._link(SimpleNamespace(value=tiling), [pa.record_batch({"id": [0]})])
    weights = {9: 1, pools.DORMANT: 1}
    pool = pools._members(pa.table(residents), pa.Table.from_batches(links), weights, tiling)
    members = set(pool["id"].to_pylist())
    assert members > set(range(1, 31))
    assert 495 < len(members) <= 500
