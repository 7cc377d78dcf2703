"""What GET /deck is measured against: routes on our own server that query on every request.

Both apply the same filters and return the same cards as /deck, and neither runs a model.
/textbook reads `profiles` by an index on (area, gender, birth_date) and sorts in the simple order.
/narrow borrows our search index and looks only at the active, so it reads no table before the
page is chosen; for that it sorts by distance and age alone.
"""

from typing import Any

import typer
from fastapi import FastAPI

from features import geo
from features.vocabulary import Gender
from infra.settings import load_settings
from serving import server
from serving.auth.dependencies import Viewer
from serving.core.services import App
from serving.decks.reading import DeckPage
from serving.decks.sql import SQL, for_viewer
from serving.profiles.cards import make_card

# The viewer's values are constants, so that Postgres makes its best plan for each request.
ME = """(SELECT
    %(id)s::bigint AS id, %(x)s::float8 AS x, %(y)s::float8 AS y, %(z)s::float8 AS z,
    %(gender)s::smallint AS gender, %(interested_in)s::smallint AS interested_in,
    %(age)s::smallint AS age, %(born_after)s::date AS born_after, %(born_by)s::date AS born_by,
    %(max_distance_km)s::smallint AS max_distance_km, %(birth_date)s::date AS birth_date,
    %(interests)s::text[] AS interests, %(required_interests)s::text[] AS required_interests) v"""
FILTERS = """
    c.area = ANY(%(areas)s::bigint[]) AND c.gender = ANY(%(genders)s::smallint[]) AND c.id <> v.id
    AND {gender} AND {age} AND {distance}
    AND c.id NOT IN (SELECT target FROM swipes WHERE swiper = %(id)s AND decision > 0)
    AND c.id NOT IN (SELECT blocked FROM blocks WHERE blocker = %(id)s AND active)
    AND c.id NOT IN (SELECT blocker FROM blocks WHERE blocked = %(id)s AND active)
""".format_map(SQL)
APART = """(1 + km_between(v.x, v.y, v.z, c.x, c.y, c.z) / 30)
    * (1 + abs(c.birth_date - v.birth_date) / 3652.5::float8)"""
IDLE = "(1 + (date_part('epoch', now()) - date_part('epoch', c.last_active_at)) / 604800)"
CHOOSE = {
    "textbook": f"""SELECT c.id, {APART} * {IDLE} AS cost FROM {ME}, profiles c
        WHERE c.visible AND {FILTERS} AND {SQL["interests"]} ORDER BY cost LIMIT 25""",
    "narrow": f"""SELECT c.id, {APART} AS cost FROM {ME}, candidates c
        WHERE c.active AND {FILTERS} ORDER BY cost LIMIT 25""",
}


def add_routes(api: FastAPI) -> None:
    @api.get("/rivals/{rival}")
    async def read(app: App, viewer: Viewer, rival: str) -> DeckPage:
        me: Any = await app.fetch_one(SQL["viewer"], **for_viewer(viewer))
        rows = await app.fetch(
            f"""SELECT {SQL["card"]} FROM {ME}, ({CHOOSE[rival]}) page JOIN profiles c USING (id)
            WHERE {SQL["interests"]} ORDER BY cost""",
            areas=list(geo.cover(me.cell, me.max_distance_km)),
            genders=[int(gender) for gender in Gender(me.interested_in)],
            **me._asdict(),
        )
        return DeckPage(cards=[make_card(app, row) for row in rows], empty_reason=None)


def main(port: int = 0) -> None:
    settings = load_settings().model_copy(update={"postgres_prepare": False})
    server.run(settings, "127.0.0.1", port, extend=add_routes)


if __name__ == "__main__":
    typer.run(main)
