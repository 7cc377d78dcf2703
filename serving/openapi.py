"""What the OpenAPI document needs beyond what FastAPI finds in the routes."""

from typing import Any

import msgspec
from fastapi import FastAPI

from serving.core.problems import declare_problems
from serving.events.schemas import Event

REFERENCE = "#/components/schemas/{name}"


def complete(app: FastAPI) -> None:
    from_routes = app.openapi

    def document() -> dict[str, Any]:
        return _declare_events(declare_problems(from_routes()))

    app.openapi = document  # type: ignore[method-assign]


def _declare_events(document: dict[str, Any]) -> dict[str, Any]:
    """The route of `/events` refers to `Event`."""
    (event,), frames = msgspec.json.schema_components([Event], ref_template=REFERENCE)
    document["components"]["schemas"] |= frames | {"Event": event}
    return document
