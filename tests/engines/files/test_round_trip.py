"""Whatever the usual libraries write is read back exactly."""

import csv
import random
import string

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

from engines.text.reading.reader import read_corpus
from tests.file_makers import table, workbook, written
from tests.support import upload

PIECES = [*string.ascii_lowercase, *"     ,,;;\t|\"\"''\n\n\\#é£中😀", "NA", "007", '""', '","', ", "]


def random_rows(chance):
    def text():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 60))).strip() or "x"

    return [(text(), chance.choice(["pos", "NA", "007"])) for _ in range(chance.randint(5, 40))]


def frame(rows):
    return pd.DataFrame(rows, columns=["text", "label"])


def arrow_csv(rows, separator):
    options = pyarrow.csv.WriteOptions(delimiter=separator)
    return written(lambda file: pyarrow.csv.write_csv(pa.table(frame(rows)), file, options))


WRITERS = {
    "pandas.csv": lambda rows, separator: frame(rows).to_csv(sep=separator, index=False),
    "pandas.jsonl": lambda rows, _: frame(rows).to_json(orient="records", lines=True),
    "minimal.csv": lambda rows, separator: table([("text", "label"), *rows], delimiter=separator),
    "all.csv": lambda rows, separator: table([("text", "label"), *rows], delimiter=separator, quoting=csv.QUOTE_ALL),
    "pyarrow.csv": arrow_csv,
    "pyarrow.parquet": lambda rows, _: written(lambda file: pyarrow.parquet.write_table(pa.table(frame(rows)), file)),
    "openpyxl.xlsx": lambda rows, _: workbook(("text", "label"), *rows),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
def test_random_tables_are_read_back_exactly(name):
    for seed in range(20):
        chance = random.Random(seed)
        rows = random_rows(chance)
        corpus = read_corpus([upload(name, WRITERS[name](rows, chance.choice(",;\t|")))]).corpus
        assert list(zip(corpus.texts, corpus.labels, strict=True)) == rows, f"seed {seed}"


def test_a_long_cell_is_read_without_changing_the_csv_module():
    text = "word, " * 50_000 + "end"
    assert read_corpus([upload("a.csv", table([("text", "label"), (text, "a")]))]).corpus.texts == (text,)
    assert csv.field_size_limit() == 128 * 1024


@pytest.mark.slow
def test_each_row_knows_its_line_as_the_csv_module_counts_them():
    for seed in range(20):
        chance = random.Random(seed)
        rows = [("text", "label"), *random_rows(chance)]
        content = "".join(table([row], lineterminator="\n") + "\n" * chance.choice([0, 0, 1, 2]) for row in rows)
        reader, starts, last = csv.reader(content.splitlines(keepends=True)), [], 0
        for cells in reader:
            starts += [last + 1] if cells else []
            last = reader.line_num
        assert list(read_corpus([upload("a.csv", content)]).lines) == starts[1:], f"seed {seed}"
