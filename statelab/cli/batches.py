"""`statelab sweep` and `statelab reproduce`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from engines.errors import InputError
from engines.text.corpus import Corpus
from engines.text.reading.reader import CorpusOptions
from statelab.cli.common import JsonFlag, Scheduler, follow, load, note, show, table_of, with_flags
from statelab.cli.figures import CaptionFlag, Height, Width
from statelab.cli.help import DATA, MORE_SETTINGS, Commands
from statelab.data.corpora import CORPUS, LABELLED_CORPUS
from statelab.data.spec import DataSpec
from statelab.experiments.grid import RESULTS
from statelab.experiments.reproduce import SEEDS, Reproduction, by_filling
from statelab.experiments.reproductions import TITLES, experiment
from statelab.experiments.reproductions.state_spaces import WORD, UnusableWord
from statelab.experiments.spec_file import read_spec
from statelab.figures.experiments.reproductions import pictures_of
from statelab.learners.findings import PrintedTable
from statelab.paper.files import FIGURE_FORMATS, PICTURE_FORMATS, figure_file
from statelab.paper.size import PaperSize
from statelab.storage import Output, format_named, make_folder, reserved

app = Commands()

_EXPERIMENTS = (
    f"One of: {', '.join(TITLES)}. The figures and tables are those of Kadhim et al. (2024), on Tsetlin Machines. "
    'The others are from "Differentiable Finite State Machines" (Google Research, 2022).'
)


@app.command()
def sweep(
    spec: Annotated[Path, typer.Argument(help="A TOML spec, as the Sweeps page exports it.")],
    out: Annotated[Path, typer.Option(help="The folder for the results. Run again to resume.")],
    scheduler: Scheduler = None,
    as_json: JsonFlag = False,
) -> None:
    plan = read_spec(spec)
    load(plan.spec)
    with reserved(out, "sweep"):
        make_folder(out / "cells")
        results = Output(out / "results.csv", RESULTS, (spec, *plan.spec.paths))
        batch = follow(lambda report: plan.run(report, out / "cells", scheduler))
        errors = [outcome.error for outcome in batch.outcomes if outcome]
        if all(errors):
            raise InputError(f"Every run failed, so {results.path} was not written. {errors[0]}")
        results.write(plan.csv(batch))
    records, point = plan.records(batch), plan.best(batch)
    best = dict(zip(plan.names, point.values, strict=True)) if point else None
    choice = ", ".join(f"{name} = {value}" for name, value in (best or {}).items())
    line = f"Best on validation data: {choice}." if best else "No cell has a validation score, so none is named best."
    show(as_json, {"cells": records, "best": best, "reused": batch.reused}, table_of(records), "", line)


def _split_in(folder: Path, options: dict[str, Any]) -> DataSpec[Corpus]:
    train, test = (sorted(folder.glob(f"{part}.*")) for part in ("train", "test"))
    if len(train) != 1 or len(test) != 1:
        raise InputError(f"{folder} must hold one train.* and one test.* file. Check the folder.")
    return LABELLED_CORPUS.parse([str(train[0])], options | {"test": str(test[0])})


@app.command()
@with_flags(options=CorpusOptions)
def reproduce(
    options: dict[str, Any],
    name: Annotated[str, typer.Argument(help=_EXPERIMENTS)],
    full: Annotated[
        bool, typer.Option("--full/--quick", help="The published size, or one that takes seconds.")
    ] = False,
    corpus: Annotated[
        list[str] | None,
        typer.Option(
            help="For the figures: a file or an index in place of the built-in reviews.", rich_help_panel=DATA
        ),
    ] = None,
    word: Annotated[
        str | None, typer.Option(help=f"For the figures: the word to learn. [default {WORD.default}]")
    ] = None,
    imdb: Annotated[
        Path | None,
        typer.Option(help="A folder with IMDb's train.* and test.*, in place of the download.", rich_help_panel=DATA),
    ] = None,
    newsgroups: Annotated[Path | None, typer.Option(help="The same for 20 Newsgroups.", rich_help_panel=DATA)] = None,
    seed: Annotated[int, typer.Option(help="The first seed.", rich_help_panel=MORE_SETTINGS)] = 0,
    seeds: Annotated[int | None, typer.Option(help=f"{SEEDS.help} [default 10 for the figures, else 3]")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write its picture: .svg, .pdf or .png; or .csv for the numbers drawn.")
    ] = None,
    width: Width = "page",
    height: Height = None,
    caption: CaptionFlag = False,
    scheduler: Scheduler = None,
    as_json: JsonFlag = False,
) -> None:
    chosen, size = experiment(name, full, word), PaperSize.of(width, height)
    folders = {"imdb": imdb, "newsgroups": newsgroups}
    supplied = {key: _split_in(folder, options) for key, folder in folders.items() if folder}
    if corpus:
        supplied["corpus"] = CORPUS.parse(corpus, options)
    if out:
        format_ = format_named(out, [*PICTURE_FORMATS, "csv"])
        output = Output(out, FIGURE_FORMATS[format_], tuple(path for each in supplied.values() for path in each.paths))
    for source in supplied.values():
        load(source)
    count = chosen.seeds if seeds is None else int(SEEDS.check(seeds))
    plan = Reproduction(chosen, range(seed, seed + count), full, supplied)
    try:
        batch = follow(lambda report: plan.run(report, scheduler))
    except UnusableWord as error:
        raise InputError(f"{error} Name it as in: --word {shlex.quote(error.example)}") from error
    outcomes = batch.outcomes
    errors = [outcome.error for outcome in outcomes if outcome]
    if all(errors):
        raise InputError(errors[0])
    verdicts, failures = plan.verdicts(outcomes), plan.failures(outcomes)
    for failure in failures:
        note(f"Left out {failure}")
    fields = {
        "name": name,
        "rows": [row._asdict() for row in plan.rows(outcomes)],
        "claims": [verdict._asdict() | {"held": verdict.held} for verdict in verdicts],
        "differences": chosen.differences,
        "failures": failures,
    }
    claims = []
    for alike, filled_in in by_filling(verdicts):
        claims += [f"{verdict.finding}: {verdict.claim} {verdict.evidence}" for verdict in alike]
        claims += [f"  {filled_in}", ""] if filled_in else [""]
    title = TITLES[name] if full else f"{TITLES[name]}, at the quick size. With --full it can come out otherwise."
    show(as_json, fields, title, "", PrintedTable(*plan.table(outcomes)), "", *claims, chosen.differences)
    if out:  # last, so that a size that is refused does not cost the results
        draw, *_ = pictures_of(chosen).values()
        content, advice = figure_file(draw(plan, batch), format_, size, caption)
        output.write(content)
        note(f"Wrote {out}. {advice}".strip())
