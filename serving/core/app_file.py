"""The app file that this process follows."""

from infra.app.file import AppFile, read_app_file
from serving.core.services import Services


class InForce:
    def __init__(self, services: Services) -> None:
        path = services.settings.app
        self.file = read_app_file(path) if path else AppFile()


def app_file(services: Services) -> AppFile:
    """It can change while the process runs, so keep nothing that is made from it."""
    return services.shared(InForce).file
