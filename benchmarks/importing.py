"""`matchdeck import` against a plain COPY of the same rows into the same table.

The COPY gets the easier file: ids and codes in place of subjects and words, and nothing to check,
number, match or count. All files are oldest first. Swipes are also given to the last release.
Every run starts from a fresh copy of one vacuumed database.
"""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import psutil
import typer

from benchmarks.support import exports
from infra.schema.migrate import migrate
from infra.settings import Settings
from infra.store.postgres import connect
from tests.support import release
from tests.support.commands import COMMAND
from tests.support.servers import environment, installation

COPIED = {
    "swipes": "swiper, target, decision, swiped_at",
    "messages": "match_id, seq, sender, sent_at, client_msg_id, text, status",
}
STORED = {
    "swipes": "SELECT count(*) FROM swipes",
    "messages": "SELECT count(*) FROM messages",
    "photos": "SELECT sum(cardinality(photo_ids)) FROM profiles",
}
WAYS = (
    *("copy-swipes", "release-swipes", "import-swipes"),
    *("copy-messages", "import-messages", "import-photos"),
)


def in_database(settings: Settings, name: str, template: str | None = None) -> Settings:
    """Given a template, the database is made anew."""
    if template:
        with connect(settings) as db:
            db.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
            db.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
    url = urlsplit(settings.postgres_url)._replace(path=f"/{name}").geturl()
    return settings.model_copy(update={"postgres_url": url})


def matchdeck(variables: dict[str, str], *arguments: str | Path) -> tuple[int, float]:
    """Returns the peak resident bytes and the CPU seconds of the command and its children."""
    process = psutil.Popen([*COMMAND, *arguments], env=variables, stdout=subprocess.DEVNULL)
    peak, seconds = 0, {}
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
        time.sleep(0.1)
    assert process.returncode == 0
    return peak, sum(seconds.values())


def prepare(settings: Settings, rows: int, photos: int) -> None:
    """The files, and a database to start from for each kind: people, and for messages matches."""
    folder = settings.home
    exports.write(folder, rows, photos)
    old = in_database(settings, "released", "template0")
    today = in_database(settings, "people", "template0")
    for variables in (release.environment(old), environment(today)):
        matchdeck(variables, "migrate")
        matchdeck(variables, "import", "profiles", folder / "profiles.csv")
    matched = in_database(settings, "matched", "people")
    matchdeck(environment(matched), "import", "matches", folder / "matches.csv")
    with connect(matched) as db:
        exports.write_plain(db, folder)
    for each in (old, today, matched):
        with connect(each) as db:
            db.execute("VACUUM ANALYZE")
    (folder / "prepared").touch()


@contextmanager
def contender(settings: Settings, way: str) -> Iterator[tuple[Settings, Callable[[], object]]]:
    how, kind = way.split("-")
    template = "released" if how == "release" else "matched" if kind == "messages" else "people"
    fresh = in_database(settings, "run", template)
    with connect(fresh) as db:
        if how != "release":
            migrate(db)
        db.execute("CHECKPOINT")

        def plain_copy() -> None:
            statement = f"COPY {kind} ({COPIED[kind]}) FROM STDIN (FORMAT csv, HEADER)"
            path = settings.home / f"plain-{kind}.csv"
            with path.open("rb") as file, db.cursor().copy(statement) as copy:
                while block := file.read(1 << 20):
                    copy.write(block)

        def command() -> tuple[int, float]:
            variables = release.environment(fresh) if how == "release" else environment(fresh)
            return matchdeck(variables, "import", kind, settings.home / f"{kind}.csv")

        yield fresh, plain_copy if how == "copy" else command


def main(
    rows: Annotated[int, typer.Option(help="Of swipes, and of messages.")] = 10_000_000,
    photos: int = 500,
    only: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(WAYS)}.")] = None,
    home: Annotated[Path | None, typer.Option(help="Keep the databases and files here.")] = None,
    prepare_only: bool = False,
) -> None:
    with installation(home) as settings:
        if not (settings.home / "prepared").exists():
            prepare(settings, rows, photos)
        if prepare_only:
            return
        print("| way | rows | seconds | rows a second | peak memory | command's CPU seconds |")
        print("|---|---|---|---|---|---|")
        for way in only or WAYS:
            with contender(settings, way) as (fresh, run), connect(fresh) as db:
                started = time.perf_counter()
                used = run()
                seconds = time.perf_counter() - started
                ((stored,),) = db.execute(STORED[way.split("-")[1]])
            cost = f"{used[0] / 1e6:.0f} MB | {used[1]:.1f}" if isinstance(used, tuple) else "|"
            rate = f"{stored / seconds:,.0f}"
            print(f"| {way} | {stored:,} | {seconds:.1f} | {rate} | {cost} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
