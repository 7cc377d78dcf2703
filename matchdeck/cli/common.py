"""What commands share."""

from typing import TYPE_CHECKING

from infra.errors import MatchdeckError

if TYPE_CHECKING:
    from infra.settings import Settings
    from infra.store.postgres import Connection


def ready_settings() -> "Settings":
    """The environment's settings, with the embedded stack started if it is needed."""
    from infra.app.file import read_app_file
    from infra.local import stack
    from infra.settings import load_settings

    settings = load_settings()
    if settings.app:
        read_app_file(settings.app)  # for its mistakes, before anything starts
    return stack.up(settings)


def connected() -> "Connection":
    from infra.store.postgres import connect

    return connect(ready_settings())


def check_subjects(*subjects: str) -> None:
    from serving.auth.subjects import MAX_SUBJECT, is_subject

    if not all(map(is_subject, subjects)):
        raise MatchdeckError(f"Give subjects of 1 to {MAX_SUBJECT} printable characters.")
