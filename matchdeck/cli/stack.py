"""Commands for the stores."""

import typer

from matchdeck.cli.common import ready_settings

app = typer.Typer()


@app.command()
def up() -> None:
    """Start and migrate the embedded Postgres and Redis."""
    typer.echo(f"The stores are ready. State is in {ready_settings().home}.")


@app.command()
def down() -> None:
    """Stop the embedded Postgres and Redis. Their data stays."""
    from infra.local import stack
    from infra.settings import load_settings

    stack.down(load_settings())
    typer.echo("Stopped.")
