"""What the Tsetlin learners share."""

from typing import TYPE_CHECKING, TypeVar

from statelab.figures.panel import Panel
from statelab.learners.learner import C, D, Learner

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import TsetlinSnapshot

S = TypeVar("S", bound="TsetlinSnapshot")

LITERAL_MEASURES = {
    "included_original": "Originals per positive clause",
    "included_negated": "Negations per positive clause",
    "state_original": "Mean state of originals",
    "state_negated": "Mean state of negations",
}


class TsetlinLearner(Learner[D, C, S]):
    def figures(self, snapshot: S, data: D | None) -> dict[str, Panel]:
        from statelab.figures.tsetlin import state_space, trends

        return {
            "state_space": state_space.state_space(snapshot),
            "histogram": state_space.histograms(snapshot),
            "depth": trends.depth_curves(snapshot),
            "included": trends.included_curves(snapshot),
            "feedback": trends.event_curves(snapshot),
        }
