"""The learners on tiny input, by which another process compiles their kernels: see `runtime/rehearsal.py`.

A rehearsal begins before Numba or NumPy has loaded, so this file imports them only in the other process.
"""

from dataclasses import replace
from pathlib import Path

from engines.runtime.rehearsal import Rehearsal
from engines.settings import AUTO
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig

_KERNELS = Path(__file__).with_name("kernels")
_DEFERRING, _DIRECT = ("lazy_updates.py",), ("updates.py", "planes.py")
_VOTING = ("counted_votes.py", "prediction.py")
_TEXTS, _LABELS = ("cats purr", "dogs bark") * 2, ("cat", "dog") * 2


def make_features() -> None:
    from engines.text.corpus import Corpus
    from engines.text.dataset import text_dataset
    from engines.text.ngrams import FeatureChoice

    text_dataset(Corpus(_TEXTS, _LABELS), FeatureChoice(longest=2, size=4), validation=0)


def train_classifier(n: int, defers: bool) -> None:
    import numpy as np
    from scipy import sparse

    from engines.tsetlin.classifier.clause_banks import ClauseBanks, compile_kernels

    compile_kernels(n, defers=defers)
    predictor = ClauseBanks.untrained(ClassifierConfig(preset="quick", clauses=2), features=2, classes=2).predictor()
    for by_block in (True, False):  # in the order of need: blocks suit a young machine, whose clauses are short
        predictor.votes_counted(sparse.csr_array(np.eye(2, dtype=bool)), 1, by_block)


def train_autoencoder() -> None:
    from engines.stream import last
    from engines.text.corpus import Corpus
    from engines.tsetlin.embedding.autoencoder import train

    last(train(Corpus(_TEXTS), AutoencoderConfig(word="cats", rounds=1)))


def of_classifier(config: ClassifierConfig) -> Rehearsal:
    """On text. Which kernel is the cheapest is known only with the features, but at s = 1 it mostly is to defer."""
    defers = config.s in (AUTO, 1)
    n = 128 if config.N <= 128 else 256  # a kernel depends only on the `state_type`
    training = _DEFERRING if defers else _DIRECT
    return Rehearsal(_KERNELS, training + _VOTING, train_classifier, (n, defers))


# With the default settings, for when it is too early to have even the text.
FIRST_CLASSIFIER = replace(of_classifier(ClassifierConfig()), prelude=make_features)
FIRST_AUTOENCODER = Rehearsal(_KERNELS, _DIRECT, train_autoencoder)
