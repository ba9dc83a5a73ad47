"""Gzip, zip and tar, read in memory. A member's name is only ever a label, never a path."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from engines import limits
from engines.errors import InputError
from engines.files.upload import Upload, check_size
from engines.wording import first_few

_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_DEEPEST = 3


class _Allowance:
    """What is left of the limits on unpacked bytes and files, across all archives of one reading."""

    def __init__(self) -> None:
        self.bytes, self.files = limits.UNPACKED_BYTES, limits.ARCHIVE_FILES

    def spend(self, name: str, size: int, files: int = 0) -> None:
        self.bytes, self.files = self.bytes - size, self.files - files
        if self.bytes < 0 or self.files < 0:
            raise InputError(
                f"{name} unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MB} MB or "
                f"{limits.ARCHIVE_FILES:,} files. Use a sample of it."
            )


def check_unpacked(name: str, size: int) -> None:
    _Allowance().spend(name, size)


def _gunzipped(upload: Upload, allowance: _Allowance) -> Upload:
    # Measured before it is kept, since the size that gzip records wraps at 4 GB.
    with gzip.open(io.BytesIO(upload.data)) as stream:
        while chunk := stream.read(4 * limits.MB):
            allowance.spend(upload.name, len(chunk))
    return Upload(upload.name.removesuffix(".gz").removesuffix(".GZ"), gzip.decompress(upload.data))


def _zip_members(upload: Upload, allowance: _Allowance) -> list[Upload] | None:
    with zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        allowance.spend(upload.name, sum(entry.file_size for entry in entries), len(entries))
        if "xl/workbook.xml" in archive.namelist():
            return None
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise InputError(f"{upload.name} is an office document. Save it as plain text, CSV or .xlsx.")
        return [
            Upload(entry.filename.replace("\\", "/"), archive.open(entry).read(entry.file_size)) for entry in entries
        ]


def _tar_members(upload: Upload, allowance: _Allowance) -> Iterator[Upload]:
    with tarfile.open(fileobj=io.BytesIO(upload.data)) as archive:
        for entry in archive:
            allowance.spend(upload.name, entry.size, 1)
            if entry.isfile() and (file := archive.extractfile(entry)):
                yield Upload(entry.name, file.read())


def _members(upload: Upload, allowance: _Allowance) -> list[Upload] | None:
    """None for a file that is no archive."""
    if upload.data.startswith(b"\x1f\x8b"):
        return [_gunzipped(upload, allowance)]
    if upload.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_members(upload, allowance)
    if upload.data[257:263] in (b"ustar\0", b"ustar ") or upload.name.endswith((".tar.bz2", ".tar.xz")):
        return list(_tar_members(upload, allowance))
    return None


def _is_clutter(name: str) -> bool:
    """What operating systems add to a folder."""
    path = PurePosixPath(name)
    return "__MACOSX" in path.parts or path.name.startswith(".") or path.name in ("Thumbs.db", "desktop.ini")


def check_together(uploads: Sequence[Upload]) -> None:
    check_size(first_few(upload.name for upload in uploads), sum(len(upload.data) for upload in uploads))


def unpack(uploads: Sequence[Upload]) -> list[Upload]:
    """The uploads, with each archive replaced by its files in order of name."""
    check_together(uploads)
    allowance = _Allowance()

    def expand(upload: Upload, depth: int) -> Iterator[Upload]:
        try:
            members = _members(upload, allowance) if depth < _DEEPEST else None
        except _DAMAGE as error:
            raise InputError(f"{upload.name} is a damaged or encrypted archive. Create it again.") from error
        if members is None:
            yield upload
        for member in sorted(members or (), key=lambda member: member.name):
            if not _is_clutter(member.name):
                yield from expand(member, depth + 1)

    return [file for upload in uploads for file in expand(upload, 0)]
