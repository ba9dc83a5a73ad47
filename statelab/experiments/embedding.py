"""Embedding many words, each on its own core or worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.runtime.parallel import CORES
from engines.stream import Frame, Progress, Report, Stream
from engines.text.corpus import Corpus
from engines.text.reading.word_pairs import Pair
from engines.tsetlin.config import VectorsConfig
from engines.tsetlin.embedding.autoencoder import word_matrix_for
from engines.tsetlin.embedding.embedder import Embedder, words_to_embed
from engines.tsetlin.embedding.shortening import shorten, shortening_bytes
from engines.tsetlin.embedding.vectors import Vectors
from engines.tsetlin.memory import estimate_vectors
from engines.wording import counted
from statelab.data.spec import DataSpec
from statelab.experiments.batch.backends import backend_at
from statelab.experiments.batch.runner import Standing, run_batch

_FIRST_SHOWN = 8  # words
# A word takes no longer than Dask takes to hand out a task, so a long list goes out in groups.
_FEWEST_GROUPS = 256
_LARGEST_GROUP = 16
_BYTES_AHEAD = 256 * limits.MB  # of vectors that are asked for and not yet kept, and so may pile up on the workers


@dataclass(frozen=True, eq=False, kw_only=True)
class Embedded(Frame):
    vectors: Vectors
    reused: int = 0  # words that an earlier run had finished

    @classmethod
    def whole(cls, vectors: Vectors, reused: int = 0) -> Self:
        count = len(vectors.words)
        return cls(step=count, fraction=1, caption=f"{counted(count, 'word')} embedded", vectors=vectors, reused=reused)


def _embed_group(embedder: Embedder, targets: list[int]) -> Stream[np.ndarray]:
    vectors = []
    for target in targets:
        vectors.append((yield from embedder.embed(target)))
    yield np.stack(vectors)


def embed_rows(
    embedder: Embedder,
    targets: Sequence[int],
    rows: Sequence[int],
    keep: Callable[[Sequence[int], np.ndarray], None],
    frame: Callable[[Standing], Embedded | Progress],
    scheduler: str | None,
) -> Stream[Embedded]:
    """Embed these `rows` of `targets`, and `keep` their vectors as they come. The other rows count as reused."""
    size = min(max(len(rows) // _FEWEST_GROUPS, 1), _LARGEST_GROUP)
    groups = [rows[first : first + size] for first in range(0, len(rows), size)]
    most_ahead = max(_BYTES_AHEAD // (4 * size * len(embedder.data.words)), CORES)
    reused = done = len(targets) - len(rows)
    groups_kept = 0

    def item(group: int) -> list[int] | None:
        return [targets[row] for row in groups[group]] if group < groups_kept + most_ahead else None

    def keep_group(group: int, vectors: np.ndarray) -> None:
        nonlocal done, groups_kept
        keep(groups[group], vectors)
        done, groups_kept = done + len(vectors), groups_kept + 1

    yield from run_batch(
        backend_at(scheduler),
        _embed_group,
        embedder,
        keys=range(len(groups)),
        item=item,
        keep=keep_group,
        frame=lambda now: frame(Standing(done, len(targets), reused, now.seconds)),
    )


def embed(corpus: Corpus, config: VectorsConfig, scheduler: str | None = None, dimensions: int = 0) -> Stream[Embedded]:
    """In memory. A frame whenever the words that are ready have doubled, and one at the end.

    With `dimensions`, the vectors of that last frame are shortened to so many components.
    """
    yield Progress("Counting words")
    data = word_matrix_for(corpus, config)
    targets = words_to_embed(data, config)
    estimate = estimate_vectors(corpus, data, config, len(targets))
    needed = estimate.needed + shortening_bytes(len(targets), len(data.words), dimensions)
    remedy = f"{estimate.remedy}. Or write the vectors to a file as they come, with: statelab tm vectors"
    limits.check_memory(needed, remedy, estimate.common)
    words = tuple(data.words[target] for target in targets)
    matrix = np.zeros((len(targets), len(data.words)), np.float32)
    ready = np.zeros(len(targets), bool)
    next_shown = _FIRST_SHOWN

    def keep(rows: Sequence[int], vectors: np.ndarray) -> None:
        matrix[list(rows)], ready[list(rows)] = vectors, True

    def frame(now: Standing) -> Embedded | Progress:
        nonlocal next_shown
        if not next_shown <= now.done < now.total:
            return Progress(now.in_words("words"), now.fraction)
        next_shown = 2 * now.done
        vectors = Vectors(tuple(compress(words, ready)), data.words, matrix[ready])
        return Embedded(step=now.done, fraction=now.fraction, caption=now.in_words("words"), vectors=vectors)

    yield from embed_rows(Embedder(data, config), targets, range(len(targets)), keep, frame, scheduler)
    if dimensions:
        yield Embedded.whole((yield from shorten(words, len(data.words), lambda: [matrix], dimensions)))
    else:
        yield Embedded.whole(Vectors(words, data.words, matrix))


def for_every_word(config: VectorsConfig) -> VectorsConfig:
    """The config that embeds the whole vocabulary."""
    if config.changed().keys() & {"words", "most_frequent"}:
        raise InputError("Both all words and only some were asked for. Leave one of the two out.")
    return config.with_settings(most_frequent=config.vocabulary)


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
