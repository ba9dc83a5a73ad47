"""Word pairs with similarity scores, as in WordSim-353."""

from collections.abc import Iterator

import numpy as np

from engines.errors import InputError
from engines.files.cells import Row, cell_text
from engines.files.formats.archive import unpack
from engines.files.opening import OpenedFile
from engines.files.options import FileOptions
from engines.files.report import Report
from engines.files.upload import Upload
from engines.files.values import is_number, to_numbers
from engines.runtime.arrow import pa
from engines.text.words import normalise

Pair = tuple[str, str, float]


def read_pairs(upload: Upload) -> list[Pair]:
    """Rows of word, word, score. Titles, a header and `#` comments may come before the first."""
    pairs = []
    for file in unpack([upload], Report()):
        for row in _rows(file):
            cells = [text for text in map(cell_text, row.cells) if text]
            if len(cells) == 1:
                cells = cells[0].split()
            if len(cells) >= 3 and is_number(cells[2]):
                score = float(to_numbers(pa.array(cells[2:3]), decimal_comma="," in cells[2])[0])
                pairs.append((normalise(cells[0]), normalise(cells[1]), score))
            elif pairs and cells and not cells[0].startswith("#"):
                raise InputError(f"{file.name}, line {row.line}: write two words and then a score.")
    if not pairs:
        raise InputError(f"{upload.name} holds no pairs. Each row needs two words and then a score.")
    return pairs


def _rows(file: Upload) -> Iterator[Row]:
    """A header and titles are rows like any other here."""
    table = OpenedFile(file, FileOptions(header="no"), Report(), known_names=["score"]).table()
    assert table is not None
    return map(Row, table.lines.tolist(), table.rows(np.arange(len(table))))
