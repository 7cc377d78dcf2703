"""The types of attribute, each with the values and the filters that it allows.

Values and filters are plain JSON, the same in a request, in a reply and in Postgres. A check
returns the form to store, or None for a blank, and its ValueError says what is allowed.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from features.traits import DECIMALS, LARGEST_NUMBER
from infra.text import one_line, paragraphs

Schema = dict[str, Any]  # of JSON
AUDIENCES = ("nobody", "matches", "everyone")  # each includes the one before


class Table(BaseModel):
    """A table of the file."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


def _fit_to_show(label: str) -> str:
    if one_line(label) != label:
        raise ValueError("must be one line of visible text, with no space around it")
    return label


def _without_repeats(options: list[str]) -> list[str]:
    if len(set(options)) < len(options):
        raise ValueError("lists an option twice")
    return options


Label = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_fit_to_show)]
Bound = Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]


class _Attribute(Table):
    set_by: Literal["person", "admin"] = "person"
    shown_to: Literal["everyone", "matches", "nobody"] = "everyone"
    filter: bool = False

    @model_validator(mode="after")
    def _a_filter_reveals_nothing(self) -> Self:
        if self.filter and self.shown_to != "everyone":
            raise ValueError('a filter would reveal it, so it needs shown_to = "everyone"')
        return self

    def check(self, value: Any, held: Any = None) -> Any:
        """`held` is the person's present value, whose retired options they may keep."""
        raise NotImplementedError

    def check_filter(self, wanted: Any, held: Any = None) -> Any:
        return self.check(wanted, held)

    def value_schema(self) -> Schema:
        raise NotImplementedError

    def filter_schema(self) -> Schema:
        return self.value_schema()


class Number(_Attribute):
    type: Literal["number"]
    min: Bound = -LARGEST_NUMBER
    max: Bound = LARGEST_NUMBER

    @model_validator(mode="after")
    def _ends_are_in_order(self) -> Self:
        if self.min >= self.max:
            raise ValueError("min must be below max")
        return self

    def check(self, value: Any, held: Any = None) -> int | float:
        if type(value) not in (int, float) or not self.min <= value <= self.max:
            raise ValueError(f"must be a number from {self.min:.13g} to {self.max:.13g}")
        rounded = round(value, DECIMALS)
        return int(rounded) if rounded == int(rounded) else rounded

    def check_filter(self, wanted: Any, held: Any = None) -> dict[str, float] | None:
        if not isinstance(wanted, dict) or not wanted.keys() <= {"min", "max"}:
            raise ValueError("must be an object with min, max or both")
        ends = {end: self.check(value) for end, value in wanted.items() if value is not None}
        if ends.get("min", self.min) > ends.get("max", self.max):
            raise ValueError("cannot have min above max")
        return ends or None

    def value_schema(self) -> Schema:
        return {"type": "number", "minimum": self.min, "maximum": self.max}

    def filter_schema(self) -> Schema:
        ends = {"min": self.value_schema(), "max": self.value_schema()}
        return {"type": "object", "properties": ends, "additionalProperties": False}


class _WithOptions(_Attribute):
    options: Annotated[
        list[Label], Field(min_length=1, max_length=500), AfterValidator(_without_repeats)
    ]

    def check_filter(self, wanted: Any, held: Any = None) -> list[str] | None:
        if not isinstance(wanted, list) or not self._are_options(wanted, held or []):
            raise ValueError(f"must be a list of any of {', '.join(self.options)}")
        return list(dict.fromkeys(wanted)) or None

    def filter_schema(self) -> Schema:
        return {"type": "array", "items": {"type": "string", "enum": self.options}}

    def _are_options(self, values: Sequence[Any], held: Sequence[str]) -> bool:
        return all(value in self.options or value in held for value in values)


class Choice(_WithOptions):
    type: Literal["choice"]

    def check(self, value: Any, held: Any = None) -> str:
        if not self._are_options([value], [held] if held else []):
            raise ValueError(f"must be one of {', '.join(self.options)}")
        return value

    def value_schema(self) -> Schema:
        return {"type": "string", "enum": self.options}


class Choices(_WithOptions):
    type: Literal["choices"]

    def check(self, value: Any, held: Any = None) -> list[str] | None:
        return self.check_filter(value, held)

    def value_schema(self) -> Schema:
        return self.filter_schema()


class Flag(_Attribute):
    type: Literal["flag"]

    def check(self, value: Any, held: Any = None) -> bool:
        if not isinstance(value, bool):
            raise ValueError("must be true or false")
        return value

    def value_schema(self) -> Schema:
        return {"type": "boolean"}


class Text(_Attribute):
    type: Literal["text"]
    max: int = Field(default=300, ge=1, le=4000)  # code points

    @model_validator(mode="after")
    def _has_no_filter(self) -> Self:
        if self.filter:
            raise ValueError("a text cannot have a filter")
        return self

    def check(self, value: Any, held: Any = None) -> str | None:
        if not isinstance(value, str) or len(value) > self.max:
            raise ValueError(f"must be a text of at most {self.max} characters")
        return paragraphs(value) or None

    def value_schema(self) -> Schema:
        return {"type": "string", "maxLength": self.max}


Attribute = Annotated[Number | Choice | Choices | Flag | Text, Field(discriminator="type")]
