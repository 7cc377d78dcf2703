"""`matchdeck experiment`."""

from typing import Annotated

import typer

from matchdeck.cli.common import connected, ready_settings
from matchdeck.cli.model import REBUILT, Version, usable_model
from matchdeck.cli.output import AsJson, print_json, print_table

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Test a model version on a share of viewers.")
app.add_typer(group, name="experiment")


@group.command()
def start(
    version: Version,
    share: Annotated[float, typer.Option(help="Of viewers, between 0 and 1.")] = 0.5,
) -> None:
    """Give this version to some viewers. The others keep the one that is serving."""
    from models import registry

    with connected() as db:
        usable_model(db, version)
        number = registry.start_experiment(db, version, share)
    typer.echo(
        f"Experiment {number} gives version {version} to {share * 100:g}% of viewers. {REBUILT}"
    )


@group.command()
def report(
    number: Annotated[int | None, typer.Argument(help="Default: the latest experiment.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show matches, conversations, likes and swipes per viewer in each arm, with 95% intervals."""
    from infra.store.postgres import connect
    from infra.store.swipes import open_swipe_store
    from matchdeck.report import experiment

    settings = ready_settings()
    with connect(settings) as db, open_swipe_store(settings) as swipes:
        results = experiment.results(db, swipes, number)
    if as_json:
        print_json(results)
    else:
        typer.echo(f"{experiment.heading(results)}\n")
        print_table(experiment.table(results))
        typer.echo("\n".join(["", results["conclusion"], *results["warnings"]]))


@group.command()
def stop() -> None:
    """Give everyone the serving version again. The report stays available."""
    from models import registry

    with connected() as db:
        before = registry.stop_experiment(db)
    typer.echo(
        f"Stopped experiment {before.experiment}."
        f" Everyone gets {registry.name(before.arms[0].version)}. {REBUILT}"
    )
