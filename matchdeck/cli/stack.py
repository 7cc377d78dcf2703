"""Commands for the stores."""

from pathlib import Path
from typing import Annotated

import typer

from infra.errors import MatchdeckError
from matchdeck.cli.common import ready_settings

app = typer.Typer()


@app.command()
def up() -> None:
    """Start and migrate the embedded Postgres and Redis."""
    from infra.store.fitness import redis_fault

    settings = ready_settings()
    if fault := redis_fault(settings):
        raise MatchdeckError(fault.advice)
    typer.echo(f"The stores are ready. State is in {settings.home}.")


@app.command()
def down() -> None:
    """Stop the embedded Postgres and Redis. Their data stays."""
    from infra.local import stack
    from infra.settings import load_settings

    stack.down(load_settings())
    typer.echo("Stopped.")


@app.command()
def migrate(
    new_home: Annotated[
        bool,
        typer.Option(
            "--new-home", help="Give up the signing key and photos of a home that is lost."
        ),
    ] = False,
) -> None:
    """Bring the schema of any configured Postgres up to date, and put the app file in force."""
    from infra.app.store import adopt
    from infra.local import stack
    from infra.schema import migrate
    from infra.settings import load_settings
    from infra.store import fitness, postgres

    settings = load_settings()
    with postgres.connect(settings if settings.postgres_url else stack.start(settings)) as db:
        fitness.check_postgres(db)
        applied = migrate.migrate(db)
        adopt(db, settings)
        if new_home:
            from serving.machines import forget_home

            forget_home(db)
    typer.echo(f"Applied {', '.join(applied)}." if applied else "The schema is up to date.")


@app.command()
def backup(file: Annotated[Path, typer.Argument(dir_okay=False)]) -> None:
    """Save the embedded Postgres, with the home's photos, lake and keys, while it runs."""
    from infra.local.backup import backup
    from infra.settings import load_settings

    settings = load_settings()
    backup(settings, file)
    typer.echo(f"Wrote {file}. It holds personal data and the signing key, so keep it private.")
    for elsewhere in filter(None, (settings.photo_store_url, settings.lake_url)):
        typer.echo(f"{elsewhere} is not in it. Back that up too.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Put a backup in the place of this home's data, which is moved aside."""
    from infra.local.backup import restore
    from infra.settings import load_settings

    replaced = restore(load_settings(), file)
    typer.echo("Restored. Restart the API and the worker, if they are running.")
    if replaced:
        typer.echo(f"What was here is in {replaced}. Erasure does not reach it, so delete it soon.")
