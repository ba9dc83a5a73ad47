"""What the `auto` preset chooses for tables, and for any matrix with many ones."""

from engines.tsetlin.classifier.auto_settings import Workload, with_margin, with_voters, within
from engines.tsetlin.classifier.auto_text import for_sparse_matrix
from engines.tsetlin.config import ClassifierConfig

_TABLE_WORK = 1e11


def with_thresholds(config: ClassifierConfig, columns: int) -> ClassifierConfig:
    """About a thousand thresholds in all."""
    return config.filled(thresholds=within(1000 / columns, 3, 20))


def threshold_choices(config: ClassifierConfig, columns: int) -> list[ClassifierConfig]:
    """`with_thresholds`, and then what to fall back on where memory is short: one threshold fewer each time."""
    counts = range(with_thresholds(config, columns).thresholds, 0, -1)
    return list(dict.fromkeys(config.filled(thresholds=count) for count in counts))


def for_table(config: ClassifierConfig, workload: Workload) -> ClassifierConfig:
    """Half of a table's features are true of a row, so its clauses can afford to remember more than text's."""
    rows, classes, features, most_clauses = workload
    clause_epochs = _TABLE_WORK / (rows * max(features, 512))  # fewer features take no less time
    config = config.filled(clauses=min(200, most_clauses), s=4, clause_drop=0, rivals="any")
    config = config.filled(epochs=within(clause_epochs / config.clauses, 5, 100))
    return with_voters(with_margin(config, config.clauses), rows, classes)


def for_matrix(config: ClassifierConfig, workload: Workload, ones: int) -> ClassifierConfig:
    """For features of unknown origin. A matrix with under a tenth of ones is taken for text."""
    if ones < workload.rows * workload.features / 10:
        return for_sparse_matrix(config, workload, ones)
    return for_table(config, workload)
