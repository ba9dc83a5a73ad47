"""Joining the parts of a corpus into its index, with only one part or one band of words in memory at a time."""

import os
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.lib import format as npy

from engines.errors import InputError
from engines.runtime.parallel import thread_map
from engines.stream import Progress
from engines.text.index import layout
from engines.text.index.config import LARGEST_VOCABULARY, IndexConfig
from engines.text.index.parts import Counts
from engines.text.lists import Lists
from engines.text.tokens import presence_matrix
from engines.text.vocabulary import by_frequency

BAND_ENTRIES = 1 << 24  # pairs of a word and a unit
_MOST_UNITS = np.iinfo(np.int32).max

Made = TypeVar("Made")
Making = Generator[Progress, None, Made]


class Vocabulary(NamedTuple):
    words: list[str]  # the most frequent first, also beyond the vocabulary
    stop_words: frozenset[str]
    word_starts: np.ndarray  # where each word's units will start, for the words of the vocabulary
    columns: Callable[[Sequence[str]], np.ndarray]  # each word's number, or -1
    notes: Counter[str]
    choices: list[str]

    @property
    def size(self) -> int:
        return len(self.word_starts) - 1


def count_words(parts: Sequence[Path], config: IndexConfig) -> Making[Vocabulary]:
    """Words are numbered as they first come, so that ties fall as they do in a corpus that is read whole."""
    numbers, totals = dict[str, int](), np.zeros((2, 0), np.int64)
    notes, choices = Counter[str](), list[str]()
    for at, path in enumerate(parts):
        yield Progress("Choosing the vocabulary", at / len(parts))
        counts = Counts.in_part(path)
        places = [numbers.setdefault(word, len(numbers)) for word in counts.words]
        totals = np.pad(totals, ((0, 0), (0, len(numbers) - totals.shape[1])))
        totals[:, np.array(places)] += [counts.occurrences, counts.units]
        notes.update(counts.notes)
        choices.append(counts.choices)
    every_word, (occurrences, units) = list(numbers), totals
    order, stop_words = by_frequency(every_word, occurrences, config.keep_stop_words)
    words = [every_word[number] for number in order[:LARGEST_VOCABULARY].tolist()]
    chosen = {word: column for column, word in enumerate(words[: config.vocabulary])}

    def columns(some: Sequence[str]) -> np.ndarray:
        return np.array([chosen.get(word, -1) for word in some], np.int32)

    word_starts = np.append(0, np.cumsum(units[order[: len(chosen)]]))
    return Vocabulary(words, stop_words, word_starts, columns, notes, list(dict.fromkeys(choices)))


@contextmanager
def _growing(path: Path, dtype: np.dtype) -> Iterator[Callable[[np.ndarray], object]]:
    """A function that appends to an .npy file. The format leaves room in its header for the final length."""
    with path.open("wb") as file:
        header = {"descr": npy.dtype_to_descr(dtype), "fortran_order": False}
        npy.write_array_header_1_0(file, header | {"shape": (0,)})
        begin = file.tell()
        yield lambda values: file.write(values.astype(dtype, copy=False).data)
        length = (file.tell() - begin) // dtype.itemsize
        file.seek(0)
        npy.write_array_header_1_0(file, header | {"shape": (length,)})


