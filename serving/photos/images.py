"""From an upload to the files that we keep. Any number of threads may call these at once."""

import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from infra.store.photos import Size
from serving.core.problems import Problem
from serving.photos import decoder

FORMATS = tuple(decoder.MAX_MEGAPIXELS)
MAX_BYTES = 20 * 2**20
LONGEST_SIDE: dict[Size, int] = {"card": 1440, "thumbnail": 320}

_idle_decoders: list[subprocess.Popen[bytes]] = []


class PhotoTooLarge(Problem):
    """A photo has at most 20 MiB, and 65 million pixels: 50 for PNG or HEIC, 25 AVIF, 13 WebP."""

    status, code = 413, "photo_too_large"


class UnreadablePhoto(Problem):
    """Send a whole JPEG, PNG, WebP, HEIC or AVIF image. If this is one, send it smaller."""

    status, code = 422, "unreadable_photo"


def render(upload: bytes) -> dict[Size, bytes]:
    """Every size, upright and in sRGB. It takes a while, so call it in a thread."""
    return dict(zip(LONGEST_SIDE, _decode(upload, list(LONGEST_SIDE.values())), strict=True))


def check(upload: bytes) -> None:
    """Raise what `render` would, at less cost."""
    _decode(upload, [64])


def _decode(upload: bytes, sides: Sequence[int]) -> list[bytes]:
    if len(upload) > MAX_BYTES:
        raise PhotoTooLarge
    process = _take_decoder()
    assert process.stdin and process.stdout
    try:
        pickle.dump((upload, sides), process.stdin)
        process.stdin.flush()
        answer = pickle.load(process.stdout)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):  # it ran into its cap, or crashed
        answer = "unreadable"
    if isinstance(answer, list):
        _idle_decoders.append(process)
        return answer
    process.communicate()  # ends it, since a library that failed may not have freed its memory
    raise PhotoTooLarge if answer == "too large" else UnreadablePhoto


def _take_decoder() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (process := _idle_decoders.pop()).poll() is not None:
            pass
        return process
    return subprocess.Popen(
        [sys.executable, "-P", "-W", "ignore", decoder.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # so that Ctrl-C lets the uploads in flight finish
    )
