"""The classifier on a corpus, with words and phrases as its features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from scipy import sparse

from engines import limits
from engines.answers import LazyAnswers
from engines.classes import classes_of
from engines.dataset import Dataset
from engines.errors import InputError
from engines.runtime.parallel import thread_map
from engines.stream import Progress, Stream
from engines.text.corpus import Corpus
from engines.text.dataset import regression_baseline, svm_baseline, text_dataset
from engines.text.memory import check_corpus, corpus_bytes
from engines.text.ngrams import FeatureChoice, NgramFeaturiser
from engines.tsetlin.classifier import auto_text
from engines.tsetlin.classifier.auto_memory import RunPlan, features_that_fit, machine_that_fits, plan_run
from engines.tsetlin.classifier.calibration_trial import trial_rows
from engines.tsetlin.classifier.clause_banks import compile_kernels
from engines.tsetlin.classifier.training import ClassifierTraining
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.memory import DataSize, estimate_machine
from engines.tsetlin.snapshot import ClassifierSnapshot

# What finding features takes, counted in answers.
_SIZE_OF_A_TEXT = 50
_SIZE_OF_A_CHARACTER = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class TextClassifierSnapshot(ClassifierSnapshot):
    """N-grams are all in their names, so this needs nothing stored besides `terms` to read new text."""

    def features_in(self, texts: Sequence[str]) -> sparse.csr_array:
        """Which of `terms` each text holds."""
        return NgramFeaturiser(self.terms).transform(Corpus(tuple(texts)))

    def answers_for(self, texts: Sequence[str]) -> LazyAnswers:
        """`features_in`, for any number of texts."""
        sizes = [_SIZE_OF_A_TEXT + _SIZE_OF_A_CHARACTER * len(text) for text in texts]
        return LazyAnswers(lambda rows: self.features_in(texts[rows]), sizes)

    def predict(self, texts: Sequence[str]) -> list[str]:
        """`predict(["Dull and slow."])` is, for example, ["neg"]."""
        return self.classify(self.answers_for(texts))


def _feature_choice(config: ClassifierConfig) -> FeatureChoice:
    return FeatureChoice(config.ngrams, config.features, config.pieces, config.selection == "common")


def dataset_for(corpus: Corpus, config: ClassifierConfig) -> Dataset[Corpus]:
    """The matrices that a snapshot with this config was trained and tested on."""
    return text_dataset(corpus, _feature_choice(config), config.validation)


def _trial_matrix(corpus: Corpus, data: Dataset[Corpus], config: ClassifierConfig) -> sparse.csr_array | None:
    """The training documents, with features that were chosen without those on which a calibration trial is tried.

    Among a few hundred documents, chi² finds many words that suit their labels by chance.
    """
    kept, _ = trial_rows(data.train.labels)
    choice = _feature_choice(config)._replace(size=len(data.featuriser.names))

    def build() -> sparse.csr_array:
        check_corpus(corpus)
        return NgramFeaturiser.fit(corpus, kept, data.train.labels[kept], choice)[1]

    try:
        return corpus.derived(("trial", choice), build)
    except InputError:  # those documents hold no words
        return None


def _is_large(corpus: Corpus) -> bool:
    return corpus.characters >= auto_text.LARGE_CORPUS


def _most_features(corpus: Corpus, config: ClassifierConfig) -> int:
    """No corpus has more n-grams than characters."""
    return min(config.features, max(corpus.characters, 1))


def _expected_size(corpus: Corpus, config: ClassifierConfig) -> DataSize:
    """Nearly every character starts a piece of a word, and about one in ten a word or phrase that is a feature."""
    characters = corpus.characters + (corpus.test.characters if corpus.test else 0)
    ones = characters if config.pieces else characters / 10
    own, common = corpus_bytes(corpus)
    size = DataSize.expected(corpus, config.validation, _most_features(corpus, config), ones)
    return size._replace(source=own, common=common)


def prepare(
    corpus: Corpus,
    config: ClassifierConfig,
    threads: int = 0,
    baseline: bool = False,
    vectorise: Callable[[Corpus, ClassifierConfig], Dataset[Corpus]] = dataset_for,
) -> RunPlan:
    """Choose the features and make them, and then choose the machine."""
    is_large, classes = _is_large(corpus), len(classes_of(corpus.balance))
    choices = auto_text.text_feature_choices(config, is_large, classes)
    recipe = partial(auto_text.for_text, is_large=is_large)
    smallest = DataSize(_most_features(corpus, choices[-1]), classes, len(corpus))
    limits.require(estimate_machine(machine_that_fits(choices[-1], recipe, smallest), smallest))  # before the slow work

    def with_features() -> tuple[Dataset[Corpus], ClassifierConfig]:
        chosen = features_that_fit(choices, recipe, partial(_expected_size, corpus))
        return vectorise(corpus, chosen), chosen

    at_once: list[Callable[[], Any]] = [with_features, partial(compile_kernels, config.N, defers=False)]
    (data, config), _ = thread_map(lambda work: work(), at_once, threads)
    # On a large corpus the SVM would take several times as long as the machine.
    linear_model = regression_baseline if is_large else svm_baseline
    baselines = linear_model(corpus, _feature_choice(config), config.validation) if baseline else None
    return plan_run(data, DataSize.of(data, *corpus_bytes(corpus)), config, recipe, baselines)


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
    data, config, baselines = prepare(corpus, config, threads, baseline)
    needs_own_features = not (data.calibration or only_last or _is_large(corpus))
    trial_matrix = _trial_matrix(corpus, data, config) if needs_own_features else None
    yield Progress("Compiling the learner")
    training = ClassifierTraining(data, config, TextClassifierSnapshot, resume, threads)
    del resume  # its automata have been copied, and can be freed
    yield from training.run(baselines, only_last, trial_matrix)
