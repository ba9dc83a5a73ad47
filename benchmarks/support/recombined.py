"""A corpus of any size, made up from IMDb's sentences."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

_AT_ONCE = 500_000  # sentences
_MOST_WORDS = 42  # of a sentence that is used, which brings the mean to about 100 bytes


def write_sentences(data: Path, path: Path, count: int, seed: int = 0) -> None:
    """A sentence on each line: the first half of one of IMDb's, and the second half of another."""
    reviews = pq.read_table(data / "imdb" / "train.parquet")["text"].to_pylist()
    sentences = (sentence.split() for text in reviews for sentence in re.split(r"[.!?]+|<br />", text))
    usable = [words for words in sentences if 5 <= len(words) <= _MOST_WORDS]
    beginnings = pa.array(" ".join(words[: len(words) // 2]) for words in usable)
    endings = pa.array(" ".join(words[len(words) // 2 :]) + ".\n" for words in usable)
    random = np.random.default_rng(seed)
    with path.open("wb") as file:
        for first in range(0, count, _AT_ONCE):
            picks = random.integers(len(usable), size=(2, min(_AT_ONCE, count - first)))
            lines = pc.binary_join_element_wise(beginnings.take(picks[0]), endings.take(picks[1]), " ")
            file.write("".join(lines.to_pylist()).encode())
