import struct
import zlib
from contextlib import suppress
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from serving.photos import images
from serving.photos.images import PhotoTooLarge, UnreadablePhoto, render
from tests.support.photos import encode

SECRET = b"10 Downing Street"


def opened(file):
    return Image.open(BytesIO(file))


def is_near(colour, wanted):
    return max(abs(a - b) for a, b in zip(colour, wanted, strict=True)) < 25


def sideways_photo(kind):
    """Red on the left as stored, which orientation 6 turns to the top."""
    image = Image.new("RGB", (80, 40), "blue")
    image.paste("red", (0, 0, 40, 40))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.ImageDescription] = SECRET.decode()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 30.0, 12.0)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    xmp = b"<x:xmpmeta>" + SECRET + b"</x:xmpmeta>"
    return encode(image, kind, exif=exif.tobytes(), xmp=xmp, comment=SECRET, icc_profile=profile)


@pytest.mark.parametrize("kind", images.FORMATS)
def test_a_photo_comes_out_upright_with_no_metadata(kind):
    upload = sideways_photo(kind)
    assert SECRET in upload
    for file in render(upload).values():
        image = opened(file)
        assert (image.format, image.size) == ("JPEG", (40, 80))
        assert is_near(image.getpixel((20, 10)), (255, 0, 0))
        assert [name for name, _ in image.applist] == ["APP0"]  # the bare JFIF header
        assert SECRET not in file


def test_a_large_photo_is_shrunk_to_both_sizes():
    files = render(encode(Image.new("RGB", (3000, 4000))))
    sizes = {name: opened(file).size for name, file in files.items()}
    assert sizes == {"card": (1080, 1440), "thumbnail": (240, 320)}


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "wanted"),
    [
        ("RGBA", (9, 9, 9, 0), "PNG", (255, 255, 255)),
        ("LA", (9, 0), "PNG", (255, 255, 255)),
        ("P", (0, 0, 255), "PNG", (0, 0, 255)),
        ("1", 1, "PNG", (255, 255, 255)),
        ("I;16", 32768, "PNG", (128, 128, 128)),
        ("L", 128, "JPEG", (128, 128, 128)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
    ],
)
def test_colours_survive_in_every_mode(mode, colour, kind, wanted):
    card = render(encode(Image.new(mode, (2000, 1), colour), kind))["card"]
    assert is_near(opened(card).getpixel((0, 0)), wanted)


def png_claiming(side):
    png = encode(Image.new("1", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def test_limits_are_checked_before_any_pixel_is_decoded():
    for upload in (png_claiming(9000), png_claiming(100_000), bytes(images.MAX_BYTES + 1)):
        with pytest.raises(PhotoTooLarge):
            render(upload)


def test_what_is_not_a_whole_photo_is_refused():
    noise = encode(Image.effect_noise((200, 200), 50))
    endless = noise + b"\xff\xda" * images.MAX_JPEG_SCANS
    for upload in (b"", b"<svg/>", encode(Image.new("L", (9, 9)), "GIF"), noise[:2000], endless):
        with pytest.raises(UnreadablePhoto):
            render(upload)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", images.FORMATS)
def test_a_damaged_file_is_refused_or_rendered(kind):
    whole = sideways_photo(kind)

    @given(st.dictionaries(st.integers(0, len(whole) - 1), st.integers(0, 255), max_size=5))
    def check(damage):
        upload = bytes(damage.get(place, byte) for place, byte in enumerate(whole))
        with suppress(UnreadablePhoto, PhotoTooLarge):
            assert opened(render(upload)["card"]).format == "JPEG"

    check()
