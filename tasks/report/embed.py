"""Pictures as data URIs, so that the report is one file."""

import base64
import io

from PIL import Image

_LARGEST_THUMBNAIL = (64, 64)


def png_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def image_uri(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return png_uri(buffer.getvalue())


def thumbnail_uri(image: Image.Image) -> str:
    small = image.copy()
    small.thumbnail(_LARGEST_THUMBNAIL)
    return image_uri(small)
