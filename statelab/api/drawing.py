"""The dashboard's panels as ordinary Plotly and Graphviz objects."""

import json
import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeAlias

import graphviz
import plotly.graph_objects as go

from engines.errors import InputError
from engines.fsm.model.machine import Machine
from statelab.exports import export_machine
from statelab.figures.fsm import machines
from statelab.figures.fsm.diagrams.dot import render
from statelab.figures.panel import Panel, encode, label
from statelab.machines import format_of, machine_output

_INK = "#2a3f5f"  # the lettering of Plotly's light themes, where a page would use its own


class DrawnSource(graphviz.Source):
    """A Graphviz source that a notebook draws even where Graphviz is not installed."""

    def _repr_mimebundle_(self, *_: object, **__: object) -> dict[str, str]:
        return {"image/svg+xml": render(self.source).decode()}


Figure: TypeAlias = go.Figure | graphviz.Source


def _inked(item: dict[str, Any]) -> dict[str, Any]:
    return item | {"color": _INK} if item.get("color") == "INK" else item


def _plotly(panel: Panel) -> go.Figure:
    content = json.loads(encode(panel), object_hook=_inked)
    figure = go.Figure(content["data"], content["layout"])
    title = {"text": label(panel["title"]), "subtitle": {"text": label(panel["note"])}}
    return figure.update_layout(title=title, template="plotly_white", margin={"t": 100})


def as_figures(panels: Mapping[str, Panel]) -> dict[str, Figure]:
    """A panel that holds only a message, such as that a machine is too large to draw, is left out."""
    figures: dict[str, Figure] = {}
    for name, panel in panels.items():
        if "dot" in panel:
            figures[name] = DrawnSource(panel["dot"])
        elif panel["kind"] == "plot":
            figures[name] = _plotly(panel)
    return figures


def _fields(machine: Machine) -> dict[str, Any]:
    return {field.name: getattr(machine, field.name) for field in fields(machine)}


class DrawnMachine(Machine):
    """A machine that draws itself in a notebook. It equals the plain machine that it was made from."""

    def __eq__(self, other: object) -> bool:
        return Machine(**_fields(self)) == other

    __hash__ = Machine.__hash__

    def renamed(self, names: Mapping[str, str]) -> "DrawnMachine":
        return drawn(super().renamed(names))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it in the format that the suffix of `path` names, such as `.dot`, `.jff`, `.tex` or `.regex`."""
        machine_output(Path(path), self.kind).write(export_machine(self, format_of(Path(path))))

    def _repr_svg_(self) -> str:
        try:
            return export_machine(self, "svg").decode()
        except InputError:  # too large to draw whole, so a notebook gets what a page would show
            return machines.hard(self)["svg"]


def drawn(machine: Machine) -> DrawnMachine:
    return DrawnMachine(**_fields(machine))
