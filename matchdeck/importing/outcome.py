"""What an import did."""

from dataclasses import dataclass

from matchdeck.importing.source import Source


@dataclass
class Outcome:
    source: Source
    added: int = 0
    updated: int = 0
    departed: int = 0  # rows about people who were erased or banned
    matches: int = 0

    @property
    def unchanged(self) -> int:
        """Rows that repeat an earlier one, or that yield to what is stored."""
        return self.source.good - self.added - self.updated - self.departed
