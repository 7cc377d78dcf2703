"""A pytest plugin: with `-p tests.support.oldest`, tests run on the oldest stores allowed."""

import stat
import tempfile

from infra.local import stack
from infra.local.postgres import Postgres
from infra.local.redis import Redis
from infra.store.fitness import OLDEST_POSTGRES, OLDEST_REDIS


class OldestPostgres(Postgres):
    packages = (f"postgresql {OLDEST_POSTGRES}.*",)

    def launch(self):
        """Under root it runs as `nobody`, and so old a version must walk to its data."""
        for folder in (self.folder, *self.folder.parents):
            if folder.parent.is_relative_to(tempfile.gettempdir()):
                folder.chmod(folder.stat().st_mode | stat.S_IXOTH)
        return super().launch()


class OldestRedis(Redis):
    packages = (f"redis-server {OLDEST_REDIS}.0.*",)


def pytest_configure():
    stack.Postgres, stack.Redis = OldestPostgres, OldestRedis
