"""`statelab fsm ...`, apart from the learner's own command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from engines.fsm.sample import SampleConfig
from engines.fsm.trace_files import as_json_lines
from statelab.cli.common import Json, print_json, say, with_flags
from statelab.data.files import DiskFile
from statelab.data.traces import Walks
from statelab.storage import FileKind, Output

app = typer.Typer()

_WALKS = FileKind("a file of walks", rb'\{"input": \["')


@app.command("sample")
@with_flags(settings=SampleConfig)
def sample_walks(
    settings: dict[str, Any],
    machine: Annotated[Path, typer.Argument(help="A DOT file with input/output edges.")],
    out: Annotated[Path, typer.Option(help="The JSON Lines file to write.")],
    as_json: Json = False,
) -> None:
    """Write random walks over a machine."""
    output = Output(out, _WALKS, (machine,))
    walks = Walks((DiskFile.at(machine),), SampleConfig.from_settings(settings)).load()
    output.write(as_json_lines(walks).encode())
    if as_json:
        print_json({"traces": len(walks), "symbols": walks.symbols, "out": str(out)})
    else:
        say(f"Wrote {len(walks):,} walks to {out}.")
