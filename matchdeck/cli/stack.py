"""Commands for the stores."""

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
def migrate() -> None:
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
    typer.echo(f"Applied {', '.join(applied)}." if applied else "The schema is up to date.")
