"""How much memory a run takes at its peak."""

from engines import limits
from engines.tsetlin.bank import state_bytes
from engines.tsetlin.config import ClassifierConfig


def automata_bytes(config: ClassifierConfig, features: int, classes: int) -> int:
    """The size of all banks: one per class, or one in all if they are coalesced."""
    banks = 1 if config.coalesced else classes
    return banks * state_bytes(config.clauses, features, config.N)


def check_size(config: ClassifierConfig, features: int, classes: int) -> None:
    """Refuse a machine whose training would pass the memory limit."""
    full_copies = 3  # the working one, the last snapshot and the next
    predictors = (config.average + 2) / 8  # a bit per automaton for each epoch that votes, and two in the making
    needed = automata_bytes(config, features, classes) * (full_copies + predictors)
    limits.check_memory(needed, "the clauses or the features")
