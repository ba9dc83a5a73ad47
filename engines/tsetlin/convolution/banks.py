"""A convolutional machine's clauses, as they learn and as they vote. They take `Bitmaps` in place of a matrix."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from jaxtyping import Bool, Int

from engines.answers import slices
from engines.pictures.patches import Bitmaps, Window
from engines.runtime.parallel import thread_map
from engines.tsetlin.classifier.clause_banks import ClauseBanks, Schedule
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.kernels.bank import BLOCK_WORDS, VECTOR_BYTES, Scratch
from engines.tsetlin.kernels.patch_updates import add_picture_votes, find_places, train_on_pictures
from engines.tsetlin.kernels.planes import slice_states
from engines.tsetlin.kernels.prediction import Predictor
from engines.tsetlin.kernels.strips import LiteralOffsets, Strips, vectors_for

_PICTURES_PER_JOB = 2048
_COST_PER_VECTOR = 1500  # testing a clause on a vector of places takes as long as updating so many bytes of automata


@dataclass(frozen=True, eq=False)
class PatchPredictor(Predictor):
    def votes(self, matrix: Bitmaps, threads: int = 0) -> Int[np.ndarray, "picture class"]:
        """Σ weight over the clauses that hold anywhere in the picture. An empty clause is silent."""
        clauses, outputs = self.clauses_per_bank, self.weights.shape[1]
        banks, lengths = slices(len(self.weights), clauses), self.literal_counts().sum(axis=1)
        votes = np.zeros((len(banks), len(matrix.words), outputs), np.int64)

        def count(job: tuple[int, slice]) -> None:
            bank, pictures = job
            included, weights = self.included[banks[bank]], self.weights[banks[bank]].T.copy()
            lists, nonempty = LiteralOffsets.empty(clauses, lengths.max(), matrix.window), lengths[banks[bank]] > 0
            room = Strips.for_window(matrix.window), lists, np.zeros(clauses, np.uint8)
            add_picture_votes(included, weights, nonempty, matrix.words[pictures], votes[bank, pictures], *room)

        thread_map(count, product(range(len(banks)), slices(len(matrix.words), _PICTURES_PER_JOB)), threads)
        return np.hstack(list(votes))

    def places(self, picture: Bitmaps) -> Bool[np.ndarray, "clause row column"]:
        """Where each clause holds in one picture, by the top left corner of the patch. An empty one holds nowhere."""
        window, strips = picture.window, Strips.for_window(picture.window)
        sets = np.zeros((len(self.included), strips.vectors * VECTOR_BYTES), np.uint8)
        lists = LiteralOffsets.empty(len(sets), self.literal_counts().sum(axis=1).max(), window)
        find_places(self.included, picture.words[0], sets, strips, lists)
        rows, columns = window.places
        by_row = sets[:, : rows * strips.stride].reshape(len(sets), rows, -1)
        return np.unpackbits(by_row, axis=-1, count=columns, bitorder="little").view(bool)


class PatchBanks(ClauseBanks):
    predictor_type = PatchPredictor

    def _examples(self, matrix: Bitmaps) -> tuple[np.ndarray, Any]:
        return np.arange(len(matrix.words) + 1), matrix

    def _cheapest_kernel(self, matrix: Bitmaps) -> tuple[float, bool]:
        return self.config.clauses * vectors_for(matrix.window) * _COST_PER_VECTOR, False

    def _train_bank(
        self, features: Any, schedule: Schedule, updates: list[np.ndarray], defers: bool, number: int
    ) -> None:
        bank, active, key = self.banks[number], schedule.active[number], schedule.keys[number]
        scratch, strips = Scratch.for_bank(bank), Strips.for_window(features.window)
        lists = LiteralOffsets.empty(self.config.clauses, 2 * self.features, features.window)
        room = np.zeros(strips.vectors * BLOCK_WORDS, np.uint64)
        slice_states(bank, active, self.config.N, scratch.tile, False)
        train_on_pictures(
            bank, self._settings, self._pool, features.words, updates[number], active, key, scratch, strips, lists, room
        )
        slice_states(bank, active, self.config.N, scratch.tile, True)

    def scoring_bytes(self, matrix: Bitmaps) -> int:
        """Every class's clauses are tested on every picture, which can take as long as an epoch."""
        return len(matrix.words) * len(self.banks) * self.config.clauses * vectors_for(matrix.window)

    def compile_for(self, matrix: Bitmaps) -> None:
        """Compile the kernels, so that no epoch's time includes that."""
        compile_patch_kernels(self.config.N)


def banks_for(matrix: object) -> type[ClauseBanks]:
    """The machine that learns from these rows."""
    return PatchBanks if isinstance(matrix, Bitmaps) else ClauseBanks


@cache
def compile_patch_kernels(n: int) -> None:
    """Train and use a tiny machine with memory depth `n`, which compiles the kernels or loads them from the cache."""
    pictures = Bitmaps.of(Window(side=1, planes=1, rows=1, columns=1), np.ones((2, 1, 1, 1), bool))
    tiny = PatchBanks.untrained(ClassifierConfig(preset="quick", clauses=2, N=n), features=1, classes=2)
    list(tiny.learn(pictures, np.arange(2), epoch=0, begin=0, end=2, threads=1))
    predictor = tiny.predictor()
    assert isinstance(predictor, PatchPredictor)
    predictor.votes(pictures, threads=1)
    predictor.places(pictures)
