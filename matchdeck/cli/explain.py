"""The command that says why a card is, or is not, in a deck."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from matchdeck.cli.common import check_subjects, ready_settings
from matchdeck.cli.output import print_json

app = typer.Typer()

SHOWN_DRIVERS = 10


@app.command()
def explain(
    viewer: Annotated[str, typer.Argument(help="The subject of the person who swipes.")],
    candidate: Annotated[str, typer.Argument(help="The subject of the person on the card.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with every feature.")
    ] = False,
) -> None:
    """Say which filter removes a candidate from a deck, or their score and what drives it."""
    import asyncio

    from serving.core.services import open_services
    from serving.decks.explain import explain

    check_subjects(viewer, candidate)
    settings = ready_settings()

    async def run() -> dict[str, Any]:
        async with open_services(settings) as services:
            return await explain(services, viewer, candidate)

    found = asyncio.run(run())
    if as_json:
        print_json(found)
    else:
        typer.echo("\n".join(_lines(**found)))


def _lines(removed_by: dict[str, str], score: dict[str, Any] | None) -> Iterator[str]:
    for rule, facts in removed_by.items():
        yield f"Removed by the {rule} filter: {facts}."
    if score is None:
        return
    version, like, back = score["model_version"], score["like"], score["liked_back"]
    ranker = f"model version {version}" if version else "the simple order"
    yield f"Eligible. Score {like * back:.4f} by {ranker} (arm {score['arm']}):"
    yield f"  the viewer likes the candidate  {like:.4f}"
    yield f"  the candidate likes the viewer  {back:.4f}" + " (already)" * score["likes_the_viewer"]
    demand = "unknown" if score["demand"] is None else f"{score['demand']:.3g}"
    yield f"The candidate's boost is {score['boost']:g}, and their demand {demand}."
    place = f"Card {score['place']} of the stored deck (source: {score['source']})."
    yield place if score["place"] else "Not in the stored deck; a later one may draw them."
    yield ""
    yield "What drives the viewer's like" + (", in log-odds:" if version else ":")
    for driver in score["drivers"][:SHOWN_DRIVERS]:
        value = "missing" if driver["value"] is None else f"{driver['value']:.4g}"
        effect = "" if driver["effect"] is None else f"{driver['effect']:+.3f}  "
        yield f"  {effect}{driver['feature']} = {value}"
