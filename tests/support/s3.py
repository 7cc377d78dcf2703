"""A real S3-compatible server (SeaweedFS) on loopback.

Give a client the endpoint and the keys, always: one that lacks keys goes looking for a cloud's
metadata service.
"""

import json
import secrets
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import obstore
from obstore.exceptions import BaseError
from obstore.store import S3Store

from infra.local.programs import install
from tests.support.waiting import eventually


@dataclass(frozen=True)
class S3:
    endpoint: str
    access_key: str
    secret_key: str
    bucket: str = "matchdeck"
    region: str = "us-east-1"

    @property
    def environment(self):
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": self.access_key,
            "AWS_SECRET_ACCESS_KEY": self.secret_key,
            "AWS_REGION": self.region,
        }

    def store(self, prefix=None):
        return S3Store(
            self.bucket,
            prefix=prefix,
            endpoint=self.endpoint,
            access_key_id=self.access_key,
            secret_access_key=self.secret_key,
            region=self.region,
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )


def _free_ports(count):
    with ExitStack() as held:
        probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def _takes_writes(s3):
    try:
        obstore.put(s3.store(), "ready", b"x" * 4096)  # an admin's first write makes the bucket
        obstore.delete(s3.store(), "ready")
    except (BaseError, OSError):
        return False
    return True


@contextmanager
def s3_server(folder):
    """Yields an `S3` whose bucket exists and is empty. Its data and log are in `folder`."""
    parts = ("s3", "master", "volume", "filer")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    s3 = S3(f"http://127.0.0.1:{ports['s3.port']}", secrets.token_hex(8), secrets.token_hex(16))
    keys = {"accessKey": s3.access_key, "secretKey": s3.secret_key}
    identity = {"name": "tests", "credentials": [keys], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    options = ports | {
        "ip": "127.0.0.1",
        "dir": ".",
        "s3": "true",
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
        "master.telemetry": "false",
        "master.raftHashicorp": "true",  # elects itself sooner
        "master.electionTimeout": "200ms",
        "master.heartbeatInterval": "100ms",
        "master.volumeSizeLimitMB": 512,
        "volume.max": 64,
        "volume.minFreeSpace": 0,
    }
    command = [install("seaweedfs") / "bin" / "weed", "server"]
    command += [f"-{name}={value}" for name, value in options.items()]
    with (folder / "log").open("wb") as log:
        server = subprocess.Popen(command, cwd=folder, env={}, stdout=log, stderr=log)
    try:
        eventually(lambda: server.poll() is not None or _takes_writes(s3), 120)
        assert server.poll() is None, (folder / "log").read_text()[-2000:]
        yield s3
    finally:
        server.kill()
        server.wait()
