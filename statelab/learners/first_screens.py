"""What a run's page and its replay both open with.

The choice of an example never looks at the machine's answer. `turn` is how many times another has been asked for.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Traces
from engines.pictures.album import Album
from engines.runtime.memo import Memo
from engines.tables.measurements import Measurements
from engines.text.corpus import Corpus
from engines.text.pieces import MORE
from engines.tsetlin.config import EmbeddingConfig
from statelab.data.spec import DataSpec
from statelab.figures.fsm.diagrams.diagram import LARGE, LOW, WIDE
from statelab.figures.panel import Panel, explained
from statelab.figures.pictures.matches import ShownPicture
from statelab.figures.tsetlin import clauses, examples, state_space
from statelab.figures.tsetlin.examples import Document
from statelab.learners import CLASSIFIER, CONVOLUTION, PATTERNS

if TYPE_CHECKING:
    from engines.dataset import Dataset
    from engines.text.vocabulary import WordMatrix
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot
    from engines.tsetlin.convolution.picture_classifier import PictureClassifierSnapshot
    from engines.tsetlin.embedding.company import Company
    from engines.tsetlin.snapshot import AutoencoderSnapshot

DocumentOf: TypeAlias = "Callable[[TextClassifierSnapshot], Document]"
PictureOf: TypeAlias = "Callable[[PictureClassifierSnapshot], ShownPicture]"

_FEW_INPUTS, _FEW_STATES = 4, 8
_LONG_STRING, _TELLING_LENGTH = 10, 5
_EASY_TO_READ = 160  # characters
_WORDS_IN_PLACE_OF_DATA = 12
_ON_A_WORDS_SPACE = (
    "A clause is a rule that votes on whether the word is there. Each dot is a condition that it could use, "
    "called a literal, and learning moves the dot's height, its state. Most sink. Words that come with “{word}” "
    "stay high on the left, and their NOT sinks on the right."
)
# Each run of a page's script asks anew, for each visitor, so what was found in some data is kept as long as that is.
_found_in: "WeakKeyDictionary[Dataset[Corpus] | WordMatrix, Memo]" = WeakKeyDictionary()


def _memo_of(data: "Dataset[Corpus] | WordMatrix") -> Memo:
    return _found_in.get(data) or _found_in.setdefault(data, Memo(64))


def first_trace(traces: Traces) -> int:
    """The index of the first example, or of a long one among labelled strings, whose first is often empty."""
    if traces.kind.rewrites:  # one that shows the rule at work
        telling = [(given != expected, min(len(given), _TELLING_LENGTH)) for given, expected in traces.pairs]
        return telling.index(max(telling))
    if not traces.kind.outputs_on_states:
        return 0
    lengths = [min(len(pair.input), _LONG_STRING) for pair in traces.pairs]
    return lengths.index(max(lengths))


def machine_room(traces: Traces, result: Machine | None) -> tuple[int, int]:
    """A log's tape needs the whole width, and so does its machine once that turns out to be large."""
    is_of_letters = traces.kind.rewrites and all(len(symbol) == 1 for symbol in traces.inputs)
    if len(traces.inputs) <= _FEW_INPUTS or is_of_letters:
        return LARGE
    return WIDE if result and len(result.states) > _FEW_STATES else LOW


def _shuffled(rows: int) -> np.ndarray:
    """The same order on every visit. Data is often sorted by class."""
    return np.random.default_rng(0).permutation(rows)


def readable_first(corpus: Corpus, data: "Dataset[Corpus]") -> list[int]:
    """The test rows, those first whose length is easiest to read. Copies of a training document come last."""
    texts = [(corpus.test or corpus).texts[place] for place in data.test.places.tolist()]
    trained_on = {corpus.texts[place] for place in data.train.places.tolist()}
    return sorted(
        _shuffled(len(texts)).tolist(), key=lambda row: (texts[row] in trained_on, abs(len(texts[row]) - _EASY_TO_READ))
    )


def document_of(spec: DataSpec[Corpus] | None, typed: str = "", turn: int = 0) -> DocumentOf:
    """The same `Document` for every frame, so that it need not be read again."""

    @lru_cache(1)
    def held_out(corpus: Corpus, data: "Dataset[Corpus]") -> Document:
        order = _memo_of(data).get("order", lambda: readable_first(corpus, data))
        row = order[turn % len(order)]
        text = (corpus.test or corpus).texts[data.test.places[row]]
        document = Document(text, "A document that it never trained on", int(data.test.labels[row]))
        return document.with_features(data.featuriser.names, data.test.matrix[[row]].toarray()[0])

    @lru_cache(1)
    def without_data(terms: tuple[str, ...]) -> Document:
        words = [term for term in terms if MORE not in term][:_WORDS_IN_PLACE_OF_DATA]
        return Document(". ".join(words) + ".", "Its most telling words, since its documents are not here")

    own = Document(typed, "Your document")

    def document(now: "TextClassifierSnapshot") -> Document:
        if typed.strip():
            return own
        return held_out(spec.load(), CLASSIFIER.dataset(now, spec.load())) if spec else without_data(now.terms)

    return document


def unseen_row(spec: DataSpec[Measurements], turn: int, now: "TableClassifierSnapshot") -> tuple[int, int]:
    """The place and the class of the test row whose turn it is."""
    test = PATTERNS.dataset(now, spec.load()).test
    row = _shuffled(len(test.labels))[turn % len(test.labels)]
    return int(test.places[row]), int(test.labels[row])


def explained_row(spec: DataSpec[Measurements], turn: int, now: "TableClassifierSnapshot") -> Panel:
    table = spec.load()
    return examples.of_row(now, table.test or table, *unseen_row(spec, turn, now))


def unseen_picture(spec: DataSpec[Album], turn: int) -> PictureOf:
    """The test picture whose turn it is. It is the same `ShownPicture` for every frame."""

    @lru_cache(1)
    def held_out(album: Album, data: "Dataset[Album]") -> ShownPicture:
        row = _shuffled(len(data.test.labels))[turn % len(data.test.labels)]
        picture = (album.test or album).pixels[data.test.places[row]]
        return ShownPicture(picture, "A picture that it never trained on", int(data.test.labels[row]))

    return lambda now: held_out(spec.load(), CONVOLUTION.dataset(now, spec.load()))


def leading_rules(spec: DataSpec[Measurements], now: "TableClassifierSnapshot") -> Panel:
    return clauses.leading_rules(now, PATTERNS.dataset(now, spec.load()).train)


def yardstick(spec: DataSpec[Corpus], config: EmbeddingConfig) -> "Callable[[str], tuple[Company, str]]":
    """For a word, the company that counting finds, and a sentence with it. Nothing is read until a panel asks."""

    @cache
    def count(word: str) -> "tuple[Company, str]":
        from engines.text.vocabulary import word_matrix  # SciPy loads only when text is analysed
        from engines.tsetlin.embedding.company import count_company, example_sentence

        corpus = spec.load()
        data = word_matrix(corpus, config.vocabulary, config.unit, config.keep_stop_words)

        def with_sentence() -> "tuple[Company, str]":
            company = count_company(data, data.find(word))
            return company, example_sentence(corpus, company)

        return _memo_of(data).get(word, with_sentence)

    return count


def word_space(now: "AutoencoderSnapshot", clause: int | None, search: str = "") -> Panel:
    figure = state_space.state_space(now, 0, clause, search)
    return explained(figure, _ON_A_WORDS_SPACE.format(word=now.terms[now.target]))
