"""The embedded Redis."""

import signal
import subprocess

import redis

from infra.local.programs import SERVERS, install
from infra.local.server import Server


class Redis(Server):
    name = "redis"
    stop_signal = signal.SIGTERM  # saves a snapshot, then exits

    @property
    def url(self) -> str:
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def answers(self) -> bool:
        try:
            with redis.Redis.from_url(self.url, socket_timeout=2) as client:
                return bool(client.ping())
        except redis.RedisError:
            return False

    def options(self) -> dict[str, object]:
        return {
            "bind": "127.0.0.1",
            "port": self.port,
            "requirepass": self.password,
            "save": "900 1",
            "rdbcompression": "no",  # decks are random ids
            "stop-writes-on-bgsave-error": "no",  # all of it can be rebuilt
        }

    def launch(self) -> subprocess.Popen[bytes]:
        config = self.folder / "redis.conf"  # a file keeps the password off the command line
        config.touch(mode=0o600)
        config.write_text("".join(f"{name} {value}\n" for name, value in self.options().items()))
        return self.spawn([install(*SERVERS) / "bin" / "redis-server", config], self.folder)
