"""NumPy arrays as pictures, and finding the pictures and the labels among the arrays of an `.npz`."""

import io
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from tokenize import TokenError
from typing import NamedTuple

import numpy as np
from PIL import Image

from engines.errors import InputError
from engines.files.upload import Upload
from engines.pictures.album import WHITE, PictureSize, Pixels, Shades
from engines.pictures.images import flattened
from engines.tables.measurements import in_digits
from engines.wording import quoted

_CHANNELS = (1, 3, 4)
_NAMES_OF_LABELS = re.compile(r"label|target|class|(?<![a-z])y(?![a-z])|^y(train|test|val)")
_NAMES_OF_SPLITS = re.compile(r"test|val(?!ue)")
_ANOTHER_SCALE = 10  # a white that is more than so many times 1 is not a white of 1
_SHAPES = "Give them as [picture, row, column], or with a last axis of red, green and blue."


def is_square(count: int) -> bool:
    """Whether so many pixels make a square picture."""
    return count > 1 and math.isqrt(count) ** 2 == count


def as_pictures(array: np.ndarray, name: str) -> np.ndarray:
    """The same numbers as [picture, row, column, channel].

    A flat row is a square picture. If it is bytes and only its bits make a square, it is from `numpy.packbits`.
    """
    if array.dtype.kind not in "buif" or not array.size:
        raise InputError(f"{name} holds no numbers, so it holds no pictures. {_SHAPES}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(f"{name} has pixels that are NaN or infinite. Replace them with numbers.")
    if array.ndim == 2 and array.dtype == np.uint8 and is_square(8 * array.shape[1]):
        array = np.unpackbits(array, axis=1).view(bool)
    if array.ndim == 2 and is_square(array.shape[1]):
        array = array.reshape(len(array), math.isqrt(array.shape[1]), -1)
    if array.ndim == 3:
        return array[..., None]
    if array.ndim == 4 and array.shape[1] in _CHANNELS and array.shape[1] < array.shape[3] != 3:
        return np.moveaxis(array, 1, -1)
    if array.ndim == 4 and array.shape[3] in _CHANNELS:
        return array
    raise InputError(f"{name} has the shape {array.shape}, which is not that of pictures. {_SHAPES}")


def shades_of(pictures: np.ndarray) -> Shades:
    """The lowest number is black, and the highest white."""
    return Shades(float(pictures.min()), float(pictures.max()))


def _is_on_another_scale(pictures: np.ndarray, shades: Shades) -> bool:
    """As pixels from 0 to 1 are, beside shades from 0 to 255; or the other way round."""
    lower, higher = sorted((float(pictures.max()), shades.white))
    return 0 < lower <= 1 and higher > _ANOTHER_SCALE


def in_shades(pictures: np.ndarray, shades: Shades | None) -> Pixels:
    """What `as_pictures` gave, from 0 to 255. Without `shades` that suit them, white is 1 or else 255."""
    from engines.answers import dense_pieces  # SciPy comes with it, and a page is drawn before that has loaded

    if shades is None or pictures.dtype == bool or _is_on_another_scale(pictures, shades):
        shades = Shades(0, 1 if pictures.max() <= 1 else WHITE)
    black, white = shades
    pixels = np.empty(pictures.shape, np.uint8)
    for piece in dense_pieces((len(pictures), pictures[0].size)):
        scaled = (pictures[piece] - np.float32(black)) * np.float32(WHITE / (white - black or 1))
        pixels[piece] = scaled.round().clip(0, WHITE)
    if np.size(pixels, axis=-1) == 4:
        return np.array([flattened(Image.fromarray(picture)) for picture in pixels])
    return pixels


class ArrayPart(NamedTuple):
    """Pictures with their labels, for training, validation or testing."""

    name: str  # of the pictures' array
    pictures: np.ndarray  # from `as_pictures`
    labels: list[str] | None
    is_test: bool


def _loaded(file: Upload) -> np.ndarray:
    try:
        return np.load(io.BytesIO(file.data), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, TokenError) as error:
        raise InputError(
            f"The array {file.name} is damaged, or holds Python objects, which are not safe to open. "
            "Save pictures as one array of numbers, and labels as numbers or with .astype(str)."
        ) from error


def _in_words(labels: np.ndarray, class_names: np.ndarray | None) -> list[str]:
    """A row of several numbers is one-hot. A label that is NaN is none."""
    labels = labels.reshape(len(labels), -1)
    labels = labels[:, 0] if labels.shape[1] == 1 else labels.argmax(axis=1)
    if class_names is not None and labels.dtype.kind in "ui" and 0 <= labels.min() <= labels.max() < len(class_names):
        labels = class_names[labels]
    if labels.dtype.kind == "f":
        return ["" if math.isnan(label) else in_digits(label) for label in labels.tolist()]
    return [(label.decode(errors="replace") if isinstance(label, bytes) else str(label)) for label in labels.tolist()]


def _part(arrays: Mapping[str, np.ndarray], class_names: np.ndarray | None, is_test: bool) -> ArrayPart:
    """The pictures are the largest array. Their labels are the one that is as long, or else is named as labels are."""
    name = max(arrays, key=lambda name: arrays[name].size)
    pictures = as_pictures(arrays[name], f"The array {name!r}")
    others = [other for other in arrays if other != name and arrays[other] is not class_names]
    named = [other for other in others if _NAMES_OF_LABELS.search(other.lower())]
    as_long = [other for other in others if arrays[other].ndim in (1, 2) and len(arrays[other]) == len(pictures)]
    found = [other for other in as_long if other in named] or as_long
    if len(found) > 1:
        raise InputError(f"Any of the arrays {quoted(found)} could be the labels of {name!r}. Save only one of them.")
    if named and not found:
        raise InputError(
            f"{name!r} has {len(pictures):,} pictures, but {named[0]!r} has the shape {arrays[named[0]].shape}. "
            "Give one label for each picture."
        )
    return ArrayPart(name, pictures, _in_words(arrays[found[0]], class_names) if found else None, is_test)


def _is_one_picture(array: np.ndarray, size: PictureSize) -> bool:
    rows, columns, channels = size
    return array.shape in (size, (channels, rows, columns)) or (channels == 1 and array.shape == (rows, columns))


def array_parts(files: Sequence[Upload], size: PictureSize | None = None) -> list[ArrayPart]:
    """Arrays belong together by their names: those with "test", those with "val", and the rest.

    If the pictures' `size` is known, an array of just that shape is one picture.
    """
    arrays = {str(PurePosixPath(file.name).with_suffix("")): _loaded(file) for file in files}
    arrays |= {name: array[None] for name, array in arrays.items() if size and _is_one_picture(array, size)}
    lengths = {len(array) for array in arrays.values() if array.ndim > 1}
    texts = (array for array in arrays.values() if array.ndim == 1 and array.dtype.kind in "US")
    class_names = next((array for array in texts if len(array) not in lengths), None)
    groups: dict[str, dict[str, np.ndarray]] = {}
    for name, array in arrays.items():
        split = min(_NAMES_OF_SPLITS.findall(name.lower()), default="")
        groups.setdefault(split, {})[name] = array
    with_pictures = [split for split in sorted(groups) if any(array.ndim > 1 for array in groups[split].values())]
    if not with_pictures:
        raise InputError(f"None of the arrays {quoted(arrays)} holds pictures. {_SHAPES}")
    return [_part(groups[split], class_names, split == "test" and len(with_pictures) > 1) for split in with_pictures]
