"""Between Spark's Arrow batches and the arrays of `features`, without copying."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from features.people import LISTS, People
from features.ragged import Array, Ragged


def to_people(rows: pa.Table | pa.RecordBatch, now: float | Array) -> People:
    columns = {
        name: to_ragged(column, LISTS[name])
        if name in LISTS
        else column.to_numpy(zero_copy_only=False)
        for name, column in zip(rows.column_names, rows.columns, strict=True)
    }
    return People(columns, now)


def to_ragged(column: pa.Array | pa.ChunkedArray, dtype: npt.DTypeLike) -> Ragged:
    """From lists, or from binary that holds `dtype`s. A null is an empty list."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_list(column.type):
        lengths = column.value_lengths().fill_null(0).to_numpy()
        return Ragged.from_lengths(column.flatten().to_numpy().astype(dtype, copy=False), lengths)
    column = column.cast(pa.large_binary())
    _, offsets, data = column.buffers()
    bounds = np.frombuffer(offsets, np.int64)[column.offset :][: len(column) + 1]
    values = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]].view(dtype)
    return Ragged.from_lengths(values, np.diff(bounds) // values.itemsize)


def to_binary(lists: Ragged) -> pa.Array:
    values, bounds = _packed(lists)
    buffers = [None, pa.py_buffer(bounds * values.itemsize), pa.py_buffer(values.view(np.uint8))]
    return pa.Array.from_buffers(pa.large_binary(), len(lists), buffers).cast(pa.binary())


def to_list(lists: Ragged) -> pa.Array:
    values, bounds = _packed(lists)
    return pa.ListArray.from_arrays(bounds.astype(np.int32), values)


def or_empty(ids: Column | str) -> Column:
    """For lists on their way to Arrow: Spark takes quadratic time over a run of null lists."""
    return F.coalesce(ids, F.array().cast("array<bigint>"))


def per_batch(
    transform: Callable[[pa.RecordBatch], dict[str, Any]],
) -> Callable[[Iterable[pa.RecordBatch]], Iterator[pa.RecordBatch]]:
    """For `mapInArrow`, from a function that turns one batch into named columns."""
    return lambda batches: (pa.record_batch(transform(batch)) for batch in batches)


def sum_over_batches(rows: DataFrame, act: Callable[[pa.RecordBatch], int]) -> int:
    """Call `act` in the executors, and add up what it returns."""
    counts = rows.mapInArrow(per_batch(lambda batch: {"n": [act(batch)]}), "n bigint")
    return sum(row.n for row in counts.collect())


def _packed(lists: Ragged) -> tuple[Array, Array]:
    bounds = np.concatenate([[0], np.cumsum(lists.lengths)])
    is_packed = len(lists.values) == bounds[-1] and np.array_equal(lists.starts, bounds[:-1])
    return np.ascontiguousarray(lists.values if is_packed else lists.flatten()[0]), bounds