def _bands(word_starts: np.ndarray) -> list[tuple[int, int]]:
    """Ranges of words whose units fit in memory together."""
    firsts = np.flatnonzero(np.diff(word_starts[:-1] // BAND_ENTRIES, prepend=-1))
    return list(pairwise([*firsts.tolist(), len(word_starts) - 1]))


def _write_units(parts: Sequence[Path], vocabulary: Vocabulary, folder: Path) -> Making[int]:
    """Write each unit's words, and return how many units there are.

    Each part is also turned into its words' units. Those lists are dealt out to a file for each band of words.
    """
    word_type, start_type = np.min_scalar_type(vocabulary.size), np.min_scalar_type(vocabulary.word_starts[-1])
    word_type = np.promote_types(word_type, np.uint16)  # few types, so few kernels to compile
    units = entries = 0
    with (
        _growing(folder / layout.UNIT_STARTS, start_type) as add_starts,
        _growing(folder / layout.UNIT_WORDS, word_type) as add_words,
        _growing(folder / layout.COMMONEST, word_type) as add_commonest,
    ):
        add_starts(np.zeros(1))
        for at, path in enumerate(parts):
            yield Progress("Writing each sentence's words", at / len(parts))
            columns = vocabulary.columns(Counts.in_part(path).words)
            with np.load(path) as part:
                matrix = presence_matrix(columns[part["items"]], part["starts"], vocabulary.size)
            by_unit = Lists.of(matrix).without_empty()
            if units + by_unit.size > _MOST_UNITS:
                raise InputError(f"The corpus is over the limit of {_MOST_UNITS:,} sentences. Use fewer files.")
            add_starts(entries + by_unit.starts[1:].astype(np.int64))
            add_words(by_unit.items)
            add_commonest(np.minimum.reduceat(by_unit.items, by_unit.starts[:-1]))

            by_word = by_unit.transposed(vocabulary.size)
            for first, end in _bands(vocabulary.word_starts):
                with (folder / f"band-{first}").open("ab" if at else "wb") as band:
                    np.save(band, np.diff(by_word.starts[first : end + 1]))
                    np.save(band, units + by_word.items[by_word.starts[first] : by_word.starts[end]])
            units, entries = units + by_unit.size, entries + len(by_unit.items)
    return units


def _band_by_word(path: Path, parts: int) -> np.ndarray:
    """A band's file has its lists part by part. This joins each word's lists, word by word."""
    with path.open("rb") as band:
        lengths, units = zip(*((np.load(band), np.load(band)) for _ in range(parts)), strict=True)
    lists = Lists(np.append(0, np.cumsum(lengths)), np.concatenate(units, dtype=np.int32))
    return lists.take(np.arange(lists.size).reshape(parts, -1).T.ravel()).items


def _write_words(parts: int, vocabulary: Vocabulary, folder: Path) -> Making[None]:
    (folder / layout.WORDS).write_bytes("".join(f"{word}\n" for word in vocabulary.words).encode())
    np.save(folder / layout.WORD_STARTS, vocabulary.word_starts)
    with _growing(folder / layout.WORD_UNITS, np.dtype(np.int32)) as add_units:
        for first, _ in _bands(vocabulary.word_starts):
            yield Progress("Writing each word's sentences", vocabulary.word_starts[first] / vocabulary.word_starts[-1])
            add_units(_band_by_word(folder / f"band-{first}", parts))
            (folder / f"band-{first}").unlink()


def merged_bytes(vocabulary: Vocabulary) -> int:
    """An upper bound on the disk that `merge` takes, unless most units have only a word or two."""
    return 10 * int(vocabulary.word_starts[-1]) + 4 * BAND_ENTRIES


def _settled_checksum(path: Path) -> int:
    """Once the file is really on the disk, so that a power cut cannot leave a manifest without its files."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    return layout.checksum(path)


def merge(parts: Sequence[Path], vocabulary: Vocabulary, config: IndexConfig, folder: Path) -> Making[layout.Manifest]:
    """Write the index's files in `folder`, and return the manifest that describes them."""
    units = yield from _write_units(parts, vocabulary, folder)
    yield from _write_words(len(parts), vocabulary, folder)
    yield Progress("Saving the index")
    checksums = thread_map(_settled_checksum, [folder / name for name in layout.FILES])
    return layout.Manifest(
        units=units,
        words=vocabulary.size,
        unit=config.unit,
        keep_stop_words=config.keep_stop_words,
        stop_words=sorted(vocabulary.stop_words),
        checksums=dict(zip(layout.FILES, checksums, strict=True)),
    )
