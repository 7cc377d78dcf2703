"""Progress bars, on standard error and only when that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs. It yields a function that takes the amount done so far."""
    columns = *Progress.get_default_columns()[:-1], TimeElapsedColumn()
    console, hidden = Console(stderr=True, markup=False), not sys.stderr.isatty()
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=hidden
    ) as bars:
        bar = bars.add_task(description, total=total)
        yield lambda done: bars.update(bar, completed=done)
