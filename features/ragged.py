"""Lists of uneven length as arrays."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


@dataclass(frozen=True)
class Ragged:
    """A list per person, in one flat array. Selecting people copies none of the values."""

    values: Array
    starts: Array
    ends: Array

    @classmethod
    def from_lengths(cls, values: Array, lengths: Array) -> Self:
        ends = np.add.accumulate(lengths, dtype=np.int64)
        return cls(values, ends - lengths, ends)

    @classmethod
    def from_bytes(cls, rows: Any, dtype: npt.DTypeLike) -> Self:
        """From one bytes object per person; None is an empty list."""
        values = np.frombuffer(b"".join(filter(None, rows)), dtype)
        lengths = np.fromiter((len(row) if row else 0 for row in rows), np.int64, len(rows))
        return cls.from_lengths(values, lengths // values.itemsize)

    @classmethod
    def empty(cls, count: int, dtype: npt.DTypeLike = np.int64) -> Self:
        return cls(np.empty(0, dtype), *np.zeros((2, count), np.int64))

    @property
    def lengths(self) -> Array:
        return self.ends - self.starts

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Any) -> "Ragged":
        return Ragged(self.values, self.starts[rows], self.ends[rows])

    def row(self, index: int) -> Array:
        return self.values[self.starts[index] : self.ends[index]]

    def with_row(self, index: int, values: Array) -> "Ragged":
        starts, ends = self.starts.copy(), self.ends.copy()
        starts[index], ends[index] = len(self.values), len(self.values) + len(values)
        return Ragged(np.concatenate([self.values, values]), starts, ends)

    def flatten(self) -> tuple[Array, Array]:
        """Every value in order, and the row that each belongs to."""
        lengths = self.lengths
        rows = np.repeat(np.arange(len(self)), lengths)
        shift = self.starts - (np.cumsum(lengths) - lengths)
        return self.values.take(np.arange(len(rows)) + shift[rows]), rows

    def padded(self, width: int | None = None) -> Array:
        """A matrix with a row per list, filled up with zeros or cut to `width`."""
        lengths = self.lengths
        width = int(lengths.max(initial=0)) if width is None else width
        if not (width and len(self) and len(self.values)):
            return np.zeros((len(self), width), self.values.dtype)
        # Copy each row whole, as bytes, and then clear what came along from behind its end.
        data, size = np.ascontiguousarray(self.values).view(np.uint8), self.values.itemsize
        if (missing := (self.starts.max() + width) * size - len(data)) > 0:
            data = np.append(data, np.zeros(missing, np.uint8))
        windows = np.ndarray(
            (len(data) - width * size + 1, width * size), np.uint8, data, 0, (1, 1)
        )
        matrix = windows[self.starts * size].view(self.values.dtype)
        if lengths.min() < width:
            matrix[np.arange(width) >= lengths[:, None]] = 0
        return matrix
