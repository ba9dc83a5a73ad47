"""The estimates against what NumPy and Python allocate. `benchmarks/peak_memory.py` measures whole processes."""

import numpy as np
import pytest
from scipy import sparse

from engines import limits
from engines.dataset import Dataset, LabelledRows
from engines.errors import InputError
from engines.stream import last
from engines.tables.measurements import Measurements
from engines.text.baseline import SvmBaseline
from engines.text.corpus import Corpus
from engines.text.memory import corpus_bytes
from engines.text.ngrams import NgramFeaturiser
from engines.tsetlin import memory
from engines.tsetlin.classifier import auto_tables, auto_text, table_classifier, text_classifier
from engines.tsetlin.classifier.auto_memory import machine_that_fits
from engines.tsetlin.classifier.auto_settings import Workload
from engines.tsetlin.classifier.training import ClassifierTraining
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig
from engines.tsetlin.embedding import autoencoder
from engines.tsetlin.memory import DataSize, automata_bytes, estimate_autoencoder, machine_bytes, rows_bytes
from engines.tsetlin.snapshot import ClassifierSnapshot
from tests.support import peak_of, topical_corpus


def random_data(features, classes, rows=600):
    def part(seed):
        matrix = sparse.random_array((rows, features), density=20 / features, format="csr", rng=seed) > 0
        return LabelledRows(matrix, np.arange(rows) % classes, np.arange(rows))

    names = NgramFeaturiser(tuple(map(str, range(features))))
    return Dataset(names, tuple(map(str, range(classes))), part(0), None, part(1), has_test_set=True)


def classifier_peak(data, config):
    return peak_of(lambda: last(ClassifierTraining(data, config, ClassifierSnapshot).run()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("features", "classes", "settings"),
    [
        (20_000, 2, {"clauses": 130, "average": 2}),
        (40, 3, {"clauses": 3000, "s": 4}),
        (600, 300, {"clauses": 14, "rivals": "close", "average": 2}),
        (3000, 20, {"clauses": 1500, "coalesced": True, "s": 2}),
    ],
    ids=str,
)
def test_a_classifier_stays_under_its_estimate(features, classes, settings):
    data, config = random_data(features, classes), ClassifierConfig(preset="quick", epochs=2, **settings)
    assert classifier_peak(data, config) <= machine_bytes(config, features, classes) + rows_bytes(DataSize.of(data))


def test_a_run_holds_two_sets_of_automata_even_while_it_calibrates():
    data, config = random_data(5000, 20), ClassifierConfig(preset="quick", epochs=3, s=2)
    assert classifier_peak(data, config) < 2.9 * automata_bytes(config, 5000, 20)


def test_an_autoencoder_stays_under_its_estimate(corpus):
    config = AutoencoderConfig(word="ship", clauses=3000, rounds=3, validation=0.2)
    words = len(autoencoder.word_matrix_for(corpus, config).words)
    assert peak_of(lambda: last(autoencoder.train(corpus, config))) <= estimate_autoencoder(config, words).needed


@pytest.mark.parametrize("characters", [1_000_000, 100_000_000, None])
def test_the_most_classes_leave_room_for_their_data(characters):
    """None stands for a table."""
    auto, classes = ClassifierConfig(), limits.CLASSES
    if characters is None:
        features, recipe = 1100, auto_tables.for_table
    else:
        features = auto_text.with_text_features(auto, characters, classes).features
        recipe = auto_text.for_text
    config = machine_that_fits(auto, recipe, DataSize(features, classes, 20_000))
    assert config.clauses >= 20
    assert limits.LIBRARY_BYTES + machine_bytes(config, features, classes) < 2 / 3 * limits.in_force().run_bytes


def test_accurate_fits_twenty_classes_on_any_number_of_cores(monkeypatch):
    """20 Newsgroups takes up to 400 MB with its matrices."""
    monkeypatch.setattr(memory, "CORES", 64)
    config = auto_text.with_text_features(ClassifierConfig(preset="accurate"), 22_000_000, 20)
    config = auto_text.for_text(config, Workload(11_000, 20, config.features, most_clauses=100))
    machine = machine_bytes(config, config.features, 20)
    assert limits.Estimate(machine + 400 * limits.MB, "the clauses").fits


def test_the_libraries_count_unless_runs_share_them(corpus, limit_runs):
    config = ClassifierConfig(preset="quick", epochs=1, clauses=4)
    limit_runs(limits.LIBRARY_BYTES)
    with pytest.raises(InputError, match="would need about"):
        last(text_classifier.train(corpus, config))
    limit_runs(limits.LIBRARY_BYTES, is_shared=True)
    assert last(text_classifier.train(corpus, config)).done


def test_a_run_is_checked_once_after_its_features_are_made(monkeypatch):
    estimates = []
    table = Measurements.of_numbers(["x"], np.arange(40)[:, None], np.arange(40) // 20)
    config = ClassifierConfig(epochs=1)
    table_classifier.prepare(table, config)  # the features are kept
    monkeypatch.setattr(limits, "require", estimates.append)
    for baseline in (False, True):
        last(table_classifier.train(table, config, baseline=baseline))
    alone, with_baselines = estimates
    assert alone.needed < with_baselines.needed


def test_a_baseline_that_does_not_fit_is_left_out(corpus, monkeypatch):
    config = ClassifierConfig(preset="quick", epochs=1, clauses=4)
    assert last(text_classifier.train(corpus, config, baseline=True)).baselines
    monkeypatch.setattr(SvmBaseline, "peak_bytes", limits.in_force().run_bytes)
    assert not last(text_classifier.train(corpus, config, baseline=True)).baselines


def test_a_trials_features_are_claimed_even_if_the_runs_own_are_kept():
    documents = topical_corpus()
    corpus, config = Corpus(documents.texts, documents.labels, test=documents), ClassifierConfig(epochs=1, clauses=4)
    text_classifier.prepare(corpus, config)
    claims = []
    with limits.claims_go_to(claims.append):
        last(text_classifier.train(corpus, config))
    assert corpus_bytes(corpus, counting=True).own in claims
