"""Images to upload."""

from io import BytesIO

from PIL import Image


def encode(image, kind="JPEG", **options):
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


SMALL_JPEG = encode(Image.new("RGB", (40, 30), "teal"))


def upload(api, person, file=SMALL_JPEG):
    return api.post("/profile/photos", files={"file": ("me.jpg", file)}, headers=person.headers)


def fetch(api, url):
    """As an image loader would: resolved against the API's address, and with no token."""
    return api.get(api.base_url.join(url))
