"""`statelab tm ...`, apart from the learners' own commands: word vectors, and a saved model's rules."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from engines.errors import InputError
from engines.files.upload import Upload
from engines.text.reading.reader import CorpusOptions
from engines.text.reading.word_pairs import read_pairs
from engines.tsetlin.config import VectorsConfig
from statelab.cli.common import (
    JsonFlag,
    Scheduler,
    follow,
    load,
    open_saved,
    show,
    with_flags,
)
from statelab.cli.help import Commands
from statelab.data.corpora import CORPUS
from statelab.learners import CLASSIFIER, CONVOLUTION, PATTERNS, REGRESSOR
from statelab.rule_files import write_rules
from statelab.storage import FileKind, Output

app = Commands()

Model = Annotated[Path, typer.Argument(help="A model saved by `tm train --out` or by the dashboard.")]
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


@app.command()
def rules(
    model: Model,
    out: Annotated[Path, typer.Option(help="The file to write: .csv or .json.")],
    last_epoch: Annotated[bool, typer.Option("--last-epoch", help="Leave out the earlier epochs that vote.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write every clause of a classifier, or every rule of a regressor, in full."""
    write_rules(open_saved(model, CLASSIFIER, PATTERNS, REGRESSOR, CONVOLUTION).snapshot, out, (model,), last_epoch)
    show(as_json, {"out": str(out)}, f"Wrote the rules to {out}.")
