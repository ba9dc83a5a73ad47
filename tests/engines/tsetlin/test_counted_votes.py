"""Votes on many rows, against the definition in `fuzzy.py`."""

import numpy as np
import pytest
from scipy import sparse

from engines.answers import UNKNOWN
from engines.tsetlin.fuzzy import strength
from engines.tsetlin.kernels.bank import WORD_BITS
from engines.tsetlin.kernels.prediction import Predictor, total_votes

CLAUSES, FEATURES = 24, 8 * WORD_BITS


@pytest.mark.parametrize("rows", [1, 700, 2600])
@pytest.mark.parametrize("fuzzy", [1, 2, 3, 4, 5, 8, 9, 100, 128, 129, 255])
@pytest.mark.parametrize(("banks", "outputs"), [(3, 1), (1, 3)])
def test_the_votes_of_several_epochs(rows, fuzzy, banks, outputs):
    random = np.random.default_rng([rows, fuzzy])
    answers = random.choice(np.array([0, 1, UNKNOWN], np.int8), (rows, FEATURES), p=[0.48, 0.48, 0.04])
    is_false = np.hstack([answers != 1, answers != 0]).astype(np.float32)
    shares = np.linspace(0, 2 * fuzzy / FEATURES, CLAUSES)[:, None]  # from empty clauses to ones that seldom fire
    first_class = np.repeat(np.arange(banks, dtype=np.int32), CLAUSES // banks)
    included, voters, expected = np.zeros((CLAUSES, 2 * FEATURES), bool), [], np.zeros((rows, 3), int)
    for _ in range(3):
        stays = random.random((CLAUSES, 1)) < 0.5
        included = np.where(stays, included, random.random(included.shape) < shares)
        weights = random.integers(-1000, 1000, (CLAUSES, outputs), np.int32)
        bits = np.packbits(included.reshape(CLAUSES, 2, -1), axis=-1, bitorder="little").view(np.uint64)
        voters.append(Predictor(bits, weights, first_class, fuzzy))
        strengths = strength(fuzzy, (is_false @ included.T).astype(int)) * included.any(axis=1)
        expected += strengths @ np.column_stack([voters[-1].weights_for(each) for each in range(3)])
    matrix = sparse.csr_array(answers)
    np.testing.assert_array_equal(total_votes(voters, matrix), expected)
    np.testing.assert_array_equal(sum(each.votes_counted(matrix, 1, by_block=True) for each in voters), expected)
