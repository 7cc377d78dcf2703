"""The `matchdeck` command."""

import gc
import sys
from typing import Annotated, NoReturn

import typer

from matchdeck.cli import (
    airflow,
    demo,
    experiment,
    explain,
    failures,
    importing,
    model,
    package,
    run,
    serve,
    stack,
    stats,
    status,
    token,
)

INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for commands in (
    demo,
    stack,
    status,
    stats,
    serve,
    token,
    importing,
    run,
    explain,
    model,
    experiment,
    airflow,
    package,
):
    app.add_typer(commands.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"matchdeck {version('matchdeck')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """The backend of a location-based dating app. Start with `matchdeck demo`.

    State lives under MATCHDECK_HOME (default ./.matchdeck), with an embedded Postgres and Redis.
    Set MATCHDECK_POSTGRES_URL and MATCHDECK_REDIS_URL to use your own.
    """


def main() -> NoReturn:
    """Run a command. A failure that we foresee is one line; only a bug shows a traceback."""
    # Most of a short command is imports. Their objects all live on, so collecting is pure cost.
    gc.set_threshold(200_000)
    try:
        code = app(prog_name="matchdeck", standalone_mode=False)
    except Exception as error:
        if not (message := failures.explain(error)):
            raise
        typer.echo(message, err=True)
        code = getattr(error, "exit_code", 1)
    if code == INTERRUPTED:
        typer.echo("matchdeck: Interrupted. It is safe to run the command again.", err=True)
    gc.freeze()
    sys.exit(code)
