"""A file's rows, each with its own columns untouched and the model's answer after them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

import numpy as np

from engines import limits
from engines.files.column import Column
from engines.runtime.arrow import pa, pc
from engines.wording import counted
from statelab.applying.job import Job, Piece, Score
from statelab.storage import FileKind, Output, atomically, csv_lines

PREDICTIONS = FileKind(
    "a table of Statelab's predictions",
    rb"\xef\xbb\xbf[^\n]*,(predicted_label|predicted_value|predicted_output|company_words|surprise_bits)",
    ("csv",),
)

Hear = Callable[[Piece], None]  # is told of each piece's answers

_CELLS_AT_ONCE = 200_000  # as they are written
_LINE_END = "\r\n"
_NEEDS_NO_CARE = r'^(|[\pL\pN][^,"\r\n]*|-[0-9.]*[0-9])$'  # no formula, and nothing to quote
_COPIES = 3  # of a download: its parts, the whole, and what the server sends


@dataclass(frozen=True, eq=False)
class Predictions:
    job: Job
    added: list[Column]
    score: Score | None

    @property
    def own(self) -> list[Column]:
        return self.job.table.columns

    @property
    def header(self) -> list[str]:
        return [column.name if column.heading is None else column.heading for column in self.own + self.added]

    def __len__(self) -> int:
        return len(self.job.table)

    @property
    def summary(self) -> str:
        """As in `Labelled 30 rows of new.csv.`"""
        return f"{self.job.DONE} {counted(len(self), 'row')} of {self.job.table.file}."

    def order(self, by: Column | None, descending: bool = False) -> np.ndarray:
        """The rows sorted by a column, numbers by their value. Empty cells come last, and ties keep their order."""
        if by is None:
            return np.arange(len(self))
        keys = pa.array(by.numbers, from_pandas=True) if by.holds_numbers else pc.utf8_lower(by.cells)
        keys = pc.if_else(pc.equal(by.cells, ""), None, keys)
        return pc.array_sort_indices(keys, "descending" if descending else "ascending").to_numpy()

    def csv_parts(self) -> Iterator[bytes]:
        """The whole table in the file's order. A byte-order mark tells Excel that it is UTF-8."""
        yield csv_lines([self.header], keep_numbers=True).encode("utf-8-sig")
        columns = self.own + self.added
        at_once = max(_CELLS_AT_ONCE // len(columns), 1)
        for start in range(0, len(self), at_once):
            cells = [_as_csv(column.cells[start : start + at_once]) for column in columns]
            lines = pc.binary_join_element_wise(*cells, ",").to_pylist()
            yield (_LINE_END.join(lines) + _LINE_END).encode()

    def to_csv(self) -> bytes:
        size = sum(column.cells.nbytes for column in self.own + self.added)
        limits.check_memory(_COPIES * size, "the number of rows")
        return b"".join(self.csv_parts())

    def write(self, output: Output) -> None:
        with atomically(output.path) as file:
            file.writelines(self.csv_parts())


def _as_csv(cells: pa.Array) -> pa.Array:
    """Each cell as `csv_lines` writes it. Most stay as they are, and Arrow finds those quickly."""
    cells = cells.cast(pa.string()).fill_null("")
    needs_care = pc.invert(pc.match_substring_regex(cells, _NEEDS_NO_CARE))
    odd = cells.filter(needs_care).to_pylist()
    written = {cell: csv_lines([[cell]], keep_numbers=True).removesuffix(_LINE_END) for cell in set(odd)}
    return pc.replace_with_mask(cells, needs_care, pa.array(map(written.get, odd), pa.string())) if odd else cells


def csv_output(path: Path, inputs: tuple[Path, ...]) -> Output:
    """A checked place for predictions."""
    return Output(path, PREDICTIONS, inputs)


def answer_all(job: Job, hear: Hear | None = None, pieces: Iterable[slice] | None = None) -> Score | None:
    """Do the job, and keep only its score. A caller that shows progress passes the job's `pieces`."""
    tally = np.array(0)
    for piece in map(job.answer, job.pieces() if pieces is None else pieces):
        tally = tally + piece.tally
        if hear:
            hear(piece)
    return job.score(tally)


def predict(job: Job, hear: Hear | None = None, pieces: Iterable[slice] | None = None) -> Predictions:
    """Do the job as `answer_all` does, and keep each row's answer too."""
    cells: dict[str, list[pa.Array]] = {}
    answered: list[np.ndarray] = []

    def keep(piece: Piece) -> None:
        for name, texts in piece.columns().items():
            cells.setdefault(name, []).append(pa.array(texts, pa.string()))
        answered.append(np.asarray(piece.rows))
        if hear:
            hear(piece)

    score = answer_all(job, keep, pieces)
    rows, places = np.concatenate(answered), np.full(len(job.table), -1)
    places[rows] = np.arange(len(rows))
    in_file_order = np.ma.masked_less(places, 0)  # Arrow takes a null for a row that nothing answered
    added = [
        Column(_free_name(name, job.table.names), pa.concat_arrays(parts).take(in_file_order).fill_null(""))
        for name, parts in cells.items()
    ]
    return Predictions(job, added, score)


def _free_name(name: str, taken: Sequence[str]) -> str:
    """`probability`, or `probability_2` if the file has a column of that name."""
    alike = {other.casefold() for other in taken}
    return next(each for each in chain([name], (f"{name}_{number}" for number in count(2))) if each not in alike)
