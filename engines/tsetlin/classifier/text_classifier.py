"""The classifier on a corpus, with words and phrases as its features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from scipy import sparse

from engines import limits
from engines.answers import LazyAnswers
from engines.classes import classes_of
from engines.dataset import Dataset
from engines.errors import InputError
from engines.stream import Progress, Stream
from engines.text.corpus import Corpus
from engines.text.dataset import text_dataset
from engines.text.memory import check_corpus, corpus_bytes
from engines.text.ngrams import FeatureChoice, NgramFeaturiser
from engines.tsetlin import rehearsals
from engines.tsetlin.classifier import auto_text
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.snapshot import ClassifierSnapshot

if TYPE_CHECKING:
    from engines.tsetlin.classifier.auto_memory import RunPlan
    from engines.tsetlin.memory import DataSize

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
    return FeatureChoice(config.ngrams, config.features, config.pieces, config.selection)


def dataset_for(corpus: Corpus, config: ClassifierConfig) -> Dataset[Corpus]:
    """The matrices that a snapshot with this config was trained and tested on."""
    return text_dataset(corpus, _feature_choice(config), config.validation)


def _trial_matrix(corpus: Corpus, data: Dataset[Corpus], config: ClassifierConfig) -> sparse.csr_array | None:
    """The training documents, with features that were chosen without those on which a calibration trial is tried.

    Among a few hundred documents, chi² finds many words that suit their labels by chance.
    """
    from engines.tsetlin.classifier.calibration_trial import trial_rows

    kept, _ = trial_rows(data.train.labels)
    choice = _feature_choice(config)._replace(size=len(data.featuriser.names))

    def build() -> sparse.csr_array:
        check_corpus(corpus)
        return NgramFeaturiser.fit(corpus, kept, data.train.labels[kept], choice)[1]

    try:
        return corpus.derived(("trial", choice), build)
    except InputError:  # those documents hold no words
        return None


def _most_features(corpus: Corpus, config: ClassifierConfig) -> int:
    """No corpus has more n-grams than characters."""
    return min(config.features, max(corpus.characters, 1))


def _expected_size(corpus: Corpus, config: ClassifierConfig) -> "DataSize":
    """Nearly every character starts a piece of a word, and about one in ten a word or phrase that is a feature."""
    from engines.tsetlin.memory import DataSize

    characters = corpus.characters + (corpus.test.characters if corpus.test else 0)
    ones = characters if config.pieces else characters / 10
    own, common = corpus_bytes(corpus)
    size = DataSize.expected(corpus, config.validation, _most_features(corpus, config), ones)
    return size._replace(source=own, common=common)


def prepare(
    corpus: Corpus,
    config: ClassifierConfig,
    baseline: bool = False,
    vectorise: Callable[[Corpus, ClassifierConfig], Dataset[Corpus]] = dataset_for,
) -> "RunPlan":
    """Choose the features and make them, and then choose the machine. The plan holds a baseline only if it is quick."""
    from engines.text.baseline import SvmBaseline
    from engines.tsetlin.classifier.auto_memory import features_that_fit, machine_that_fits, plan_run
    from engines.tsetlin.memory import DataSize, estimate_machine

    classes, recipe = len(classes_of(corpus.balance)), auto_text.for_text
    choices = auto_text.text_feature_choices(config, corpus.characters, classes)
    smallest = DataSize(_most_features(corpus, choices[-1]), classes, len(corpus))
    limits.require(estimate_machine(machine_that_fits(choices[-1], recipe, smallest), smallest))  # before the slow work
    config = features_that_fit(choices, recipe, partial(_expected_size, corpus))
    data = vectorise(corpus, config)
    svm = SvmBaseline(corpus, data)
    baselines = svm.at_once() if baseline and not svm.is_slow else None
    return plan_run(data, DataSize.of(data, *corpus_bytes(corpus)), config, recipe, baselines)


def train(
    corpus: Corpus,
    config: ClassifierConfig,
    resume: ClassifierSnapshot | None = None,
    threads: int = 0,
    baseline: bool = False,
    only_last: bool = False,
    result_first: bool = False,
) -> Stream[TextClassifierSnapshot]:
    """`last(train(corpus, ClassifierConfig())).predict(texts)` trains a classifier and uses it.

    `baseline` also fits a linear SVM, for comparison, if memory allows. If that is slow, or with
    `result_first`, the finished machine comes first, and then once more with the SVM's score. `only_last` is for when
    only the scores are wanted.
    """
    from engines.text.baseline import SvmBaseline
    from engines.tsetlin.classifier.training import ClassifierTraining
    from engines.tsetlin.memory import DataSize, estimate_beside_result

    yield Progress("Turning the text into features")
    rehearsals.of_classifier(config).begin()
    data, config, baselines = prepare(corpus, config, baseline and not result_first)
    svm = SvmBaseline(corpus, data)
    afterwards = estimate_beside_result(config, DataSize.of(data, *corpus_bytes(corpus)), svm.peak_bytes)
    compares_afterwards = baseline and not (baselines or (resume and resume.baselines)) and afterwards.fits
    trial_matrix = None if data.calibration or only_last else _trial_matrix(corpus, data, config)
    yield Progress("Compiling the learner")
    stream = ClassifierTraining(data, config, TextClassifierSnapshot, resume, threads).run(
        baselines, only_last, trial_matrix
    )
    del resume, trial_matrix  # the automata have been copied, and the rest is freed when the stream ends
    result = None
    for item in stream:
        if compares_afterwards and isinstance(item, TextClassifierSnapshot) and item.done:
            result = item
        else:
            yield item
        del item  # or a snapshot would be kept while the next is made
    if result:
        yield replace(result, awaits_baselines=True)
        limits.claim(afterwards.needed)
        for step in svm.fitting():
            yield step if isinstance(step, Progress) else replace(result, baselines=(step,))
