"""`matchdeck import swipes` against a plain COPY of the same swipes into the same table.

The COPY gets the easier file: ids and codes in place of subjects and words, and nothing to check
or to match. Both files are oldest first. A tenth of the file is imported too, to compare memory.
"""

import subprocess
import time
from pathlib import Path
from typing import Annotated

import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import typer

from features.vocabulary import Decision
from infra.settings import Settings
from infra.store.postgres import Connection, connect
from matchdeck.demo import history, population, seeding
from matchdeck.demo.tastes import Tastes
from tests.support.commands import COMMAND
from tests.support.servers import environment, installation

SWIPES_PER_PERSON = 50
COPY = "COPY swipes (swiper, target, decision, swiped_at) FROM STDIN (FORMAT csv, HEADER)"


def write_files(db: Connection, folder: Path, count: int) -> None:
    people = population.generate(count // SWIPES_PER_PERSON)
    ids = pa.array(seeding.load_people(db, people))
    swipes = history.generate(Tastes(people), per_person=90).slice(0, count)
    plain = {
        end: ids.take(pc.index_in(swipes[end], people.subjects())) for end in ("swiper", "target")
    }
    codes = pc.index_in(swipes["decision"], pa.array([code.name.lower() for code in Decision]))
    plain |= {"decision": codes, "swiped_at": swipes["swiped_at"]}
    pyarrow.csv.write_csv(pa.table(plain), folder / "plain.csv")
    pyarrow.csv.write_csv(swipes.slice(0, count // 10), folder / "tenth.csv")
    pyarrow.csv.write_csv(swipes, folder / "swipes.csv")


def plain_copy(db: Connection, path: Path) -> None:
    with path.open("rb") as file, db.cursor().copy(COPY) as copy:
        while block := file.read(1 << 20):
            copy.write(block)


def run_import(settings: Settings, path: Path) -> int:
    """Returns the command's peak resident memory, in bytes."""
    command = [*COMMAND, "import", "swipes", str(path)]
    process, peak = psutil.Popen(command, env=environment(settings), stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0
    return peak


def main(
    swipes: int = 10_000_000,
    home: Annotated[Path | None, typer.Option(help="Keep the people and files here.")] = None,
    prepare_only: bool = False,
) -> None:
    with installation(home) as settings, connect(settings) as db:
        if not (settings.home / "swipes.csv").exists():
            write_files(db, settings.home, swipes)
        if prepare_only:
            return
        print("| way | swipes | matches | seconds | swipes a second | peak memory |")
        print("|---|---|---|---|---|---|")
        for name in ("plain.csv", "swipes.csv", "tenth.csv"):
            db.execute("TRUNCATE swipes, pairs, inbox")
            db.execute("CHECKPOINT")
            started, path = time.perf_counter(), settings.home / name
            if name == "plain.csv":
                plain_copy(db, path)
                way, memory = "plain COPY", ""
            else:
                way, memory = "`import swipes`", f"{run_import(settings, path) / 1e6:.0f} MB"
            seconds = time.perf_counter() - started
            ((rows, matches),) = db.execute(
                "SELECT count(*), (SELECT count(*) FROM pairs) FROM swipes"
            )
            cells = (
                way,
                f"{rows:,}",
                f"{matches:,}",
                f"{seconds:.1f}",
                f"{rows / seconds:,.0f}",
                memory,
            )
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
