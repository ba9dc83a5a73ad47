"""A named file held in memory: what every reader takes, from a browser or from disk."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from engines import limits
from engines.errors import InputError


def _check_size(name: str, size: int) -> None:
    if size > limits.UPLOAD_BYTES:
        raise InputError(
            f"{name} is over the limit of {limits.UPLOAD_BYTES // limits.MB} MB for one file. "
            "Use a sample of it, or compress it."
        )


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)

    def __post_init__(self) -> None:
        _check_size(self.name, len(self.data))

    @classmethod
    def from_path(cls, path: str | Path) -> Self:
        path = Path(path)
        try:
            _check_size(path.name, path.stat().st_size)
            with path.open("rb") as file:
                return cls(path.name, file.read(limits.UPLOAD_BYTES + 1))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
