"""The command that runs batch jobs."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from infra.errors import MatchdeckError
from matchdeck.cli.common import ready_settings
from matchdeck.cli.output import AsJson, in_words, print_json, print_table
from spark_jobs.pipeline import SEQUENCES

app = typer.Typer()

JobName = StrEnum("JobName", list(SEQUENCES))  # type: ignore[misc]
DAY = ["%Y-%m-%d"]


@app.command()
def run(
    jobs: Annotated[list[JobName], typer.Argument(help="Several share one Spark session.")],
    first: Annotated[
        datetime | None, typer.Option("--from", formats=DAY, help="First day of a backfill.")
    ] = None,
    last: Annotated[
        datetime | None, typer.Option("--to", formats=DAY, help="Last day of a backfill.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Load decks even if they differ much from the last.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run batch jobs.

    `decks` runs ingest, features, pools, score, allocate and load.
    `train` runs ingest and features first. `features --from D --to D` backfills.
    `maintain` finishes erasures and prunes old rows; it needs Spark only if there is a lake.
    """
    if (first or last) and not (first and last and first <= last and "features" in jobs):
        raise MatchdeckError("A backfill is `run features --from DAY --to DAY`, earlier day first.")

    from infra.app.store import disagreement
    from infra.store.postgres import connect
    from matchdeck.progress import progress

    settings, counts = ready_settings(), {}
    with connect(settings) as db:
        if notice := disagreement(db, settings):
            typer.echo(notice, err=True)
    if spark_jobs := [job for job in jobs if job != "maintain"]:
        from spark_jobs.core.job import Options
        from spark_jobs.core.runner import run_jobs

        options = Options(days=(first.date(), last.date()) if first and last else None, force=force)
        counts = run_jobs(settings, spark_jobs, options, lambda name: progress(f"Running {name}"))
    if "maintain" in jobs:
        from matchdeck.maintain import maintain

        with progress("Running maintain"):
            counts["maintain"] = maintain(settings)
    if as_json:
        print_json(counts)
    else:
        print_table((name, in_words(own) or "nothing new") for name, own in counts.items())
