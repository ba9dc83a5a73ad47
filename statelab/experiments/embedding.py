"""Embedding many words, each on its own core or worker."""

from collections.abc import Sequence
from dataclasses import dataclass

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
from statelab.experiments.batch.backends import run_all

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
    matrix = np.zeros((len(targets), len(data.words)), np.float32)
    ready = np.zeros(len(targets), bool)

    def frame(rows: np.ndarray | slice, caption: str) -> Embedded:
        words = tuple(data.words[target] for target in np.array(targets)[rows])
        vectors = Vectors(words, data.words, matrix[rows])
        return Embedded(step=len(words), fraction=len(words) / len(targets), caption=caption, vectors=vectors)

    done, shown = 0, 0
    for item in run_all(_one, (data, config), dict(enumerate(targets)), scheduler):
        if not isinstance(item, Progress):
            row, vector = item
            matrix[row], ready[row] = vector, True
            done += 1
        note = f"{done} of {len(targets)} words"
        if max(2 * shown, _FIRST_SHOWN) <= done < len(targets):
            shown = done
            yield frame(ready, note)
        else:
            yield Progress(note, done / len(targets))
    yield frame(slice(None), f"{counted(done, 'word')} embedded")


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
