"""Gzip, zip and tar, read in memory. A member's name is only ever a label, never a path."""

import gzip
import io
import lzma
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from engines import limits
from engines.errors import InputError, TooLarge
from engines.files.report import Report
from engines.files.upload import Upload, check_size, detect_encoding, is_utf8
from engines.wording import first_few

DAMAGE = (
    *(OSError, EOFError, RuntimeError, UnicodeError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)
DEEPEST = 3  # archives within archives
_PACKED_TARS = (".tar.bz2", ".tar.xz")
_NAME_IS_UTF8 = 0x800  # a flag of zip entries
_SYSTEM_NAMES = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
ABOUT_THE_DATA = "a README or licence file"  # a reason to skip one
_NAMES_ABOUT_THE_DATA = ("readme", "read me", "read_me", "license", "licence", "copying", "citation", "changelog")


class _Allowance:
    """What is left of the limits on unpacked bytes and files, across all archives of one reading."""

    def __init__(self) -> None:
        self.bytes, self.files = limits.UNPACKED_BYTES, limits.ARCHIVE_FILES

    def spend(self, name: str, size: int, files: int = 0) -> None:
        self.bytes, self.files = self.bytes - size, self.files - files
        if self.bytes < 0 or self.files < 0:
            raise TooLarge(
                f"{name} unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MB} MB or "
                f"{limits.ARCHIVE_FILES:,} files. Use a sample of it."
            )


def check_together(uploads: Sequence[Upload]) -> None:
    """Refuse files that are over the size limit when taken together."""
    check_size(first_few(upload.name for upload in uploads), sum(len(upload.data) for upload in uploads))


def is_saved_run(upload: Upload) -> bool:
    """Whether the file is a `.statelab` zip, whatever it is called."""
    return upload.data.startswith(b"PK\x03\x04") and _zip_holds(upload, "run.json")


def unpack(uploads: Sequence[Upload], report: Report) -> list[Upload]:
    """The uploads, with each archive replaced by its data files in order of name.

    Hidden files and folders are dropped. A README or licence beside other files is skipped and reported.
    """
    check_together(uploads)
    allowance = _Allowance()

    def expand(upload: Upload, depth: int) -> Iterator[Upload]:
        try:
            members = _members(upload, allowance) if depth < DEEPEST else None
        except DAMAGE as error:
            raise InputError(f"{upload.name} is a damaged or encrypted archive. Create it again.") from error
        if members is None:
            yield upload
            return
        for member in sorted(members, key=lambda member: member.name):
            if len(members) > 1 and is_about_the_data(member.name):
                report.skip(member.name, None, ABOUT_THE_DATA)
            else:
                yield from expand(member, depth + 1)

    return [file for upload in uploads for file in expand(upload, 0)]


def _members(upload: Upload, allowance: _Allowance) -> list[Upload] | None:
    """None for a file that is no archive, or that has a reader of its own."""
    if upload.data.startswith(b"\x1f\x8b"):
        return _gzip_members(upload, allowance)
    if upload.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_members(upload, allowance)
    if _is_tar(upload.data) or upload.name.endswith(_PACKED_TARS):
        return _tar_members(upload, allowance)
    return None


def is_archive(start: Upload) -> bool:
    """Whether a file that starts so is a zip or a tar."""
    return start.data.startswith(b"PK\x03\x04") or _is_tar(start.data) or start.name.endswith(_PACKED_TARS)


def _is_tar(data: bytes) -> bool:
    return data[257:263] in (b"ustar\0", b"ustar ")


def unzipped_name(name: str) -> str:
    """The name of what a gzip file holds."""
    return name.removesuffix(".gz").removesuffix(".GZ")


def _gzip_members(upload: Upload, allowance: _Allowance) -> list[Upload]:
    with gzip.open(io.BytesIO(upload.data)) as stream:
        start = stream.read(512)
        size = len(start)
        # Measured before it is kept, since the size that gzip records wraps at 4 GB.
        while size <= allowance.bytes and (chunk := stream.read(limits.MB)):
            size += len(chunk)
        if _is_tar(start) and size <= allowance.bytes:
            return _tar_members(upload, allowance)
        allowance.spend(upload.name, size)
        limits.check_reading(upload.name, size)
        stream.seek(0)
        return [Upload(unzipped_name(upload.name), stream.read(size))]


def _zip_holds(upload: Upload, name: str) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
            return name in archive.namelist()
    except DAMAGE:
        return False


def _zip_members(upload: Upload, allowance: _Allowance) -> list[Upload] | None:
    with zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
        held = set(archive.namelist())
        if held & {"xl/workbook.xml", "run.json"}:
            allowance.spend(upload.name, sum(entry.file_size for entry in archive.infolist()))
            return None
        if held & {"[Content_Types].xml", "mimetype"}:
            raise InputError(f"{upload.name} is an office document. Save it as plain text, CSV or .xlsx.")
        wanted, files = zip_entries(archive), sum(not entry.is_dir() for entry in archive.infolist())
        allowance.spend(upload.name, sum(entry.file_size for _, entry in wanted), files)
        return [Upload(name, archive.open(entry).read(entry.file_size)) for name, entry in wanted]


def zip_entries(archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    """Its files with their names, unread, and without the hidden ones."""
    entries = archive.infolist()
    named = zip(decoded_names([_stored_name(entry) for entry in entries]), entries, strict=True)
    return [(name, entry) for name, entry in named if not name.endswith("/") and not is_hidden(name)]


def _stored_name(entry: zipfile.ZipInfo) -> str | bytes:
    """The name, or its bytes if the zip does not say what they mean. Python took those for code page 437."""
    return entry.filename if entry.flag_bits & _NAME_IS_UTF8 else entry.orig_filename.encode("cp437")


def _tar_members(upload: Upload, allowance: _Allowance) -> list[Upload]:
    stored_names, contents = [], []
    with tarfile.open(fileobj=io.BytesIO(upload.data), encoding="latin_1") as archive:
        for entry in archive:
            allowance.spend(upload.name, entry.size, 1)
            if entry.isfile() and (file := archive.extractfile(entry)):
                stored_names.append(entry.name if "path" in entry.pax_headers else entry.name.encode("latin_1"))
                contents.append(file.read())
    members = map(Upload, decoded_names(stored_names), contents)
    return [member for member in members if not is_hidden(member.name)]


def decoded_names(stored: Sequence[str | bytes]) -> list[str]:
    """An archive's names share one encoding: UTF-8 if it can be, or else what their different parts suggest."""
    parts = dict.fromkeys(part for name in stored if isinstance(name, bytes) for part in name.split(b"/"))
    evidence = b"\n".join(part for part in parts if not part.isascii())
    encoding = "utf-8" if is_utf8(evidence) else detect_encoding(evidence, with_dos=True) or "cp437"
    names = (name if isinstance(name, str) else name.decode(encoding, errors="replace") for name in stored)
    return [unicodedata.normalize("NFC", name).replace("\\", "/") for name in names]


def is_hidden(name: str) -> bool:
    """What operating systems, Office, Git and notebooks add to a folder."""
    parts = (part for part in PurePosixPath(name).parts if part != "..")
    return any(part.startswith((".", "~$")) or part in _SYSTEM_NAMES for part in parts)


def is_about_the_data(name: str) -> bool:
    return PurePosixPath(name).name.partition(".")[0].lower() in _NAMES_ABOUT_THE_DATA
