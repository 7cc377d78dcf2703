"""`matchdeck demo`."""

import os
import shlex
import shutil
import subprocess
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from infra.errors import MatchdeckError
from matchdeck.cli.common import ready_settings

if TYPE_CHECKING:
    from infra.settings import Settings

app = typer.Typer()

HOST = "127.0.0.1"  # the demo signs in anyone who asks, so this is not an option
USUAL_PORT = 8000
TILE_PAIRS_PER_PERSON = 40  # so that even a small market has some tiles to show


@app.command()
def demo(
    users: Annotated[
        int | None,
        typer.Option(
            min=2, max=1_000_000, help="People to make up, the first time. [default: 10000]"
        ),
    ] = None,
    serve: Annotated[bool, typer.Option(help="End by serving the API and a web client.")] = True,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="[default: 8000, or any free one]")
    ] = None,
) -> None:
    """Run the whole product on made-up people.

    It starts the stores, imports a synthetic population with a month of swipes, trains a model,
    builds decks, and serves them on this machine only. Running it again keeps what you did.
    """
    from infra.app.store import adopt
    from infra.local.server import free_port
    from infra.store.postgres import connect
    from matchdeck.demo import seeding
    from matchdeck.demo.app import APP_FILE
    from matchdeck.demo.cast import cast
    from matchdeck.demo.queries import SQL
    from matchdeck.progress import progress

    with progress("Starting the stores"):
        settings = ready_settings()
    with connect(settings) as db:
        found = seeding.claim(db, settings, users or seeding.USUAL_PEOPLE)
        adopt(db, settings.model_copy(update={"app": settings.app or APP_FILE}))
        if users not in (None, found.people):
            typer.echo(f"Keeping the {found.people:,} people that this demo already has.")
        if not found.loaded:
            typer.echo(f"Importing {found.people:,} made-up people and a month of their swipes")
            seeding.load(db, found)
        if not db.execute(SQL["has_fresh_decks"]).rowcount:
            _run_jobs(min(settings.tile_pairs, TILE_PAIRS_PER_PERSON * found.people))
    subjects = [person.subject for person in cast(settings)]

    if not serve:
        typer.echo(f"\nThe demo is built. Serve it with `{_program()} demo`.")
        return _announce(settings, f"http://{HOST}:{port or USUAL_PORT}", subjects)
    return _serve(settings, free_port(USUAL_PORT) if port is None else port, subjects)


def _run_jobs(tile_pairs: int) -> None:
    """In a process of their own, so that Spark's memory is free again while the demo serves."""
    typer.echo("Training a model and building decks with Spark")
    command = [sys.executable, "-P", "-m", "matchdeck", "run", "train", "decks"]
    environment = {"MATCHDECK_TILE_PAIRS": str(tile_pairs), **os.environ}
    code = subprocess.call(command, env=environment)
    if code < 0:
        raise MatchdeckError("The batch jobs were killed. Free some memory, then run this again.")
    if code:
        raise typer.Exit(code)  # it has said why


def _serve(settings: "Settings", port: int, subjects: list[str]) -> None:
    from matchdeck.demo import site
    from serving import server

    def announce(url: str) -> None:
        typer.echo(f"\nSwipe at {url} and see the tiles at {url}/demo/tiles")
        typer.echo(f"Ctrl-C stops the server, and `{_program()} down` the stores.")
        _announce(settings, url, subjects)

    if "log_level" not in settings.model_fields_set:  # keep the address the last thing on screen
        settings = settings.model_copy(update={"log_level": "warning"})
    server.run(settings, HOST, port, extend=site.extend, announce=announce)


def _program() -> str:
    """How to call this program again: after `make demo`, it is not on PATH."""
    return (
        "matchdeck" if shutil.which("matchdeck") else f"{shlex.quote(sys.executable)} -m matchdeck"
    )


def _announce(settings: "Settings", url: str, subjects: list[str]) -> None:
    from serving.auth import tokens

    typer.echo(f"The API is at {url}/api/v1 and its reference at {url}/docs")
    for subject in subjects[:1]:
        header = f"Authorization: Bearer {tokens.issue(settings, subject)}"
        typer.echo(f"\ncurl -H '{header}' '{url}/api/v1/deck?limit=3'")
