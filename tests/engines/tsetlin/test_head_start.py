"""Each clause's own sample of words to start from."""

import numpy as np
from scipy import sparse

from engines.stream import last, snapshots
from engines.tsetlin.classifier import text_classifier
from engines.tsetlin.classifier.head_start import give_head_start
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.kernels.bank import NEGATED, ORIGINAL


def test_a_clause_keeps_the_words_that_speak_against_its_vote_as_often_as_their_evidence_says():
    """The first word is 4.5 times as likely in class 0 as in class 1, the second the reverse, the third alike."""
    rows = [[1, 0, 1]] * 90 + [[0, 1, 1]] * 20 + [[0, 1, 1]] * 90 + [[1, 0, 1]] * 20
    config = ClassifierConfig(preset="quick", clauses=20_000, N=8, head_start=100)
    states = np.full((2, config.clauses, 2, 3), 7, np.uint8)
    give_head_start(states, sparse.csr_array(np.array(rows, bool)), np.arange(220) // 110, config)
    assert (states[:, :, ORIGINAL] == 7).all()
    assert set(np.unique(states[:, :, NEGATED])) == {0, 7}
    kept = (states[:, :, NEGATED] == 7).reshape(2, 2, -1, 3).mean(axis=2)  # class, for or against, word
    first, second = np.eye(3)[:2] * 0.14 * np.log(4.5)
    np.testing.assert_allclose(kept, [[second, first], [first, second]], atol=0.015)


def test_a_run_that_is_resumed_gets_its_head_start_once(corpus):
    config = ClassifierConfig(epochs=2, clauses=20)
    first, second, *_, final = snapshots(text_classifier.train(corpus, config))
    assert final.config.head_start > 0
    assert (first.states == config.N - 1).all()
    for earlier in (first, second):
        np.testing.assert_array_equal(last(text_classifier.train(corpus, earlier.config, earlier)).states, final.states)
