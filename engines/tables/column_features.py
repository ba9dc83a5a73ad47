"""One column's yes-or-no features, and what a clause of them says in words.

In words, a comparison such as `age > 35` or `skin ≠ red` never holds for a gap. A clause that lets a gap through
says so: `(age ≤ 35 OR age is missing)`.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Bool

from engines.dataset import Labels
from engines.tables.cuts import choose_cuts
from engines.tables.measurements import Range, gaps_in, in_digits

CATEGORIES_PER_THRESHOLD = 50


def _category_key(text: str) -> str:
    """Red and red are one category. So are 1 and 1.0, which pandas writes once a column has a gap."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", text.casefold())


def _exactly(cut: float) -> str:
    """Enough digits to give the same number when they are read back."""
    short = in_digits(cut)
    return short if float(short) == cut else repr(cut)


@dataclass(frozen=True)
class ColumnFeatures:
    """One column's features, in this order: one per cut, one per category, and one for gaps if training had any.

    A gap goes to the median's side of each cut, and is in no category. But if training had none, the machine has
    learned nothing about gaps, so their answers are unknown: neither a feature nor its negation holds.
    """

    name: str
    cuts: tuple[float, ...] = ()
    median: float = 0
    categories: tuple[str, ...] = ()
    has_gaps: bool = False
    always_answers: bool = False  # as in runs saved in format 2, where no gap is unknown
    rare_categories: int = 0  # how many of training's have no feature

    @classmethod
    def of_numbers(cls, name: str, numbers: np.ndarray, labels: Labels | None, most_cuts: int) -> Self:
        """Fitted on training rows. An infinite number lies beyond every cut, and has no say in them."""
        finite = np.isfinite(numbers)
        if not finite.any():
            return cls(name)
        cuts = choose_cuts(numbers[finite], None if labels is None else labels[finite], most_cuts)
        return cls(name, cuts, float(np.median(numbers[finite])), has_gaps=bool(gaps_in(numbers).any()))

    @classmethod
    def of_categories(cls, name: str, texts: np.ndarray, most_cuts: int) -> Self:
        """The commonest categories, each in its commonest spelling. Of only two, one says it all.

        Among very many, those that only one row has are left out: like names, they would only memorise that row.
        """
        spellings: dict[str, str] = {}
        rows = Counter[str]()
        for text, count in Counter(texts.tolist()).most_common():
            rows[spellings.setdefault(_category_key(text), text)] += count
        has_gaps = rows.pop("", 0) > 0
        fewest_rows = 1 if len(rows) <= CATEGORIES_PER_THRESHOLD else 2
        commonest = rows.most_common(CATEGORIES_PER_THRESHOLD * most_cuts)
        categories = tuple(text for text, count in commonest if count >= fewest_rows)
        rare = len(rows) - len(categories)
        if len(rows) <= 2 and not has_gaps:
            categories = categories[:-1]
        return cls(name, categories=categories, has_gaps=has_gaps, rare_categories=rare)

    @property
    def gaps_are_unknown(self) -> bool:
        """Whether a gap makes every literal of this column false."""
        return not (self.has_gaps or self.always_answers)

    def _or_missing(self, comparison: str) -> str:
        return f"({comparison} OR {self.name} is missing)"

    def _above(self, cut: float) -> str:
        comparison = f"{self.name} > {in_digits(cut)}"
        return self._or_missing(comparison) if self.median > cut and not self.gaps_are_unknown else comparison

    @cached_property
    def names(self) -> list[str]:
        """With a median of 3: ["(x > 2 OR x is missing)", "x > 4", "x is missing"]."""
        return [
            *map(self._above, self.cuts),
            *(f"{self.name} = {category}" for category in self.categories),
            *([f"{self.name} is missing"] if self.has_gaps else []),
        ]

    def _key(self, text: str) -> str:
        """Runs saved in format 2 tell 1 from 1.0."""
        return text.casefold() if self.always_answers else _category_key(text)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {self._key(category): place for place, category in enumerate(self.categories)}

    def answers(self, values: np.ndarray) -> Bool[np.ndarray, "row feature"]:
        """Which features each value has."""
        if values.dtype.kind == "f":
            answers = np.where(np.isnan(values), self.median, values)[:, None] > np.array(self.cuts)
        else:
            place_of = {text: self._places.get(self._key(text), -1) for text in set(values)}
            found = np.array([place_of[text] for text in values], int)
            answers = found[:, None] == np.arange(len(self.categories))
        return np.column_stack([answers, gaps_in(values)]) if self.has_gaps else answers

    @cached_property
    def _true_of_a_gap(self) -> set[int]:
        gap = np.array([""], object) if self.categories else np.array([np.nan])
        return set(np.flatnonzero(self.answers(gap)[0]).tolist())

    def _admits_a_gap(self, required: list[int], forbidden: list[int]) -> bool:
        true = self._true_of_a_gap
        return not self.gaps_are_unknown and true.issuperset(required) and true.isdisjoint(forbidden)

    def range(self, required: list[int], forbidden: list[int]) -> Range:
        """Only the tightest cuts count: x > 1 AND x > 2 AND NOT x > 5 AND NOT x > 7 is 2 < x ≤ 5."""
        low = max((self.cuts[place] for place in required if place < len(self.cuts)), default=-math.inf)
        high = min((self.cuts[place] for place in forbidden if place < len(self.cuts)), default=math.inf)
        return Range(low, high)

    def admits_a_value(self, required: list[int], forbidden: list[int]) -> bool:
        """Whether anything but a gap has the required features and lacks the forbidden ones."""
        if self.has_gaps and len(self.names) - 1 in required:
            return False
        if self.categories:
            return len(required) <= 1 and set(required).isdisjoint(forbidden)
        low, high = self.range(required, forbidden)
        return low < high

    def _comparisons(self, required: list[int], forbidden: list[int]) -> list[str]:
        """What a clause asks of a value that is there."""
        if self.categories and required:  # having one category, a row has no other
            return [self.names[required[0]]]
        if self.categories:
            return [f"{self.name} ≠ {self.categories[place]}" for place in forbidden if place < len(self.categories)]
        low, high = self.range(required, forbidden)
        if low > -math.inf and high < math.inf:
            return [f"{_exactly(low)} < {self.name} ≤ {_exactly(high)}"]
        if low > -math.inf:
            return [f"{self.name} > {_exactly(low)}"]
        return [f"{self.name} ≤ {_exactly(high)}"] if high < math.inf else []

    def conditions(self, required: list[int], forbidden: list[int]) -> list[str] | None:
        """What a clause with some literals of this column asks of it, in the fewest words; None if nothing will do."""
        admits_a_gap = self._admits_a_gap(required, forbidden)
        if not self.admits_a_value(required, forbidden):
            return [f"{self.name} is missing"] if admits_a_gap else None
        comparisons = self._comparisons(required, forbidden)
        if admits_a_gap:
            return [self._or_missing(comparison) for comparison in comparisons]
        return comparisons or [f"{self.name} is not missing"]

    def fuzzy_conditions(self, required: list[int], forbidden: list[int], fuzzy: int) -> list[tuple[int, str]]:
        """A condition for each literal, with its rank among those of its kind: 0 for x > 2 and 1 for x > 1.

        Of a number's bounds on one side only the `fuzzy` strictest matter, since failing those silences the clause.
        """
        ranked = []
        for is_required, places in ((True, required[::-1]), (False, forbidden)):
            bounds = [place for place in places if place < len(self.cuts)][:fuzzy]
            others = [place for place in places if place >= len(self.cuts)]
            for rank, place in (*enumerate(bounds), *enumerate(others)):
                alone = self.conditions([place], []) if is_required else self.conditions([], [place])
                ranked += [(rank, condition) for condition in alone or ()]
        return ranked
