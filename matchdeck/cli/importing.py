"""`matchdeck import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from infra.errors import MatchdeckError
from matchdeck.cli.common import ready_settings

if TYPE_CHECKING:
    from matchdeck.importing.reading.source import Options
    from matchdeck.importing.writing.loading import Outcome

app = typer.Typer()
group = typer.Typer(
    no_args_is_help=True,
    help="Move an app in, from CSV, gzipped CSV or Parquet. Nobody is notified.\n\n"
    "A refused file changes nothing, and neither does importing one twice.",
)
app.add_typer(group, name="import")

COMMANDS = {
    "all": "Import each file in a folder that is named for its kind, such as profiles.csv.",
    "profiles": "Add people, or correct what has not been changed here.\n\n"
    "Columns, in any order: subject, name, birth_date, gender, interested_in, age_min, age_max,"
    " max_distance_km, lat, lon. Optional: bio, interests, required_interests, created_at,"
    " last_active_at, paused, plan, each attribute, and filter_ATTRIBUTE. Lists are joined by |.",
    "bans": "Ban subjects, with or without profiles.\n\nColumns: subject. Optional: reason.",
    "blocks": "Add blocks.\n\nColumns: blocker, blocked. Optional: blocked_at.",
    "matches": "Add matches, open or closed.\n\n"
    "Columns: one, other, matched_at. Optional: closed_at.",
    "swipes": "Add past swipes. Mutual likes become matches.\n\n"
    "Columns: swiper, target, decision, swiped_at.",
    "messages": "Add past messages, as read.\n\nColumns: sender, recipient, text, sent_at.",
    "photos": "Add photos.\n\n"
    "Columns: subject, path (within the file's own folder). Optional: position.",
    "vectors": "Add embeddings of photos or bios, for the ranker.\n\nColumns: subject, vector.",
}
IN_A_DEMO = (
    "Nothing was imported: this installation holds the demo's made-up people, who would meet"
    " yours. Set MATCHDECK_HOME to a new folder, or MATCHDECK_POSTGRES_URL to a new database."
)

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
Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="THEIRS=OURS", help="Read a column as one of ours. Repeatable."),
]
Drop = Annotated[
    list[str] | None,
    typer.Option("--drop", metavar="COLUMN", help="Ignore a column. Repeatable."),
]


def _add_command(name: str, description: str) -> None:
    is_all = name == "all"
    metavar = "FOLDER" if is_all else "FILE"
    argument = typer.Argument(metavar=metavar, exists=True, dir_okay=is_all, file_okay=not is_all)

    @group.command(name, help=description)
    def command(
        path: Annotated[Path, argument],
        encoding: Encoding = "utf-8",
        day_first: DayFirst = None,
        skip_bad_rows: SkipBadRows = False,
        mapped: Map = None,
        dropped: Drop = None,
    ) -> None:
        from matchdeck.importing.reading.header import Naming
        from matchdeck.importing.reading.source import Options

        naming = Naming(dict(map(_mapping, mapped or [])), dropped or [])
        _run(name, path, Options(encoding, day_first, skip_bad_rows, naming))


for name, description in COMMANDS.items():
    _add_command(name, description)


def _mapping(given: str) -> tuple[str, str]:
    theirs, _, ours = given.rpartition("=")
    if not (theirs and ours):
        raise MatchdeckError(f"Write --map as THEIRS=OURS, such as hidden=paused, not {given!r}.")
    return theirs, ours


def _run(name: str, path: Path, options: "Options") -> None:
    from infra.app.store import adopt
    from infra.store.postgres import connect
    from matchdeck.importing import folder
    from matchdeck.importing.writing.loading import is_demo, load, open_source

    settings = ready_settings()
    with connect(settings) as db:
        if is_demo(db):
            raise MatchdeckError(IN_A_DEMO)
        files, others = folder.find(path) if name == "all" else ({name: path}, [])
        app_file = adopt(db, settings)
        kinds = {name: folder.kind_of(name, app_file) for name in files}
        # Every header is checked before any row is written.
        sources = {name: open_source(kinds[name], file, options) for name, file in files.items()}
        if others:
            typer.echo(f"Ignored files: {_some([other.name for other in others])}.", err=True)
        for name, source in sources.items():
            _report(name, load(kinds[name], source, db, settings))


def _report(name: str, done: "Outcome") -> None:
    from matchdeck.importing.kind import ADDED, UNCHANGED, UPDATED

    if done.source.ignored:
        typer.echo(f"Ignored columns: {_some(done.source.ignored, 100)}.", err=True)
    if faults := done.source.faults:
        typer.echo(f"Bad rows skipped: {len(faults):,}. {faults}.", err=True)
    may_update = name == "profiles" or done.rows[UPDATED]
    outcomes = dict.fromkeys([ADDED, *[UPDATED] * bool(may_update), UNCHANGED, *sorted(+done.rows)])
    counts = ", ".join(f"{done.rows[outcome]:,} {outcome}" for outcome in outcomes)
    matches = "" if done.matches is None else f" New matches: {done.matches:,}."
    typer.echo(f"{'People' if name == 'profiles' else name.title()}: {counts}.{matches}")


def _some(names: list[str], most: int = 10) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
