"""`matchdeck model`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from features.vocabulary import SIMPLE_ORDER
from infra.errors import MatchdeckError
from matchdeck.cli.common import connected, ready_settings
from matchdeck.cli.output import AsJson, print_json, print_table

if TYPE_CHECKING:
    from infra.settings import Settings
    from infra.store.postgres import Connection
    from models.registry import InService
    from models.scoring.model import Model

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Inspect trained models, and choose which serves.")
app.add_typer(group, name="model")

Version = Annotated[int, typer.Argument(help="A number from `matchdeck model list`.")]
REBUILT = "Each deck is rebuilt when it is next read; `matchdeck run decks` rebuilds all at once."


@group.command("list")
def list_versions(as_json: AsJson = False) -> None:
    """List every trained version, with its results on its own test swipes."""
    from matchdeck.report import summary
    from models import registry

    with connected() as db:
        versions = registry.versions(db)
    if as_json:
        rows = [{**asdict(version), **version.card} for version in versions]
        rows = [{key: row[key] for key in row if key not in ("card", "plots")} for row in rows]
        print_json(rows)
    elif versions:
        print_table(summary.listing(versions))
    else:
        typer.echo("No model yet, so the simple order serves. Run `matchdeck run train`.")


@group.command()
def promote(version: Version) -> None:
    """Serve this version to everyone. It ends a running experiment."""
    from models import registry

    with connected() as db:
        usable_model(db, version)
        before = registry.promote(db, version)
    if before.arms[0].version == version and not before.experiment:
        typer.echo(f"Version {version} is serving already.")
    else:
        typer.echo(f"Version {version} is serving.{_ended(before)} {REBUILT}")


@group.command()
def rollback() -> None:
    """Return to what served before this version. It ends a running experiment.

    Training then promotes nothing until you have promoted a version yourself.
    """
    from models import registry

    with connected() as db:
        before = registry.roll_back(db)
        now = registry.in_service(db).arms[0].version
        typer.echo(
            f"Rolled back from version {before.arms[0].version} to {registry.name(now)}."
            f"{_ended(before)} {REBUILT}"
            " Training promotes nothing until you run `matchdeck model promote`."
        )
        if now != SIMPLE_ORDER:
            usable_model(db, now)


@group.command()
def compare(a: Version, b: Version, as_json: AsJson = False) -> None:
    """Show two versions' results on the same held-out swipes. Version 0 is the simple order."""
    from matchdeck.report import summary

    with connected() as db:
        comparison = summary.compare(db, a, b)
    if as_json:
        print_json(asdict(comparison))
    else:
        print_table(comparison.table())
        typer.echo("\n".join(["", *comparison.remarks()]))


@group.command()
def predict(
    pairs: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="CSV or Parquet.")],
    version: Annotated[int | None, typer.Option(help="Default: the one that is serving.")] = None,
    encoding: Annotated[str, typer.Option(help="Of a CSV file, such as cp1252.")] = "utf-8",
) -> None:
    """Print the chance of a like for each `swiper,target` row of a file, as CSV.

    People are taken as they are now, and as in a live build, a swiper's latest swipes count.
    """
    from infra.store.postgres import connect
    from infra.store.swipes import open_swipe_store
    from matchdeck import predictions
    from models import registry

    settings = ready_settings()
    with connect(settings) as db, open_swipe_store(settings) as swipes:
        if version is None and not (version := registry.in_service(db).arms[0].version):
            raise MatchdeckError(
                "No model is promoted. Run `matchdeck run train`, or pass --version."
            )
        predictions.write(db, swipes, usable_model(db, version), pairs, encoding, sys.stdout)


@group.command("export-training")
def export_training(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="A Parquet file to write.")],
) -> None:
    """Write the swipes to train on, with every feature as it stood before each.

    The newest are kept back, for `model import` to judge on.
    """
    if not file.parent.is_dir():
        raise MatchdeckError(f"There is no folder {file.parent}.")
    counts = _train(ready_settings(), export_to=file)
    typer.echo(
        f"Wrote {counts['exported']:,} swipes to {file}."
        f" The newest {counts['held_out']:,} are kept back to judge models on."
    )


@group.command("import")
def import_model(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="LightGBM's text.")],
) -> None:
    """Register a model that was trained on `export-training`, and promote it if it wins."""
    from models.learning import exchange

    settings = ready_settings()  # which imports the plugins
    counts = _train(settings, imported=exchange.read_model(file))
    state = "is serving" if counts["promoted"] else "is registered, but not promoted"
    typer.echo(f"Version {counts['version']} {state}. {counts['verdict']}")


@group.command()
def report(
    version: Annotated[
        int | None, typer.Argument(help="Default: the one that is serving, or else the newest.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: under home, in reports.")
    ] = None,
) -> None:
    """Write one self-contained HTML page about a version, and print its path."""
    from infra.store.postgres import connect
    from matchdeck.report import page

    settings = ready_settings()
    with connect(settings) as db:
        chosen = page.choose(db, version)
        html = page.render(db, chosen)
    output = output or settings.home / "reports" / f"model-{chosen.version}.html"
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(html, encoding="utf-8")
    typer.echo(output)


def usable_model(db: "Connection", version: int) -> "Model":
    from models import registry
    from models.scoring.model import MissingFeatureError, Model

    try:
        return Model.decode(registry.artifact(db, version))
    except MissingFeatureError as error:
        raise MatchdeckError(
            f"Version {version} cannot score: {error}. Restore it, or use another version."
        ) from error


def _train(settings: "Settings", **options: Any) -> dict[str, Any]:
    from matchdeck.progress import progress
    from spark_jobs.core.job import Options
    from spark_jobs.core.runner import run_jobs

    counts = run_jobs(settings, ["train"], Options(**options), lambda j: progress(f"Running {j}"))
    return counts["train"]


def _ended(before: "InService") -> str:
    return f" That ended experiment {before.experiment}." if before.experiment else ""
