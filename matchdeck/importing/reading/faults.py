"""What is wrong with a file, by cause and line."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Lines = NDArray[np.int64]

LINES_SHOWN = 5
CAUSES_SHOWN = 12


@dataclass
class _Cause:
    example: str | None
    count: int = 0
    lines: list[int] = field(default_factory=list)


class Faults:
    """Takes the same room however many rows are bad, and prints as one line."""

    def __init__(self, unit: str) -> None:
        self._unit = unit  # "line" or "row"
        self._causes: dict[str, _Cause] = {}

    def __len__(self) -> int:
        return sum(cause.count for cause in self._causes.values())

    def add(self, lines: Lines, cause: str, example: str | None = None) -> None:
        if len(lines):
            found = self._causes.setdefault(cause, _Cause(example))
            found.count += len(lines)
            found.lines = sorted([*found.lines, *lines[:LINES_SHOWN].tolist()])[:LINES_SHOWN]

    def __str__(self) -> str:
        causes = sorted(self._causes.items(), key=lambda item: item[1].lines[0])
        parts = [self._describe(*cause) for cause in causes[:CAUSES_SHOWN]]
        return "; ".join(parts + ["and more"] * (len(causes) > CAUSES_SHOWN))

    def _describe(self, text: str, cause: _Cause) -> str:
        where = ", ".join(f"{self._unit} {line}" for line in cause.lines)
        if cause.count > len(cause.lines):
            where += f" and {cause.count - len(cause.lines):,} more"
        # repr keeps a file's line breaks and terminal codes out of the message.
        example = f" (found {cause.example[:40]!r})" if cause.example else ""
        return f"{where}: {text}{example}"
