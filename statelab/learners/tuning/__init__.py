"""What sweeps and searches need to know about each learner. Start with `usual.py`, which serves any other."""

from typing import Any

from statelab.learners import AUTOENCODER, CLASSIFIER, CONVOLUTION, FSM, PATTERNS, PICTURES, REGRESSOR, SEQUENCE_LEARNER
from statelab.learners.learner import SomeLearner
from statelab.learners.tuning.machines import MachineTuning
from statelab.learners.tuning.picture_tapes import PictureTapeTuning
from statelab.learners.tuning.pictures import PictureTuning
from statelab.learners.tuning.regressor import RegressorTuning
from statelab.learners.tuning.sequences import SequenceTuning
from statelab.learners.tuning.tsetlin import TableTuning, TextTuning, WordTuning
from statelab.learners.tuning.usual import Tuning

_TUNINGS: dict[SomeLearner, type[Tuning[Any, Any]]] = {
    FSM: MachineTuning,
    SEQUENCE_LEARNER: SequenceTuning,
    CLASSIFIER: TextTuning,
    PATTERNS: TableTuning,
    REGRESSOR: RegressorTuning,
    CONVOLUTION: PictureTuning,
    AUTOENCODER: WordTuning,
    PICTURES: PictureTapeTuning,
}


def tuning_of(learner: SomeLearner) -> Tuning[Any, Any]:
    return _TUNINGS.get(learner, Tuning)(learner)
