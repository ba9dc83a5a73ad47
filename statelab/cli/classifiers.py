"""`statelab tm predict` and `tm rules`: using a saved classifier, of text or of tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
import typer

from engines.classes import find_classes
from engines.files.upload import Upload
from engines.scores import confusion_matrix, macro_f1
from engines.text.reader import CorpusOptions
from engines.wording import counted
from statelab.cli.common import Json, note, open_saved, print_json, printable, say, with_flags
from statelab.data.spec import describe
from statelab.learners import CLASSIFIER, PATTERNS
from statelab.learners.classifying import ClassifyingLearner, score_fields
from statelab.rule_files import write_rules

app = typer.Typer()

Answer = TypeVar("Answer")
Model = Annotated[Path, typer.Argument(help="A classifier saved by `tm train --out` or by the dashboard.")]


def _confusion(labels: Sequence[str] | None, winners: np.ndarray, classes: Sequence[str]) -> np.ndarray | None:
    """Over the examples whose own label is one of the classes; None if there are none."""
    true = find_classes(labels or (), classes)
    known = true >= 0
    if strangers := sum(bool(label) for label in labels or ()) - int(known.sum()):
        note(f"{counted(strangers, 'row')}: not scored, since the model does not know the label")
    return confusion_matrix(true[known], winners[known], len(classes)) if known.any() else None


@app.command()
@with_flags(options=CorpusOptions)
def predict(
    options: dict[str, Any],
    model: Model,
    file: Annotated[Path, typer.Argument(help="The documents or rows to label. If they have labels, they are scored.")],
    details: Annotated[
        bool, typer.Option("--details", help="Add the label's probability, and the leading votes.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Label each row of a file, beside its number. An empty row gets no label."""
    result = open_saved(model, CLASSIFIER, PATTERNS)
    learner, snapshot = result.learner, result.snapshot
    assert isinstance(learner, ClassifyingLearner)
    examples = learner.read_new(snapshot, Upload.from_path(file), options)
    for line in describe(examples.notes):
        note(line)
    if snapshot.temperature is None and (details or as_json):
        note("This model's probabilities are not calibrated. Train it again, to the end, to calibrate them.")
    classes, votes = snapshot.classes, snapshot.votes(examples.matrix)
    chances, winners = snapshot.probabilities(votes), votes.argmax(axis=1)
    confusion = _confusion(examples.labels, winners, classes)

    def unless_empty(answers: Iterable[Answer]) -> list[Answer | None]:
        return [None if is_empty else answer for answer, is_empty in zip(answers, examples.is_empty, strict=True)]

    def by_class(values: np.ndarray) -> list[dict[str, float] | None]:
        return unless_empty(dict(zip(classes, row, strict=True)) for row in values.tolist())

    labels = unless_empty(classes[winner] for winner in winners)
    if as_json:
        found = {"labels": labels, "rows": list(examples.lines)}
        score = {} if confusion is None else score_fields(classes, confusion)
        print_json(found | {"votes": by_class(votes), "probabilities": by_class(chances)} | score)
        return
    columns: list[Sequence[object]] = [examples.lines, labels]
    if details:
        columns.append(unless_empty(f"{chance:.1%}" for chance in chances.max(axis=1)))
        columns.append(unless_empty(_leading_votes(row, classes) for row in votes))
    for cells in zip(*columns, strict=True):
        print("\t".join(printable(cell or "") for cell in cells))
    if confusion is not None:
        right = f"{confusion.trace() / confusion.sum():.2%} of {counted(confusion.sum(), 'labelled row')}"
        note(f"Right on {right}, with a mean F1 of {macro_f1(confusion):.2%}.")


def _leading_votes(votes: np.ndarray, classes: Sequence[str]) -> str:
    return ", ".join(f"{classes[at]} {votes[at]:+d}" for at in np.argsort(-votes, kind="stable")[:3])


@app.command()
def rules(
    model: Model,
    out: Annotated[Path, typer.Option(help="The file to write: .csv or .json.")],
    last_epoch: Annotated[bool, typer.Option("--last-epoch", help="Leave out the earlier epochs that vote.")] = False,
    as_json: Json = False,
) -> None:
    """Write every clause of a classifier, in full."""
    write_rules(open_saved(model, CLASSIFIER, PATTERNS).snapshot, out, (model,), last_epoch)
    if as_json:
        print_json({"out": str(out)})
    else:
        say(f"Wrote the rules to {out}.")
