"""Warnings that every request could cause, and that would flood the log if each did."""

import logging

from cachetools import TTLCache

SECONDS = 60
MOST = 100  # different warnings in that time


class Seldom:
    """Logs each different warning once a minute."""

    def __init__(self, log: logging.Logger) -> None:
        self._log = log
        self._said: TTLCache[tuple[str, ...], bool] = TTLCache(MOST, SECONDS)

    def warning(self, *message: str) -> None:
        if message not in self._said and len(self._said) < MOST:
            self._said[message] = True
            self._log.warning(*message)
