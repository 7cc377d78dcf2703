"""The embedded Postgres."""

import os
import pwd
import shutil
import signal
import subprocess
from pathlib import Path

import psycopg

from infra.errors import MatchdeckError
from infra.local.files import private_folder
from infra.local.server import Server

OPTIONS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "max_connections": "200",
    "shared_buffers": "1GB",
    "work_mem": "32MB",
    "maintenance_work_mem": "256MB",
    "max_wal_size": "4GB",
    "random_page_cost": "1.1",
    "jit": "off",
    "timezone": "UTC",
    "log_error_verbosity": "terse",  # an error's detail can quote a person's row
}
INITDB_OPTIONS = ("--username=matchdeck", "--encoding=UTF8", "--no-locale", "--auth=reject")
# Said outright, or PGSSLMODE and its kin, set in the shell for another server, would apply.
PLAIN = "sslmode=disable&gssencmode=disable&channel_binding=disable"
ACCESS = "host all,replication matchdeck 127.0.0.1/32 scram-sha-256\n"
REFUSALS = ("too many clients", "password authentication failed")


class Postgres(Server):
    name = "postgres"
    stop_signal = signal.SIGINT  # "fast shutdown": disconnect clients, checkpoint, exit
    abort_signal = signal.SIGQUIT  # with no checkpoint: the next start recovers from the log

    @property
    def url(self) -> str:
        place = f"127.0.0.1:{self.port}/postgres"
        return f"postgresql://matchdeck:{self.password}@{place}?{PLAIN}"

    @property
    def data(self) -> Path:
        return self.folder / "data"

    def answers(self) -> bool:
        try:
            psycopg.connect(self.url, connect_timeout=2).close()
        except psycopg.OperationalError as error:
            if any(words in str(error) for words in REFUSALS):
                raise self.refusal(error) from None
            return False
        return True

    def launch(self) -> subprocess.Popen[bytes]:
        data = self.data
        if not data.exists():
            self._create(data)
        options = [f"--{key}={value}" for key, value in OPTIONS.items()]
        # A killed server's pid may now be a zombie's or a stranger's. Postgres overlooks a pid
        # named this way, and still refuses to start while anything uses its shared memory.
        lock = data / "postmaster.pid"
        dead = lock.read_text().partition("\n")[0] if lock.exists() else ""
        return self.run("postgres", data, f"--port={self.port}", *options, PG_GRANDPARENT_PID=dead)

    def run(
        self, program: str, data: Path, *arguments: str, stdin: str = "", **env: str
    ) -> subprocess.Popen[bytes]:
        """Start one of Postgres's programs on a data folder.

        They refuse to run as root, so root hands the folder to `nobody`. That user may not be
        able to walk down to it, but can reach it as the working folder that it inherits.
        """
        command: list[str | Path] = [self.program(program), *arguments]
        if os.geteuid() != 0:
            return self.spawn(command, data, None, stdin, PGDATA=str(data), **env)
        nobody = pwd.getpwnam("nobody")
        user = nobody.pw_uid, nobody.pw_gid
        if data.stat().st_uid != nobody.pw_uid:  # new, or restored from a copy
            for path in (*data.rglob("*"), data):
                os.chown(path, *user, follow_symlinks=False)
        return self.spawn(command, data, user, stdin, PGDATA="/proc/self/cwd", **env)

    def _create(self, data: Path) -> None:
        """Build the cluster beside its final place, so that an interrupted start leaves none."""
        draft = self.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        private_folder(draft)
        initdb = self.run("initdb", draft, *INITDB_OPTIONS)
        initdb.wait()
        # The password goes in on standard input, where no other user can see it.
        password = f"ALTER ROLE matchdeck PASSWORD '{self.password}'\n"
        single_user = "--single", "--exit_on_error=on", "postgres"
        if initdb.returncode or self.run("postgres", draft, *single_user, stdin=password).wait():
            raise MatchdeckError(f"Cannot create the embedded Postgres. {self.where_to_look()}")
        (draft / "pg_hba.conf").write_text(ACCESS)  # the file exists, so its owner stays
        draft.rename(data)
