"""Image files as pixels, and bringing pictures to one size."""

import io
import math
import struct
import warnings
from collections.abc import Sequence

import numpy as np
from jaxtyping import UInt8
from PIL import Image, ImageOps

from engines import limits
from engines.pictures.album import WHITE, PictureSize, Pixels
from engines.pictures.patches import LONGEST_SIDE

SHRUNK_SIDE = 32  # of pictures that are too large to be taken as they are
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "PPM")

_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, struct.error, Image.DecompressionBombError)
_BYTES_PER_PIXEL = 16  # as it is decoded, turned and flattened
_KEPT_SIDE = 2 * LONGEST_SIDE  # until all pictures are known, and with them their common size


def _in_bytes(image: Image.Image) -> Image.Image:
    """Pillow would clip 16 bits of grey, and not scale them."""
    return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if image.mode.startswith("I") else image


def flattened(image: Image.Image) -> Image.Image:
    """In red, green and blue, on white where it is transparent; or on black, if on white nothing would show."""
    if not image.has_transparency_data:
        return image.convert("RGB")
    front = image.convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), front).convert("RGB")
    if np.asarray(on_white).min() < WHITE:
        return on_white
    return Image.alpha_composite(Image.new("RGBA", image.size, "black"), front).convert("RGB")


def decoded(data: bytes) -> UInt8[np.ndarray, "row column 3"] | None:
    """A file's picture, upright and small. None if it cannot be read."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as file:
            file.draft(None, (_KEPT_SIDE, _KEPT_SIDE))  # a large JPEG is then decoded at up to an eighth of its size
            limits.check_memory(_BYTES_PER_PIXEL * file.width * file.height, "the size of the largest picture")
            image = flattened(_in_bytes(ImageOps.exif_transpose(file)))
    except _DAMAGE:
        return None
    image.thumbnail((_KEPT_SIDE, _KEPT_SIDE))
    return np.asarray(image)


def suitable_size(pictures: Sequence[np.ndarray] | Pixels) -> PictureSize:
    """The median size, or its shape at 32 pixels if it is over 64. In colour, if any picture is."""
    shape = np.median([picture.shape[:2] for picture in pictures], axis=0)
    if shape.max() > LONGEST_SIDE:
        shape *= SHRUNK_SIDE / shape.max()
    rows, columns = np.maximum(shape.round(), 1).astype(int).tolist()
    has_colour = any(picture.shape[-1] > 1 and (picture != picture[..., :1]).any() for picture in pictures)
    return PictureSize(rows, columns, 3 if has_colour else 1)


def _resized(picture: np.ndarray, size: PictureSize) -> np.ndarray:
    image = Image.fromarray(picture if picture.shape[-1] > 1 else picture[..., 0])
    fitted = image.convert("RGB" if size.channels > 1 else "L").resize((size.columns, size.rows))
    return np.asarray(fitted).reshape(size)


def brought_to(size: PictureSize, pictures: Sequence[np.ndarray] | Pixels) -> Pixels:
    """Each picture is stretched to fill that size."""
    if isinstance(pictures, np.ndarray) and pictures.shape[1:] == size:
        return pictures
    limits.check_memory(2 * len(pictures) * math.prod(size), "the number of pictures")
    return np.array([_resized(picture, size) for picture in pictures], np.uint8).reshape(-1, *size)
