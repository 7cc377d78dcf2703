"""An app's own attributes and filters in requests and replies, and in the OpenAPI document."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypeAliasType

from features.vocabulary import Gender
from infra.app.attributes import Schema
from infra.app.file import AppFile
from serving.core.problems import Invalid

# Pydantic lets anything through: `infra.app.values` checks it against the file in force, and
# `schemas` describes it under these names.
_Name = Annotated[str, Field(max_length=100)]
GenderIn = TypeAliasType("GenderIn", _Name)
AttributesIn = TypeAliasType("AttributesIn", dict[_Name, Any])
AdminAttributes = TypeAliasType("AdminAttributes", dict[_Name, Any])
FiltersIn = TypeAliasType("FiltersIn", dict[_Name, Any])
Attributes = TypeAliasType("Attributes", dict[str, Any])
Filters = TypeAliasType("Filters", dict[str, Any])


@contextmanager
def refusing(prefix: str) -> Iterator[None]:
    """Turn the ValueError of a check into a 422 that names the field."""
    try:
        yield
    except ValueError as error:
        raise Invalid(f"{prefix}{error}") from None


def schemas(file: AppFile) -> dict[str, Schema]:
    """Replies list no options or limits, so that a client outlives an edit of the file."""
    declared = file.attributes
    values = {name: each.value_schema() for name, each in declared.items()}
    filters = {name: each.filter_schema() for name, each in declared.items() if each.filter}
    own = {name: values[name] for name in declared if declared[name].set_by == "person"}
    clearable = {name: {"anyOf": [values[name], {"type": "null"}]} for name in values.keys() - own}
    return {
        "GenderIn": {"type": "string", "enum": [*Gender.__members__, *file.genders]},
        "AttributesIn": _closed(own, "What is left out is blank."),
        "AdminAttributes": _closed(dict(sorted(clearable.items())), "Null makes one blank."),
        "FiltersIn": _closed(filters, "A list means any of. A blank passes no filter."),
        "Attributes": _types_alone({"type": "object", "properties": values}),
        "Filters": _types_alone({"type": "object", "properties": filters}),
    }


def _closed(properties: Mapping[str, Schema], description: str) -> Schema:
    return {
        "type": "object",
        "description": description,
        "properties": properties,
        "additionalProperties": False,
    }


def _types_alone(schema: Schema) -> Schema:
    bare = {"type": schema["type"]}
    if "items" in schema:
        bare["items"] = _types_alone(schema["items"])
    if "properties" in schema:
        bare["properties"] = {name: _types_alone(s) for name, s in schema["properties"].items()}
    return bare
