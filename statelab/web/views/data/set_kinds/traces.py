"""Traces as data sets."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar

from engines.files.kinds import Kind
from engines.files.report import Role
from engines.fsm.trace_files import TraceOptions
from engines.wording import counted
from statelab.data.traces import TraceFiles
from statelab.figures import data_sets as figures
from statelab.figures.panel import Panel
from statelab.web.state.data_sets import Contents, DataSet, SetKind, Shelf


class TraceSets(SetKind):
    title = "Traces"
    formats = "JSON Lines, a table with input and output columns, an event log, pairs of lines, or labelled strings."
    looks = (Kind.TRACES, Kind.LABELLED_STRINGS)
    pages: ClassVar[Mapping[str, str]] = {"playground": "Learn a machine"}
    link_data, link_field = "upload", "traces_file"
    options = TraceOptions
    roles: ClassVar[Mapping[Role, str]] = {
        Role.INPUT: "input_column",
        Role.OUTPUT: "output_column",
        Role.SESSION: "session_column",
        Role.ORDER: "order_column",
    }
    optional_roles = (Role.SESSION, Role.ORDER)

    def spec(self, data_set: DataSet, shelf: Shelf) -> TraceFiles:
        assert isinstance(data_set.options, TraceOptions)
        return shelf.remembered(TraceFiles(data_set.files, data_set.options))

    def contents(self, data_set: DataSet, shelf: Shelf) -> Contents:
        reading = self.spec(data_set, shelf).reading()
        traces = reading.traces
        noun, answer = traces.kind.example_noun, traces.kind.output_noun
        summary = (
            f"{counted(len(traces), noun)} with {counted(len(traces.inputs), 'input')} "
            f"and {counted(len(traces.outputs), answer)}"
        )
        drawn: list[Callable[[], Panel]] = [
            partial(figures.outputs, traces, f"{answer.capitalize()}s"),
            lambda: figures.lengths([trace.input for trace in traces.pairs], "symbols", f"{noun}s"),
        ]
        return Contents(summary, reading, drawn, {f"{noun.capitalize()}s": partial(figures.traces, traces)})


TRACE_SETS = TraceSets()
