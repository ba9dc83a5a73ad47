"""The Tsetlin Machine that learns the company one word keeps."""

from typing import TYPE_CHECKING

from engines.errors import InputError
from engines.settings import Value
from engines.stream import Stream
from engines.text.corpus import Corpus
from engines.tsetlin.config import AutoencoderConfig, EmbeddingConfig, VectorsConfig
from statelab.data.corpora import CORPUS
from statelab.data.spec import DataSpec
from statelab.figures.panel import Panel
from statelab.figures.tsetlin import state_space, words
from statelab.learners.tsetlin import LITERAL_MEASURES, TsetlinLearner

if TYPE_CHECKING:
    from engines.text.vocabulary import WordMatrix
    from engines.tsetlin.snapshot import AutoencoderSnapshot


def _own_words(spec: DataSpec[Corpus], usual: EmbeddingConfig) -> "WordMatrix | None":
    """None for a built-in corpus, which the usual settings suit, and for one whose words cannot be counted."""
    if spec.SLOW:
        return None
    from engines.text.vocabulary import word_matrix  # SciPy loads only when text is analysed

    try:
        return word_matrix(spec.load(), usual.vocabulary, usual.unit, usual.keep_stop_words)
    except InputError:  # the run will report it, unless other settings mend it
        return None


def vector_defaults(spec: DataSpec[Corpus]) -> dict[str, Value]:
    """Like `AUTOENCODER.defaults_for`, for the vectors of many words."""
    usual = VectorsConfig()
    data = _own_words(spec, usual)
    return {"window": data.widest_window(usual.window)} if data else {}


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
        usual = AutoencoderConfig()
        if not (data := _own_words(spec, usual)):
            return {}
        return {"word": data.words[int((data.unit_share < 1).argmax())], "window": data.widest_window(usual.window)}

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
