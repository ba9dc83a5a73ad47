"""The learners, one to a file. Whatever is in `LEARNERS` has a command, and can be saved, swept and drawn."""

from statelab.learners.autoencoder import AUTOENCODER
from statelab.learners.classifier import CLASSIFIER
from statelab.learners.fsm import FSM
from statelab.learners.learner import SomeLearner
from statelab.learners.patterns import PATTERNS

LEARNERS: dict[str, SomeLearner] = {learner.name: learner for learner in (CLASSIFIER, PATTERNS, AUTOENCODER, FSM)}
