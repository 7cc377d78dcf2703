"""The command that runs a local Airflow."""

import signal
from contextlib import suppress
from typing import Annotated

import typer

from matchdeck.cli.common import ready_settings

app = typer.Typer()


@app.command()
def airflow(
    port: Annotated[int, typer.Option(min=0, max=65535, help="If it is taken, a free one.")] = 8080,
) -> None:
    """Run a local Airflow with our DAGs, on loopback, until Ctrl-C."""
    from infra.local.airflow import Airflow
    from infra.local.server import free_port

    local = Airflow(ready_settings().home, free_port(port))
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    typer.echo(f"Starting Airflow, which takes half a minute. Its log is {local.log}.", err=True)
    with suppress(KeyboardInterrupt), local.running():
        typer.echo(f"Airflow is at {local.url}")
        typer.echo(f"Sign in as {local.user}, with the password in {local.password_file}")
        typer.echo("The DAGs are on, and start with the runs last due. Ctrl-C stops Airflow.")
        while True:
            local.watch(1)
