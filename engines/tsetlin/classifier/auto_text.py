"""What the `auto` and `accurate` presets choose for text. One recipe serves every size.

At s = 1 an update costs as much as its document is long, however many features there are, and 64 clauses cost no more
than one. So the machine has many features, and an epoch trains about 50 of a class's clauses while the rest sit out.
"""

import math
from typing import NamedTuple

from engines.tsetlin.classifier.auto_settings import Workload, with_margin, with_voters, within
from engines.tsetlin.config import ClassifierConfig

_FEWEST_FEATURES = 2000
_FEATURES_OF_ALL_CLASSES = 1_000_000
_PIECES_HELP_BELOW = 5_000_000  # characters; a larger corpus has met most forms of its words
_ACTIVE_CLAUSES = 50
_MOST_DROPPED = 0.875
_EPOCHS_OF_A_CLAUSE = 3.5
_HEAD_START = 24


class _Effort(NamedTuple):
    """What a preset spends."""

    automata: int  # in all, where the limits on clauses allow it
    clauses: float  # these three are times what `auto` takes
    features: int
    epochs: int


_AUTO = _Effort(automata=32_000_000, clauses=1, features=1, epochs=1)
_ACCURATE = _Effort(automata=256_000_000, clauses=2.25, features=2, epochs=2)


def _effort(config: ClassifierConfig) -> _Effort:
    return _ACCURATE if config.preset == "accurate" else _AUTO


def with_text_features(config: ClassifierConfig, characters: int, classes: int) -> ClassifierConfig:
    """A vocabulary grows about as the root of its corpus's length (Heaps' law), and so do the features.

    Every class has automata for every feature. Where that leaves little more room than the words need, they get it all.
    """
    words, room = 9 * math.sqrt(characters), _FEATURES_OF_ALL_CLASSES / classes
    wanted = _effort(config).features * within(words, 10_000, 60_000)
    return config.filled(
        features=within(room, _FEWEST_FEATURES, wanted),
        ngrams=3 if room > 1.5 * min(words, 60_000) else 1,
        pieces=4 if characters < _PIECES_HELP_BELOW else 0,
        selection="distinct",
    )


def text_feature_choices(config: ClassifierConfig, characters: int, classes: int) -> list[ClassifierConfig]:
    """`with_text_features`, and then what to fall back on where memory is short: fewer features, and no pieces."""
    best = with_text_features(config, characters, classes)
    counts = (max(best.features // divisor, _FEWEST_FEATURES) for divisor in (2, 4, 8, 16, 32))
    fewer = [config.filled(features=count) for count in counts]
    lesser = [with_text_features(each, characters, classes) for each in (*fewer, fewer[-1].filled(pieces=0))]
    return list(dict.fromkeys([best, *lesser]))


def for_text(config: ClassifierConfig, workload: Workload) -> ClassifierConfig:
    """From 100 to 400 clauses a class, the more the fewer the features and classes are.

    Classes with few rows get more epochs, and each clause takes part in three or four at the least.
    The margin is higher for many classes, whose examples are soon told from most of the wrong ones.
    """
    rows, classes, features, most_clauses = workload
    effort = _effort(config)
    affordable = effort.automata / (2 * classes * features)
    clauses = min(max(affordable, 100 * effort.clauses), min(400, most_clauses) * effort.clauses)
    config = config.filled(clauses=2 * round(clauses / 2), s=1, rivals="close", head_start=_HEAD_START)
    drop = 1 - _ACTIVE_CLAUSES / config.clauses
    config = config.filled(clause_drop=round(min(max(drop, 0), _MOST_DROPPED), 3))
    active_share = 1 - config.clause_drop
    epochs = max(700 / math.sqrt(rows / classes), _EPOCHS_OF_A_CLAUSE / active_share)
    config = config.filled(epochs=effort.epochs * within(epochs, 10, 100))
    margin = round(config.clauses * active_share * min(4 + classes, 24))
    return with_voters(with_margin(config, margin), rows, classes)
