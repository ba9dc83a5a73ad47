"""The Tsetlin Machine that learns the company one word keeps."""

from typing import TYPE_CHECKING

from engines.errors import InputError
from engines.settings import Value
from engines.stream import Stream
from engines.text.corpus import Corpus
from engines.text.index.corpus import IndexedCorpus
from engines.tsetlin.config import AutoencoderConfig, EmbeddingConfig, VectorsConfig
from statelab.data.corpora import CORPUS
from statelab.data.spec import DataSpec
from statelab.figures.panel import Panel
from statelab.figures.tsetlin import state_space, words
from statelab.learners.tsetlin import LITERAL_MEASURES, TsetlinLearner

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import AutoencoderSnapshot


def _as_indexed(corpus: Corpus) -> dict[str, Value]:
    """The settings that an index has fixed."""
    if not isinstance(corpus, IndexedCorpus):
        return {}
    return {"unit": corpus.manifest.unit, "keep_stop_words": corpus.manifest.keep_stop_words}


def _suited(spec: DataSpec[Corpus], usual: EmbeddingConfig) -> dict[str, Value]:
    """Nothing for a built-in corpus, which the usual settings suit, or for one whose words cannot be counted."""
    if spec.SLOW:
        return {}
    from engines.text.vocabulary import word_matrix  # SciPy loads only when text is analysed

    try:
        fixed = _as_indexed(spec.load())
        usual = usual.with_settings(**fixed)
        data = word_matrix(spec.load(), usual.vocabulary, usual.unit, usual.keep_stop_words)
    except InputError:  # the run will report it, unless other settings mend it
        return {}
    word = data.words[int((data.unit_share < 1).argmax())]
    return {"word": word, "window": data.widest_window(usual.window), **fixed}


def vector_defaults(spec: DataSpec[Corpus]) -> dict[str, Value]:
    """Like `AUTOENCODER.defaults_for`, for the vectors of many words."""
    return {name: value for name, value in _suited(spec, VectorsConfig()).items() if name != "word"}


class AutoencoderLearner(TsetlinLearner[Corpus, AutoencoderConfig, "AutoencoderSnapshot"]):
    name = "autoencoder"
    title = "Word autoencoder"
    version = 1
    command = "tm embed"
    help = "Learn the company that one word keeps."
    page = "words"

    config = AutoencoderConfig
    data = CORPUS
    required = {"word": "No target word is given. Add one, as in: --word horror"}
    measures = {"validation_accuracy": "Validation accuracy", **LITERAL_MEASURES}

    @property
    def snapshot_type(self) -> "type[AutoencoderSnapshot]":
        from engines.tsetlin.snapshot import AutoencoderSnapshot

        return AutoencoderSnapshot

    def defaults_for(self, spec: DataSpec[Corpus]) -> dict[str, Value]:
        """For a corpus of one's own: a window that suits it, and its commonest word that can be learned."""
        return _suited(spec, AutoencoderConfig())

    def train(
        self, data: Corpus, config: AutoencoderConfig, resume: "AutoencoderSnapshot | None" = None, threads: int = 0
    ) -> "Stream[AutoencoderSnapshot]":
        from engines.tsetlin.embedding.autoencoder import train

        return train(data, config, resume, threads)

    def figures(self, snapshot: "AutoencoderSnapshot", data: Corpus | None) -> dict[str, Panel]:
        return {"context": words.context(snapshot)} | super().figures(snapshot, data)

    def portraits(self, snapshot: "AutoencoderSnapshot") -> list[Panel]:
        return [words.context(snapshot), state_space.histograms(snapshot)]


AUTOENCODER = AutoencoderLearner()
