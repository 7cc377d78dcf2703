"""Running the API or the worker under uvicorn, in one process or several."""

import gc
import os
import resource
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from infra.errors import MatchdeckError
from infra.logs import configure_logging
from infra.settings import Settings
from serving.app import create_app
from serving.core.app_file import adopt_at_start
from serving.core.metrics import SHARED_FOLDER

UVICORN_OPTIONS: dict[str, Any] = {
    "loop": "uvloop",
    "http": "httptools",
    "ws": "websockets-sansio",
    "ws_per_message_deflate": False,  # its buffers outweigh all else that an idle socket holds
    "ws_max_size": 32 * 1024,
    "log_config": None,
    "access_log": False,  # a query string can hold a position
    "proxy_headers": False,  # nothing here uses the client's address
    "server_header": False,
    "timeout_keep_alive": 75,  # longer than a load balancer's, so that it closes first
    "timeout_graceful_shutdown": 10,
    "timeout_worker_healthcheck": 30,
}

# At the collector's default of 700, requests in flight would be scanned again and again.
YOUNG_OBJECTS = 20_000

UNREAD_SECONDS = 20  # a client that takes none of what waits for it is cut off after this

Extension = Callable[[FastAPI], None]


def run(
    settings: Settings,
    host: str,
    port: int,
    *,
    workers: int = 1,
    api: bool = True,
    worker: bool = True,
    extend: Extension | None = None,
    announce: Callable[[str], None] = print,
) -> None:
    """Serve until SIGINT or SIGTERM, then finish the requests in flight.

    `extend` may add routes to the app; with several `workers` it has to be picklable.
    `announce` gets the server's URL once connections to it are taken. Port 0 is any free one.
    """
    _allow_many_sockets()
    create = partial(create_app, settings, api=api, worker=worker, adopted=adopt_at_start(settings))
    factory = partial(_build, settings, create, extend)
    config = uvicorn.Config(factory, factory=True, workers=workers, **UVICORN_OPTIONS)
    with _listen(host, port, config.backlog) as listener, suppress(KeyboardInterrupt):
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        if workers == 1:
            uvicorn.Server(config).run([listener])
        else:
            with tempfile.TemporaryDirectory(prefix="matchdeck-metrics-") as folder:
                os.environ[SHARED_FOLDER] = folder
                configure_logging(settings)
                Multiprocess(config, [listener]).run()


def _build(settings: Settings, create: Callable[[], FastAPI], extend: Extension | None) -> FastAPI:
    configure_logging(settings)
    app = create()
    if extend:
        extend(app)
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    return app


def _listen(host: str, port: int, backlog: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=backlog)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise MatchdeckError(
            f"Cannot listen on {host}:{port} ({cause}). Choose another --host or --port."
        ) from error
    # Closing a connection waits until its last bytes are sent, which is never if nobody reads.
    if sys.platform == "linux":
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNREAD_SECONDS * 1000)
    return listener


def _allow_many_sockets() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS reports no hard limit, and then refuses that
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
