"""Commands that run the API and the worker."""

from typing import TYPE_CHECKING, Annotated

import typer

from matchdeck.cli.common import ready_settings

if TYPE_CHECKING:
    from infra.settings import Settings

app = typer.Typer()

Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")]
WORKER_PORT = 8001


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="API processes; one per core.")] = 1,
    worker: Annotated[bool, typer.Option(help="Run the background worker too.")] = True,
) -> None:
    """Run the API, with the background worker."""
    from serving.server import run

    def announce(url: str) -> None:
        typer.echo(f"The API is at {url}/api/v1 and its documentation at {url}/docs")

    run(_checked_settings(api=True), host, port, workers=workers, worker=worker, announce=announce)


@app.command()
def worker(
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            help="The port for /healthz, /readyz and /metrics.",
            show_default=f"{WORKER_PORT}, or any free port if that is taken",
        ),
    ] = None,
) -> None:
    """Run the background worker on its own: the reconciler, events, pushes and erasures."""
    from infra.local.server import free_port
    from serving.server import run

    def announce(url: str) -> None:
        typer.echo(f"The worker is running. Its metrics are at {url}/metrics")

    settings = _checked_settings(api=False)
    port = free_port(WORKER_PORT) if port is None else port
    run(settings, host, port, api=False, announce=announce)


def _checked_settings(*, api: bool) -> "Settings":
    """A server can do without a Redis that is down, but not with one that will never work."""
    from infra.store.fitness import check_redis
    from infra.store.postgres import connect
    from serving import machines

    settings = ready_settings()
    check_redis(settings)
    with connect(settings) as db, db.transaction():  # one that is refused claims nothing
        if api:
            machines.check_signing_key(db, settings)
        machines.check_photo_folder(db, settings)
    return settings
