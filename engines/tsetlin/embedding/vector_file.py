"""Statelab's own file of word vectors. It is written a word at a time, in any order, and read a block at a time.

    statelab vectors 1
    {"words": [...], "terms": [...], "origin": {...}}

Then comes a record for each word: its float32 components, and a CRC-32 of the two lines, the row's number and those
components. So a record that is missing, torn, damaged or another file's does not count.
"""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from engines.errors import InputError
from engines.settings import Value
from engines.stream import Progress, Report
from engines.tsetlin.embedding.vectors import Vectors

OPENING = b"statelab vectors "
VERSION = 1
BLOCK_BYTES = 1 << 24
_ALIGNMENT = 64  # the second line is padded with spaces, so that the numbers can be mapped


def record_bytes(components: int) -> int:
    """What one word takes on the disk."""
    return 4 * components + 4


class VectorFile:
    """`origin` says what the vectors are made from."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            first = file.readline(_ALIGNMENT)
            version = first.removeprefix(OPENING).strip()
            if not (first.startswith(OPENING) and version.isdigit()):
                raise InputError(
                    f"{path} is not a .vectors file. Write one with: statelab tm vectors CORPUS --out NAME.vectors"
                )
            if int(version) > VERSION:
                raise InputError(f"{path} was written by a newer Statelab. Upgrade, or embed the words again.")
            second = file.readline()
        try:
            about = json.loads(second)
            self.words, self.terms, self.origin = tuple(about["words"]), tuple(about["terms"]), dict(about["origin"])
        except (ValueError, LookupError, TypeError) as error:
            raise self._damaged() from error
        if not self.words:
            raise self._damaged()
        self._start, self._stamp = len(first + second), zlib.crc32(first + second)
        self._record = np.dtype([("vector", "<f4", (len(self.terms),)), ("checksum", "<u4")])

    @classmethod
    def create(cls, path: Path, words: Sequence[str], terms: Sequence[str], origin: Mapping[str, Value]) -> Self:
        """A file that has no vector yet."""
        about = json.dumps({"words": words, "terms": terms, "origin": origin})
        lines = OPENING + f"{VERSION}\n{about}".encode()
        path.write_bytes(lines + b" " * (-(len(lines) + 1) % _ALIGNMENT) + b"\n")
        return cls(path)

    @property
    def is_empty(self) -> bool:
        """Whether no word has been written yet."""
        return self.path.stat().st_size == self._start

    def _damaged(self) -> InputError:
        return InputError(f"{self.path} is damaged or incomplete. Copy it again, or embed the words again.")

    def _checksum(self, row: int, vector: np.ndarray) -> int:
        """Never 0, which is what an unwritten record holds."""
        return zlib.crc32(vector.data, zlib.crc32(row.to_bytes(4), self._stamp)) or 1

    def write(self, rows: Sequence[int], vectors: Float[np.ndarray, "row feature"]) -> None:
        """Once this has returned, a kill loses none of them."""
        with self.path.open("r+b") as file:
            for row, vector in zip(rows, np.ascontiguousarray(vectors, "<f4"), strict=True):
                file.seek(self._start + row * self._record.itemsize)
                file.write(vector.tobytes() + self._checksum(row, vector).to_bytes(4, "little"))

    def scan(self) -> Iterator[tuple[Float[np.ndarray, "row feature"], Bool[np.ndarray, " row"]]]:
        """All rows in order, a block at a time, and which of them are intact."""
        at_once = max(BLOCK_BYTES // self._record.itemsize, 1)
        with self.path.open("rb") as file:
            file.seek(self._start)
            for first in range(0, len(self.words), at_once):
                block = np.zeros(min(at_once, len(self.words) - first), self._record)
                file.readinto(block.view(np.uint8).data)
                records = enumerate(zip(block["vector"], block["checksum"].tolist(), strict=True), first)
                intact = [found > 0 and found == self._checksum(row, vector) for row, (vector, found) in records]
                yield block["vector"], np.array(intact)

    def blocks(self) -> Iterator[Float[np.ndarray, "row feature"]]:
        """`scan`, of a file that must be whole."""
        for vectors, intact in self.scan():
            if not intact.all():
                raise self._damaged()
            yield vectors

    def mapped(self) -> Vectors:
        """The matrix stays on the disk, and the system fetches the rows that are used."""
        records = np.memmap(self.path, self._record, "r", self._start, len(self.words))
        return Vectors(self.words, self.terms, np.asarray(records["vector"]))


def open_vectors(path: Path, report: Report) -> Vectors:
    """Check every record, and then map them."""
    try:
        file, checked = VectorFile(path), 0
        for block in file.blocks():
            checked += len(block)
            report(Progress(f"Checking {path.name}", checked / len(file.words)))
        return file.mapped()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the name.") from error
