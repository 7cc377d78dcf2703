"""Structured logs on stderr, for our own lines and for those of libraries.

Log with `logging.getLogger(__name__)`. Whatever `structlog.contextvars` has bound, such as
`request_id`, joins every line.
"""

import logging
import re
import sys

import structlog
from structlog.typing import EventDict, Processor

from infra.settings import Settings

# Below warnings, these log whole URLs and addresses; a push URL holds a device token.
QUIET = ("httpx", "httpcore", "py4j", "uvicorn.error")
OURS = ("infra", "matchdeck", "serving", "spark_jobs")
SECRETS = re.compile(
    r"(?<=://)[^/\s:@]*:[^/\s]*(?=@)"  # user:password in a URL
    r"|\beyJ[\w-]+\.[\w-]+\.[\w-]*"  # a JWT
    r"|(?<=^DETAIL:  ).*",  # Postgres quotes the offending row, which can span lines
    re.MULTILINE | re.DOTALL,
)


def configure_logging(settings: Settings) -> None:
    """Call it once in each process. Writes JSON lines, or readable ones to a terminal."""
    context: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(foreign_pre_chain=context, processors=_rendering())
    )
    # Libraries never go below info, where they would log headers, frames and queries' values.
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(handlers=[handler], level=max(level, logging.INFO), force=True)
    for name in OURS:
        logging.getLogger(name).setLevel(level)
    for name in QUIET:
        logging.getLogger(name).setLevel(logging.WARNING)


def _rendering() -> list[Processor]:
    readable = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    return [
        structlog.stdlib.ProcessorFormatter.remove_processors_meta,
        structlog.processors.format_exc_info,  # as text, without the frames' local variables
        _redact,
        readable if sys.stderr.isatty() else structlog.processors.JSONRenderer(),
    ]


def _redact(_logger: object, _level: str, line: EventDict) -> EventDict:
    """The last defence, for the text of errors that we did not write."""
    return {
        key: SECRETS.sub("[redacted]", value) if isinstance(value, str) else value
        for key, value in line.items()
    }
