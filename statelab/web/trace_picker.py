"""Choosing traces: a task, typed examples, an upload, or walks over an uploaded machine."""

import streamlit as st

from engines.errors import InputError
from engines.fsm.dot import read_dot
from engines.fsm.sample import SampleConfig, sample
from engines.fsm.trace_files import TraceOptions, read_traces
from engines.settings import Setting
from statelab.sources import TASK_NAMES, Origin, Source, describe, ready, typed_source, with_examples
from statelab.walks import walks_origin
from statelab.web import uploads
from statelab.web.component import small
from statelab.web.page import Page

_KINDS = {name: f"Task {name[5:]}: {task.title}" for name, task in TASK_NAMES.items()} | {
    "typed": "My own examples",
    "upload": "Upload traces",
    "machine": "Sample a DOT machine",
}
_HELP = "An input on one line, its output on the next. Each character is a symbol; spaces separate longer symbols."


def from_files(page: Page) -> bool:
    return page.shown["data"] in ("upload", "machine")


def pick_traces(page: Page, default: str = "task:0") -> Source | None:
    form = page.form
    before = form.values.get("data", "typed" if "examples" in form.values else default)

    def chosen(kind: str) -> None:
        if kind != "typed":
            form.set(examples=None)
        elif before in TASK_NAMES:
            form.set(examples=TASK_NAMES[before].text)
        if (kind in ("upload", "machine")) != (before in ("upload", "machine")):
            form.replace({"data": kind})  # the other recipe, with its own settings

    kind = page.choice("data", "Examples", _KINDS, before if before in _KINDS else default, after=chosen)
    try:
        source = _from_file(page, kind) if from_files(page) else _typed(page, kind)
    except InputError as problem:
        page.complain(problem)
        return None
    if source:
        traces = source.data
        small(
            f"{traces.symbols:,} symbols; {_alphabet(traces.inputs, 'inputs')}; {_alphabet(traces.outputs, 'outputs')}"
        )
    return source


def _alphabet(symbols: tuple[str, ...], side: str) -> str:
    listed = " ".join(map(repr, symbols))
    return f"{side} {listed}" if len(listed) <= 24 else f"{len(symbols)} {side}, such as {symbols[0][:16]!r}"


def _typed(page: Page, kind: str) -> Source:
    task = TASK_NAMES.get(kind)
    spec = Setting((task or TASK_NAMES["task:0"]).text, "Input and output lines", _HELP)
    text = page.field("examples", spec, st.text_area, lambda _: page.form.set(data="typed"), height=104)
    return ready(Origin((kind,)), task.traces) if task and text == task.text else typed_source(text)


def _from_file(page: Page, kind: str) -> Source | None:
    if kind == "upload":
        files = uploads.kept(
            page,
            "traces",
            "Trace files",
            many=True,
            help="JSON Lines, a table with input and output columns, or pairs of lines.",
        )
        with st.expander("How the files are read"):
            options = page.config(TraceOptions)
    else:
        files = uploads.kept(
            page, "machine", "Machine in DOT", help="Edges labelled input/output, and a __start0 arrow."
        )
        walks = page.config(SampleConfig, prefix="walk_", widgets={"noise": st.slider})
    with st.expander("More examples", expanded=bool(page.form.values.get("examples"))):
        more = page.field("examples", Setting("", "Input and output lines", _HELP), st.text_area)
    if not files:
        return None
    if kind == "upload" and options:
        traces, notes = page.visitor.readings.get((files, options), lambda: read_traces(files, options))
        for line in describe(notes):
            small(line)
        origin = Origin(tuple(file.name for file in files), tuple(options.changed().items()))
    else:
        assert walks
        traces = page.visitor.readings.get((files, walks), lambda: sample(read_dot(files[0]), walks))
        origin = walks_origin(files[0].name, walks)
    return with_examples(origin, traces, more)
