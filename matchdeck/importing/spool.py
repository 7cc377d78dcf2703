"""Sorting more swipes than fit in memory.

Postgres fills an index several times faster in key order. Ids are random, so their leading bits
split any file into even ranges of swipers: each batch is written grouped by range, and a few
ranges at a time are gathered from all batches and sorted.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Swipes = NDArray[np.void]

SWIPE = np.dtype([("swiper", "i8"), ("target", "i8"), ("swiped_at", "i8"), ("decision", "i2")])
RANGE_BITS = 12


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._starts: list[
            NDArray[np.int64]
        ] = []  # for each batch, the row where each range starts
        self.count = 0

    def add(self, swipes: Swipes) -> None:
        ranges = (swipes["swiper"] >> (63 - RANGE_BITS)).astype(np.uint16)
        self._file.write(swipes.take(np.argsort(ranges, kind="stable")).tobytes())
        sizes = np.bincount(ranges, minlength=1 << RANGE_BITS)
        self._starts.append(self.count + np.cumulative_sum(sizes, include_initial=True))
        self.count += len(swipes)

    def parts(self, rows: int) -> Iterator[Swipes]:
        """About `rows` at a time, in key order. Of two swipes on one card, the earlier stands."""
        if not self.count:
            return
        before = sum(starts - starts[0] for starts in self._starts)
        cuts = np.searchsorted(before, np.arange(0, self.count, rows), side="right") - 1
        for low, high in pairwise([*np.unique(cuts), 1 << RANGE_BITS]):
            data = b"".join(self._read(starts[low], starts[high]) for starts in self._starts)
            yield _firsts(np.frombuffer(data, SWIPE))

    def _read(self, start: int, end: int) -> bytes:
        self._file.seek(start * SWIPE.itemsize)
        return self._file.read((end - start) * SWIPE.itemsize)


def _firsts(swipes: Swipes) -> Swipes:
    keys = ("swiper", "target", "swiped_at")
    columns = pa.table({key: np.ascontiguousarray(swipes[key]) for key in keys})
    swipes = swipes.take(pc.sort_indices(columns, [(key, "ascending") for key in keys]))
    is_new = np.diff(swipes["swiper"], prepend=0) | np.diff(swipes["target"], prepend=0)
    return swipes.compress(is_new != 0)
