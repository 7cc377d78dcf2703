"""The API, put together from its domains."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from infra.settings import Settings
from serving.core.domain import running
from serving.core.problems import handle_problems
from serving.core.services import open_services
from serving.domains import DOMAINS

PREFIX = "/api/v1"


def create_app(settings: Settings, *, worker: bool = True) -> FastAPI:
    """`settings` must hold both store URLs. With `worker`, the worker's loops run here too."""
    loops = [loop for domain in DOMAINS for loop in domain.api_loops]
    if worker:
        loops += [loop for domain in DOMAINS for loop in domain.worker_loops]

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with open_services(settings) as services, running(loops, services):
            app.state.services = services
            yield

    app = FastAPI(title="Matchdeck", version="1", lifespan=lifespan)
    handle_problems(app)
    for domain in DOMAINS:
        for router in domain.routers:
            app.include_router(router, prefix=PREFIX)
    return app
