"""The command that signs tokens."""

from datetime import timedelta
from typing import Annotated

import typer

from infra.errors import MatchdeckError

app = typer.Typer()


@app.command()
def token(
    subjects: Annotated[list[str], typer.Argument(help="People's ids at your identity provider.")],
    admin: Annotated[bool, typer.Option("--admin", help="Allow the /admin routes.")] = False,
    hours: Annotated[int, typer.Option(min=1, max=24 * 366, help="How long they last.")] = 24,
) -> None:
    """Print one bearer token a line, signed with this installation's key."""
    from infra import tokens
    from infra.profile_rules import MAX_SUBJECT, is_subject
    from infra.settings import load_settings

    if not all(map(is_subject, subjects)):
        raise MatchdeckError(f"Give subjects of 1 to {MAX_SUBJECT} printable characters.")
    settings = load_settings()
    for subject in subjects:
        typer.echo(tokens.issue(settings, subject, admin=admin, lifetime=timedelta(hours=hours)))
