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
    note,
    open_saved,
    progress_bar,
    show,
    with_flags,
)
from statelab.cli.help import COMMON, Commands
from statelab.data.corpora import CORPUS
from statelab.learners import CLASSIFIER, CONVOLUTION, PATTERNS, REGRESSOR
from statelab.learners.findings import PrintedTable
from statelab.rule_files import write_rules

app = Commands()

Model = Annotated[Path, typer.Argument(help="A model saved by `tm train --out` or by the dashboard.")]
Corpora = Annotated[list[str], typer.Argument(help=CORPUS.help)]
Dimensions = Annotated[
    int,
    typer.Option(metavar="N", help="Shorten the vectors to so many components, such as 300.", rich_help_panel=COMMON),
]
_VECTORS_OUT = (
    "The file to write: .txt or .vec for word2vec's text format, .bin for its binary one, "
    "or .vectors for `tm neighbours` and Python."
)


@app.command()
@with_flags(settings=VectorsConfig, options=CorpusOptions)
def vectors(
    settings: dict[str, Any],
    options: dict[str, Any],
    corpus: Corpora,
    out: Annotated[Path, typer.Option(help=_VECTORS_OUT)],
    all_words: Annotated[
        bool, typer.Option("--all-words", help="Embed every word of the --vocabulary.", rich_help_panel=COMMON)
    ] = False,
    dimensions: Dimensions = 0,
    scheduler: Scheduler = None,
    as_json: JsonFlag = False,
) -> None:
    """Write dense vectors for many words. Run again to resume."""
    from statelab.experiments.embedding import for_every_word
    from statelab.experiments.embedding_to_file import embed_to_file, vectors_output

    spec, config = CORPUS.parse(corpus, options), VectorsConfig.from_settings(settings)
    output, config = vectors_output(out, spec.paths), for_every_word(config) if all_words else config
    data = load(spec)
    try:
        result = follow(lambda _: embed_to_file(data, config, output, scheduler, dimensions))
    except (KeyboardInterrupt, SystemExit):
        note("Interrupted. The finished words are kept: run the same command to carry on.")
        raise
    words, components = result.vectors.matrix.shape
    fields = {"words": words, "dimensions": components, "out": str(out), "reused": result.reused}
    reused = f" An earlier run had finished {result.reused:,} of them." if result.reused else ""
    show(as_json, fields, f"Wrote {words:,} vectors of {components:,} components to {out}.{reused}")


@app.command()
def neighbours(
    file: Annotated[Path, typer.Argument(help="A .vectors file, written by `tm vectors`.")],
    word: Annotated[str, typer.Argument(help="One of its words.")],
    count: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")] = 10,
    as_json: JsonFlag = False,
) -> None:
    """List the words whose vectors are most like a word's."""
    from engines.tsetlin.embedding.vector_file import open_vectors

    with progress_bar() as report:
        nearest = open_vectors(file, report).neighbours(word, count)
    fields = {"neighbours": [{"word": other, "cosine": cosine} for other, cosine in nearest]}
    show(as_json, fields, PrintedTable(["word", "cosine"], [(other, round(cosine, 3)) for other, cosine in nearest]))


@app.command()
@with_flags(skip=("words", "most_frequent"), settings=VectorsConfig, options=CorpusOptions)
def similarity(
    settings: dict[str, Any],
    options: dict[str, Any],
    corpus: Corpora,
    pairs: Annotated[Path, typer.Argument(help="Rows of two words and a score.")],
    dimensions: Dimensions = 0,
    scheduler: Scheduler = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare the vectors' cosines with people's similarity scores."""
    from statelab.experiments import embedding

    config, scored = VectorsConfig.from_settings(settings), read_pairs(Upload.from_path(pairs))
    data = load(CORPUS.parse(corpus, options))
    kept, config = embedding.covered(data, config, scored)
    spearman = follow(lambda _: embedding.embed(data, config, scheduler, dimensions)).vectors.spearman(kept)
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
