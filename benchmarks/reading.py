"""Processor seconds to read a wide and a long table, beside `pandas.read_csv(dtype=str)` on the same bytes."""

import csv
import io
import time
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.support.common import heading, row
from engines.files.upload import Upload
from engines.tables.reader import read_table


def table(rows: int, columns: int, quoting: Any = csv.QUOTE_MINIMAL) -> bytes:
    chance = np.random.default_rng(0)
    numbers = pd.DataFrame(chance.random((rows, columns - 1)).round(3)).add_prefix("x")
    return numbers.assign(label=chance.integers(0, 2, rows)).to_csv(index=False, quoting=quoting).encode()


def main() -> None:
    read_table([Upload("warm.csv", table(30, 3))])  # so that no import is timed
    headers = {"bare": csv.QUOTE_MINIMAL, "quoted": csv.QUOTE_NONNUMERIC}
    heading("Rows × columns", "Header", "pandas", "Statelab")
    for (rows, columns), header in product(((1000, 2000), (100_000, 50)), headers):
        data = table(rows, columns, headers[header])
        start = time.process_time()
        pd.read_csv(io.BytesIO(data), dtype=str)
        between = time.process_time()
        read_table([Upload("table.csv", data)])
        row(f"{rows:,} × {columns:,}", header, f"{between - start:.2f} s", f"{time.process_time() - between:.2f} s")


if __name__ == "__main__":
    main()
