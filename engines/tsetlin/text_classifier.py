"""The classifier on a corpus, with words and phrases as its features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from scipy import sparse

from engines.stream import Progress, Stream
from engines.text.corpus import Corpus
from engines.text.dataset import classes_of, regression_accuracy, text_dataset
from engines.text.ngrams import NgramFeaturiser
from engines.tsetlin.classifier import ClassifierTraining
from engines.tsetlin.clause_banks import check_size
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.snapshot import ClassifierSnapshot


@dataclass(frozen=True, eq=False, kw_only=True)
class TextClassifierSnapshot(ClassifierSnapshot):
    """N-grams are all in their names, so this needs nothing stored besides `terms` to read new text."""

    def features_in(self, texts: Sequence[str]) -> sparse.csr_array:
        """Which of `terms` each text holds."""
        return NgramFeaturiser(self.terms).transform(Corpus(tuple(texts)))

    def predict(self, texts: Sequence[str]) -> list[str]:
        """`predict(["Dull and slow."])` is, for example, ["neg"]."""
        return self.classify(self.features_in(texts))


def train(
    corpus: Corpus,
    config: ClassifierConfig,
    resume: ClassifierSnapshot | None = None,
    threads: int = 0,
    baseline: bool = False,
    only_last: bool = False,
) -> Stream[TextClassifierSnapshot]:
    """`last(train(corpus, ClassifierConfig())).predict(texts)` trains a classifier and uses it.

    `baseline` also fits a logistic regression, for comparison. `only_last` saves the cost of the other snapshots.
    """
    # Checked before the slow work on the text. No corpus has more n-grams than characters.
    characters = sum(map(len, corpus.texts))
    check_size(config, min(config.features, characters), len(classes_of(corpus)))
    yield Progress("Turning the text into features")
    data = text_dataset(corpus, config.ngrams, config.features, config.validation)
    regression = partial(regression_accuracy, corpus, config.ngrams, config.features, config.validation)
    yield Progress("Compiling the learner")
    training = ClassifierTraining(data, config, TextClassifierSnapshot, resume, threads)
    yield from training.run(regression if baseline else None, only_last)
