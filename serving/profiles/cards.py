"""The card: all that one person ever sees of another."""

from typing import Any

from pydantic import BaseModel

from serving.core.fields import Id
from serving.core.services import Services
from serving.photos.links import Links, Photo


def card_columns(distance_km: str) -> str:
    """A select list, for a query in which `v` is the viewer's profile and `c` the other's."""
    return f"""
        c.id AS user_id, c.name, c.bio, c.photo_ids, age_today(c.birth_date) AS age,
        {distance_km} AS distance_km, c.interests, v.interests AS viewer_interests
    """


# For decks alone. A match or a like is in reach from anywhere, so it shows a stored distance.
CARD_COLUMNS = card_columns("greatest(1, round(km_between(v.x, v.y, v.z, c.x, c.y, c.z)))::int")


class Card(BaseModel):
    user_id: Id
    name: str
    age: int
    distance_km: int
    bio: str
    photos: list[Photo]
    common_interests: list[str]


def make_card(services: Services, row: Any) -> Card:
    """From a row that holds `CARD_COLUMNS`."""
    return Card(
        user_id=row.user_id,
        name=row.name,
        age=row.age,
        distance_km=row.distance_km,
        bio=row.bio,
        photos=services.shared(Links).photos(row.photo_ids),
        common_interests=[name for name in row.interests if name in row.viewer_interests],
    )
