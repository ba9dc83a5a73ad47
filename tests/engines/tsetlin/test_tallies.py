"""The autoencoder's short cut at s = 1, against the automata that it stands for."""

import numpy as np
import pytest

from engines.stream import Returning
from engines.text.corpus import Corpus
from engines.tsetlin.config import VectorsConfig
from engines.tsetlin.embedding import embedder
from engines.tsetlin.embedding.autoencoder import word_matrix_for

_RANDOM = np.random.default_rng(0)
# Common and rare words, and pairs that always come together, so that clauses include originals too.
ZIPF = Corpus(tuple(" ".join(f"w{word} v{word // 2}" for word in _RANDOM.zipf(1.2, 4) % 600) for _ in range(1500)))


def result_of(learning):
    run = Returning(learning)
    list(run)
    return run.value


@pytest.mark.parametrize(
    ("settings", "outlasts"),
    [
        ({}, False),
        ({"window": 1, "T": 8}, False),
        ({"window": 200, "clauses": 1}, False),
        ({"clauses": 70, "window": 3, "T": 100}, False),
        ({"N": 32768}, False),
        ({"N": 20}, True),
        ({"N": 2}, True),
        ({"vocabulary": 30}, True),
    ],
)
def test_a_tally_gives_what_the_automata_give(monkeypatch, settings, outlasts):
    config, trained, fallbacks = VectorsConfig(rounds=700, **settings), embedder.trained_differences, []
    data = word_matrix_for(ZIPF, config)
    monkeypatch.setattr(embedder, "_TALLIED_PER_CALL", 50_000)
    monkeypatch.setattr(embedder, "trained_differences", lambda *given: fallbacks.append(given) or trained(*given))
    for target in (0, 7, len(data.words) // 2, len(data.words) - 1):
        tallied = result_of(embedder.tallied_differences(data, target, config))
        np.testing.assert_array_equal(tallied, result_of(trained(data, target, config)))
    assert len(fallbacks) == (4 if outlasts else 0)


@pytest.mark.parametrize("settings", [{"s": 1.5}, {"literal_budget": 3}])
def test_other_rules_are_not_tallied(settings):
    config = VectorsConfig(rounds=200, **settings)
    words = embedder.Embedder(word_matrix_for(ZIPF, config), config)
    wanted = words.drift.removed_from(result_of(embedder.trained_differences(words.data, 7, config)), 7)
    np.testing.assert_array_equal(result_of(words.embed(7)), wanted.astype(np.float32))
