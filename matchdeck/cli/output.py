"""The ways in which commands print."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON.")]


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2, default=lambda moment: moment.isoformat()))


def print_table(rows: Iterable[Sequence[str]]) -> None:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def in_words(counts: Mapping[str, Any]) -> str:
    """A job's counts, on one line."""
    return ", ".join(f"{name.replace('_', ' ')} {_word(value)}" for name, value in counts.items())


def _word(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case list():
            return " and ".join(map(_word, value))
        case dict():
            return f"({in_words(value)})"
    return str(value)
