"""Tuning the convolutional machine."""

from typing import TYPE_CHECKING

from engines.pictures.album import Album
from engines.tsetlin.config import ClassifierConfig
from statelab.learners.tuning.tsetlin import ClassifierTuning
from statelab.learners.tuning.usual import Times

if TYPE_CHECKING:
    from engines.tsetlin.classifier.auto_memory import RunPlan


class PictureTuning(ClassifierTuning[Album]):
    sweep_axes = {"patch": "2, 3, 4", "s": "2, 4, 10"}
    searched = ("s", "T", "clauses", "patch")
    search_ranges = {
        "clause_drop": (0, 0.5),
        "literal_budget": (8, 64),
        "s": (1.5, 15),
        "T": Times(1 / 4, 4, of="clauses"),
        "clauses": Times(1 / 4, 2),
        "patch": Times(1 / 2, 2),
        "thresholds": (1, 5),
    }
    never_searched = ("fuzzy",)  # clauses about patches cannot be

    def _prepare(self, data: Album, config: ClassifierConfig) -> "RunPlan":
        from engines.tsetlin.convolution.picture_classifier import prepare

        return prepare(data, config)
