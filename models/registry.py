"""The model registry: every trained version, and which of them each viewer gets."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import numpy as np
from psycopg.types.json import Json

from features.hashing import uniform
from features.impressions import Impressions
from features.ragged import Array
from features.vocabulary import SIMPLE_ORDER
from infra.errors import MatchdeckError
from infra.store.postgres import Connection, load_queries

SQL = load_queries(__file__, "registry.sql")


@dataclass(frozen=True)
class Arm:
    version: int = SIMPLE_ORDER
    artifact: str | None = (
        None  # for `models.scoring.model.Model.decode`; None for the simple order
    )


@dataclass(frozen=True)
class InService:
    """What is serving. Arm 0 is the promoted version; a running experiment adds arm 1."""

    arms: tuple[Arm, ...] = (Arm(),)
    experiment: int = 0
    share: float = 0.0
    impressions_at: datetime | None = None
    impressions: Impressions | None = field(default=None, compare=False)

    def arm_of(self, viewers: Array) -> Array:
        """Each viewer's index into `arms`. Every experiment draws afresh."""
        # Negative seeds keep these draws apart from the daily ones, which count up from zero.
        return (uniform(viewers, seed=-1 - self.experiment) < self.share).astype(np.uint8)


@dataclass(frozen=True)
class Version:
    version: int
    trained_at: datetime
    card: dict[str, Any]
    state: str


def name(version: int) -> str:
    return "the simple order" if version == SIMPLE_ORDER else f"version {version}"


def in_service(db: Connection, known: InService | None = None) -> InService:
    """What is serving now. If that is `known`, it costs one small query and returns `known`."""
    ((serving, trial, experiment, share, impressions_at),) = db.execute(SQL["in_service"])
    held = {arm.version: arm for arm in (Arm(), *(known.arms if known else ()))}
    wanted = (serving, trial) if experiment else (serving,)
    arms = tuple(held.get(version) or Arm(version, artifact(db, version)) for version in wanted)
    found = InService(arms, experiment, share, impressions_at)
    if known == found:
        return known
    return replace(found, impressions=next(iter(impressions(db, count=1).values()), None))


def impressions(db: Connection, count: int | None = None) -> dict[int, Impressions]:
    """By the last day that each has learned from, newest first."""
    rows = db.execute(SQL["impressions"], {"count": count}, binary=True)
    return {day: Impressions.decode(weights) for day, weights in rows}


def artifact(db: Connection, version: int) -> str:
    if row := db.execute(SQL["artifact"], {"version": version}).fetchone():
        return row[0]
    raise _unknown(version)


def add(db: Connection, artifact: str, card: dict[str, Any], holdout: str | None = None) -> int:
    row = {"artifact": artifact, "holdout": holdout or artifact, "card": Json(card)}
    ((version,),) = db.execute(SQL["add"], row)
    return version


def recent(db: Connection, count: int, also: int) -> list[tuple[int, str, str]]:
    """The number, artifact and holdout artifact of the newest versions, and of version `also`."""
    return db.execute(SQL["recent"], {"count": count, "also": also}).fetchall()


def versions(db: Connection, only: int | None = None) -> list[Version]:
    wanted = {"serving": in_service(db).arms[0].version, "version": only}
    found = [Version(*row) for row in db.execute(SQL["versions"], wanted)]
    if only is not None and not found:
        raise _unknown(only)
    return found


@contextmanager
def changing(db: Connection) -> Iterator[InService]:
    """A transaction in which nobody else changes what is in service."""
    with db.transaction():
        db.execute(SQL["lock"])
        yield in_service(db)


def promote(db: Connection, version: int) -> InService:
    """Serve `version` to everyone, which ends any experiment. Returns what served before."""
    with changing(db) as before:
        artifact(db, version)
        db.execute(SQL["promote"], {"version": version})
        db.execute(SQL["stop_experiment"])
    return before


def roll_back(db: Connection) -> InService:
    """Go back one version, which ends any experiment. Returns what served until now."""
    with changing(db) as before:
        if before.arms[0].version == SIMPLE_ORDER:
            advice = " To end the experiment, run `matchdeck experiment stop`."
            raise MatchdeckError(
                "No model is promoted, so there is nothing to roll back."
                + (advice if before.experiment else "")
            )
        db.execute(SQL["roll_back"], {"version": before.arms[0].version})
        db.execute(SQL["stop_experiment"])
    return before


def rollback_stands(db: Connection) -> bool:
    """Whether nothing has been promoted since the last rollback."""
    ((stands,),) = db.execute(SQL["rollback_stands"])
    return stands


def start_experiment(db: Connection, version: int, share: float) -> int:
    """Give `share` of viewers `version`. Returns the experiment's number."""
    if not 0 < share < 1:
        raise MatchdeckError("Give a share between 0 and 1, such as 0.1 for one viewer in ten.")
    with changing(db) as before:
        artifact(db, version)
        control = before.arms[0].version
        if before.experiment:
            raise MatchdeckError("An experiment is running. Run `matchdeck experiment stop` first.")
        if version == control:
            raise MatchdeckError(f"Version {version} is serving already. Test another against it.")
        row = {"control": control, "version": version, "share": share}
        ((experiment,),) = db.execute(SQL["start_experiment"], row)
    return experiment


def stop_experiment(db: Connection) -> InService:
    """Returns what served before."""
    with changing(db) as before:
        if not before.experiment:
            raise MatchdeckError("No experiment is running.")
        db.execute(SQL["stop_experiment"])
    return before


def _unknown(version: int) -> MatchdeckError:
    return MatchdeckError(f"There is no model version {version}. See `matchdeck model list`.")
