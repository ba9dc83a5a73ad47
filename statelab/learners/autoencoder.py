"""The Tsetlin Machine that learns the company one word keeps."""

from typing import TYPE_CHECKING

from engines.stream import Stream
from engines.text.corpus import Corpus
from engines.tsetlin.config import AutoencoderConfig
from statelab.data.corpora import CORPUS
from statelab.data.spec import DataSpec
from statelab.figures import clauses, state_space
from statelab.figures.panel import Panel
from statelab.learners.learner import Findings
from statelab.learners.tsetlin import LITERAL_MEASURES, TsetlinLearner, by_half, in_words

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import AutoencoderSnapshot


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

    sweep_axes = {"s": "1, 5, 20, 100", "T": "20, 200, 3200"}

    @property
    def snapshot_type(self) -> "type[AutoencoderSnapshot]":
        from engines.tsetlin.snapshot import AutoencoderSnapshot

        return AutoencoderSnapshot

    def train(
        self, data: Corpus, config: AutoencoderConfig, resume: "AutoencoderSnapshot | None" = None, threads: int = 0
    ) -> "Stream[AutoencoderSnapshot]":
        from engines.tsetlin.autoencoder import train

        return train(data, config, resume, threads)

    def findings(self, snapshot: "AutoencoderSnapshot", spec: DataSpec[Corpus]) -> Findings:
        summary = snapshot.summary()
        depth = by_half(summary, "state")
        context = [word for word, _ in snapshot.context()]
        fields: dict[str, object] = {
            "mean_state": depth,
            "context": context,
            "events": {name: summary[name] for name in ("memorise", "forget", "invalidate")},
            "train_seconds": snapshot.seconds,
        }
        text = [
            f"Context of {snapshot.terms[snapshot.target]}: {', '.join(context)}",
            f"Mean state in positive clauses, where {snapshot.config.N} includes a literal: {in_words(depth)}.",
        ]
        return Findings(fields, text)

    def figures(self, snapshot: "AutoencoderSnapshot", data: Corpus | None) -> dict[str, Panel]:
        return {"context": clauses.context(snapshot)} | super().figures(snapshot, data)

    def portraits(self, snapshot: "AutoencoderSnapshot") -> list[Panel]:
        return [clauses.context(snapshot), state_space.histograms(snapshot)]


AUTOENCODER = AutoencoderLearner()
