import re
import struct
import zlib
from io import BytesIO
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from serving.photos import decoder, images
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


def png_claiming(width, height):
    png = encode(Image.new("1", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def test_limits_are_checked_before_any_pixel_is_decoded():
    shapes = (8000, 8000), (100_000, 100_000), (1, 40_000_000), (40_000_000, 1)
    for upload in (*(png_claiming(*shape) for shape in shapes), bytes(images.MAX_BYTES + 1)):
        with pytest.raises(PhotoTooLarge):
            render(upload)


def test_what_is_not_a_whole_photo_is_refused():
    noise = encode(Image.effect_noise((200, 200), 50))
    endless = noise + b"\xff\xda" * decoder.MAX_JPEG_SCANS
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
        answer = decoder.answer(upload, [320])
        assert answer in ("unreadable", "too large") or opened(answer[0]).format == "JPEG"

    check()


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "PNG"])
def test_display_p3_is_converted_without_an_icc_profile(kind):
    in_p3 = Image.new("RGB", (64, 64), (200, 100, 50))
    tag = PngImagePlugin.PngInfo()
    tag.add(b"cICP", bytes([12, 13, 0, 1]))
    upload = encode(in_p3, kind, color_primaries=12, transfer_characteristics=13, pnginfo=tag)
    upload = upload.replace(b"colrnclx\0\1", b"colrnclx\0\x0c")  # Pillow's AVIF is always sRGB
    colour = opened(render(upload)["card"]).getpixel((30, 30))
    assert colour == pytest.approx((215, 93, 31), abs=4)


@pytest.mark.parametrize("size", [(1, 65_535), (65_535, 1), (4401, 601), (301, 6481)])
def test_odd_shapes_are_shrunk_whole(size):
    card = opened(render(encode(Image.new("RGBA", size, "teal"), "PNG"))["card"])
    assert max(card.size) == 1440
    assert all(is_near(corner, (0, 128, 128)) for corner in zip(*card.getextrema(), strict=True))


def test_a_small_file_that_would_take_too_much_memory_is_refused_and_harms_nobody():
    """Unlike any other JPEG, a progressive one is held whole: this one in 384 MB."""
    small = encode(Image.new("RGB", (9, 9)), progressive=True, subsampling=0)
    with pytest.raises(UnreadablePhoto):
        render(small.replace(struct.pack(">BHH", 8, 9, 9), struct.pack(">BHH", 8, 8000, 8000)))
    images.check(sideways_photo("JPEG"))


@pytest.mark.long
@pytest.mark.skipif(not psutil.LINUX, reason="it reads /proc")
@pytest.mark.parametrize(
    ("kind", "mode", "size", "options"),
    [
        ("JPEG", "RGB", (9248, 6936), {"progressive": True}),
        ("JPEG", "CMYK", (9248, 6936), {}),
        *(("PNG", mode, (7070, 7070), {}) for mode in ("RGBA", "LA", "P", "I;16")),
        ("PNG", "RGBA", (4319, 4319), {}),
        ("PNG", "RGB", (65_535, 760), {}),
        ("HEIF", "RGB", (8064, 6048), {"tile_size": 512, "enc_params": {"preset": "ultrafast"}}),
        ("AVIF", "RGB", (5712, 4284), {"speed": 10}),
        ("WEBP", "RGBA", (4100, 3100), {"method": 0}),
    ],
)
def test_the_largest_of_each_format_is_decoded_within_300_mb(kind, mode, size, options):
    assert render(encode(Image.new(mode, size), kind, **options))
    children = psutil.Process().children()
    (child,) = (each for each in children if decoder.__file__ in each.cmdline())
    peak_kb = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())[1]
    assert int(peak_kb) < 300_000
