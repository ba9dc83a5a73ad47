"""What the `auto` preset chooses for pictures.

Time is counted as work: pictures × epochs × clauses × the vectors that hold a window's places. A core does about
3 × 10⁷ of it a second.
"""

from engines.errors import InputError
from engines.pictures.album import PictureSize
from engines.pictures.patches import Window
from engines.tsetlin.classifier.auto_settings import Workload, with_margin, with_voters, within
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.kernels.strips import vectors_for

_WORK = 3e9
_FEWEST_EPOCHS = 15  # for which clauses give way
_MOST_VOTERS = 8


def with_patch(config: ClassifierConfig, size: PictureSize) -> ClassifierConfig:
    """A patch spans about a third of a picture: 10 pixels of 28, or 4 of 8."""
    shorter = min(size.rows, size.columns)
    return config.filled(patch=within(1 + shorter / 3, 1, shorter), thresholds=2)


def for_pictures(config: ClassifierConfig, workload: Workload, window: Window) -> ClassifierConfig:
    """A clause for every three pictures of a class. A budget of literals keeps them general, and quick to test."""
    rows, classes, _, most_clauses = workload
    config = config.filled(fuzzy=1).with_settings(head_start=0)  # a head start is for words
    if config.fuzzy > 1:
        raise InputError("A patch either fits a picture or does not, so it cannot be fuzzy. Set the fuzziness to 1.")
    clause_epochs = _WORK / (rows * vectors_for(window))
    pairs = within(min(rows / classes / 3, clause_epochs / _FEWEST_EPOCHS) / 2, 100, 1000)
    config = config.filled(clauses=min(2 * pairs, most_clauses), s=5, literal_budget=20, clause_drop=0, rivals="any")
    config = config.filled(epochs=within(clause_epochs / config.clauses, 5, 60))
    voters = within(config.epochs / 3, 1, _MOST_VOTERS)
    return with_voters(with_margin(config.filled(average=voters), 2 * config.clauses), rows, classes)
