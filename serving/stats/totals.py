"""The totals as figures for each day. This module is light, so that the command starts at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any

from infra.store.postgres import Connection, load_queries

SQL = load_queries(__file__)
COUNTS = ("sign_ups", "active", "swipes", "likes", "matches", "conversations")
RETENTION = {f"retention_{days}": days for days in (1, 7, 30)}
EVERYWHERE = 0
FOLDED_AT_ONCE = 20_000

Amount = tuple[date, int, str, int]  # day, area, figure, amount


def today() -> date:
    return datetime.now(UTC).date()


def last_days(count: int) -> list[date]:
    """Oldest first, up to today."""
    return [today() - timedelta(days=ago) for ago in reversed(range(count))]


def overall(amounts: Iterable[Amount], days: list[date]) -> list[dict[str, Any]]:
    """A row for each of the days, even one on which nothing happened."""
    totals = _collect(amounts)
    return [{"day": day, **_figures(day, totals[day, EVERYWHERE])} for day in days]


def by_area(amounts: Iterable[Amount], days: list[date]) -> list[dict[str, Any]]:
    """A row for each day and area in which something happened, the most active area first."""
    rows = [
        {"day": day, "area": area, **_figures(day, totals)}
        for (day, area), totals in _collect(amounts).items()
        if day <= days[-1] and any(totals.values())
    ]
    return sorted(rows, key=lambda row: (row["day"], -row["active"], row["area"]))


def fold(db: Connection) -> None:
    """Move all new amounts into the totals, which keeps reading them quick."""
    while db.execute(SQL["fold"], {"limit": FOLDED_AT_ONCE}).fetchone() == (FOLDED_AT_ONCE,):
        pass


def _collect(amounts: Iterable[Amount]) -> defaultdict[tuple[date, int], Counter[str]]:
    totals = defaultdict[tuple[date, int], Counter[str]](Counter)
    for day, area, figure, amount in amounts:
        totals[day, area][figure] = amount
    return totals


def _figures(day: date, totals: Counter[str]) -> dict[str, Any]:
    """Retention is the share of the day's sign-ups who were active so many days later.

    It is None until that later day has begun, and for a day with no sign-ups.
    """
    days_ago, sign_ups = (today() - day).days, totals["sign_ups"]
    return {name: totals[name] for name in COUNTS} | {
        name: round(totals[f"returned_{later}"] / sign_ups, 4)
        if sign_ups and later <= days_ago
        else None
        for name, later in RETENTION.items()
    }
