"""The program that turns an upload into JPEGs which hold its pixels and nothing else.

It runs as a process of its own, under a cap on memory and time. A header can lie about what a file
takes to decode, and then it is this process that dies. It imports nothing of ours, to stay small.
"""

import math
import pickle
import re
import resource
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from io import BytesIO
from typing import Literal

import pillow_heif
from PIL import AvifImagePlugin, Image, ImageCms, ImageFilter, ImageOps

# One thread each, since every thread's stack counts toward the cap.
pillow_heif.register_heif_opener(decode_threads=1)
AvifImagePlugin.DEFAULT_MAX_THREADS = 1

MAX_MEMORY_BYTES = 260 * 2**20
MAX_CPU_SECONDS = 30
# What fits in that memory. Only JPEG can be decoded at a fraction of its size.
MAX_MEGAPIXELS = {"JPEG": 65, "PNG": 50, "HEIF": 50, "AVIF": 25, "WEBP": 13}
MAX_SIDE = 65_535
MAX_JPEG_SCANS = 500  # cameras write about ten, and each costs a pass over every pixel
BAND_PIXELS = 500_000

# From linear light in a wide gamut to linear sRGB, by the gamut's number in ITU-T H.273.
TO_SRGB = {
    9: ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)),
    12: ((1.2249, -0.2249, 0.0), (-0.0421, 1.0421, 0.0), (-0.0196, -0.0786, 1.0983)),  # Display P3
}
GAMUT_TAGS = {"AVIF": rb"colrnclx\0(.)", "PNG": rb"\0\0\0\x04cICP(.)"}  # Pillow reports neither

Refusal = Literal["too large", "unreadable"]


def serve() -> None:
    """Answer each request on standard input, until the process that started this one ends."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower cap is in force
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    with suppress(EOFError):
        while True:
            signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
            pickle.dump(answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.flush()


def answer(upload: bytes, sides: Sequence[int]) -> list[bytes] | Refusal:
    """A JPEG for each longest side, largest first: upright, in sRGB, white where transparent."""
    try:
        image = Image.open(BytesIO(upload), formats=tuple(MAX_MEGAPIXELS))  # reads only the header
        most_pixels = MAX_MEGAPIXELS.get(str(image.format), MAX_MEGAPIXELS["JPEG"]) * 10**6
        if image.width * image.height > most_pixels or max(image.size) > MAX_SIDE:
            return "too large"
        if upload.startswith(b"\xff\xd8") and upload.count(b"\xff\xda") > MAX_JPEG_SCANS:
            return "unreadable"
        small = _reduced(image, upload, sides[0])
        small.info, gamut = image.info, _gamut(image, upload)
        image.close()
        small.thumbnail((sides[0], sides[0]), Image.Resampling.LANCZOS)
        clean = _pixels_of(ImageOps.exif_transpose(small), gamut)
        return [_jpeg(clean, side) for side in sides]
    except (MemoryError, Image.DecompressionBombError):
        return "too large"
    except Exception:  # decoders report broken files in a dozen types, SyntaxError among them
        return "unreadable"


def _reduced(image: Image.Image, upload: bytes, side: int) -> Image.Image:
    """Shrunk by a whole factor, a band of rows at a time, so that no full-size copy is made."""
    scale = side / max(image.size)
    image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
    (width, height), rows = _heif_rows(upload) if image.format == "HEIF" else _rows(image)
    factor = max(1, max(width, height) // (side * 3 // 2))
    step = factor * math.ceil(BAND_PIXELS / width / factor)
    mode = "RGBA" if image.has_transparency_data else "CMYK" if image.mode == "CMYK" else "RGB"
    small = Image.new(mode, (math.ceil(width / factor), math.ceil(height / factor)))
    for top in range(0, height, step):
        band = rows(top, min(top + step, height))
        if band.mode == "I;16":  # a conversion would clip it to white
            band = band.point(lambda value: value / 256).convert("L")
        small.paste(band.convert(mode).reduce(factor), (0, top // factor))
    return small


Rows = tuple[tuple[int, int], Callable[[int, int], Image.Image]]
"""An image's size, and a function that gives the rows from one up to another."""


def _rows(image: Image.Image) -> Rows:
    image.load()
    return image.size, lambda top, bottom: image.crop((0, top, image.width, bottom))


def _heif_rows(upload: bytes) -> Rows:
    """Straight from libheif's buffer: with Pillow's copy of it, a phone's best would not fit."""
    heif = pillow_heif.open_heif(upload, remove_stride=False)
    data, stride = heif.data, heif.stride

    def rows(top: int, bottom: int) -> Image.Image:
        size, part = (heif.size[0], bottom - top), data[top * stride : bottom * stride]
        return Image.frombytes(heif.mode, size, part, "raw", heif.mode, stride)

    return heif.size, rows


def _gamut(image: Image.Image, upload: bytes) -> int | None:
    """The number by which a file may name its gamut, in place of an ICC profile."""
    if tag := GAMUT_TAGS.get(str(image.format)):
        found = re.search(tag, upload, re.DOTALL)
        return ord(found[1]) if found else None
    return image.info.get("nclx_profile", {}).get("color_primaries")


def _pixels_of(image: Image.Image, gamut: int | None) -> Image.Image:
    """A new image, so that no metadata can come along."""
    colours = image.convert("RGB")
    if profile := image.info.get("icc_profile"):  # phones shoot in a wider gamut
        source = image if image.mode == "CMYK" else colours
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(source, BytesIO(profile), srgb, outputMode="RGB")
            colours = converted or colours
    elif gamut in TO_SRGB:
        colours = colours.filter(_to_srgb(gamut))
    clean = Image.new("RGB", image.size, "white")
    clean.paste(colours, mask=image.getchannel("A") if image.mode == "RGBA" else None)
    return clean


@cache
def _to_srgb(gamut: int) -> ImageFilter.Color3DLUT:
    def convert(*colour: float) -> tuple[float, ...]:
        light = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour]
        mixed = (sum(w * c for w, c in zip(row, light, strict=True)) for row in TO_SRGB[gamut])
        return tuple(c * 12.92 if c <= 0.0031308 else 1.055 * c ** (1 / 2.4) - 0.055 for c in mixed)

    return ImageFilter.Color3DLUT.generate(33, convert)


def _jpeg(image: Image.Image, side: int) -> bytes:
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    image.save(file := BytesIO(), "JPEG", quality=85)
    return file.getvalue()


if __name__ == "__main__":
    serve()
