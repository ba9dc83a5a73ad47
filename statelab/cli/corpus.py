"""`statelab corpus ...`"""

from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from engines.files.report import Role
from engines.text.index.config import IndexConfig
from engines.text.reading.reader import CorpusOptions, read_corpus
from engines.wording import counted
from statelab.cli.common import JsonFlag, Scheduler, follow, note, show, with_flags
from statelab.cli.help import Commands
from statelab.data.corpora import naming_the_index
from statelab.data.files import DiskFile
from statelab.data.spec import describe
from statelab.shell_words import shell_command

app = Commands()

_MOST_LISTED = 1000  # skipped rows


@app.command()
@with_flags(options=CorpusOptions)
def inspect(
    options: dict[str, Any],
    files: Annotated[list[Path], typer.Argument(help="One or more files or folders, read as one corpus.")],
    as_json: JsonFlag = False,
) -> None:
    """Show how a corpus is read: its documents, labels, encoding and columns."""
    with naming_the_index():
        reading = read_corpus([DiskFile.at(file).read() for file in files], CorpusOptions.from_settings(options))
    corpus = reading.labelled() if reading.label_problem else reading.corpus
    if as_json:
        for line in describe(reading.notes):
            note(line)
    fields = {
        "documents": len(corpus),
        "labels": corpus.balance,
        "preview": corpus.texts[:5],
        "test_documents": len(corpus.test or ()),
        "notes": reading.notes,
        "columns": dict(zip(reading.columns, reading.roles, strict=True)),
        "skipped": [row._asdict() for row in islice(reading.skipped(), _MOST_LISTED)],
        **{name: getattr(reading, name) or None for name in ("format", "encoding")},
        **{f"{role}_column": ", ".join(reading.having(role)) or None for role in (Role.TEXT, Role.LABEL)},
    }
    show(
        as_json,
        fields,
        f"{counted(len(corpus), 'document')}. {reading.choices}",
        reading.account,
        "Labels: " + (", ".join(f"{label} ({count:,})" for label, count in corpus.balance.items()) or "none"),
        *describe(reading.notes),
        *(f"  {file}{f', line {line}' if line else ''}: {why}" for file, line, why in islice(reading.skipped(), 10)),
        "",
        *(" ".join(text[:200].split())[:100] for text in corpus.texts[:5]),
    )


@app.command()
@with_flags(skip=("missing_label", "test_columns"), settings=IndexConfig, options=CorpusOptions)
def index(
    settings: dict[str, Any],
    options: dict[str, Any],
    files: Annotated[list[Path], typer.Argument(help="Files of any size, or folders of them, read as one corpus.")],
    out: Annotated[Path, typer.Option(help="The folder to make. Give it again to carry on after an interruption.")],
    scheduler: Scheduler = None,
    as_json: JsonFlag = False,
) -> None:
    """Index a corpus that is too large for memory, so that words can be learned from it."""
    from statelab.experiments.indexing import build_index

    config, how_read = IndexConfig.from_settings(settings), CorpusOptions.from_settings(options)
    made = follow(lambda _: build_index(files, out, config, how_read, scheduler))
    for line in made.notes:
        note(line)
    manifest, run_settings = made.corpus.manifest, {"word": made.corpus.word_to_try(), **config.changed()}
    show(
        as_json,
        {"units": manifest.units, "words": manifest.words, "out": str(out), "reused_pieces": made.reused},
        f"Wrote {out}. {made.corpus.summary}.",
        *made.choices,
        f"Try it: {shell_command('tm embed', [str(out)], run_settings)}",
    )
