"""A batch of rows being checked: whole columns at a time, with each fault tied to its line."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdeck.importing.reading.faults import Faults, Lines

if TYPE_CHECKING:
    from matchdeck.importing.reading.source import Source


@dataclass(frozen=True)
class Column:
    """What a file's column holds. `read` turns its cells into values, and rejects bad rows."""

    read: Callable[["Rows", str], pa.Array] = lambda rows, name: rows[name]
    optional: bool = False
    empty: object = None  # the value of an empty cell; a column that the file lacks is all null
    literal: Collection[str] = ()  # words such as N/A that are values here, not empty cells
    native: tuple[type, ...] = ()  # the types of Arrow array that `read` takes besides text


class Rows:
    """Cells are trimmed text, or of a type that their column takes. An empty one is null."""

    def __init__(
        self, source: "Source", cells: dict[str, pa.Array], lines: Lines, faults: Faults
    ) -> None:
        self.source, self.lines = source, lines
        self._cells, self._faults = cells, faults
        self.good = np.ones(len(lines), bool)

    def __getitem__(self, name: str) -> pa.Array:
        return self._cells[name] if name in self else pa.nulls(len(self.lines), pa.string())

    def __contains__(self, name: str) -> bool:
        """Whether the file has this column."""
        return name in self._cells

    def values(self, name: str) -> pa.Array:
        column = self.source.columns[name]
        values = column.read(self, name)
        is_filled = name in self and column.empty is not None
        return values.fill_null(column.empty) if is_filled else values

    def set_aside(self, where: pa.Array) -> Lines:
        """Check these rows no further. Returns the places of those that were still good."""
        places = np.flatnonzero(self.good & np.asarray(where.fill_null(False)))
        self.good[places] = False
        return places

    def reject(self, where: pa.Array, name: str, cause: str) -> None:
        """Mark rows as bad. A row is reported for its first fault only."""
        if where.true_count and len(bad := self.set_aside(where)):
            example = self[name][bad[0]].as_py()
            self._faults.add(self.lines[bad], f"{name} {cause}", str(example or ""))

    def parse(
        self,
        name: str,
        read: Callable[[Any], Any],
        to: pa.DataType,
        values: pa.Array = None,
        each: Callable[..., Any] = map,
    ) -> pa.Array:
        """Call `read` on each distinct cell, or of `values`. Its ValueError says what is wrong."""

        def attempt(value: Any) -> tuple[Any, str | None]:
            try:
                return read(value), None
            except ValueError as error:
                return None, str(error)

        encoded = pc.dictionary_encode(self[name] if values is None else values)
        results, refused = [], defaultdict(list)
        for index, (result, cause) in enumerate(each(attempt, encoded.dictionary.to_pylist())):
            results.append(result)
            if cause:
                refused[cause].append(index)
        for cause, indexes in refused.items():
            self.reject(pc.is_in(encoded.indices, pa.array(indexes)), name, cause)
        return pa.array(results, to).take(encoded.indices)
