"""Using a trained model on a file or a table, from Python."""

import os
import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engines.fsm.reading.trace_columns import TraceOptions
from engines.text.reading.reader import CorpusOptions
from statelab.api.inputs import Given, new_data
from statelab.api.keywords import given_for, with_keywords
from statelab.api.machines import SomeMachine, load_machine
from statelab.api.runs import Run
from statelab.applying import predictions
from statelab.applying.answering import MachineModel
from statelab.applying.job import Model
from statelab.applying.models import model_of, open_model
from statelab.applying.surprises import NewSequenceOptions
from statelab.data.spec import describe
from statelab.machines import files_among

if TYPE_CHECKING:
    import pandas as pd

_NUMBERS = (
    "probability",
    "evidence",
    "predicted_value",
    "missed_by",
    "surprise",
)  # among the columns that a model adds


@dataclass(frozen=True, kw_only=True)
class NewDataOptions(CorpusOptions, NewSequenceOptions, TraceOptions):
    """What `fsm predict` and `tm predict` take. Each kind of model uses its own."""


class Predicted:
    """What `predict` found."""

    def __init__(self, found: predictions.Predictions, sources: tuple[Path, ...]) -> None:
        self._found, self._sources = found, sources

    @property
    def accuracy(self) -> float | None:
        """The share of the data's own labels or outputs that the model gives too. None if it has none, or amounts."""
        return self._found.score and self._found.score.fields.get("accuracy")  # type: ignore[return-value]

    def findings(self) -> dict[str, Any]:
        """What `fsm predict` or `tm predict` prints with --json, such as the `outputs` or the `labels`."""
        job, score, lists = self._found.job, self._found.score, defaultdict[str, list[object]](list)
        for piece in job.pieces():
            for key, items in job.answer(piece).fields().items():
                lists[key] += items
        return {**lists, **(score.fields if score else {})}

    def to_frame(self) -> "pd.DataFrame":
        """Every row, with its own columns as text, and then the model's answer."""
        import pandas as pd

        found = self._found
        own = [column.cells.to_pylist() for column in found.own]
        added = [each.numbers if each.name.startswith(_NUMBERS) else each.cells.to_pylist() for each in found.added]
        return pd.DataFrame(dict(enumerate(own + added))).set_axis(found.header, axis="columns")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write that table to a `path` that ends in .csv, as the commands' --out does."""
        self._found.write(predictions.csv_output(Path(path), self._sources))

    def __repr__(self) -> str:
        score = self._found.score
        return f"<{self._found.summary}{f' {score.line}' if score else ''}>"


def _model(source: "Run[Any] | SomeMachine") -> Model:
    if isinstance(source, Run):
        return model_of(source.result)
    if isinstance(source, str | os.PathLike):
        return open_model(os.fspath(source), warnings.warn)
    return MachineModel({}, {}, load_machine(source))


@with_keywords(NewDataOptions)
def predict(model: "Run[Any] | SomeMachine", data: Given, **settings: object) -> Predicted:
    """Use a machine, a classifier or a regressor on new data. Answers that the data has of its own are scored.

    >>> found = statelab.predict("regex:(0|1)*01", {"1101": True, "10": True})
    >>> found.findings()["outputs"], found.accuracy, list(found.to_frame()["correct"])
    (['accept', 'reject'], 0.5, ['yes', 'no'])
    >>> found.save("answers.csv")

    Args:
        model: A run, the file that it was saved in, or whatever `load_machine` takes.
        data: A file; a data frame; a list of inputs, texts or rows; or a mapping of those to their right answers.
    """
    opened = _model(model)
    job = opened.read(new_data(data, opened), given_for(opened.OPTIONS, settings))
    for note in describe(job.notes):
        warnings.warn(note, stacklevel=3)  # the user's line, above `with_keywords`
    named = (os.fspath(each) for each in (model, data) if isinstance(each, str | os.PathLike))
    return Predicted(predictions.predict(job), files_among(*named))
