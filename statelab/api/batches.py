"""Many runs from Python: word vectors, sweeps and the published experiments."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from engines.errors import InputError
from engines.stream import last
from engines.tsetlin.config import VectorsConfig
from engines.tsetlin.embedding.vector_file import open_vectors
from engines.tsetlin.embedding.vectors import Vectors
from statelab.api.drawing import Figure, as_figures
from statelab.api.figures import HasFigures
from statelab.api.inputs import Given, learner_and_spec
from statelab.api.keywords import given_for, with_keywords
from statelab.data.corpora import CORPUS
from statelab.data.spec import silently
from statelab.experiments.batch.cells import Batch
from statelab.experiments.embedding import embed, for_every_word
from statelab.experiments.embedding_to_file import embed_to_file, vectors_output
from statelab.experiments.grid import Sweep
from statelab.experiments.reproduce import SEEDS, ClaimVerdict, ComparedMeasure, Reproduction
from statelab.experiments.reproductions import experiment
from statelab.experiments.spec_file import read_spec
from statelab.figures.experiments import batches, reproductions
from statelab.figures.panel import Panel
from statelab.figures.tsetlin import vectors
from statelab.learners import AUTOENCODER
from statelab.learners.tuning import tuning_of


@dataclass(frozen=True)
class WordVectors(HasFigures):
    """What `embed_words` found. `vectors` has the `words`, their `matrix`, `cosine` and `neighbours`."""

    vectors: Vectors = field(repr=False)

    def figures(self, word: str | None = None, other: str | None = None) -> dict[str, Figure]:
        """The `map`, the `neighbours` of a `word` (the first by default), and its `shared_context` with an `other`."""
        return as_figures(self._panels(word, other))

    def _panels(self, word: str | None = None, other: str | None = None) -> dict[str, Panel]:
        found = self.vectors
        word = found.words[found.row(word) if word else 0]
        other = other or next((near for near, _ in found.neighbours(word, 1)), word)
        return {
            "map": vectors.word_map(found, word),
            "neighbours": vectors.neighbours(found, word),
            "shared_context": vectors.shared(found, word, other),
        }


@with_keywords(VectorsConfig, CORPUS.flags)
def embed_words(
    data: Given,
    words: str | list[str] = "",
    *,
    all_words: bool = False,
    dimensions: int = 0,
    out: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **settings: object,
) -> WordVectors:
    """Make a dense vector for each of many words.

    >>> texts = ["Cows eat hay.", "Goats eat hay.", "Ships cross seas.", "Boats cross seas."]
    >>> found = statelab.embed_words(texts, ["cows", "goats", "ships"], window=1)
    >>> [word for word, cosine in found.vectors.neighbours("cows")], list(found.figures("cows"))
    (['goats', 'ships'], ['map', 'neighbours', 'shared_context'])

    Args:
        data: A corpus, as for `embed_word`.
        words: The words to embed. Without any, the most frequent are.
        all_words: Embed every word of the `vocabulary`.
        dimensions: Shorten the vectors to so many components, such as 300.
        out: A .txt, .vec, .bin or .vectors file to write. Memory then stays small, and the same call resumes.
        scheduler: The address of a Dask cluster to run on.
    """
    _, spec = learner_and_spec(AUTOENCODER, data, ("text",), settings)
    listed = words if isinstance(words, str) else " ".join(words)
    config = VectorsConfig.from_settings(given_for(VectorsConfig, settings) | {"words": listed})
    config = for_every_word(config) if all_words else config
    if out is None:
        return WordVectors(last(embed(spec.load(), config, scheduler, dimensions)).vectors)
    output = vectors_output(Path(out), spec.paths)
    return WordVectors(last(embed_to_file(spec.load(), config, output, scheduler, dimensions)).vectors)


def load_vectors(path: str | os.PathLike[str]) -> WordVectors:
    """Open the .vectors file at `path`. It stays on the disk, so it may be larger than memory.

    >>> texts = ["Cows eat hay.", "Goats eat hay.", "Ships cross seas.", "Boats cross seas."]
    >>> _ = statelab.embed_words(texts, all_words=True, window=1, out="farm.vectors")
    >>> statelab.load_vectors("farm.vectors").vectors.matrix.shape
    (8, 8)
    """
    return WordVectors(open_vectors(Path(path), silently))


@dataclass(frozen=True)
class SweepResults(HasFigures):
    """What `sweep` found."""

    _plan: Sweep = field(repr=False)
    _batch: Batch = field(repr=False)

    @property
    def cells(self) -> list[dict[str, object]]:
        """One record per run, ready for `pandas.DataFrame`. A run that failed has its `error`."""
        return self._plan.records(self._batch)

    def figures(self, measure: str | None = None) -> dict[str, Figure]:
        """A `heatmap` and `curves` of a `measure` (the first by default), and any `distributions` of automata."""
        return as_figures(self._panels(measure))

    def _panels(self, measure: str | None = None) -> dict[str, Panel]:
        plan, measures = self._plan, self._plan.learner.measures
        measure = measure or next(iter(measures))
        if measure not in measures:
            raise InputError(f"There is no measure {measure!r}. Choose from: {', '.join(measures)}.")
        panels = {
            "heatmap": batches.heatmap(plan, self._batch, measure),
            "curves": batches.curves(plan, self._batch, measure),
        }
        if tuning_of(plan.learner).has_automata:
            panels["distributions"] = batches.sweep_multiples(plan, self._batch)
        return panels


def sweep(spec: str | os.PathLike[str], scheduler: str | None = None) -> SweepResults:
    r"""Train the grid of settings in the TOML file `spec`, here or on the Dask cluster at `scheduler`.

    >>> with open("sweep.toml", "w") as file:
    ...     print('learner = "patterns"', 'data = "builtin:iris"', "vary.s = [2, 4]", sep="\n", file=file)
    >>> results = statelab.sweep("sweep.toml")  # it writes no file
    >>> sorted({cell["s"] for cell in results.cells}), list(results.figures())
    ([2.0, 4.0], ['heatmap', 'curves', 'distributions'])
    """
    plan = read_spec(Path(spec))
    return SweepResults(plan, last(plan.run(silently, None, scheduler)))


@dataclass(frozen=True)
class Reproduced(HasFigures):
    """What `reproduce` found."""

    _plan: Reproduction = field(repr=False)
    _batch: Batch = field(repr=False)

    @property
    def rows(self) -> list[ComparedMeasure]:
        """Each published figure beside ours, ready for `pandas.DataFrame`."""
        return self._plan.rows(self._batch.outcomes)

    @property
    def verdicts(self) -> list[ClaimVerdict]:
        """Each published claim, and for how many seeds it held."""
        return self._plan.verdicts(self._batch.outcomes)

    @property
    def failures(self) -> list[str]:
        """The runs that failed, and so count in no row and no verdict."""
        return self._plan.failures(self._batch.outcomes)

    def figures(self) -> dict[str, Figure]:
        """A figure's `state_spaces` or a table's `accuracy`, and their `distributions`; or else the `restarts`."""
        return as_figures(self._panels())

    def _panels(self) -> dict[str, Panel]:
        pictures = reproductions.pictures_of(self._plan.experiment)
        return {name: draw(self._plan, self._batch) for name, draw in pictures.items()}


def reproduce(
    name: str,
    *,
    full: bool = False,
    seed: int = 0,
    seeds: int | None = None,
    corpus: "Given | None" = None,
    word: str | None = None,
) -> Reproduced:
    """Rerun a published experiment, such as "tasks", "robustness", "figure-8" or "table-1".

    >>> found = statelab.reproduce("robustness", seeds=1)
    >>> found.rows[0].ours is not None, found.verdicts[0].seeds, found.failures, list(found.figures())
    (True, 1, [], ['restarts'])

    Args:
        name: The experiment. An unknown name gives the list.
        full: The published size, which may download its data, in place of one that takes seconds.
        seed: The first seed.
        seeds: How many seeds to try, in place of the experiment's own number.
        corpus: For the figures: a corpus, as for `embed_word`, in place of the built-in reviews.
        word: For the figures: the word to learn, in place of "queen".
    """
    chosen = experiment(name, full, word)
    supplied = {} if corpus is None else {"corpus": learner_and_spec(AUTOENCODER, corpus, ("text",), {})[1]}
    count = chosen.seeds if seeds is None else int(SEEDS.check(seeds))
    plan = Reproduction(chosen, range(seed, seed + count), full, supplied)
    return Reproduced(plan, last(plan.run(silently)))
