"""The command that signs tokens."""

from datetime import timedelta
from typing import Annotated

import typer

from matchdeck.cli.common import check_subjects

app = typer.Typer()


@app.command()
def token(
    subjects: Annotated[list[str], typer.Argument(help="People's ids at your identity provider.")],
    admin: Annotated[bool, typer.Option("--admin", help="Allow the /admin routes.")] = False,
    hours: Annotated[int, typer.Option(min=1, max=24 * 366, help="How long they last.")] = 24,
) -> None:
    """Print one bearer token a line, signed with this installation's key."""
    from infra.settings import load_settings
    from serving.auth import tokens

    check_subjects(*subjects)
    settings = load_settings()
    for subject in subjects:
        typer.echo(tokens.issue(settings, subject, admin=admin, lifetime=timedelta(hours=hours)))
