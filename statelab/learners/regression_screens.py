"""What a regressor's page and its replay both open with. `turn` is how many times another example was asked for."""

from typing import TYPE_CHECKING

from engines.tables.measurements import Measurements
from statelab.data.spec import DataSpec
from statelab.figures.panel import Panel
from statelab.figures.regression import fit, rules
from statelab.learners.regressor import REGRESSOR

if TYPE_CHECKING:
    from engines.tables.amounts import AmountRows
    from engines.tsetlin.regression.snapshot import RegressorSnapshot


def example_row(test: "AmountRows", turn: int) -> int:
    """The test row whose turn it is. The choice never looks at the machine's answer."""
    rows = fit.shown_rows(test)
    return int(rows[turn % len(rows)])


def picture(spec: DataSpec[Measurements] | None, turn: int, now: "RegressorSnapshot") -> Panel:
    if spec is None:
        return REGRESSOR.picture(now, None)
    return REGRESSOR.picture(now, spec.load(), example_row(REGRESSOR.dataset(now, spec.load()).test, turn))


def leading_rules(spec: DataSpec[Measurements] | None, now: "RegressorSnapshot") -> Panel:
    return rules.leading(now, REGRESSOR.dataset(now, spec.load()) if spec else None)


def example_in_brief(spec: DataSpec[Measurements], turn: int, now: "RegressorSnapshot") -> Panel:
    test = REGRESSOR.dataset(now, spec.load()).test
    return rules.of_row_in_brief(now, test, example_row(test, turn))
