"""`statelab tm ...`, apart from the learners' own commands: word vectors, and using a saved classifier."""

import math
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from engines.classes import find_classes
from engines.errors import InputError
from engines.files.upload import Upload
from engines.scores import confusion_matrix
from engines.text.reading.reader import CorpusOptions
from engines.text.reading.word_pairs import read_pairs
from engines.tsetlin.config import VectorsConfig
from engines.wording import counted
from statelab.cli.common import (
    JsonFlag,
    Scheduler,
    counting,
    follow,
    load,
    note,
    open_saved,
    printable,
    progress_bar,
    show,
    with_flags,
)
from statelab.cli.help import Commands
from statelab.cli.predictions import JsonPredictions, LinePredictions, Piece
from statelab.data.corpora import CORPUS
from statelab.data.spec import describe
from statelab.learners import CLASSIFIER, PATTERNS
from statelab.learners.classifying import ClassifyingLearner
from statelab.rule_files import write_rules
from statelab.storage import FileKind, Output

app = Commands()

Model = Annotated[Path, typer.Argument(help="A classifier saved by `tm train --out` or by the dashboard.")]
Corpora = Annotated[list[str], typer.Argument(help=CORPUS.help)]
_VECTORS = FileKind("a file of word vectors", rb"\d+ \d+\n\S+ -?\d", ("txt", "vec"))


@app.command()
@with_flags(settings=VectorsConfig, options=CorpusOptions)
def vectors(
    settings: dict[str, Any],
    options: dict[str, Any],
    corpus: Corpora,
    out: Annotated[Path, typer.Option(help="The file to write, in word2vec's text format: .txt or .vec.")],
    scheduler: Scheduler = None,
    as_json: JsonFlag = False,
) -> None:
    """Write dense vectors for many words."""
    from statelab.experiments import embedding

    spec = CORPUS.parse(corpus, options)
    output = Output(out, _VECTORS, spec.paths)
    config, data = VectorsConfig.from_settings(settings), load(spec)
    found = follow(lambda _: embedding.embed(data, config, scheduler)).vectors
    output.write("".join(found.word2vec_lines()).encode())
    fields = {"words": len(found.words), "dimensions": len(found.terms), "out": str(out)}
    show(as_json, fields, f"Wrote {len(found.words):,} vectors of {len(found.terms):,} components to {out}.")


@app.command()
@with_flags(skip=("words", "most_frequent"), settings=VectorsConfig, options=CorpusOptions)
def similarity(
    settings: dict[str, Any],
    options: dict[str, Any],
    corpus: Corpora,
    pairs: Annotated[Path, typer.Argument(help="Rows of two words and a score.")],
    scheduler: Scheduler = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare the vectors' cosines with people's similarity scores."""
    from statelab.experiments import embedding

    config, scored = VectorsConfig.from_settings(settings), read_pairs(Upload.from_path(pairs))
    data = load(CORPUS.parse(corpus, options))
    kept, config = embedding.covered(data, config, scored)
    spearman = follow(lambda _: embedding.embed(data, config, scheduler)).vectors.spearman(kept)
    if math.isnan(spearman):
        raise InputError("All scores or all cosines are equal, so they cannot be ranked. Check the score column.")
    line = f"Spearman {spearman:.3f} on the {len(kept)} of {len(scored)} pairs that are in the vocabulary."
    show(as_json, {"spearman": spearman, "pairs": len(kept), "pairs_in_file": len(scored)}, line)


def _confusion(labels: Sequence[str] | None, winners: np.ndarray, classes: Sequence[str]) -> np.ndarray | None:
    """Over the examples whose own label is one of the classes; None if there are none."""
    true = find_classes(labels or (), classes)
    known = true >= 0
    if strangers := sum(1 for label in labels or () if label) - int(known.sum()):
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
    as_json: JsonFlag = False,
) -> None:
    """Label each row of a file, beside its number. An empty row gets no label."""
    result = open_saved(model, CLASSIFIER, PATTERNS)
    learner, snapshot = result.learner, result.snapshot
    assert isinstance(learner, ClassifyingLearner)
    with progress_bar(f"Reading {printable(file.name)}"):
        examples = learner.read_new(snapshot, Upload.from_path(file), options)
    for line in describe(examples.notes):
        note(line)
    if snapshot.temperature is None and (details or as_json):
        note("This model's probabilities are not calibrated. Train it again, to the end, to calibrate them.")
    classes, winners = snapshot.classes, np.zeros(len(examples.lines), int)
    with closing(JsonPredictions(classes) if as_json else LinePredictions(classes, details)) as output:
        for rows in counting(examples.answers.pieces(len(classes)), "Labelled", "row"):
            votes = snapshot.votes(examples.answers.of(rows))
            winners[rows] = votes.argmax(axis=1)
            output.add(Piece(examples.lines[rows], examples.is_empty[rows], votes, snapshot.probabilities(votes)))
        output.show(_confusion(examples.labels, winners, classes))


@app.command()
def rules(
    model: Model,
    out: Annotated[Path, typer.Option(help="The file to write: .csv or .json.")],
    last_epoch: Annotated[bool, typer.Option("--last-epoch", help="Leave out the earlier epochs that vote.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write every clause of a classifier, in full."""
    write_rules(open_saved(model, CLASSIFIER, PATTERNS).snapshot, out, (model,), last_epoch)
    show(as_json, {"out": str(out)}, f"Wrote the rules to {out}.")
