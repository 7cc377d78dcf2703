import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infra.errors import MatchdeckError
from matchdeck.importing.reading.lists import LISTS, items, numbers
from matchdeck.importing.reading.rows import Column
from matchdeck.importing.reading.source import DEFAULTS, Source

PRINTERS = [
    json.dumps,
    lambda names: json.dumps(names, indent=2, ensure_ascii=False),
    str,
    lambda names: str(tuple(names)),
    lambda names: str(np.array(names, str)),
    lambda names: repr(np.array(names, object)),
    lambda names: str(list(np.array(names, str))),
    lambda names: str(pd.Series(names, dtype=object).to_numpy()),
    lambda names: f"c({json.dumps(names, ensure_ascii=False)[1:-1]})",
]
name = st.text("ab '\",|;\\é[](){}🎷", min_size=1, max_size=30).filter(lambda s: s == s.strip())


@given(names=st.lists(name, max_size=8))
def test_any_list_survives_being_printed(names):
    for printed in PRINTERS:
        assert items(printed(names)) == names


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('{jazz,"rock, paper",NULL}', ["jazz", "rock, paper"]),
        ("{'80s,'90s}", ["'80s", "'90s"]),
        ("[jazz, rock climbing]", ["jazz", "rock climbing"]),
        ("['jazz' None 'go']", ["jazz", "go"]),
        ("[jazz|go]", ["jazz", "go"]),
        ("{'jazz'}", ["jazz"]),
        ("character(0)", []),
        ("set()", []),
        ("(mostly) jazz; folk (old)", ["(mostly) jazz", "folk (old)"]),
    ],
)
def test_other_forms(cell, expected):
    assert items(cell) == expected


@pytest.mark.parametrize("cell", ["['a' ... 'z']", '["open]', '[["a"]]', '["\\ud83d"]'])
def test_a_list_that_cannot_be_trusted_is_refused(cell):
    with pytest.raises(ValueError, match=r"cut short|not a plain list|cannot be read"):
        items(cell)


def read_numbers(*cells):
    source = Source(pa.table({"v": cells}), {"v": Column(numbers, native=LISTS)}, DEFAULTS)
    found = [value for rows in source.read() for value in rows.values("v").to_pylist()]
    source.accept()
    return found


def test_numbers_in_their_many_forms():
    vector = np.array([0.5, -2, 0.125], np.float32)
    printed = [str(vector), repr(vector), str(list(vector)), json.dumps(vector.tolist())]
    typed = ["0.5|-2|.125", "0,5;-2;0,125", "0,5 -2 0,125", "{0.5,-2,1.25e-1}", "c(0.5, -2, 0.125)"]
    assert read_numbers(*printed, *typed) == [vector.tolist()] * 9
    assert read_numbers(vector, vector) == [vector.tolist()] * 2


@pytest.mark.parametrize("cell", ["1|nan", "1|x", "1|1e99", "[1 ... 2]", "1,,2"])
def test_what_is_not_a_list_of_numbers_is_a_bad_row(cell):
    with pytest.raises(MatchdeckError, match="row 2: v "):
        read_numbers("1|2", cell)
