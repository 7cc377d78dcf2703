"""The `matchdeck` command."""

import sys
from importlib import import_module
from pathlib import Path

import typer

from infra.errors import MatchdeckError

app = typer.Typer(
    help="The backend of a location-based dating app.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    if path.stem != "main" and hasattr(
        module := import_module(f"matchdeck.cli.{path.stem}"), "app"
    ):
        app.add_typer(module.app)


def main() -> None:
    try:
        app(prog_name="matchdeck")
    except MatchdeckError as error:
        sys.exit(f"matchdeck: {error}")
