"""Telling what kind of file an upload is."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from engines import limits
from engines.errors import InputError
from engines.files.structured import read_excel, read_json, read_parquet
from engines.files.table import Grid
from engines.files.upload import ENCODINGS, Upload
from engines.settings import Config, setting

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


@dataclass(frozen=True, kw_only=True)
class FileOptions(Config):
    encoding: str = setting("auto", "Encoding", "How the file's bytes stand for text.", choices=("auto", *ENCODINGS))
    header: str = setting(
        "auto", "Header row", "Whether a table's first row names its columns.", choices=("auto", "yes", "no")
    )
    sheet: str = setting("", "Excel sheet", "Which sheet to read. Empty takes the longest.")


class Opened(NamedTuple):
    """A structured file has a `grid`. Any other is left as `text`."""

    format: str
    encoding: str = ""
    grid: Grid | None = None
    text: str = ""


def open_file(upload: Upload, options: FileOptions, familiar: frozenset[str]) -> Opened:
    if upload.data.startswith(b"PAR1"):
        return Opened("Parquet", grid=read_parquet(upload))
    if upload.data.startswith(b"PK\x03\x04"):
        return Opened("Excel", grid=read_excel(upload, options.sheet))
    if upload.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{upload.name} is in an old or encrypted Office format. Save it as .xlsx or CSV.")
    if upload.data.count(b"\n") > 2 * limits.DOCUMENTS:
        raise InputError(f"{upload.name} is over the limit of {2 * limits.DOCUMENTS:,} lines. Use a sample of it.")
    text, encoding = upload.text("" if options.encoding == "auto" else options.encoding)
    if upload.suffix in _JSON_SUFFIXES or _JSON_START.match(text):
        return Opened("JSON", encoding, read_json(upload.name, text, familiar))
    return Opened("text", encoding, text=text)
