"""`matchdeck stats`."""

from typing import Annotated, Any

import typer

from matchdeck.cli.common import connected
from matchdeck.cli.output import AsJson, print_json, print_table

app = typer.Typer()


@app.command()
def stats(
    days: Annotated[int, typer.Option(min=1, max=36_500, help="How many, up to today.")] = 14,
    by_area: Annotated[
        bool, typer.Option("--by-area", help="A row for each area of about 250 km².")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show how the app is doing, for each UTC day.

    A conversation counts on the day that both people have written. Retention is the share of a
    day's sign-ups who were active 1, 7 or 30 days later.
    """
    from serving.stats import totals

    shown = totals.last_days(days)
    with connected() as db:
        query = totals.SQL["by_area" if by_area else "overall"]
        amounts = db.execute(query, {"first_day": shown[0]}, binary=True).fetchall()
    rows = _placed(totals.by_area(amounts, shown)) if by_area else totals.overall(amounts, shown)
    if as_json:
        print_json(rows)
    elif rows:
        header = [name.replace("_", " ") for name in rows[0]]
        print_table([header, *([_cell(*item) for item in row.items()] for row in rows)])
    else:
        typer.echo("Nothing happened on these days.")


def _placed(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """With each area as H3 writes it, and with its centre."""
    import h3

    places = {}
    for area in {row["area"] for row in rows}:
        lat, lon = h3.cell_to_latlng(name := h3.int_to_str(area))
        places[area] = {"area": name, "lat": round(lat, 2), "lon": round(lon, 2)}
    return [{"day": row["day"], **places[row.pop("area")], **row} for row in rows]


def _cell(name: str, value: Any) -> str:
    if value is None:
        return "-"
    if name.startswith("retention"):
        return f"{value:.0%}"
    return f"{value:,}" if isinstance(value, int) else str(value)
