"""A named file held in memory: what every reader takes, from a browser or from disk."""

import math
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Self

from charset_normalizer import from_bytes

from engines import limits
from engines.errors import InputError, reading

# Single-byte pages that share an alphabet cannot be told apart, so only one per script is guessed.
GUESSED_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp1253"]
ENCODINGS = (
    *GUESSED_ENCODINGS,
    *("utf_16_le", "utf_16_be", "cp1250", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("gb18030", "cp932", "cp949", "cp950", "latin_1", "mac_roman", "cp850"),
)
_GARBLED = 0.2


def check_size(name: str, size: int) -> None:
    if size > limits.UPLOAD_BYTES:
        raise InputError(
            f"{name} is over the limit of {limits.UPLOAD_BYTES // limits.MB} MB. Use a sample, or compress it."
        )


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)

    @classmethod
    def from_path(cls, path: str | Path) -> Self:
        path = Path(path)
        with reading(path) as file:
            check_size(path.name, path.stat().st_size)
            return cls(path.name, file.read(limits.UPLOAD_BYTES + 1))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def text(self, encoding: str = "") -> tuple[str, str]:
        """The content with Unix line ends, and its encoding. Valid UTF-8 is always read as UTF-8."""
        candidates = [encoding] if encoding else GUESSED_ENCODINGS
        matches = from_bytes(self.data, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False)
        match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
        text = str(match)
        if (
            match is None
            or text.count("\0") > len(text) / 100
            or (match.encoding not in ("utf_8", "utf_16", encoding) and match.chaos > _GARBLED)
        ):
            raise InputError(
                f"{self.name} is a binary file, or text in an encoding other than "
                f"{encoding or 'UTF-8, UTF-16 or a common Windows code page'}. "
                "If it is text, choose its encoding, or save it as UTF-8."
            )
        return text.replace("\ufeff", "").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n"), match.encoding
