"""How the `features` and `train` jobs grow with the swipes: 3 million, and then 30.

The swipes are written straight into the lake. Each person makes 300, in 10 visits over 60 days.
Every timing is of a new process, which replays them all.
"""

import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated, Any

import psutil
import typer

from benchmarks.support.lakes import timed
from infra.settings import Settings
from infra.store.postgres import connect
from matchdeck.demo import population
from matchdeck.demo.seeding import load_people
from spark_jobs.core.lake import Lake
from spark_jobs.core.session import spark_session
from spark_jobs.tables import BEHAVIOUR, BEHAVIOUR_DAYS, PROFILES, SEEN, SWIPES
from tests.support.servers import installation

SWIPES_EACH = 300
QUERY = Path(__file__).with_name("support") / "lake_swipes.sql"


def fill(settings: Settings, people: int) -> None:
    with connect(settings) as db:
        load_people(db, population.generate(people, place="Paris"))
    timed(settings, "ingest")
    lake = Lake(spark_session(settings), settings)
    swipes = lake.spark.sql(QUERY.read_text(), people=people, profiles=lake.read(PROFILES))
    lake.append(SWIPES, lake.empty(SWIPES).unionByName(swipes, allowMissingColumns=True))


def apart(work: Callable[..., Any], *arguments: Any) -> tuple[Any, int]:
    """Its result from a new process, and the peak resident bytes of any Python worker of Spark."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result, peak = pool.submit(work, *arguments), 0
        while not wait([result], timeout=0.5).done:
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if "pyspark.daemon" in child.cmdline():
                        peak = max(peak, child.memory_info().rss)
        return result.result(), peak


def main(
    folder: Path = Path(".matchdeck/benchmarks"),
    swipes: Annotated[list[int] | None, typer.Option(help="Default: 3 and 30 million.")] = None,
    prepare: Annotated[bool, typer.Option(help="Only build the lakes.")] = False,
) -> None:
    print("| swipes | features, s | train, s | largest Python worker |\n|---|---|---|---|")
    for count in swipes or (3_000_000, 30_000_000):
        with installation(folder / f"learning-{count}") as settings:
            lake = settings.home / "lake"
            if not (lake / SWIPES.name).exists():
                apart(fill, settings, count // SWIPES_EACH)
            if prepare:
                continue
            for table in (SEEN, BEHAVIOUR, BEHAVIOUR_DAYS):
                shutil.rmtree(lake / table.name, ignore_errors=True)
            with connect(settings) as db:
                db.execute("TRUNCATE person_features, models CASCADE")
            (seconds, _), peak = apart(timed, settings, "train")
            cells = f"{count:,}", seconds["features"], seconds["train"], f"{peak / 2**20:,.0f} MB"
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)
