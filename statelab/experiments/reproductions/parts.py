"""What a published experiment is made of: cases, their measures, and claims."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from statelab.experiments.batch.cells import Cell, Outcome
from statelab.paths import ASSETS


class Measure(NamedTuple):
    """One number of a case, beside what is known of it. `rerun` comes from running the authors' notebook again."""

    name: str
    read: Callable[[Outcome], float | None]
    published: float | str | None = None
    rerun: float | None = None


class Case(NamedTuple):
    name: str
    cell: Cell
    measures: list[Measure]


class Claim(NamedTuple):
    data: str  # the `Cell.data` that it was checked on, or words for several of them
    text: str  # the same for every seed
    held: bool


@dataclass(frozen=True)
class Experiment:
    """`claims` judges one seed's outcomes, one per case. `seeds` is how many to try unless the user says."""

    name: str
    cases: list[Case]
    claims: Callable[[Sequence[Outcome]], list[Claim]]
    differences: str  # what is still unlike the published experiment
    seeds: int = 3
    filled_in: Mapping[str, str] = field(default_factory=dict)  # by data set: what stands for the details left unsaid
    word: str | None = None  # the target word, if it has one

    @property
    def data(self) -> list[str]:
        """The data sets that its cells ask for."""
        return list(dict.fromkeys(case.cell.data for case in self.cases))


@cache
def asset(name: str) -> dict[str, Any]:
    return tomllib.loads((ASSETS / f"{name}.toml").read_text(encoding="utf-8"))


def from_summary(key: str, factor: float = 1) -> Callable[[Outcome], float | None]:
    def read(outcome: Outcome) -> float | None:
        value = outcome.summary.get(key)
        return None if value is None else factor * value

    return read


def measured(cases: Sequence[Case], outcomes: Sequence[Outcome], measure: int) -> list[float]:
    """One measure's value in every case."""
    return [case.measures[measure].read(outcome) or 0 for case, outcome in zip(cases, outcomes, strict=True)]
