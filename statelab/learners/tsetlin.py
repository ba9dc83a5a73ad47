"""What the Tsetlin learners share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

from engines.tsetlin.state_statistics import binned_states
from statelab.figures.panel import Panel
from statelab.figures.tsetlin import state_space, trends
from statelab.learners.learner import C, D, Learner
from statelab.learners.searching import Times

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import TsetlinSnapshot

S = TypeVar("S", bound="TsetlinSnapshot")

LITERAL_MEASURES = {
    "included_original": "Originals per positive clause",
    "included_negated": "Negations per positive clause",
    "state_original": "Mean state of originals",
    "state_negated": "Mean state of negations",
}
TSETLIN_RANGES: dict[str, Times | tuple[float, float]] = {"clause_drop": (0, 0.75), "literal_budget": (0, 64)}


def by_half(summary: Mapping[str, float | None], measure: str) -> dict[str, float | None]:
    """A measure of the original literals, and of the negated ones."""
    return {half: summary[f"{measure}_{half}"] for half in ("original", "negated")}


def in_words(halves: Mapping[str, float | None]) -> str:
    return ", ".join(f"{half} {'none' if value is None else round(value, 1)}" for half, value in halves.items())


class TsetlinLearner(Learner[D, C, S]):
    has_automata = True

    def distribution(self, snapshot: S) -> dict[str, object]:
        centres, shares = binned_states(snapshot.positive_clauses(), snapshot.config.N)
        return {"states": centres.tolist(), "shares": shares.round(6).tolist(), "N": snapshot.config.N}

    def figures(self, snapshot: S, data: D | None) -> dict[str, Panel]:
        return {
            "state_space": state_space.state_space(snapshot),
            "histogram": state_space.histograms(snapshot),
            "depth": trends.depth_curves(snapshot),
            "included": trends.included_curves(snapshot),
            "feedback": trends.event_curves(snapshot),
        }
