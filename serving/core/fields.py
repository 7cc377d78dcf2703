"""Field types that requests and replies share."""

from typing import Annotated

from pydantic import AfterValidator, Field, PlainSerializer, WithJsonSchema

Id = Annotated[
    int,
    Field(ge=1, lt=2**63),
    PlainSerializer(str, when_used="json"),
    WithJsonSchema({"type": "string", "pattern": "^[1-8][0-9]{18}$"}),
]
"""A person's or a match's id. It travels as a string, which JavaScript cannot round."""


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold NUL")
    return text


# Pydantic itself refuses lone surrogates in a string that has a length limit.
Storable = AfterValidator(_storable)
"""For users' text: `Annotated[str, Field(max_length=...), Storable]`."""
