import json
import logging

import pytest
import structlog

from infra.logs import configure_logging
from infra.settings import Settings
from serving.auth import tokens

log = logging.getLogger("serving.swipes")


@pytest.fixture
def lines(capsys, monkeypatch):
    """Call it to start logging, and again for what was written."""
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)

    def read():
        configure_logging(Settings())
        return [json.loads(line) for line in capsys.readouterr().err.splitlines()]

    return read


def test_our_lines_and_a_librarys_carry_the_request_id(lines):
    lines()
    with structlog.contextvars.bound_contextvars(request_id="r-1"):
        log.info("swiped")
        logging.getLogger("psycopg.pool").warning("lost %s", "one\nconnection")
        log.debug("too small a matter")
        logging.getLogger("httpx").info("POST /3/device/abc")
    assert [(line["event"], line["level"], line["request_id"]) for line in lines()] == [
        ("swiped", "info", "r-1"),
        ("lost one\nconnection", "warning", "r-1"),
    ]


def test_an_errors_text_loses_passwords_tokens_and_rows(lines, tmp_path):
    lines()
    token = tokens.issue(Settings(home=tmp_path), "ann")
    text = f"redis://:hunter2@db:1 refused {token}\nDETAIL:  Row (a bio\nof two lines)"
    try:
        raise ValueError(text)
    except ValueError:
        log.exception("failed")
    [line] = lines()
    assert line["exception"].endswith(
        "ValueError: redis://[redacted]@db:1 refused [redacted]\nDETAIL:  [redacted]"
    )
