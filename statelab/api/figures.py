"""What every result that has figures can do with them."""

import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engines.errors import InputError
from statelab.figures.panel import Panel
from statelab.paper.files import write_figure
from statelab.paper.size import Length, PaperSize


def figure_named(panels: Mapping[str, Panel], name: str) -> Panel:
    """A panel that holds only a message is no figure."""
    names = figure_names(panels)
    if name not in names:
        raise InputError(f"There is no figure {name!r}. Choose from: {', '.join(names)}.")
    return panels[name]


def figure_names(panels: Mapping[str, Panel]) -> list[str]:
    return [name for name, panel in panels.items() if panel["kind"] != "html"]


class HasFigures(ABC):
    @abstractmethod
    def _panels(self) -> dict[str, Panel]:
        """The figures by name, as the dashboard describes them. A result may take keywords that choose among them."""

    def save_figure(
        self,
        name: str,
        path: str | os.PathLike[str],
        *,
        width: Length = "column",
        height: Length | None = None,
        caption: bool = False,
        **choices: Any,
    ) -> None:
        """Write one figure for a paper or a slide, black on white. It warns if the size is too small to read.

        Args:
            name: One of the names in `figures()`. A wrong one gives the list.
            path: It ends in .svg, .pdf or .png; in .csv for the numbers behind the figure; or, for a `state_space`,
                in .npz for every literal's state.
            width: "column" (85 mm), "page" (175 mm) or "slide"; millimetres; or text such as "8.5cm" or "3.3in".
            height: A length likewise. Without it, the figure is as high as it needs to be.
            caption: Whether the dashboard's sentences on what to see stand under the figure.
            choices: Whatever `figures` or `literal_figures` takes, such as `measure` or `find`.
        """
        size, panel = PaperSize.of(width, height), figure_named(self._panels(**choices), name)
        if advice := write_figure(panel, Path(path), size, caption):
            warnings.warn(advice, stacklevel=2)


def panels_of(result: HasFigures, **choices: Any) -> dict[str, Panel]:
    """For Statelab's own commands, which list a result's figures and report on them in their own way."""
    return result._panels(**choices)
