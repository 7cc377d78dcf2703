"""What commands share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from infra.settings import Settings


def ready_settings() -> "Settings":
    """The environment's settings, with the embedded stack started if it is needed."""
    from infra.local import stack
    from infra.settings import load_settings

    return stack.up(load_settings())
