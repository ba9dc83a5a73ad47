"""Writing a run as a zip, and reading one that may be damaged, oversized or from another version."""

import io
import json
import math
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from engines import limits
from engines.errors import InputError, reading
from engines.stream import Snapshot
from statelab.learners import LEARNERS
from statelab.learners.learner import Result
from statelab.saved.fields import Decoder, encode
from statelab.saved.migrations import VERSION, migrate
from statelab.storage import FileKind

SUFFIX = ".statelab"
_OPENING = rb"PK\x03\x04.{26}run\.json"  # a zip's first header, and that member's name
SAVED_RUN = FileKind("a saved run", _OPENING, ("statelab",))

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


def to_bytes(result: Result[Snapshot]) -> bytes:
    arrays: dict[str, np.ndarray] = {}
    manifest = {
        "format": "statelab",
        "version": VERSION,
        "learner": result.learner.name,
        "data": encode(result.spec, "data", arrays),
        "fingerprint": result.fingerprint,
        "columns": result.columns,
        "libraries": result.libraries,
        "snapshot": encode(result.snapshot, "snapshot", arrays),
    }
    limits.claim(1.25 * sum(array.nbytes for array in arrays.values()))  # a buffer that grows, and may not compress
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest))
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                by_rows = np.ascontiguousarray(array) if array.flags.f_contiguous else array  # others go in pieces
                np.lib.format.write_array(member, by_rows, (1, 0), allow_pickle=False)
    return file.getvalue()


def _decoder(archive: zipfile.ZipFile) -> Decoder:
    unread = {entry.filename: entry.file_size for entry in archive.infolist()}

    def read_array(name: str) -> np.ndarray:
        size = unread.pop(name)  # each once, so that the size limit holds
        with archive.open(name) as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            if math.prod(shape) * dtype.itemsize != size - member.tell():
                raise ValueError(f"{name} is not the size it claims")
            member.seek(0)
            return np.lib.format.read_array(member, allow_pickle=False)

    return Decoder(read_array)


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    size, most = sum(entry.file_size for entry in archive.infolist()), limits.in_force().run_bytes // 2
    if size > most or archive.getinfo(_MANIFEST).file_size > _MANIFEST_BYTES:
        raise InputError(
            f"{name} unpacks to {size // limits.MB:,} MB, over the limit of {most // limits.MB:,} MB "
            "for a saved run. Train with fewer clauses or features."
        )
    limits.claim(2 * size)


def _read(archive: zipfile.ZipFile, name: str) -> Result[Snapshot]:
    _check_size(archive, name)
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] != "statelab":
        raise ValueError("it is in another format")
    if manifest["version"] > VERSION:
        raise InputError(
            f"{name} was saved by a newer Statelab (format {manifest['version']}; this one reads up to {VERSION}). "
            "Upgrade Statelab to open it."
        )
    manifest = migrate(manifest)
    learner, decoder = LEARNERS[manifest["learner"]], _decoder(archive)
    snapshot = decoder.decode(manifest["snapshot"], learner.snapshot_type)
    snapshot.check()
    if snapshot.step < 0 or not 0 <= snapshot.fraction <= 1:
        raise ValueError("its position is impossible")
    if snapshot.done and not snapshot.is_last:  # it was saved before its baselines, which will not come now
        snapshot = replace(snapshot, awaits_baselines=False)
    spec = decoder.one_of(manifest["data"], learner.data.specs)
    libraries = {library: decoder.decode(version, str) for library, version in manifest.get("libraries", {}).items()}
    columns = {role: decoder.decode(names, tuple[str, ...]) for role, names in manifest.get("columns", {}).items()}
    return Result(learner, spec, decoder.decode(manifest["fingerprint"], str), snapshot, libraries, name, columns)


def load(file: BinaryIO, name: str) -> Result[Snapshot]:
    try:
        with zipfile.ZipFile(file) as archive:
            return _read(archive, name)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged or is not a Statelab run ({error}). Save the run again.") from error


def load_path(path: Path) -> Result[Snapshot]:
    with reading(path) as file:
        return load(file, path.name)
