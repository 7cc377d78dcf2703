"""The route that reads a deck."""

from typing import Annotated, Any, Self

from fastapi import APIRouter, Query
from pydantic import BaseModel, BeforeValidator, Field, model_validator

from serving.auth.dependencies import Viewer
from serving.core.fields import Id
from serving.core.services import App
from serving.decks.reading import DeckPage, Reading

router = APIRouter(tags=["deck"])


def _split(values: Any) -> list[str]:
    return [part for value in values for part in value.split(",") if part]


class DeckQuery(BaseModel):
    limit: int = Field(default=25, ge=1, le=50)
    exclude: Annotated[list[Id], Field(max_length=200), BeforeValidator(_split)] = Field(
        default=[], description="Ids of the cards that you hold, joined by commas or repeated."
    )
    lat: float | None = Field(default=None, ge=-90, le=90, description="Moves you there first.")
    lon: float | None = Field(default=None, ge=-180, le=180)

    @model_validator(mode="after")
    def _has_both_or_neither(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("give lat and lon together")
        return self


@router.get("/deck")
async def read_deck(app: App, viewer: Viewer, query: Annotated[DeckQuery, Query()]) -> DeckPage:
    """Your next cards. Reading consumes nothing: a card stays until it is swiped."""
    at = None if query.lat is None or query.lon is None else (query.lat, query.lon)
    return await Reading(app, viewer, query.limit, frozenset(query.exclude)).run(at)
