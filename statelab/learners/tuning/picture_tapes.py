"""How the machine that reads pictures is swept."""

from engines.picture_tapes.config import PictureTapeConfig
from engines.picture_tapes.tapes import PictureTapes
from statelab.learners.tuning.usual import Tuning


class PictureTapeTuning(Tuning[PictureTapes, PictureTapeConfig]):
    sweep_axes = {"states": "2, 4, 8", "entropy_weight": "0, 0.05, 1"}
    sweep_settings = {"restarts": 1}
