"""Giving each clause its own sample of the words to start from.

At s = 1 a clause is a list of words that must be absent. Left alone, all clauses of a class take the same few common
words, and never get to the thousands of rare ones that each settle a few documents. So before the first example, a
clause keeps only a random sample of its negations next to the line, and the others step back. The clauses then differ,
as the trees of a random forest do. Nothing is included yet, and a word that stepped back can still earn its place.
"""

import math

import numpy as np
from jaxtyping import Float, Int, UInt
from scipy import sparse

from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.kernels.bank import NEGATED, starting_weights

_SHARE = 0.14  # of the clauses, for each unit of evidence, if there are two classes
_FEWEST_CLAUSES = 4  # likewise, so that a small machine leaves no word out
_PRIOR = 0.5  # documents
_DRAWS = 256


def evidence(own: Int[np.ndarray, " feature"], total: Int[np.ndarray, " feature"]) -> Float[np.ndarray, " feature"]:
    """log(P(feature | class) / P(feature | other classes)), from the rows that hold it: the class's `own`, and all.

    Each feature is also given half a document that says nothing, so a rare one counts for less.
    """
    share = (own.sum() + 1) / (total.sum() + 2)
    return np.log((own / share + _PRIOR) / ((total - own) / (1 - share) + _PRIOR))


def give_head_start(
    states: UInt[np.ndarray, "bank clause half padded"],
    matrix: sparse.csr_array,
    labels: Int[np.ndarray, " row"],
    config: ClassifierConfig,
) -> None:
    """Lower by `config.head_start` the negations that are not in a clause's sample. Each class has a bank.

    A clause that votes for a class draws from the words that speak against it, and the other way round. A word is drawn
    with chance 0.14 × its `evidence` / √log₂(classes), since one class among many has the stronger evidence.
    """
    clauses, features, steps = config.clauses, matrix.shape[1], min(config.head_start, config.N - 1)
    votes_for = starting_weights(clauses) > 0
    draws = np.random.default_rng([config.seed, 0, 2]).integers(_DRAWS, size=(clauses, features), dtype=np.uint8)
    share = max(_SHARE / math.sqrt(math.log2(len(states))), _FEWEST_CLAUSES / clauses)
    total = np.bincount(matrix.indices, minlength=features)
    for label in range(len(states)):
        for_class = evidence(np.bincount(matrix[labels == label].indices, minlength=features), total)
        chances = np.clip(_DRAWS * share * np.stack([for_class, -for_class]), 0, _DRAWS - 1).astype(np.uint8)
        steps_back = draws >= chances[votes_for.astype(int)]
        states[label, :, NEGATED, :features] -= steps_back * states.dtype.type(steps)
