"""Watch a differentiable finite-state machine and a Tsetlin Machine learn.

>>> import statelab
>>> run = statelab.learn_machine([("0101101110010111", "0001001010000101")])
>>> run.machine.answer("1111")
('0', '1', '0', '1')

Data is a path, a built-in name or the thing itself. Settings are keywords, named as the commands' flags are.
Bad data or a bad setting raises `InputError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engines.errors import InputError as InputError
    from engines.files.questions import Question as Question
    from engines.tables.transformer import ThresholdBinarizer as ThresholdBinarizer
    from engines.tsetlin.classifier.estimator import TsetlinClassifier as TsetlinClassifier
    from engines.tsetlin.regression.estimator import TsetlinRegressor as TsetlinRegressor
    from statelab.api.applying import predict as predict
    from statelab.api.batches import embed_words as embed_words
    from statelab.api.batches import load_vectors as load_vectors
    from statelab.api.batches import reproduce as reproduce
    from statelab.api.batches import sweep as sweep
    from statelab.api.indexing import index_corpus as index_corpus
    from statelab.api.machines import diff_machines as diff_machines
    from statelab.api.machines import load_machine as load_machine
    from statelab.api.machines import mark_answers as mark_answers
    from statelab.api.machines import minimise_machine as minimise_machine
    from statelab.api.machines import query_machine as query_machine
    from statelab.api.picture_tapes import PictureRun as PictureRun
    from statelab.api.pictures import ConvolutionRun as ConvolutionRun
    from statelab.api.runs import ClassifierRun as ClassifierRun
    from statelab.api.runs import MachineRun as MachineRun
    from statelab.api.runs import RegressorRun as RegressorRun
    from statelab.api.runs import TableRun as TableRun
    from statelab.api.runs import WordRun as WordRun
    from statelab.api.searches import tune as tune
    from statelab.api.sequences import SequenceRun as SequenceRun
    from statelab.api.training import embed_word as embed_word
    from statelab.api.training import learn_from_pictures as learn_from_pictures
    from statelab.api.training import learn_machine as learn_machine
    from statelab.api.training import load as load
    from statelab.api.training import model_sequences as model_sequences
    from statelab.api.training import train_classifier as train_classifier
    from statelab.api.training import train_regressor as train_regressor

# Each name is imported from its home when first used, so that `import statelab` waits for no library.
_NAMES_BY_HOME = {
    "statelab.api.training": [
        "learn_machine",
        "model_sequences",
        "learn_from_pictures",
        "train_classifier",
        "train_regressor",
        "embed_word",
        "load",
    ],
    "statelab.api.machines": ["load_machine", "diff_machines", "query_machine", "minimise_machine", "mark_answers"],
    "statelab.api.picture_tapes": ["PictureRun"],
    "statelab.api.applying": ["predict"],
    "statelab.api.batches": ["embed_words", "load_vectors", "sweep", "reproduce"],
    "statelab.api.indexing": ["index_corpus"],
    "statelab.api.searches": ["tune"],
    "statelab.api.pictures": ["ConvolutionRun"],
    "statelab.api.runs": ["MachineRun", "ClassifierRun", "TableRun", "RegressorRun", "WordRun"],
    "statelab.api.sequences": ["SequenceRun"],
    "engines.tsetlin.classifier.estimator": ["TsetlinClassifier"],
    "engines.tsetlin.regression.estimator": ["TsetlinRegressor"],
    "engines.tables.transformer": ["ThresholdBinarizer"],
    "engines.errors": ["InputError"],
    "engines.files.questions": ["Question"],
}
_HOMES = {name: home for home, names in _NAMES_BY_HOME.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name == "layer":
        return import_module("statelab.layer")
    if name not in _HOMES:
        raise AttributeError(f"module 'statelab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
