"""The command that packs the jobs for a cluster."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def package(
    folder: Annotated[Path, typer.Argument(help="A new folder to write.")] = Path("dist/package"),
) -> None:
    """Pack the environment, jars and DAG files for your own Spark cluster and Airflow.

    With an s3a:// MATCHDECK_LAKE_URL, the jars for S3 are packed too.
    """
    from infra.deploy.package import build
    from infra.settings import load_settings
    from matchdeck.progress import progress

    with progress("Packing"):
        build(load_settings(), folder.resolve())
    typer.echo(
        f"Wrote {folder}. Copy it to Airflow's workers and set MATCHDECK_PACKAGE to it there,"
        " then put the files of its dags folder in Airflow's."
    )
