"""Waiting for a condition, never for a time."""

import time


def eventually(check, seconds=10):
    """Wait until `check()` is true, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(0.01)
    return result
