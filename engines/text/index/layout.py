"""The files in an index's folder, and how to know that they are whole."""

import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

from engines import limits
from engines.errors import InputError, reading
from engines.runtime.cache import cache_folder, read_entry, short_digest, write_entry
from engines.runtime.parallel import thread_map

VERSION = 1

MANIFEST = "statelab-index.json"  # written last, so a folder without it never counts as whole
UNFINISHED = "statelab-unfinished"  # a folder of the work so far
WORDS = "words.txt"  # one a line, the most frequent first, also beyond the vocabulary
UNIT_STARTS, UNIT_WORDS = "unit-starts.npy", "unit-words.npy"  # each unit's words
WORD_STARTS, WORD_UNITS = "word-starts.npy", "word-units.npy"  # each word's units
COMMONEST = "unit-commonest.npy"  # each unit's commonest word, which tells whether a smaller vocabulary misses it
FILES = (WORDS, UNIT_STARTS, UNIT_WORDS, WORD_STARTS, WORD_UNITS, COMMONEST)


@dataclass(frozen=True)
class Manifest:
    """What an index holds. The same text and settings give the same manifest, wherever it was made."""

    units: int
    words: int
    unit: str  # "sentence" or "document"
    keep_stop_words: bool
    stop_words: list[str]  # those of the corpus that were left out
    checksums: dict[str, int]  # each file's CRC-32

    @property
    def digest(self) -> str:
        return short_digest(json.dumps(asdict(self), sort_keys=True))

    def to_json(self) -> bytes:
        return json.dumps({"version": VERSION, **asdict(self), "digest": self.digest}, indent=2).encode()


def is_index(path: Path) -> bool:
    """Whether a folder is meant as an index, be it whole, unfinished or damaged."""
    return any((path / name).exists() for name in (MANIFEST, UNFINISHED, UNIT_WORDS))


def checksum(path: Path) -> int:
    value = 0
    with reading(path) as file:
        while block := file.read(limits.MB):
            value = zlib.crc32(block, value)
    return value


def _last_check(folder: Path, manifest: Manifest) -> tuple[Path, str]:
    """Where the cache notes that an index was found whole, and a stamp that changes whenever its files do."""
    states = [(folder / name).stat() for name in FILES]
    stamp = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in states]
    return cache_folder("indexes") / short_digest(repr(folder.resolve())), f"{manifest.digest} {stamp}"


def note_as_whole(folder: Path, manifest: Manifest) -> None:
    path, stamp = _last_check(folder, manifest)
    write_entry(path, b"", stamp)


def _is_whole(folder: Path, manifest: Manifest) -> bool:
    """Reading a large index through takes seconds, so that is done only once, until one of its files changes."""
    if read_entry(*_last_check(folder, manifest)) is not None:
        return True
    if thread_map(checksum, [folder / name for name in FILES]) != [manifest.checksums[name] for name in FILES]:
        return False
    note_as_whole(folder, manifest)
    return True


def checked_manifest(folder: Path) -> Manifest:
    """The manifest of an index that is finished, whole and of a known version. Any other is refused."""
    name = folder.resolve().name
    if not (folder / MANIFEST).exists() and (folder / UNFINISHED).exists():
        raise InputError(f"The index {name} is unfinished. Run the same `statelab corpus index` again to finish it.")
    damaged = InputError(f"The index {name} is damaged. Copy it again, or make it anew with `statelab corpus index`.")
    try:
        fields = dict(json.loads((folder / MANIFEST).read_bytes()))
        is_newer = fields.pop("version") > VERSION
        if not is_newer:
            digest, manifest = fields.pop("digest"), Manifest(**fields)
            if digest == manifest.digest and _is_whole(folder, manifest):
                return manifest
    except PermissionError as error:
        raise InputError(f"Cannot read the index {name}: {error.strerror}. Check who may read its files.") from error
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise damaged from error
    raise InputError(f"The index {name} was made by a newer Statelab. Upgrade to use it.") if is_newer else damaged
