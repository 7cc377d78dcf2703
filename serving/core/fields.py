"""Field types that requests and replies share."""

from typing import Annotated

from pydantic import AfterValidator, Field, PlainSerializer, WithJsonSchema

LAST_ID = 2**63 - 1  # the largest bigint

Id = Annotated[
    int,
    Field(ge=1, le=LAST_ID),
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
