"""What the OpenAPI document needs beyond what FastAPI finds in the routes."""

from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec
from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from infra.app.file import AppFile
from serving import lean
from serving.core.problems import declare_problems
from serving.events.schemas import Event
from serving.profiles import attributes

REFERENCE = "#/components/schemas/"
FIRST_TAGS = ("profile", "photos", "deck", "swipes", "matches", "chat", "events")


def complete(app: FastAPI, file: Callable[[], AppFile]) -> None:
    from_routes = app.openapi

    @cache
    def of_every_app() -> dict[str, Any]:
        found = declare_problems(from_routes())
        found["components"]["schemas"] |= _lean_bodies() | _events()
        return found | {"tags": [{"name": tag} for tag in FIRST_TAGS]}

    def document() -> dict[str, Any]:
        found = of_every_app()
        found["components"]["schemas"] |= attributes.schemas(file())  # the file can change
        return found

    app.openapi = document  # type: ignore[method-assign]


def _lean_bodies() -> dict[str, Any]:
    _, schemas = models_json_schema(
        [(model, "validation") for model in lean.BODIES], ref_template=f"{REFERENCE}{{model}}"
    )
    return schemas["$defs"]


def _events() -> dict[str, Any]:
    """The route of `/events` refers to `Event`."""
    (event,), frames = msgspec.json.schema_components([Event], ref_template=f"{REFERENCE}{{name}}")
    return frames | {"Event": event}
