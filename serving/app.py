"""The API and the worker, put together from their domains."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from infra.app.file import AppFile, read_app_file
from infra.settings import Settings
from serving import health, lean, openapi
from serving.auth.throttle import Throttle
from serving.core.app_file import InForce, adopt_at_start, app_file, follow_app_file
from serving.core.domain import running
from serving.core.edge import Edge
from serving.core.problems import handle_problems
from serving.core.services import open_services
from serving.domains import DOMAINS

PREFIX = "/api/v1"
UPLOADS = ("/profile/photos",)  # the only routes that take a large body
PROBES = ("/healthz", "/readyz", "/metrics")  # a 429 here would take a healthy process out of use


def create_app(
    settings: Settings, *, api: bool = True, worker: bool = True, adopted: AppFile | None = None
) -> FastAPI:
    """`settings` must hold both store URLs. Without `api`, only the health routes are served.

    The app file is put in force at start, unless the parent of this process has `adopted` it.
    """
    api_loops = [loop for domain in DOMAINS for loop in domain.api_loops if api]
    worker_loops = [loop for domain in DOMAINS for loop in domain.worker_loops if worker]

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        file = adopted or await asyncio.to_thread(adopt_at_start, settings)
        async with open_services(settings, is_timed=True) as services:
            services.shared(InForce).file = file
            async with (
                running([follow_app_file, *api_loops], services),
                running(worker_loops, services, is_background=True),
            ):
                app.state.services = services
                yield

    app = FastAPIOffline(
        title="Matchdeck",
        version="1",
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False},  # a URL can hold a position
    )
    docs = app.routes.copy()  # moved to the end, since routes are tried in order
    app.routes.clear()
    _add_middleware(app, settings)
    handle_problems(app)
    for router in (router for domain in DOMAINS for router in domain.routers if api):
        app.include_router(router, prefix=PREFIX)
    for router in (router for domain in DOMAINS for router in domain.pages if api):
        app.include_router(router)
    app.include_router(health.router)
    app.routes.extend(docs)
    lean.add_shortcuts(app)
    openapi.complete(app, lambda: _file_of(app, settings))
    return app


def _file_of(app: FastAPI, settings: Settings) -> AppFile:
    """Before it starts, an app can only be described by its own file."""
    if services := getattr(app.state, "services", None):
        return app_file(services)
    return read_app_file(settings.app) if settings.app else AppFile()


def _add_middleware(app: FastAPI, settings: Settings) -> None:
    """From the inside out: a page can read every refusal, and every refusal has a request id."""
    app.add_middleware(Throttle, prefix=PREFIX, exempt=PROBES)
    app.add_middleware(Edge, prefix=PREFIX, uploads=UPLOADS)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "X-Request-Id"],
            max_age=7200,
        )
