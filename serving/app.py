"""The API and the worker, put together from their domains."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI

from infra.settings import Settings
from serving import health
from serving.core.domain import running
from serving.core.edge import Edge
from serving.core.problems import declare_problems, handle_problems
from serving.core.services import open_services
from serving.domains import DOMAINS

PREFIX = "/api/v1"
UPLOADS = ("/profile/photos",)  # the only routes that take a large body


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return declare_problems(super().openapi())


def create_app(settings: Settings, *, api: bool = True, worker: bool = True) -> FastAPI:
    """`settings` must hold both store URLs. Without `api`, only the health routes are served."""
    loops = [loop for domain in DOMAINS for loop in domain.api_loops if api]
    loops += [loop for domain in DOMAINS for loop in domain.worker_loops if worker]

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with open_services(settings) as services, running(loops, services):
            app.state.services = services
            yield

    app = Api(title="Matchdeck", version="1", lifespan=lifespan, redoc_url=None)
    app.add_middleware(Edge, prefix=PREFIX, uploads=UPLOADS)
    handle_problems(app)
    app.include_router(health.router)
    for router in (router for domain in DOMAINS for router in domain.routers if api):
        app.include_router(router, prefix=PREFIX)
    return app
