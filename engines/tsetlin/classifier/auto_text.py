"""What the `auto` preset chooses for text."""

from engines.settings import AUTO
from engines.tsetlin.classifier.auto_settings import Workload, with_margin, with_voters, within
from engines.tsetlin.config import ClassifierConfig

LARGE_CORPUS = 10_000_000  # characters; from here on, the speed of an epoch comes first
_LARGE_MATRIX = 1_000_000  # ones; about what such a corpus gives
_TEXT_WORK = 2.2e11
_FEWEST_TEXT_FEATURES = 2000


def with_text_features(config: ClassifierConfig, is_large: bool, classes: int) -> ClassifierConfig:
    """A small corpus meets few words twice, so it needs more features, and pieces of words among them."""
    if is_large:
        return config.filled(features=5000, pieces=0, selection="chi2")
    features = within(1_000_000 / classes, _FEWEST_TEXT_FEATURES, 10_000)
    return config.filled(features=features, pieces=4, selection="common")


def text_feature_choices(config: ClassifierConfig, is_large: bool, classes: int) -> list[ClassifierConfig]:
    """`with_text_features`, and then what to fall back on where memory is short: fewer features, and no pieces."""
    best = with_text_features(config, is_large, classes)
    counts = (max(best.features // divisor, _FEWEST_TEXT_FEATURES) for divisor in (2, 4, 8))
    fewer = [config.filled(features=count) for count in counts]
    lesser = [with_text_features(each, is_large, classes) for each in (*fewer, fewer[-1].filled(pieces=0))]
    return list(dict.fromkeys([best, *lesser]))


def for_text(config: ClassifierConfig, workload: Workload, is_large: bool) -> ClassifierConfig:
    """A large corpus gets the paper's small machine. Any other gets the same work, whatever its size.

    That work goes to clauses, up to 200 a class and 2,000 in all, as long as 40 epochs remain affordable.
    """
    rows, classes, features, most_clauses = workload
    if is_large:
        epochs = within(100_000 * classes / rows, 10, 40)
        config = config.filled(clauses=min(100, most_clauses), s=1, epochs=epochs, clause_drop=0, rivals="any")
        return with_voters(with_margin(config, 256), rows, classes)
    clause_epochs = _TEXT_WORK / (rows * features)
    pairs_of_clauses = within(min(2000 / classes, clause_epochs / 40) / 2, 20, 100)
    drop = 0.5 if config.values()["clauses"] == AUTO else 0  # a machine whose size was given may have none to spare
    config = config.filled(clauses=min(2 * pairs_of_clauses, most_clauses), s=1.2, clause_drop=drop, rivals="close")
    config = config.filled(epochs=within(clause_epochs / config.clauses, 10, 200))
    return with_voters(with_margin(config, 15 * config.clauses), rows, classes)


def for_sparse_matrix(config: ClassifierConfig, workload: Workload, ones: int) -> ClassifierConfig:
    """For features that were made from text elsewhere."""
    return for_text(config, workload, is_large=ones >= _LARGE_MATRIX)
