"""Telling pictures, and NumPy's arrays of them, from other files."""

from collections.abc import Sequence

from engines.files.upload import Upload

_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff", ".pgm", ".ppm", ".heic", ".heif")


def is_array(upload: Upload) -> bool:
    """Whether it is a `.npy` file. An `.npz` is a zip of those."""
    return upload.data.startswith(b"\x93NUMPY")


def is_picture(upload: Upload) -> bool:
    """By its name, or else by how PNG and JPEG begin."""
    return upload.suffix in _SUFFIXES or upload.data.startswith((b"\x89PNG", b"\xff\xd8\xff"))


def are_pictures(files: Sequence[Upload]) -> bool:
    """Whether at least half of some unpacked files are pictures or arrays. Each picture may have a caption's file."""
    return 2 * sum(is_picture(file) or is_array(file) for file in files) >= max(len(files), 1)
