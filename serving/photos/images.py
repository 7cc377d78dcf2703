"""From an upload to JPEGs that hold its pixels and nothing else."""

from contextlib import suppress
from io import BytesIO

from PIL import Image, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from infra.store.photos import Size
from serving.core.problems import Problem

register_heif_opener()

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF")
MAX_BYTES = 20 * 2**20
MAX_PIXELS = 65_000_000  # a 64-megapixel phone camera fits
MAX_JPEG_SCANS = 500  # cameras write about ten, and each costs a pass over every pixel
LONGEST_SIDE: dict[Size, int] = {"card": 1440, "thumbnail": 320}


class PhotoTooLarge(Problem):
    """A photo has at most 20 MiB and 65 million pixels."""

    status, code = 413, "photo_too_large"


class UnreadablePhoto(Problem):
    """Send a whole JPEG, PNG, WebP or HEIC image."""

    status, code = 422, "unreadable_photo"


def render(upload: bytes) -> dict[Size, bytes]:
    """Every size, upright and in sRGB. It takes a while, so call it in a thread."""
    try:
        image = _decode(upload)
    except Image.DecompressionBombError:
        raise PhotoTooLarge from None
    except Problem:
        raise
    except Exception:  # decoders report broken files in a dozen types, SyntaxError among them
        raise UnreadablePhoto from None
    files = {}
    for size, side in LONGEST_SIDE.items():
        image.thumbnail((side, side), Image.Resampling.LANCZOS)
        image.save(file := BytesIO(), "JPEG", quality=85)
        files[size] = file.getvalue()
    return files


def _decode(upload: bytes) -> Image.Image:
    if len(upload) > MAX_BYTES:
        raise PhotoTooLarge
    image: Image.Image = Image.open(BytesIO(upload), formats=FORMATS)  # reads only the header
    if image.width * image.height > MAX_PIXELS:
        raise PhotoTooLarge
    if upload.startswith(b"\xff\xd8") and upload.count(b"\xff\xda") > MAX_JPEG_SCANS:
        raise UnreadablePhoto
    side = max(LONGEST_SIDE.values())
    if image.mode == "I;16":  # a conversion would clip it to white
        image = image.point(lambda value: value / 256).convert("L")
    if image.mode in ("P", "1") or "transparency" in image.info:  # these cannot be resampled
        image = image.convert("RGBA")
    image.thumbnail((side, side), Image.Resampling.LANCZOS, reducing_gap=1.5)
    return _pixels_of(ImageOps.exif_transpose(image))


def _pixels_of(image: Image.Image) -> Image.Image:
    """A new image, so that no metadata can come along. What was transparent is white."""
    colours = image.convert("RGB")
    if profile := image.info.get("icc_profile"):  # phones shoot in a wider gamut
        source = image if image.mode == "CMYK" else colours
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(source, BytesIO(profile), srgb, outputMode="RGB")
            colours = converted or colours
    clean = Image.new("RGB", image.size, "white")
    clean.paste(colours, mask=image.getchannel("A") if "A" in image.getbands() else None)
    return clean
