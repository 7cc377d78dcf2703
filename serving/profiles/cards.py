"""The card: all that one person ever sees of another."""

from typing import Any

import msgspec
from pydantic import BaseModel, Field

from features.vocabulary import Gender
from serving.core.app_file import app_file
from serving.core.fields import Id
from serving.core.services import Services
from serving.photos.links import Links, Photo
from serving.profiles.attributes import Attributes

LATELY_DAYS = 3  # whole UTC days before today, so that the moment when it ends tells nothing
GROUP_NAMES = {gender.value: name for name, gender in Gender.__members__.items()}


def card_columns(distance_km: str) -> str:
    """A select list, for a query in which `v` is the viewer's profile and `c` the other's."""
    return f"""
        c.id AS user_id, c.name, c.bio, c.photo_ids, age_today(c.birth_date) AS age,
        {distance_km} AS distance_km, c.interests, v.interests AS viewer_interests,
        c.gender, c.gender_label, c.attributes::text,
        c.last_active_at >= (
            SELECT date_trunc('day', now(), 'UTC') - interval '{24 * LATELY_DAYS} hours'
        ) AS active_lately
    """


# For decks alone. A match or a like is in reach from anywhere, so it shows a stored distance.
CARD_COLUMNS = card_columns("greatest(1, round(km_between(v.x, v.y, v.z, c.x, c.y, c.z)))::int")


class Card(BaseModel):
    user_id: Id
    name: str
    age: int
    gender: str
    distance_km: int
    bio: str
    photos: list[Photo]
    interests: list[str]
    common_interests: list[str]
    attributes: Attributes
    active_lately: bool = Field(description=f"Today, or in the {LATELY_DAYS} days before.")
    super_like: bool = Field(description="Theirs awaits your answer. False without `see_likes`.")


def make_card(
    services: Services, row: Any, *, is_match: bool = False, super_like: bool = False
) -> Card:
    """From a row that holds `card_columns`."""
    file = app_file(services)
    shown = file.shown_to_matches if is_match else file.shown_to_everyone
    stored = msgspec.json.decode(row.attributes) if shown else {}
    return Card(
        user_id=row.user_id,
        name=row.name,
        age=row.age,
        gender=gender_name(row),
        distance_km=row.distance_km,
        bio=row.bio,
        photos=services.shared(Links).photos(row.photo_ids),
        interests=row.interests,
        common_interests=[name for name in row.interests if name in row.viewer_interests],
        attributes={name: stored[name] for name in shown if name in stored},
        active_lately=row.active_lately,
        super_like=super_like,
    )


def gender_name(row: Any) -> str:
    return row.gender_label or GROUP_NAMES[row.gender]
