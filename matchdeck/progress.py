"""Progress on standard error: a bar on a terminal, and elsewhere a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress, TimeElapsedColumn

SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs. It yields a function that takes the amount done so far."""
    columns = *Progress.get_default_columns()[:-1], TimeElapsedColumn()
    console, is_logged = Console(stderr=True, markup=False), not sys.stderr.isatty()
    last_line = time.monotonic()

    def show(done: float) -> None:
        nonlocal last_line
        bars.update(bar, completed=done)
        if is_logged and total and time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            print(f"{description}: {done / total:.0%}", file=sys.stderr, flush=True)
            last_line = time.monotonic()

    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=is_logged
    ) as bars:
        bar = bars.add_task(escape(description), total=total)
        yield show
