"""What the tiles page draws."""

from typing import Any

import h3.api.basic_int as h3
from psycopg.rows import dict_row

from features.geo import distance_km
from infra.settings import Settings
from infra.store.postgres import connect
from matchdeck.demo import places, population
from matchdeck.demo.queries import SQL
from matchdeck.status.contents import contents

LABELS = 14
KM_BETWEEN_LABELS = 150


def overview(settings: Settings) -> dict[str, Any]:
    with connect(settings) as db, db.cursor(row_factory=dict_row) as rows:
        areas = rows.execute(SQL["areas"]).fetchall()
        for area in areas:
            area["outline"] = h3.cell_to_boundary(area.pop("area"))
        tiles = rows.execute(SQL["tiles"]).fetchall()
        return {"areas": areas, "tiles": tiles, "cities": _labels(), **contents(db, settings)}


def _labels() -> list[dict[str, Any]]:
    chosen: list[places.City] = []
    for city in places.cities(population.DEFAULT_PLACE):
        if all(distance_km(city.point, other.point) > KM_BETWEEN_LABELS for other in chosen):
            chosen.append(city)
    return [{"name": city.name, "point": city.point} for city in chosen[:LABELS]]
