"""The app file that this process follows: the one in force, even through a rolling restart."""

import asyncio
import logging

from infra.app.file import AppFile
from infra.app.store import SQL, adopt
from infra.settings import Settings
from infra.store.postgres import connect
from serving.core.services import Services

log = logging.getLogger(__name__)

CHECK_SECONDS = 2.0


class InForce:
    def __init__(self, services: Services) -> None:
        self.file = AppFile()


def app_file(services: Services) -> AppFile:
    """It can change while the process runs, so keep nothing that is made from it."""
    return services.shared(InForce).file


def adopt_at_start(settings: Settings) -> AppFile:
    with connect(settings) as db:
        return adopt(db, settings)


async def follow_app_file(services: Services) -> None:
    in_force, known = services.shared(InForce), None
    while True:
        (row,) = await services.fetch(SQL["in_force"])
        if row.declared != known:
            known, file = row.declared, AppFile.model_validate_json(row.declared)
            if file != in_force.file:
                log.warning("Another process put its MATCHDECK_APP in force; following it")
            in_force.file = file
        await asyncio.sleep(CHECK_SECONDS)
