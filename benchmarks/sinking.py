"""Tests an explanation of why negations sometimes sink deeper than originals.

With a, b and c events of memorising, forgetting and invalidating, a word that is never present
drifts by c - (a + b)/s and its negation by a - b/s. Negations should lie deeper just when c > a(1 + 1/s).
"""

import numpy as np

from benchmarks.support.common import arguments, heading, row, split_in
from engines.stream import last
from engines.tsetlin.config import AutoencoderConfig
from engines.tsetlin.embedding import autoencoder

SEEDS = 10


def main() -> None:
    corpus = split_in(arguments(__doc__).parse_args().data / "imdb")
    heading("s", "T", "a", "b", "c", "Predicted gap", "Measured gap", "Runs reversed", "Sign predicted")
    for s, T in ((1, 3200), (5, 3200), (20, 3200), (100, 3200), (1000, 3200), (5, 2), (100, 2)):
        base = AutoencoderConfig(word="queen", vocabulary=40_000, clauses=8, rounds=4000, s=s, T=T)
        ends = [last(autoencoder.train(corpus, base.with_settings(seed=seed))) for seed in range(SEEDS)]
        names = ("memorise", "forget", "invalidate", "state_original", "state_negated")
        a, b, c, original, negated = np.array([[end.curve(name)[-1] for end in ends] for name in names])
        predicted, measured = a * (1 + 1 / s) - c, negated - original
        means = (f"{np.nanmean(values):.1f}" for values in (a, b, c, predicted, measured))
        row(s, T, *means, f"{(measured < 0).sum()} of {SEEDS}", f"{(predicted * measured > 0).sum()} of {SEEDS}")


if __name__ == "__main__":
    main()
