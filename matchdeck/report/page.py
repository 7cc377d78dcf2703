"""One version's card as an HTML page that needs no other file."""

import time
from datetime import UTC
from pathlib import Path

import jinja2
import numpy as np

from features import behaviour
from features.ragged import Array, Ragged
from features.vocabulary import DAY
from infra.errors import MatchdeckError
from infra.store.postgres import Connection, load_queries
from matchdeck.report import plots, summary
from models import registry

SQL = load_queries(__file__)


def choose(db: Connection, version: int | None) -> registry.Version:
    """The version asked for; by default the one that is serving, or else the newest."""
    if version is None:
        version = registry.in_service(db).arms[0].version or None
    if found := registry.versions(db, version):
        return found[-1]
    raise MatchdeckError("There is no model to report on. Run `matchdeck run train`.")


def render(db: Connection, version: registry.Version) -> str:
    card, data = version.card, version.card["plots"]
    own, rival = (registry.name(v).capitalize() for v in (version.version, card["against"]))
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters.update(
        figure=summary.figure, count="{:,}".format, percent="{:.1%}".format, version=registry.name
    )
    return templates.get_template("page.html").render(
        card,
        own=own,
        rival=rival,
        state=version.state,
        trained_at=version.trained_at.astimezone(UTC),
        labels=summary.METRICS,
        margins=summary.MARGINS,
        at_random=card.get("at_random"),
        charts={
            "roc": plots.roc({own: data["roc"], rival: data["rival_roc"]}),
            "calibration": plots.calibration(data["reliability"]),
            "importance": plots.importance(data["importance"]),
            "drift": plots.drift(data["drift"]),
            "daily": plots.daily(data["daily"], card["data"]["test_from"]),
            "exposure": plots.exposure(_exposure(db)),
        },
    )


def _exposure(db: Connection) -> dict[str, Array]:
    """Per visible person, as things are today."""
    rows = db.execute(SQL["exposure"], binary=True).fetchall()
    states = behaviour.decode(Ragged.from_bytes([stored for stored, _ in rows], "<f4"))
    amounts = {
        "Likes received": states["likes_received"],
        "Times shown lately": behaviour.shown_lately(states, int(time.time() // DAY)),
        "Matches offered by the decks": np.array([demand for _, demand in rows]),
    }
    return {name: values for name, values in amounts.items() if values.any()}
