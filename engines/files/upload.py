"""A named file held in memory: what every reader takes, from a browser or from disk."""

import codecs
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Self

from engines import limits
from engines.errors import InputError, TooLarge, reading

_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


class NotText(InputError):
    """A binary file, or text that its encoding cannot spell."""


def binary_file(name: str) -> NotText:
    return NotText(f"{name} is a binary file. If it is compressed, unpack it. If it is text, choose its encoding.")


def check_size(name: str, size: int) -> None:
    """Refuse files that are too large even to open."""
    if size > limits.UPLOAD_BYTES:
        raise TooLarge(f"{name} is over the limit of {limits.UPLOAD_BYTES // limits.MB} MB. Use a sample of it.")


def _is_plain_utf8(data: bytes) -> bool:
    """Control characters would suggest UTF-16, ISO 2022 or no text at all. Only PDF is known to do without them."""
    has_controls = len(data.translate(None, _CONTROLS)) < len(data)
    return not (has_controls or data.startswith(b"%PDF")) and (data.isascii() or is_utf8(data))


def detect_encoding(data: bytes, with_dos: bool = False) -> str | None:
    """The encoding of some text, or None if the bytes are not text. `with_dos` also considers DOS code pages."""
    if _is_plain_utf8(data):  # as most files are, which then need not wait for chardet's models to load
        return "ascii" if data.isascii() else "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    from chardet import EncodingEra, detect

    era = EncodingEra.MODERN_WEB | EncodingEra.DOS if with_dos else EncodingEra.MODERN_WEB
    return detect(data, max_bytes=max(len(data), 1), encoding_era=era)["encoding"]


def is_utf8(data: bytes) -> bool:
    """Whether the bytes are valid UTF-8, which text in another encoding hardly ever is."""
    return data.decode(errors="ignore").encode() == data


def with_unix_line_ends(text: str) -> str:
    """Windows and old Mac line ends become line feeds."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


@dataclass(frozen=True)
class Upload:
    """A file's name and bytes. A file from an archive is named by its path there."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def from_path(cls, path: str | Path) -> Self:
        """Read a file from disk, unless it is over the size limit."""
        path = Path(path)
        with reading(path) as file:
            check_size(path.name, path.stat().st_size)
            return cls(path.name, file.read(limits.UPLOAD_BYTES + 1))

    @property
    def suffix(self) -> str:
        """The name's ending in lower case, such as `.csv`."""
        return PurePosixPath(self.name).suffix.lower()

    @property
    def start(self) -> str:
        """Of a file in UTF-8, enough text to tell its form."""
        return self.data[: limits.MB].decode(errors="ignore")

    @property
    def estimated_rows(self) -> int:
        """The line ends that are outside quotes and not blank, scaled up from the start. Not known for JSON."""
        start = b"" if self.data[:100].lstrip().startswith((b"[", b"{")) else self.data[: limits.MB]
        rows = sum(bool(line.strip()) for line in b"q".join(start.split(b'"')[::2]).split(b"\n")[:-1])
        return self.data.count(b"\n") * rows // max(start.count(b"\n"), 1)

    def text(self, encoding: str = "") -> tuple[str, str]:
        """The content with Unix line ends, and its encoding, which is detected unless it is given."""
        chosen = encoding or detect_encoding(self.data)
        if chosen is None:
            raise binary_file(self.name)
        try:
            text = self.data.decode(chosen)
        except UnicodeError as error:
            raise NotText(f"{self.name} is not {chosen} text. Choose its encoding, or save it as UTF-8.") from error
        text = text.replace("\ufeff", "").replace("\0", "")  # byte-order marks and padding
        return with_unix_line_ends(text), codecs.lookup(chosen).name
