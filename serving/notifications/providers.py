"""Which push providers this installation has keys for."""

from collections.abc import Callable
from functools import partial

from infra.settings import Settings
from serving.notifications.apns import Apns
from serving.notifications.fcm import Fcm
from serving.notifications.push import Provider


def configured(settings: Settings) -> dict[str, Callable[[], Provider]]:
    """How to open a client, by platform."""
    providers: dict[str, Callable[[], Provider]] = {}
    if settings.apns_key_file:
        providers["apns"] = partial(Apns, settings, settings.apns_key_file)
    if settings.fcm_credentials_file:
        providers["fcm"] = partial(Fcm, settings, settings.fcm_credentials_file)
    return providers
