"""The kinds of model that can be used on new data. A new kind is a `Model`, and a line in `_BY_LEARNER`."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from engines.errors import InputError
from engines.files.upload import Upload
from statelab import saved
from statelab.applying.job import Model
from statelab.learners.learner import Result, SomeLearner

if TYPE_CHECKING:
    from engines.fsm.formats.drawing import Note


class _Use(NamedTuple):
    """How a learner's runs are used. The model's module is imported only then."""

    module: str
    model: str
    group: str | None  # whose `predict` command takes it
    part: str = ""  # of the snapshot that the model is made of, if not the whole


_BY_LEARNER = {
    "fsm": _Use("answering", "MachineModel", "fsm", "machine"),
    "sequences": _Use("surprises", "SurpriseModel", "fsm", "model"),
    "classifier": _Use("classifiers", "TextModel", "tm"),
    "autoencoder": _Use("company", "WordModel", None),
    "patterns": _Use("classifiers", "TableModel", "tm"),
    "regressor": _Use("classifiers", "RegressorModel", "tm"),
    "convolution": _Use("pictures", "PictureModel", "tm"),
}


def can_be_applied(learner: SomeLearner) -> bool:
    return learner.name in _BY_LEARNER


def model_of(result: Result[Any]) -> Model:
    if not can_be_applied(result.learner):
        raise InputError(f"A {result.learner.title.lower()} gives no answers. Give a classifier or a state machine.")
    use = _BY_LEARNER[result.learner.name]
    model = getattr(import_module(f"statelab.applying.{use.module}"), use.model)
    return model(result.columns, result.spec.flags, getattr(result.snapshot, use.part) if use.part else result.snapshot)


def predict_command(learner: SomeLearner) -> str | None:
    """The words after `statelab` that use one of its runs, if any do."""
    use = _BY_LEARNER.get(learner.name)
    return f"{use.group} predict" if use and use.group else None


def open_model(name: str, note: "Note", command: str | None = None) -> Model:
    """A saved run, or any machine that `open_machine` takes. A run that is not for this `command` is refused.

    Pages never call this, so a visitor cannot name a path.
    """
    from statelab.applying.answering import MachineModel
    from statelab.applying.surprises import SurpriseModel
    from statelab.machines import files_among, open_machine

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
