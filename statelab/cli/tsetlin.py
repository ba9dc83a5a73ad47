"""`statelab tm ...`"""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from engines.errors import InputError
from engines.files.upload import Upload
from engines.text.reader import CorpusOptions, read_corpus
from engines.text.word_pairs import read_pairs
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig, VectorsConfig
from statelab import storage
from statelab.cli import common
from statelab.cli.common import Json, Resume, Scheduler, Threads, note, print_json, say, with_flags
from statelab.sources import describe, from_disk

app = typer.Typer(help="Train Tsetlin Machines on text.", no_args_is_help=True)

_CORPUS_HELP = "Corpus files, or builtin:reviews, builtin:imdb, builtin:newsgroups or builtin:artificial."
Corpora = Annotated[list[str], typer.Argument(help=_CORPUS_HELP)]
Out = Annotated[Path | None, typer.Option(help="Save the run as a .statelab file.")]


def _halves(summary: dict[str, float | None], measure: str) -> dict[str, float | None]:
    return {half: summary[f"{measure}_{half}"] for half in ("original", "negated")}


def _in_words(halves: dict[str, float | None]) -> str:
    return ", ".join(f"{half} {'none' if value is None else round(value, 1)}" for half, value in halves.items())


@app.command()
@with_flags(settings=ClassifierConfig, options=CorpusOptions)
def train(
    settings: dict[str, Any],
    options: dict[str, Any],
    corpus: Corpora,
    test: Annotated[str | None, typer.Option(help="Score on this file; without it, on a fifth held out.")] = None,
    out: Out = None,
    resume: Resume = None,
    threads: Threads = 0,
    as_json: Json = False,
) -> None:
    """Train a text classifier."""
    if out:
        storage.check_writable(out, *corpus, test or "")
    result, _ = common.train(
        "classifier",
        lambda: from_disk("classifier", corpus, options | {"test": test}, note),
        settings,
        resume,
        out,
        threads,
    )
    snapshot, summary = result.snapshot, result.snapshot.summary()
    included, average = _halves(summary, "included"), len(snapshot.voters)
    if as_json:
        print_json(
            {name: summary[name] for name in ("accuracy", "plain_accuracy", "validation_accuracy")}
            | {
                "epoch_seconds": snapshot.epoch_seconds,
                "included": included,
                "settings": snapshot.config.values(),
            }
        )
        return
    variant = f" with the votes of {average} epochs added; the last alone has {summary['plain_accuracy']:.2%}"
    say(
        f"Accuracy on {snapshot.confusion.sum():,} held-out documents: "
        f"{summary['accuracy']:.2%}{variant * (average > 1)}.",
        f"Always guessing the commonest class: {snapshot.majority_accuracy:.2%}.",
        f"Literals per positive clause: {_in_words(included)}.",
        f"{len(snapshot.epoch_seconds)} epochs took {snapshot.seconds:.1f} s.",
    )


@app.command()
@with_flags(options=CorpusOptions)
def predict(
    options: dict[str, Any],
    model: Annotated[Path, typer.Argument(help="A classifier saved by `tm train --out` or by the dashboard.")],
    file: Annotated[Path, typer.Argument(help="The documents to label.")],
    as_json: Json = False,
) -> None:
    """Label each document of a file."""
    snapshot = common.open_saved(model, "classifier").snapshot
    reading = read_corpus(
        [Upload.from_path(file)], CorpusOptions.from_settings(options).for_use(labelled=False), keep_all=True
    )
    for line in describe(reading.notes):
        note(line)
    labels = snapshot.predict(reading.corpus.texts)
    if as_json:
        print_json({"labels": labels})
    else:
        say(*labels)


@app.command()
@with_flags(settings=AutoencoderConfig, options=CorpusOptions)
def embed(
    settings: dict[str, Any],
    options: dict[str, Any],
    corpus: Corpora,
    out: Out = None,
    resume: Resume = None,
    as_json: Json = False,
) -> None:
    """Learn the company that one word keeps."""
    if "word" not in settings and not resume:
        raise InputError("No target word is given. Add one, as in: --word horror")
    if out:
        storage.check_writable(out, *corpus)
    result, _ = common.train(
        "autoencoder", lambda: from_disk("autoencoder", corpus, options, note), settings, resume, out, 0
    )
    snapshot = result.snapshot
    depth, context = _halves(snapshot.summary(), "state"), [word for word, _ in snapshot.context()]
    if as_json:
        events = {name: snapshot.summary()[name] for name in ("memorise", "forget", "invalidate")}
        print_json({"mean_state": depth, "context": context, "events": events, "train_seconds": snapshot.seconds})
    else:
        say(
            f"Context of {snapshot.terms[snapshot.target]}: {', '.join(context)}",
            f"Mean state in positive clauses, where {snapshot.config.N} includes a literal: {_in_words(depth)}.",
        )


@app.command()
@with_flags(settings=VectorsConfig, options=CorpusOptions)
def vectors(
    settings: dict[str, Any],
    options: dict[str, Any],
    corpus: Corpora,
    out: Annotated[Path, typer.Option(help="The file to write, in word2vec's text format.")],
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Write dense vectors for many words."""
    from statelab.sweeps import embedding

    storage.check_writable(out, *corpus)
    config, data = VectorsConfig.from_settings(settings), common.load(from_disk("autoencoder", corpus, options, note))
    found = common.follow(lambda _: embedding.embed(data, config, scheduler)).vectors
    with storage.atomically(out) as file:
        file.writelines(line.encode() for line in found.word2vec_lines())
    if as_json:
        print_json({"words": len(found.words), "dimensions": len(found.terms), "out": str(out)})
    else:
        say(f"Wrote {len(found.words):,} vectors of {len(found.terms):,} components to {out}.")


@app.command()
@with_flags(skip=("words", "most_frequent"), settings=VectorsConfig, options=CorpusOptions)
def similarity(
    settings: dict[str, Any],
    options: dict[str, Any],
    corpus: Corpora,
    pairs: Annotated[Path, typer.Argument(help="Rows of two words and a score.")],
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Compare the vectors' cosines with people's similarity scores."""
    from statelab.sweeps import embedding

    config, scored = VectorsConfig.from_settings(settings), read_pairs(Upload.from_path(pairs))
    data = common.load(from_disk("autoencoder", corpus, options, note))
    kept, config = embedding.covered(data, config, scored)
    spearman = common.follow(lambda _: embedding.embed(data, config, scheduler)).vectors.spearman(kept)
    if math.isnan(spearman):
        raise InputError("All scores or all cosines are equal, so they cannot be ranked. Check the score column.")
    if as_json:
        print_json({"spearman": spearman, "pairs": len(kept), "pairs_in_file": len(scored)})
    else:
        say(f"Spearman {spearman:.3f} on the {len(kept)} of {len(scored)} pairs that are in the vocabulary.")
