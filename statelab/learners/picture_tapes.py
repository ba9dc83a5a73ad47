"""The learner of a state machine that reads pictures, together with its encoder."""

from engines.fsm.model.kinds import MEALY
from engines.fsm.model.machine import Machine
from engines.picture_tapes.config import PictureTapeConfig
from engines.picture_tapes.snapshot import PictureTapeSnapshot
from engines.picture_tapes.tapes import PictureTapes
from engines.stream import Stream
from statelab.data.picture_tapes import PICTURE_TAPES
from statelab.exports import MACHINE_FORMATS, check_format, export_machine
from statelab.figures import picture_tapes as figures
from statelab.figures.fsm import machines
from statelab.figures.panel import Panel
from statelab.learners.learner import Learner


class PictureTapeLearner(Learner[PictureTapes, PictureTapeConfig, PictureTapeSnapshot]):
    name = "pictures"
    title = "Machine that reads pictures"
    command = "fsm pictures"
    help = "Learn to read handwritten digits and to follow a rule at once, from the outputs alone."
    page = "playground"

    config = PictureTapeConfig
    data = PICTURE_TAPES
    measures = {
        "exact": "Exactly the rule (1 is yes)",
        "encoder_accuracy": "Unseen pictures read rightly",
        "states": "States",
        "errors": "Wrong training outputs",
    }
    exports = MACHINE_FORMATS

    @property
    def snapshot_type(self) -> type[PictureTapeSnapshot]:
        return PictureTapeSnapshot

    def train(
        self, data: PictureTapes, config: PictureTapeConfig, resume: PictureTapeSnapshot | None = None, threads: int = 0
    ) -> Stream[PictureTapeSnapshot]:
        from engines.picture_tapes.learn import train

        return train(data, config, resume)

    def figures(self, snapshot: PictureTapeSnapshot, data: PictureTapes | None) -> dict[str, Panel]:
        panels = {"machine": machines.hard(snapshot.machine), "loss": figures.curves(snapshot)}
        if data:
            panels |= {"sorting": figures.sorting(data, snapshot), "soft_machine": figures.soft(data, snapshot)}
        return panels

    def machine(self, snapshot: PictureTapeSnapshot) -> Machine:
        return snapshot.machine

    def check_export(self, data: PictureTapes, suffix: str) -> None:
        check_format(MEALY, suffix)

    def export(self, snapshot: PictureTapeSnapshot, suffix: str) -> bytes:
        return export_machine(snapshot.machine, suffix)


PICTURES = PictureTapeLearner()
