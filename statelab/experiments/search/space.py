"""The values that a search may give each setting."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from engines.errors import InputError
from engines.settings import AUTO, Config, Setting, Value
from statelab.learners.learner import SomeLearner
from statelab.learners.tuning import tuning_of
from statelab.learners.tuning.usual import Times

_USUAL_RANGE = Times(1 / 4, 4)


@dataclass(frozen=True)
class Interval:
    """The numbers from `low` to `high`: whole ones, if those are."""

    low: float
    high: float
    starts_at_limit: bool = False  # the setting allows nothing lower

    @classmethod
    def of(cls, spec: Setting, low: Value, high: Value) -> "Interval":
        return cls(spec.kind(low), spec.kind(high), low == spec.low)

    @property
    def is_logarithmic(self) -> bool:
        """Then 1 to 10 gets as many trials as 10 to 100."""
        return self.low > 0

    def nearest(self, value: Value) -> Value:
        return min(max(type(self.low)(value), self.low), self.high)

    def __str__(self) -> str:
        return f"{self.low:.12g}:{self.high:.12g}"


@dataclass(frozen=True)
class Options:
    values: tuple[Value, ...]

    def nearest(self, value: Value) -> Value:
        """The value itself, or else the first."""
        return value if value in self.values else self.values[0]

    def __str__(self) -> str:
        return ",".join(map(str, self.values))


Range: TypeAlias = Interval | Options


def searchable(learner: SomeLearner) -> dict[str, Setting]:
    """Every setting but text, the preset, and those that would win by luck or by changing what is scored."""
    barred = {"seed", "validation", learner.config.PRESET, *learner.unused_settings, *tuning_of(learner).never_searched}
    return {name: spec for name, spec in learner.config.settings().items() if not (name in barred or spec.is_free_text)}


def _is_number(spec: Setting) -> bool:
    return spec.kind in (int, float)


def _split(text: str) -> tuple[str, ...] | list[str]:
    ends = re.split(r":|\.\.|\bto\b", text)
    return tuple(ends) if len(ends) > 1 else text.replace(",", " ").split()


def read_range(spec: Setting, given: object) -> Range:
    """An interval from (1, 10), "1:10" or "1 to 10"; options from [1, 3, 10] or "1,3,10"."""
    parts = _split(given) if isinstance(given, str) else given
    problem = InputError(
        f"The range of {spec.label} is {str(given)[:60]!r}. "
        + ("Give the lowest and the highest, as in 2:8, or" if _is_number(spec) else "Give")
        + " two or more values with commas between."
    )
    if not isinstance(parts, tuple | list):
        raise problem
    values = tuple(dict.fromkeys(map(spec.check, parts)))
    if len(values) < 2 or AUTO in values:
        raise problem
    if isinstance(parts, list) or not _is_number(spec):
        return Options(values)
    if len(parts) != 2 or float(values[0]) > float(values[1]):
        raise problem
    return Interval.of(spec, *values)


def usual_range(learner: SomeLearner, name: str, config: Config) -> Range:
    """The learner's own range, or else a quarter to four times the value in `config`. It always holds that value."""
    spec = learner.config.settings()[name]
    if not _is_number(spec):
        return Options(tuple(choice for choice in spec.choices if choice != AUTO) or (False, True))
    ends, start = tuning_of(learner).search_ranges.get(name, _USUAL_RANGE), getattr(config, name)
    if isinstance(ends, Times):
        unit = getattr(config, ends.of or name) or 1
        ends = ends.lowest * unit, ends.highest * unit
    return Interval.of(spec, max(min(start, *ends), spec.low), min(max(start, *ends), spec.high))
