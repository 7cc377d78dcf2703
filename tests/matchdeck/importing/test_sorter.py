import tempfile

import numpy as np
import pyarrow as pa

from matchdeck.importing.writing import sorter as sorting
from matchdeck.importing.writing.sorter import open_sorter


def test_rows_come_back_in_order_a_few_at_a_time_with_no_key_split():
    keys = np.random.default_rng(0).integers(0, 2000, 20_000)
    rows = pa.table({"line": np.arange(len(keys)), "person": keys})
    with open_sorter(["person"]) as sorter:
        for batch in rows.to_batches(3000):
            sorter.add(pa.table(batch))
        parts = list(sorter.parts("line", 1000))
    assert max(map(len, parts)) < 1100
    assert sum(len(part["person"].unique()) for part in parts) == len(set(keys))
    assert pa.concat_tables(parts) == rows.sort_by([("person", "ascending"), ("line", "ascending")])


def test_what_a_killed_import_left_on_disk_goes_but_not_what_another_is_using(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / f"{sorting.SCRATCH}killed" / "spilled").mkdir(parents=True)
    with open_sorter(["person"]):
        (in_use,) = tmp_path.iterdir()
        (in_use / "spilled").mkdir()
        with open_sorter(["person"]):
            assert (in_use / "spilled").exists()
    assert not list(tmp_path.iterdir())
