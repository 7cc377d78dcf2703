"""`matchdeck import`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from matchdeck.cli.common import connected

if TYPE_CHECKING:
    from matchdeck.importing.outcome import Outcome

app = typer.Typer()
group = typer.Typer(
    no_args_is_help=True,
    help="Load people or swipes from CSV, gzipped CSV or Parquet.\n\n"
    "A refused file changes nothing, and neither does importing one twice.",
)
app.add_typer(group, name="import")

IN_A_DEMO = (
    "This installation also holds the demo's people. For real use, set a new MATCHDECK_HOME."
)

File = Annotated[Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False)]
Encoding = Annotated[str, typer.Option(help="Of a CSV file, such as cp1252 or utf-16.")]
DayFirst = Annotated[
    bool | None,
    typer.Option(
        "--day-first/--month-first",
        help="How to read 01/02/2024, where the file's other dates do not settle it.",
    ),
]
SkipBadRows = Annotated[
    bool, typer.Option("--skip-bad-rows", help="Import the good rows, and report the others.")
]


@group.command()
def profiles(
    file: File,
    encoding: Encoding = "utf-8",
    day_first: DayFirst = None,
    skip_bad_rows: SkipBadRows = False,
) -> None:
    """Add people, or correct those whom only an import has touched.

    Columns, in any order: subject, name, birth_date, gender, interested_in, age_min, age_max,
    max_distance_km, lat, lon. Optional: bio, interests, created_at, last_active_at. Lists are
    joined by |.
    """
    from matchdeck.importing.profiles import import_profiles

    done = _run(import_profiles, file, encoding, day_first, skip_bad_rows)
    typer.echo(f"People: {done.added:,} added, {done.updated:,} updated, {_the_rest(done)}.")


@group.command()
def swipes(
    file: File,
    encoding: Encoding = "utf-8",
    day_first: DayFirst = None,
    skip_bad_rows: SkipBadRows = False,
) -> None:
    """Add past swipes. Mutual likes become matches, and nobody is notified.

    Columns, in any order: swiper, target, decision, swiped_at. Import the profiles first.
    """
    from matchdeck.importing.swipes import import_swipes

    done = _run(import_swipes, file, encoding, day_first, skip_bad_rows)
    typer.echo(f"Swipes: {done.added:,} added, {_the_rest(done)}. New matches: {done.matches:,}.")


def _run(
    importer: Callable[..., "Outcome"],
    file: Path,
    encoding: str,
    day_first: bool | None,
    skip_bad_rows: bool,
) -> "Outcome":
    from matchdeck.importing.profiles import SQL
    from matchdeck.importing.source import Options

    with connected() as db:
        done = importer(db, file, Options(encoding, day_first, skip_bad_rows))
        if db.execute(SQL["is_demo"]).rowcount:
            typer.echo(IN_A_DEMO, err=True)
    if ignored := list(filter(str.strip, done.source.ignored)):
        typer.echo(f"Ignored columns: {', '.join(map(repr, ignored))}.", err=True)
    if faults := done.source.faults:
        typer.echo(f"Bad rows skipped: {len(faults):,}. {faults}.", err=True)
    return done


def _the_rest(done: "Outcome") -> str:
    departed = f", {done.departed:,} left out as erased or banned" if done.departed else ""
    return f"{done.unchanged:,} unchanged{departed}"
