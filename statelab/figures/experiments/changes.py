"""One line on what a change of settings did, and on whether luck could have done it."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from engines.settings import AUTO, Config
from engines.wording import shortened
from statelab.figures.experiments.run_names import Numbering, in_brief
from statelab.figures.panel import number
from statelab.runs.history import Summary

_MOST_NAMED = 2  # settings
_LONGEST_VALUE = 20
_STUDENT_T = {4: 2.776, 8: 2.306}  # two-sided, at 5%, by degrees of freedom: five seeds against one, and against five


class WordedMeasure(NamedTuple):
    key: str  # in a snapshot's summary
    words: str
    is_share: bool = False
    decimals: int = 1

    def value(self, value: float) -> str:
        return f"{value:.{self.decimals}%}" if self.is_share else f"{value:,.{self.decimals}f}"

    def change(self, difference: float) -> str:
        rounded = round(difference * (100 if self.is_share else 1), self.decimals)
        signed = f"{rounded:+,.{self.decimals}f}".replace("-", "−")
        unit = " points" if self.is_share else ""
        return f"{self.words} {signed}{unit}" if rounded else f"{self.words} unchanged"


ACCURACY = (WordedMeasure("accuracy", "accuracy", is_share=True),)
EXPLAINED = (WordedMeasure("r2", "variance explained", is_share=True),)
_HELD_OUT = WordedMeasure("validation_accuracy", "validation accuracy", is_share=True)
DEPTHS = (
    _HELD_OUT,
    WordedMeasure("state_original", "originals' state"),
    WordedMeasure("state_negated", "negations' state"),
)
SURPRISE = (
    WordedMeasure("bits_per_symbol", "bits per event", decimals=2),
    WordedMeasure("states", "states", decimals=0),
)
FIT = (WordedMeasure("states", "states", decimals=0), WordedMeasure("errors", "mistakes", decimals=0), _HELD_OUT)


def _measured(summaries: Sequence[Summary], measure: WordedMeasure) -> list[float]:
    return [value for summary in summaries if (value := summary.get(measure.key)) is not None]


def settings(before: Config, after: Config, used_before: Config, used_after: Config) -> str:
    """Such as "s 1 → 5". A setting that was left to the data is given as it was used; a new preset stands for all."""
    declared, numbering = after.settings(), Numbering()
    old, new, used_old, used_new = (in_brief(each, numbering) for each in (before, after, used_before, used_after))
    names = [name for name in declared if old[name] != new[name]]
    if after.PRESET in names:
        names = [after.PRESET]

    def changed(name: str) -> str:
        used = used_old[name], used_new[name]
        values = used if AUTO not in used and used[0] != used[1] else (old[name], new[name])
        label = name if len(name) == 1 else declared[name].label  # s, T and N are known by their letters
        return f"{label} " + " → ".join(shortened(str(number(value)), _LONGEST_VALUE) for value in values)

    listed = ", ".join(map(changed, names[:_MOST_NAMED])) or "The same settings"
    return f"{listed} and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else listed


def effect(before: Summary, after: Summary, measures: Sequence[WordedMeasure]) -> str:
    """Such as "accuracy −4.6 points"."""
    pairs = ((measure, _measured([before, after], measure)) for measure in measures)
    return ", ".join(measure.change(pair[1] - pair[0]) for measure, pair in pairs if len(pair) == 2)


def spread(seeds: Sequence[Summary], measures: Sequence[WordedMeasure]) -> str:
    """Such as "accuracy 85.1% to 86.0%"."""
    found = ((measure, _measured(seeds, measure)) for measure in measures)
    return ", ".join(
        f"{measure.words} " + " to ".join(dict.fromkeys(map(measure.value, (min(values), max(values)))))
        for measure, values in found
        if values
    )


def _differ(one: Sequence[float], other: Sequence[float]) -> bool:
    """Student's t-test: |mean − mean′| > t · s · √(1/n + 1/n′), where s² is the variance pooled over both."""
    freedom = len(one) + len(other) - 2
    if not (one and other and freedom in _STUDENT_T):
        return False
    variance = sum(len(values) * statistics.pvariance(values) for values in (one, other)) / freedom
    error = math.sqrt(variance * (1 / len(one) + 1 / len(other)))
    return abs(statistics.mean(one) - statistics.mean(other)) > _STUDENT_T[freedom] * error


def is_more_than_luck(before: Sequence[Summary], after: Sequence[Summary], measures: Sequence[WordedMeasure]) -> bool:
    """Whether two settings' endings differ in some measure. Each has one ending or five."""
    return any(_differ(_measured(before, measure), _measured(after, measure)) for measure in measures)
