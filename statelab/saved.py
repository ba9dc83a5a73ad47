"""The `.statelab` file: a zip of one JSON manifest and NumPy arrays, with no pickle. See docs/formats.md."""

import dataclasses
import io
import json
import math
import types
import typing
import zipfile
import zlib
from typing import Any, BinaryIO

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.settings import Config
from statelab.learners import LEARNERS, Result
from statelab.sources import Origin

VERSION = 1
_MANIFEST = "run.json"
_MANIFEST_BYTES = 100 * limits.MB
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    RuntimeError,
)


def _encode(value: Any, name: str, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[f"{name}.npy"] = value
        return f"{name}.npy"
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {key: _encode(getattr(value, key), f"{name}.{key}", arrays) for key in names}
    if isinstance(value, tuple):
        return [_encode(item, f"{name}.{index}", arrays) for index, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def save(result: Result, file: BinaryIO) -> None:
    arrays: dict[str, np.ndarray] = {}
    manifest = {
        "format": "statelab",
        "version": VERSION,
        "learner": result.learner.name,
        "origin": _encode(result.origin, "origin", arrays),
        "fingerprint": result.fingerprint,
        "snapshot": _encode(result.snapshot, "snapshot", arrays),
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest))
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), (1, 0), allow_pickle=False)


def to_bytes(result: Result) -> bytes:
    save(result, file := io.BytesIO())
    return file.getvalue()


class _Reader:
    """Rebuilds values by the types that the code declares; the file never names a class."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._unread = {entry.filename: entry.file_size for entry in archive.infolist()}

    def _array(self, name: str) -> np.ndarray:
        size = self._unread.pop(name)  # each once, so that the size limit holds
        with self._archive.open(name) as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            if math.prod(shape) * dtype.itemsize != size - member.tell():
                raise ValueError(f"{name} is not the size it claims")
            member.seek(0)
            return np.lib.format.read_array(member, allow_pickle=False)

    def read(self, value: Any, kind: Any) -> Any:
        options = typing.get_args(kind)
        if typing.get_origin(kind) in (types.UnionType, typing.Union):
            return value if type(value) in options else self.read(value, options[0])
        if typing.get_origin(kind) is tuple:
            kinds = [options[0]] * len(value) if options[-1] is ... else options
            return tuple(self.read(item, each) for item, each in zip(value, kinds, strict=True))
        if kind is np.ndarray or hasattr(kind, "array_type"):
            return self._array(value)
        if kind in (int, float, str, bool):
            if type(value) is kind or (kind is float and type(value) is int):
                return value
            raise TypeError(f"{str(value)[:40]!r} is not of type {kind.__name__}")
        if issubclass(kind, Config):
            return kind.from_settings(value)
        hints = typing.get_type_hints(kind)
        if issubclass(kind, tuple):
            return kind(*(self.read(item, each) for item, each in zip(value, hints.values(), strict=True)))
        return kind(**{key: self.read(item, hints[key]) for key, item in value.items()})


def _read(archive: zipfile.ZipFile, name: str) -> Result:
    size = sum(entry.file_size for entry in archive.infolist())
    if size > limits.RUN_BYTES // 2 or archive.getinfo(_MANIFEST).file_size > _MANIFEST_BYTES:
        raise InputError(
            f"{name} unpacks to {size // limits.MB:,} MB, over the limit of {limits.RUN_BYTES // 2 // limits.MB:,} MB "
            "for a saved run. Train with fewer clauses or features."
        )
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] != "statelab":
        raise ValueError("it is in another format")
    if manifest["version"] > VERSION:
        raise InputError(
            f"{name} was saved by a newer Statelab (format {manifest['version']}; this one reads up to {VERSION}). "
            "Upgrade Statelab to open it."
        )
    learner, reader = LEARNERS[manifest["learner"]], _Reader(archive)
    snapshot = reader.read(manifest["snapshot"], learner.snapshot_type)
    snapshot.check()
    if snapshot.step < 0 or not 0 <= snapshot.fraction <= 1:
        raise ValueError("its position is impossible")
    return Result(learner, reader.read(manifest["origin"], Origin), reader.read(manifest["fingerprint"], str), snapshot)


def load(file: BinaryIO, name: str) -> Result:
    try:
        with zipfile.ZipFile(file) as archive:
            return _read(archive, name)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged or is not a Statelab run ({error}). Save the run again.") from error
