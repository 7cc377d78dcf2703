"""`matchdeck status`."""

from collections.abc import Iterator
from typing import Any

import typer

from infra.errors import MatchdeckError
from matchdeck.cli.output import AsJson, in_words, print_json

app = typer.Typer()


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show health, counts, the model and the last batch runs.

    It starts nothing, and exits with 1 if a store is not ready.
    With --json, the URLs of embedded stores hold their passwords.
    """
    from infra.settings import load_settings
    from matchdeck.status.health import OK, report

    found = report(load_settings())
    if as_json:
        print_json(found)
    else:
        typer.echo("\n".join(f"{label:<10}{text}" for label, text in _lines(found)))
    for store in ("postgres", "redis"):
        if found[store] != OK:
            raise MatchdeckError(f"{store.title()} is not ready. {found[store]}")


def _lines(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    from matchdeck.status.health import OK, without_password

    yield "Home", found["home"]
    for store in ("postgres", "redis"):
        url = without_password(found[f"{store}_url"] or "")
        yield store.title(), f"{OK if found[store] == OK else 'not ready'}  {url}".strip()
    if "counts" not in found:
        return
    for name, count in found["counts"].items():
        yield name.title(), f"{'about ' * (name in found['estimated'])}{count:,}"
    if (erasures := found["erasures"])["pending"]:
        since = f"{erasures['oldest']:%Y-%m-%d %H:%M %Z}"
        yield "Erasures", f"{erasures['pending']:,} not complete, the oldest since {since}"
    yield "Model", _model(found["model"])
    if found["runs"]:
        yield "\nLast runs", ""
    for run in found["runs"]:
        when = f"{run['started_at']:%Y-%m-%d %H:%M %Z}"
        yield run["job"], f"{run['state']} after {run['seconds']} s, started {when}"
        counts = in_words(run["counts"])
        inputs = ", ".join(f"{table} v{version}" for table, version in run["inputs"].items())
        details = counts, inputs and f"read {inputs}", (run["error"] or "").partition("\n")[0]
        yield from (("", detail) for detail in details if detail)


def _model(model: dict[str, Any] | None) -> str:
    if not model:
        return "none yet: decks come in the simple order"
    text = "the simple order"
    if model["version"]:
        text = f"version {model['version']}, trained {model['trained_at']:%Y-%m-%d %H:%M %Z}"
    if trial := model["experiment"]:
        text += f"; version {trial['version']} is on trial with {trial['share']:.0%} of viewers"
    return text
