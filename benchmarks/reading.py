"""Processor seconds to read a wide and a long table, beside `pandas.read_csv(dtype=str)` on the same bytes."""

import io
import time

import numpy as np
import pandas as pd

from engines.files.upload import Upload
from engines.tables.reader import read_table


def table(rows: int, columns: int) -> bytes:
    chance = np.random.default_rng(0)
    numbers = pd.DataFrame(chance.random((rows, columns - 1)).round(3)).add_prefix("x")
    return numbers.assign(label=chance.integers(0, 2, rows)).to_csv(index=False).encode()


def main() -> None:
    read_table([Upload("warm.csv", table(30, 3))])  # so that no import is timed
    for rows, columns in ((1000, 2000), (100_000, 50)):
        data = table(rows, columns)
        start = time.process_time()
        pd.read_csv(io.BytesIO(data), dtype=str)
        between = time.process_time()
        read_table([Upload("table.csv", data)])
        print(f"{rows:,} × {columns:,}: pandas {between - start:.2f} s, Statelab {time.process_time() - between:.2f} s")


if __name__ == "__main__":
    main()
