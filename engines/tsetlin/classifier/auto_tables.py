"""What the `auto` and `accurate` presets choose for tables, and for any matrix with many ones."""

from collections.abc import Callable

from engines.tsetlin.classifier.auto_settings import Workload, with_margin, with_voters, within
from engines.tsetlin.classifier.auto_text import for_text
from engines.tsetlin.config import ClassifierConfig

_TABLE_WORK = 1e11
_BUDGETED_WORK = 1.3e11  # short clauses are quicker
_MANY_ROWS = 10_000
_FINER = (60, 200)  # thresholds
_MOST_FEATURES = 1500  # with those
_MOST_ANSWERS = 60_000_000  # rows × features, likewise
_ROWS_BETWEEN_CUTS = 50
_MANY_CLASSES = 5


def with_thresholds(config: ClassifierConfig, columns: int) -> ClassifierConfig:
    """About a thousand thresholds in all."""
    return config.filled(thresholds=within(1000 / columns, 3, 20))


def thresholds_to_try(usual: int, rows: int, features_with: Callable[[int], int]) -> list[int]:
    """The number to start from, which leaves 50 rows between two cuts or is the `usual`, and then any higher ones.

    A number above the usual is left out if it gives no more features, or so many that training would be slow.
    """
    most_features = min(_MOST_FEATURES, _MOST_ANSWERS / rows)
    counts = [usual]
    for count in _FINER:
        if features_with(counts[-1]) < features_with(count) <= most_features:
            counts.append(count)
    start = max(count for count in counts if count == usual or count * _ROWS_BETWEEN_CUTS <= rows)
    return counts[counts.index(start) :]


def threshold_choices(config: ClassifierConfig, best: int) -> list[ClassifierConfig]:
    """The `best` number, and then what to fall back on where memory is short: one threshold fewer each time."""
    return list(dict.fromkeys(config.filled(thresholds=count) for count in range(best, 0, -1)))


def for_table(config: ClassifierConfig, workload: Workload) -> ClassifierConfig:
    """Half of a table's features are true of a row, so its clauses can afford to remember more than text's.

    Fuzzy clauses fire more often, and can afford more still. Among many rows they do best on a literal budget, which
    keeps them short, so that they need hardly forget.

    `accurate` has four times the clauses. Half sit out each epoch, so it has up to twice the epochs.
    """
    rows, classes, features, most_clauses = workload
    rivals = "close" if classes >= _MANY_CLASSES else "any"
    times, drop = (4, 0.5) if config.preset == "accurate" else (1, 0)
    config = config.filled(clauses=times * min(200, most_clauses), fuzzy=1, clause_drop=drop, rivals=rivals)
    suits_a_budget = config.fuzzy > 1 and rows >= _MANY_ROWS
    config = config.filled(literal_budget=7 * config.fuzzy if suits_a_budget else 0)
    is_on_a_budget = config.fuzzy > 1 and config.literal_budget > 0
    config = config.filled(s=40 if is_on_a_budget else round(4 * config.fuzzy**0.25, 1))
    work = (_BUDGETED_WORK if is_on_a_budget else _TABLE_WORK) * times / (1 - drop)
    clause_epochs = work / (rows * max(features, 512))  # fewer features take no less time
    config = config.filled(epochs=within(clause_epochs / config.clauses, round(5 / (1 - drop)), 100))
    return with_voters(with_margin(config, config.clauses), rows, classes)


def is_like_text(rows: int, features: int, ones: int) -> bool:
    """Of a matrix of unknown origin: whether under a tenth of it is ones."""
    return ones < rows * features / 10


def for_matrix(config: ClassifierConfig, workload: Workload, ones: int) -> ClassifierConfig:
    """For features of unknown origin."""
    if is_like_text(workload.rows, workload.features, ones):
        return for_text(config, workload)
    return for_table(config, workload)
