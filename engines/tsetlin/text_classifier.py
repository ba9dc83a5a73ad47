"""The classifier on a corpus, with words and phrases as its features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from scipy import sparse

from engines.classes import classes_of
from engines.dataset import Dataset
from engines.parallel import thread_map
from engines.stream import Progress, Stream
from engines.text.corpus import Corpus
from engines.text.dataset import regression_baseline, regression_bytes, svm_baseline, svm_bytes, text_dataset
from engines.text.memory import corpus_bytes
from engines.text.ngrams import FeatureChoice, NgramFeaturiser
from engines.tsetlin import budget
from engines.tsetlin.classifier import ClassifierTraining
from engines.tsetlin.clause_banks import compile_kernels
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.memory import check_run, check_size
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


def _feature_choice(config: ClassifierConfig) -> FeatureChoice:
    return FeatureChoice(config.ngrams, config.features, config.pieces, config.selection == "common")


def dataset_for(corpus: Corpus, config: ClassifierConfig) -> Dataset[Corpus]:
    """The matrices that a snapshot with this config was trained and tested on."""
    return text_dataset(corpus, _feature_choice(config), config.validation)


def _is_large(corpus: Corpus) -> bool:
    return corpus.characters >= budget.LARGE_CORPUS


def prepare(
    corpus: Corpus,
    config: ClassifierConfig,
    threads: int = 0,
    vectorise: Callable[[Corpus, ClassifierConfig], Dataset[Corpus]] = dataset_for,
) -> tuple[Dataset[Corpus], ClassifierConfig]:
    """The rows of a run, and its config with the `auto` settings filled in. A run that would not fit is refused."""
    is_large, classes = _is_large(corpus), len(classes_of(corpus.balance))
    config = budget.with_text_features(config, is_large, classes)
    # Checked before the slow work on the text. No corpus has more n-grams than characters.
    most_features = min(config.features, max(corpus.characters, 1))
    check_size(budget.for_text(config, is_large, len(corpus), classes, most_features), most_features, classes)
    at_once: list[Callable[[], Any]] = [
        partial(vectorise, corpus, config),
        partial(compile_kernels, config.N, defers=False),
    ]
    data, _ = thread_map(lambda work: work(), at_once, threads)
    config = budget.for_text(config, is_large, len(data.train.labels), classes, len(data.featuriser.names))
    own, common = corpus_bytes(corpus)
    check_run(config, data, own, 0, common)
    return data, config


def train(
    corpus: Corpus,
    config: ClassifierConfig,
    resume: ClassifierSnapshot | None = None,
    threads: int = 0,
    baseline: bool = False,
    only_last: bool = False,
) -> Stream[TextClassifierSnapshot]:
    """`last(train(corpus, ClassifierConfig())).predict(texts)` trains a classifier and uses it.

    `baseline` also fits a linear model, for comparison, if memory allows.
    `only_last` is for when only the scores are wanted.
    """
    yield Progress("Turning the text into features")
    data, config = prepare(corpus, config, threads)
    is_large = _is_large(corpus)
    # On a large corpus the SVM would take several times as long as the machine.
    linear_model = regression_baseline if is_large else svm_baseline
    own, common = corpus_bytes(corpus)
    linear_bytes = regression_bytes(data) if is_large else svm_bytes(corpus, data)
    baseline &= check_run(config, data, own, baseline * linear_bytes, common)
    baselines = partial(linear_model, corpus, _feature_choice(config), config.validation)
    yield Progress("Compiling the learner")
    training = ClassifierTraining(data, config, TextClassifierSnapshot, resume, threads)
    del resume  # its automata have been copied, and can be freed
    yield from training.run(baselines if baseline else None, only_last)
