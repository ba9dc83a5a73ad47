"""How a text marks its cells. DuckDB says which separator and quote fit best; we say whether it is a table at all."""

import re
import uuid
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from engines import limits
from engines.errors import InputError
from engines.files.cells import looks_categorical, most, plain_name
from engines.files.options import SEPARATOR_NAMES
from engines.files.questions import Candidate, Question
from engines.files.values import is_number
from engines.memo import Memo

SEPARATORS = ",;\t|"
FIRST_LINES = 200  # enough to tell a text's form

_OFFLINE_AND_IN_MEMORY = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "temp_directory": "",
    "threads": "1",
}
_sniffed = Memo(16)  # by a text's hash, since a file is looked at for its kind before it is read


class NoDialect(InputError):
    """Text that no separator and quote cut into rows."""


class Dialect(NamedTuple):
    """A mark that the file does not use is empty."""

    separator: str
    quote: str
    escape: str
    width: int  # the cells of its widest row


@contextmanager
def in_duckdb(name: str, data: bytes) -> Iterator[tuple[Any, str]]:
    """A connection that reaches neither disk nor network, and the path at which it finds these bytes."""
    import duckdb
    from fsspec.implementations.memory import MemoryFileSystem

    memory, path = MemoryFileSystem(), f"memory:///{uuid.uuid4()}"
    memory.pipe(path, data)
    try:
        with duckdb.connect(config=dict(_OFFLINE_AND_IN_MEMORY)) as database:
            database.register_filesystem(memory)
            yield database, path
    except duckdb.Error as error:
        raise NoDialect(
            f"{name} cannot be cut into columns: its quotes do not pair up, or a row is over 2 MB. "
            "Save it again as CSV, or as JSON Lines."
        ) from error
    finally:
        memory.rm(path)


def sniff(name: str, data: bytes, separator: str | None, quote: str | None) -> Dialect:
    """The dialect of a whole file in UTF-8. A mark that is given is taken as it is."""
    given = {key: mark for key, mark in (("delim", separator), ("quote", quote)) if mark is not None}
    settings = {"null_padding": True, "all_varchar": True, "sample_size": -1, "comment": "", "header": False} | given
    query = (
        f"SELECT Delimiter, Quote, Escape, len(Columns) FROM sniff_csv(?, {', '.join(f'{key}=?' for key in settings)})"
    )

    def ask() -> Dialect:
        with in_duckdb(name, data) as (database, path):
            [(*marks, width)] = database.execute(query, [path, *settings.values()]).fetchall()
        return Dialect._make([*("" if mark == "(empty)" else mark for mark in marks), width])

    return _sniffed.get((hash(data), len(data), separator, quote), ask)


def first_lines(data: bytes, dialect: Dialect) -> list[str]:
    """The first rows that hold something, with `q` in place of each quoted cell."""
    start = data[: limits.MB].decode(errors="ignore")
    if quote := dialect.quote:
        inside = f"(?:{re.escape(dialect.escape or quote)}{quote}|[^{quote}])*+"
        start = re.sub(rf"(?<![^\n {re.escape(dialect.separator)}]){quote}{inside}{quote}?", "q", start)
    return [line for line in start.split("\n") if line.strip()][:FIRST_LINES]


def _evenness(lines: Sequence[str], pattern: str) -> float:
    """The largest share of the lines that hold a pattern equally often, and at least once."""
    counts = Counter(len(re.findall(pattern, line)) for line in lines)
    return max((alike / len(lines) for count, alike in counts.items() if count), default=0)


def only_separator(name: str, lines: Sequence[str], sniffed: str) -> str:
    """DuckDB names one separator even where another fits as well. Then we ask, unless only one could be meant."""
    fits = {mark: _evenness(lines, re.escape(mark)) if parts_columns(lines, mark) else 0 for mark in SEPARATORS}
    if sniffed != "," and all(is_number(cell.strip()) for cell in lines[-1].split(sniffed) if "," in cell):
        fits[","] = 0  # they are decimal commas
    rivals = [mark for mark in SEPARATORS if mark != sniffed and fits[mark] >= max(fits[sniffed], 0.8)]
    plausible = [mark for mark in (sniffed, *rivals) if fits[mark]]
    plausible = [mark for mark in plausible if fits[mark] == 1] or plausible
    if len(plausible) <= 1:
        return plausible[0] if plausible else sniffed

    def candidate(mark: str) -> Candidate:
        cells = [f"[{cell[:20]}]" for cell in lines[-1].split(mark)]
        return Candidate("separator", SEPARATOR_NAMES[mark], " ".join(cells[:5]))

    # Commas also stand in sentences and in numbers, so they are the least likely.
    likeliest_first = sorted(plausible, key=lambda mark: (-fits[mark], mark == ","))
    raise Question(f"{name}: what parts its columns?", map(candidate, likeliest_first))


def has_header_line(lines: Sequence[str], familiar: Collection[str]) -> bool:
    """Whether one of the first lines holds two familiar column names, whatever parts them."""
    rows = (re.split(f"[{SEPARATORS}]", line[:10_000])[:50] for line in lines[:20])
    return any(len({name for name in map(plain_name, row) if name in familiar}) >= 2 for row in rows)


def parts_columns(lines: Sequence[str], separator: str) -> bool:
    """Whether a separator parts columns, and is not the punctuation of sentences.

    Most lines must hold it equally often. Where spaces follow it, some column must also hold numbers or labels.
    """
    mark = re.escape(separator)
    if _evenness(lines, mark + r"(?![ \xa0])") > 0.5:
        return True
    if _evenness(lines, mark) <= 0.5:
        return False
    rows = [[cell.strip() for cell in line.split(separator)] for line in lines if separator in line]

    def are_data(cells: Sequence[str]) -> bool:
        are_labels = looks_categorical(cells) and len(set(cells)) > 1 and most(" " not in cell for cell in cells)
        return are_labels or most(map(is_number, cells))

    return separator == "\t" or any(map(are_data, zip(*rows, strict=False)))


def is_aligned_with_spaces(data: bytes) -> bool:
    """Whether the first lines are equally many words, three or more, of which at least half are numbers."""
    start = data[: limits.MB].decode(errors="ignore")
    lines = [line for line in start.split("\n") if line.strip()][:20]
    rows = [re.findall(r'"[^"]*"|\S+', line) for line in lines]
    widths = {len(row) for row in rows}
    if len(rows) < 2 or len(widths) > 1 or min(widths) < 3 or ("\t" in start and "  " not in start):
        return False
    return all(2 * sum(is_number(word) and not word.endswith(",") for word in row) >= len(row) for row in rows[1:])
