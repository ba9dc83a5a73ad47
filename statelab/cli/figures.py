"""`statelab figure`"""

from pathlib import Path
from typing import Annotated

import typer

from engines.errors import InputError
from statelab.cli.common import JsonFlag, note, show
from statelab.cli.help import DATA, PICTURE, Commands
from statelab.paper.files import formats_of_figure, write_figure
from statelab.paper.size import PaperSize

app = Commands()

_WIDTH = "column (85 mm), page (175 mm) or slide; or a length, such as 120, 8.5cm or 3.3in."
Width = Annotated[str, typer.Option(help=_WIDTH, rich_help_panel=PICTURE)]
Height = Annotated[
    str | None, typer.Option(help="A length. Without it, as high as the figure needs.", rich_help_panel=PICTURE)
]
CaptionFlag = Annotated[
    bool, typer.Option("--caption", help="Add the sentences on what to see in it.", rich_help_panel=PICTURE)
]


@app.command()
def figure(
    run: Annotated[Path, typer.Argument(help="A saved run: a .statelab file.")],
    name: Annotated[str, typer.Argument(help="The figure. Leave it out for a list of the run's figures.")] = "",
    out: Annotated[
        Path | None, typer.Option(help="The file to write: .svg, .pdf or .png; .csv for its numbers; .npz for arrays.")
    ] = None,
    width: Width = "column",
    height: Height = None,
    caption: CaptionFlag = False,
    find: Annotated[
        str | None, typer.Option(help="Words to mark in a state space, separated by commas.", rich_help_panel=DATA)
    ] = None,
    clause: Annotated[
        int | None, typer.Option(help="Draw one clause, counted from 1, in place of the mean.", rich_help_panel=DATA)
    ] = None,
    of_class: Annotated[
        str | None, typer.Option(help="The class whose clauses are drawn, by name.", rich_help_panel=DATA)
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    from statelab.api.figures import figure_named, figure_names, panels_of
    from statelab.api.runs import TsetlinRun
    from statelab.api.training import load

    size, opened = PaperSize.of(width, height), load(run)
    given = {"find": find, "clause": clause, "of_class": of_class}
    choices = {key: value for key, value in given.items() if value is not None}
    if choices and not isinstance(opened, TsetlinRun):
        raise InputError(f"--find, --clause and --of-class are for Tsetlin Machines, and {run.name} holds none.")
    panels = panels_of(opened, **choices)
    if not name and out:
        raise InputError(f"Say which figure to write, after the run. Choose from: {', '.join(figure_names(panels))}.")
    if not name:
        titles = {each: panels[each]["title"] for each in figure_names(panels)}
        show(as_json, {"figures": titles}, *(f"{each:<14}{title}" for each, title in titles.items()))
        return
    panel = figure_named(panels, name)
    if out is None:
        raise InputError(f"Give --out a file to write, which ends in one of .{', .'.join(formats_of_figure(panel))}.")
    if advice := write_figure(panel, out, size, caption, (run,)):
        note(advice)
    show(as_json, {"out": str(out), "advice": advice or None}, f"Wrote {out}.")
