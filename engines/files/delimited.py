"""CSV and TSV. DuckDB finds the separator and the quote, and the csv module cuts the rows."""

import importlib.util
import re
import uuid
from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import NamedTuple

from engines import limits
from engines.errors import InputError
from engines.files.cells import Row
from engines.files.table import Grid

NO_SEPARATOR = "\0"  # no decoded text holds one

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n')  # Excel's way to name the separator
_BLOCK_CHARACTERS = 1 << 20
_OFFLINE_AND_IN_MEMORY = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "temp_directory": "",
    "threads": "1",
}


class NoDialect(InputError):
    """Text that no separator and quote cut into rows."""


class Dialect(NamedTuple):
    """How a file marks its cells. A mark that it does not use is None."""

    separator: str
    quote: str | None
    escape: str | None


def find_dialect(name: str, text: str, separator: str = "", quote: str | None = None) -> Dialect:
    """The dialect of a whole file. What is given, or named by a `sep=` line, is taken as it is; "" is no quote."""
    import duckdb
    from fsspec.implementations.memory import MemoryFileSystem

    if stated := _SEPARATOR_LINE.match(text):
        separator, text = separator or stated[1], text[stated.end() :]
    if separator and (len(separator) > 1 or separator in '"\n\r'):
        raise InputError(f"{name}: the separator {separator!r} must be one character, or 'tab', and no quote.")
    memory, path = MemoryFileSystem(), f"memory:///{uuid.uuid4()}"
    memory.pipe(path, (text if quote == "'" else _without_prose_marks(text)).encode())
    settings = {"null_padding": True, "all_varchar": True, "sample_size": -1, "comment": ""}
    given = {"delim": separator or None, "quote": quote}
    settings |= {key: value for key, value in given.items() if value is not None}
    arguments = ", ".join(f"{key}=?" for key in settings)
    query = f"SELECT Delimiter, Quote, Escape FROM sniff_csv(?, {arguments})"
    try:
        with duckdb.connect(config=dict(_OFFLINE_AND_IN_MEMORY)) as database:
            database.register_filesystem(memory)
            [(separator, quote, escape)] = database.execute(query, [path, *settings.values()]).fetchall()
    except duckdb.Error as error:
        raise NoDialect(
            f"{name} cannot be cut into columns: its quotes do not pair up, or a row is over 2 MB. "
            "Save it again as CSV, or as JSON Lines."
        ) from error
    finally:
        memory.rm(path)
    return Dialect(separator, None if quote in ("(empty)", "") else quote, "\\" if escape == "\\" else None)


def _without_prose_marks(text: str) -> str:
    """The text with the punctuation of its sentences hidden, since DuckDB would take it for the table's.

    That is an apostrophe, unless the file opens with one, and a comma before a space, if the first line has
    another separator.
    """
    first_line = next(lines_of(text.lstrip()), "")
    if re.search(r"\t|[;|](?! )", first_line):
        text = text.replace(", ", "_ ")
    return text if text.startswith("'") else text.replace("'", "_")


def read_delimited(name: str, text: str, dialect: Dialect) -> Grid:
    """The rows of a text, each with the line on which it starts."""
    return Grid(name, _rows(name, text, dialect), separator=dialect.separator)


def lines_of(text: str) -> Iterator[str]:
    """The lines without their ends. The text is split a block at a time, so that a reader can stop early."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield from text[start:end].removesuffix("\n").split("\n")
        start = end


def _rows(name: str, text: str, dialect: Dialect) -> Iterator[Row]:
    csv = _private_csv_module()
    is_padded = dialect.quote is not None and f"{dialect.separator} " in next(lines_of(text), "")
    reader = csv.reader(
        (line + "\n" for line in lines_of(text)),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        escapechar=dialect.escape,
        skipinitialspace=is_padded,
    )
    if _SEPARATOR_LINE.match(text):
        next(reader)
    line = reader.line_num + 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: this is not valid CSV ({error}). Fix that line.") from error


@cache
def _private_csv_module() -> ModuleType:
    """The csv module refuses cells over 128 KB. A copy of its core can allow more without changing it for others."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(limits.UNPACKED_BYTES)
    return module
