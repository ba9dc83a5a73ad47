"""The kinds of model that can be used on new data. A new kind is a `Model`, and a line in `_BY_LEARNER`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from engines.errors import InputError
from engines.files.upload import Upload
from engines.fsm.formats.drawing import Note
from statelab import saved
from statelab.applying.answering import MachineModel
from statelab.applying.classifiers import RegressorModel, TableModel, TextModel
from statelab.applying.company import WordModel
from statelab.applying.job import Model
from statelab.applying.pictures import PictureModel
from statelab.applying.surprises import SurpriseModel
from statelab.learners import AUTOENCODER, CLASSIFIER, CONVOLUTION, FSM, PATTERNS, REGRESSOR, SEQUENCE_LEARNER
from statelab.learners.learner import Result, SomeLearner
from statelab.machines import files_among, open_machine

_BY_LEARNER: dict[SomeLearner, Callable[[Result[Any]], Model]] = {
    FSM: lambda result: MachineModel(result.columns, result.spec.flags, result.snapshot.machine),
    SEQUENCE_LEARNER: lambda result: SurpriseModel(result.columns, result.spec.flags, result.snapshot.model),
    CLASSIFIER: lambda result: TextModel(result.columns, result.spec.flags, result.snapshot),
    AUTOENCODER: lambda result: WordModel(result.columns, result.spec.flags, result.snapshot),
    PATTERNS: lambda result: TableModel(result.columns, result.spec.flags, result.snapshot),
    REGRESSOR: lambda result: RegressorModel(result.columns, result.spec.flags, result.snapshot),
    CONVOLUTION: lambda result: PictureModel(result.columns, result.spec.flags, result.snapshot),
}


def can_be_applied(learner: SomeLearner) -> bool:
    return learner in _BY_LEARNER


def model_of(result: Result[Any]) -> Model:
    if not can_be_applied(result.learner):
        raise InputError(f"A {result.learner.title.lower()} gives no answers. Give a classifier or a state machine.")
    return _BY_LEARNER[result.learner](result)


def predict_command(learner: SomeLearner) -> str | None:
    """The words after `statelab` that use one of its runs, if any do."""
    groups: dict[SomeLearner, str] = {
        FSM: "fsm",
        SEQUENCE_LEARNER: "fsm",
        CLASSIFIER: "tm",
        PATTERNS: "tm",
        REGRESSOR: "tm",
        CONVOLUTION: "tm",
    }
    return f"{groups[learner]} predict" if learner in groups else None


def open_model(name: str, note: Note, command: str | None = None) -> Model:
    """A saved run, or any machine that `open_machine` takes. A run that is not for this `command` is refused.

    Pages never call this, so a visitor cannot name a path.
    """
    path = Path(name)
    if not (files_among(name) and path.suffix.lower() == saved.SUFFIX):
        of_sequences = SurpriseModel.in_file(Upload.from_path(path)) if files_among(name) else None
        return of_sequences or MachineModel({}, {}, open_machine(name, note))
    result = saved.load_path(path)
    if not can_be_applied(result.learner) and (machine := result.learner.machine(result.snapshot)):
        return MachineModel({}, {}, machine)
    model, own_command = model_of(result), predict_command(result.learner)
    if command not in (None, own_command):
        remedy = f"with statelab {own_command}" if own_command else "from Python, with statelab.predict"
        raise InputError(f"{path.name} holds a {result.learner.title.lower()}. Use it {remedy}.")
    if not result.snapshot.done:
        note(f"{path.name} holds an unfinished run, stopped at {result.snapshot.caption}.")
    return model
