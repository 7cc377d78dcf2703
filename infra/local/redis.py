"""The embedded Redis."""

import signal
import subprocess

import redis

from infra.local.server import Server


class Redis(Server):
    name = "redis"
    stop_signal = signal.SIGTERM  # saves a snapshot, then exits
    abort_signal = signal.SIGKILL

    @property
    def url(self) -> str:
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def answers(self) -> bool:
        try:
            with redis.Redis.from_url(self.url, socket_timeout=2) as client:
                return bool(client.ping())
        except redis.RedisError as error:
            if isinstance(error, redis.AuthenticationError) or "max number" in str(error):
                raise self.refusal(error) from None
            return False

    def options(self) -> dict[str, object]:
        return {
            "bind": "127.0.0.1",
            "port": self.port,
            "requirepass": self.password,
            "save": "900 1",
            "rdbcompression": "no",  # decks are random ids
            "stop-writes-on-bgsave-error": "no",  # all of it can be rebuilt
            "shutdown-on-sigterm": "force",  # even if a full disk keeps it from saving
        }

    def launch(self) -> subprocess.Popen[bytes]:
        """Its options go in on standard input, whole, before it starts.

        A command line would show the password. A file's path is read as a pattern, and if that
        matches nothing, Redis listens on every interface with no password.
        """
        config = "".join(f"{name} {value}\n" for name, value in self.options().items())
        return self.spawn([self.program("redis-server"), "-"], self.folder, stdin=config)
