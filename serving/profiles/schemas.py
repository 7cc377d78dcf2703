"""What a person sends about themselves, and what they get back."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StringConstraints,
    model_validator,
)

from features.vocabulary import MAX_AGE, MAX_DISTANCE_KM, MIN_AGE, MIN_DISTANCE_KM
from infra.text import paragraphs
from serving.core.fields import Id, Storable
from serving.core.nulls import NullIsAbsent
from serving.photos.links import Photo
from serving.profiles import rules
from serving.profiles.attributes import Attributes, AttributesIn, Filters, FiltersIn, GenderIn


def _iso_date(value: object) -> date:
    """Pydantic alone would also read a number, such as the year 1990, as a Unix time."""
    try:
        return date.fromisoformat(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError("give a date as YYYY-MM-DD") from None


GenderName = Literal["woman", "man", "nonbinary"]
Age = Annotated[int, Field(ge=MIN_AGE, le=MAX_AGE)]
Interests = Annotated[
    list[Annotated[str, Field(max_length=rules.MAX_INTEREST), Storable]],
    AfterValidator(rules.normalise_interests),
]


class _Sent(NullIsAbsent):
    model_config = ConfigDict(extra="forbid")  # or a misspelt field would be lost unseen


class Location(_Sent):
    """Only the centre of its H3 cell, about 5 km² in size, is kept and returned."""

    lat: float = Field(ge=-90, le=90, strict=True)
    lon: float = Field(ge=-180, le=180, strict=True)


class Preferences(_Sent):
    """Whom a person sees and is seen by. Ranges include both ends."""

    interested_in: list[GenderName] = Field(min_length=1, max_length=3)
    age_min: Age
    age_max: Age
    max_distance_km: int = Field(ge=MIN_DISTANCE_KM, le=MAX_DISTANCE_KM)
    required_interests: Interests = Field(
        default=[],
        max_length=rules.MAX_REQUIRED_INTERESTS,
        description="The other person must have them all.",
    )
    filters: FiltersIn = Field(default={})

    @model_validator(mode="after")
    def _ages_are_in_order(self) -> Self:
        if self.age_min > self.age_max:
            raise ValueError("age_min cannot be above age_max")
        return self


class OwnPreferences(BaseModel):
    interested_in: list[GenderName]
    age_min: int
    age_max: int
    max_distance_km: int
    required_interests: list[str]
    filters: Filters


class Visibility(_Sent):
    """A paused person is in no deck and gets none. Their matches stay."""

    paused: StrictBool


class ProfileIn(_Sent):
    """Lengths count Unicode code points."""

    name: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=rules.MAX_NAME),
        Storable,
        AfterValidator(rules.clean_name),
    ]
    birth_date: Annotated[date, BeforeValidator(_iso_date)]
    gender: GenderIn
    bio: Annotated[str, Field(max_length=rules.MAX_BIO), Storable, AfterValidator(paragraphs)] = ""
    interests: Interests = Field(default=[], max_length=rules.MAX_INTERESTS)
    attributes: AttributesIn = Field(default={})
    location: Location
    preferences: Preferences

    @model_validator(mode="before")
    @classmethod
    def _without_what_only_replies_have(cls, body: Any) -> Any:
        """So that a profile can be sent back as it came."""
        if isinstance(body, dict):
            read_only = Profile.model_fields.keys() - cls.model_fields.keys()
            return {name: value for name, value in body.items() if name not in read_only}
        return body


class Profile(BaseModel):
    """A profile as only its owner sees it."""

    user_id: Id
    name: str
    birth_date: date
    gender: str
    bio: str
    interests: list[str]
    attributes: Attributes
    photos: list[Photo]
    location: Location
    preferences: OwnPreferences
    paused: bool
    held: list[str] = Field(description="The texts, such as `bio`, that await a moderator.")
    held_photos: list[Photo] = Field(description="Nobody else sees these yet.")
