"""Load from wrk, which replays requests prepared here and so spends little of the machine."""

import json
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

SCRIPT = Path(__file__).with_name("replay.lua")


class Load(NamedTuple):
    requests: int
    seconds: float
    failures: int  # replies of 400 and above, socket errors and timeouts
    p50_ms: float
    p99_ms: float

    @property
    def rate(self) -> float:
        return self.requests / self.seconds


def request(method: str, path: str, token: str, body: Any = None) -> bytes:
    """One HTTP request as it goes on the wire; `body` is sent as JSON."""
    head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
    if body is None:
        return f"{head}\r\n".encode()
    content = msgspec.json.encode(body)
    head += f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    return head.encode() + content


def wrk(
    url: str, requests: Iterable[bytes], seconds: int, connections: int = 128, rate: float = 0
) -> Load:
    """Send the requests in order, round and round: flat out, or `rate` a second at random."""
    with tempfile.NamedTemporaryFile(prefix="matchdeck-requests-") as file:
        file.writelines(b"%d\n%b" % (len(each), each) for each in requests)
        file.flush()
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=10s", f"-s{SCRIPT}"]
        report = subprocess.check_output(["wrk", *options, url, "--", file.name, str(rate)])
    return Load(*json.loads(report.splitlines()[-1]))
