"""`statelab tm predict`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from engines.text.reading.reader import CorpusOptions
from statelab.applying.models import model_of
from statelab.applying.predictions import csv_output
from statelab.cli.common import JsonFlag, open_saved, with_flags
from statelab.cli.help import Commands
from statelab.cli.predicting.results import OutFlag, apply
from statelab.learners import LEARNERS

app = Commands()


@app.command("predict")
@with_flags(options=CorpusOptions)
def label_rows(
    options: dict[str, Any],
    model: Annotated[Path, typer.Argument(help="A model saved by `tm train --out` or by the dashboard.")],
    file: Annotated[Path, typer.Argument(help="The documents or rows to label. If they have labels, they are scored.")],
    out: OutFlag = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add the label's probability, and the leading votes.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Give each row of a file its label or its value, beside its number. An empty row gets none."""
    output = csv_output(out, (model, file)) if out else None
    result = open_saved(model, *LEARNERS.by_command()["tm train"])
    apply(model_of(result), file, options, output, details, as_json)
