"""The learners, one to a file. Whatever is in `LEARNERS` has a command, and can be saved, swept and drawn.

Start with `learner.py`. What only commands need is in `commands.py` and `findings.py`, and what only sweeps and
searches need is in `tuning/`.
"""

from engines.errors import InputError
from statelab.learners.autoencoder import AUTOENCODER
from statelab.learners.classifier import CLASSIFIER
from statelab.learners.fsm import FSM
from statelab.learners.learner import SomeLearner
from statelab.learners.patterns import PATTERNS
from statelab.learners.picture_tapes import PICTURES
from statelab.learners.pictures import CONVOLUTION
from statelab.learners.regressor import REGRESSOR
from statelab.learners.sequences import SEQUENCE_LEARNER

LEARNERS: dict[str, SomeLearner] = {
    learner.name: learner
    for learner in (CLASSIFIER, PATTERNS, REGRESSOR, CONVOLUTION, AUTOENCODER, FSM, SEQUENCE_LEARNER, PICTURES)
}


def learner_named(name: str) -> SomeLearner:
    if name not in LEARNERS:
        raise InputError(f"There is no learner {name[:60]!r}. Choose from: {', '.join(LEARNERS)}.")
    return LEARNERS[name]
