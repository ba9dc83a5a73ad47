"""An index, standing in for a corpus. Its files are mapped, so a run reads only the units that it draws."""

import mmap
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engines.errors import InputError
from engines.text.corpus import Corpus
from engines.text.index import layout
from engines.wording import counted

_AT_ONCE = 1 << 20  # units


@dataclass(frozen=True, eq=False, kw_only=True)
class IndexedCorpus(Corpus):
    """A corpus of which only the words are known. It has no texts and no labels."""

    folder: Path
    manifest: layout.Manifest

    @property
    def fingerprint(self) -> str:
        return self.manifest.digest

    @property
    def summary(self) -> str:
        units, words = counted(self.manifest.units, self.manifest.unit), self.manifest.words
        return f"An index of {units}, with a vocabulary of {words:,} words"

    def check_suits(self, unit: str, keep_stop_words: bool) -> None:
        """Refuse a run that wants its text cut in another way."""
        if unit != self.manifest.unit:
            raise InputError(
                f"This index holds {self.manifest.unit}s. Set the unit to {self.manifest.unit}, "
                f"or make an index with --unit {unit}."
            )
        if keep_stop_words and not self.manifest.keep_stop_words:
            raise InputError(
                "This index has no stop words. Turn off 'Keep stop words', or make an index with --keep-stop-words."
            )
        if self.manifest.keep_stop_words and not keep_stop_words:
            raise InputError(
                "This index has stop words. Turn on 'Keep stop words', or make an index without --keep-stop-words."
            )

    def check_unchanged(self) -> None:
        """Time may have passed since the index was opened, and this may be another computer of a cluster."""
        if not layout.is_index(self.folder):
            raise InputError(
                f"The index {self.folder.name} is not where it was. On a cluster, every worker needs it at one path."
            )
        if layout.checked_manifest(self.folder) != self.manifest:
            raise InputError(f"The index {self.folder.name} has been made anew since it was opened. Start again.")

    def mapped(self, name: str) -> np.ndarray:
        """One of its arrays. The system reads a page of it when that is first touched."""
        return np.asarray(np.load(self.folder / name, mmap_mode="r"))

    def mapped_for_draws(self, name: str) -> np.ndarray:
        """`mapped`, for an array that is read at random places.

        The first touch of a page costs more than training on the sentence that was wanted. So Linux is asked for
        pages of 2 MB, unless they would crowd each other out of memory.
        """
        import psutil

        array = np.load(self.folder / name, mmap_mode="r")
        fits = array.nbytes < psutil.virtual_memory().available / 2
        with suppress(AttributeError, OSError):  # on a system that takes no such advice
            array.base.madvise(mmap.MADV_HUGEPAGE if fits else mmap.MADV_RANDOM)
        return np.asarray(array)

    def words(self) -> tuple[str, ...]:
        """The most frequent first, also beyond the vocabulary."""
        return tuple((self.folder / layout.WORDS).read_text(encoding="utf-8").split("\n")[:-1])

    def word_to_try(self) -> str:
        """The most frequent that some unit lacks, since a word is learned from units with it and units without."""
        unit_counts = np.diff(self.mapped(layout.WORD_STARTS))
        return self.words()[np.argmax(unit_counts < self.manifest.units)]

    def units_without_any(self, size: int) -> np.ndarray:
        """The units that hold none of the `size` most frequent words."""
        found = [np.zeros(0, np.int32)]
        if size < self.manifest.words:
            commonest = self.mapped(layout.COMMONEST)
            for first in range(0, len(commonest), _AT_ONCE):
                found.append(first + np.flatnonzero(commonest[first : first + _AT_ONCE] >= size).astype(np.int32))
        return np.concatenate(found)


def open_index(folder: Path) -> IndexedCorpus:
    """The index in a folder, unless it is unfinished, damaged or of a newer version."""
    return IndexedCorpus((), folder=folder.resolve(), manifest=layout.checked_manifest(folder))
