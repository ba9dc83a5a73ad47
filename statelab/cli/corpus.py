"""`statelab corpus ...`"""

from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from engines.files.report import Role
from engines.files.upload import Upload
from engines.text.reading.reader import CorpusOptions, read_corpus
from engines.wording import counted
from statelab.cli.common import JsonFlag, note, show, with_flags
from statelab.cli.help import Commands
from statelab.data.spec import describe

app = Commands()

_MOST_LISTED = 1000  # skipped rows


@app.command()
@with_flags(options=CorpusOptions)
def inspect(
    options: dict[str, Any],
    files: Annotated[list[Path], typer.Argument(help="One or more files, read as one corpus.")],
    as_json: JsonFlag = False,
) -> None:
    """Show how a corpus is read: its documents, labels, encoding and columns."""
    reading = read_corpus([Upload.from_path(file) for file in files], CorpusOptions.from_settings(options))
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
