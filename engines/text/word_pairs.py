"""Word pairs with similarity scores, as in WordSim-353."""

from engines.errors import InputError
from engines.files.archive import unpack
from engines.files.delimited import read_delimited
from engines.files.opening import FileOptions, open_file
from engines.files.table import as_text
from engines.files.upload import Upload
from engines.text.words import normalise

Pair = tuple[str, str, float]


def read_pairs(upload: Upload) -> list[Pair]:
    """Rows of word, word, score. Titles, a header and `#` comments may come before the first."""
    pairs = []
    for file in unpack([upload]):
        opened = open_file(file, FileOptions(), frozenset())
        for row in (opened.grid or read_delimited(opened.text, file.suffix)).rows:
            cells = [*filter(None, map(as_text, row.cells))]
            cells = cells[0].split() if len(cells) == 1 else cells
            try:
                pairs.append((normalise(cells[0]), normalise(cells[1]), float(cells[2].replace(",", "."))))
            except (IndexError, ValueError) as error:
                if pairs and cells and not cells[0].startswith("#"):
                    raise InputError(f"{file.name}, line {row.line}: write two words and then a score.") from error
    if not pairs:
        raise InputError(f"{upload.name} holds no pairs. Each row needs two words and then a score.")
    return pairs
