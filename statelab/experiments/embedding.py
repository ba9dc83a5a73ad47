"""Embedding many words, each on its own core or worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.stream import Frame, Progress, Report, Stream
from engines.text.corpus import Corpus
from engines.text.reading.word_pairs import Pair
from engines.text.vocabulary import WordMatrix
from engines.tsetlin.config import VectorsConfig
from engines.tsetlin.embedding.autoencoder import word_matrix_for
from engines.tsetlin.embedding.vectors import Vectors, embed_word, words_to_embed
from engines.tsetlin.memory import estimate_vectors
from engines.wording import counted
from statelab.data.spec import DataSpec
from statelab.experiments.batch.backends import backend_at
from statelab.experiments.batch.runner import Standing, run_batch

_FIRST_SHOWN = 8  # words


@dataclass(frozen=True, eq=False, kw_only=True)
class Embedded(Frame):
    vectors: Vectors


def _one(shared: tuple[WordMatrix, VectorsConfig], target: int) -> Stream[np.ndarray]:
    return embed_word(shared[0], target, shared[1])


def embed(corpus: Corpus, config: VectorsConfig, scheduler: str | None = None) -> Stream[Embedded]:
    """A frame whenever the words that are ready have doubled, and one at the end."""
    yield Progress("Counting words")
    data = word_matrix_for(corpus, config)
    targets = words_to_embed(data, config)
    limits.require(estimate_vectors(corpus, data, config, len(targets)))
    words = tuple(data.words[target] for target in targets)
    matrix = np.zeros((len(targets), len(data.words)), np.float32)
    ready = np.zeros(len(targets), bool)
    next_shown = _FIRST_SHOWN

    def keep(row: int, vector: np.ndarray) -> None:
        matrix[row], ready[row] = vector, True

    def frame(now: Standing) -> Embedded | Progress:
        nonlocal next_shown
        if now.done == now.total:
            vectors = Vectors(words, data.words, matrix)
            return Embedded(step=now.done, fraction=1, caption=f"{counted(now.done, 'word')} embedded", vectors=vectors)
        if now.done < next_shown:
            return Progress(now.in_words("words"), now.fraction)
        next_shown = 2 * now.done
        vectors = Vectors(tuple(compress(words, ready)), data.words, matrix[ready])
        return Embedded(step=now.done, fraction=now.fraction, caption=now.in_words("words"), vectors=vectors)

    backend, rows = backend_at(scheduler), range(len(targets))
    yield from run_batch(backend, _one, (data, config), keys=rows, item=targets.__getitem__, keep=keep, frame=frame)


def embed_source(source: DataSpec[Corpus], config: VectorsConfig, report: Report) -> Stream[Embedded]:
    return embed(source.load(report), config)


def covered(corpus: Corpus, config: VectorsConfig, pairs: Sequence[Pair]) -> tuple[list[Pair], VectorsConfig]:
    """The pairs whose words are both in the vocabulary, and the config that embeds those words."""
    known = word_matrix_for(corpus, config).index
    kept = [pair for pair in pairs if pair[0] in known and pair[1] in known]
    if len(kept) < 3:
        raise InputError(
            f"Only {len(kept)} of the {len(pairs)} pairs have both words in the vocabulary. "
            "Raise --vocabulary, or use a larger corpus."
        )
    return kept, config.with_settings(words=" ".join(sorted({word for pair in kept for word in pair[:2]})))
