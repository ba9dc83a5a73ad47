"""Choosing traces: a task, typed examples, an upload, or walks over an uploaded machine."""

import streamlit as st

from engines.errors import InputError
from engines.fsm.sample import SampleConfig
from engines.fsm.trace_files import TraceOptions
from engines.fsm.traces import Traces
from engines.settings import Setting
from statelab.data.spec import DataSpec
from statelab.data.traces import POST_TASKS, WALK_PREFIX, PostTask, TraceFiles, TypedExamples, Walks, with_examples
from statelab.web.ui import uploads
from statelab.web.ui.component import small
from statelab.web.ui.page import Page

_KINDS = {name: f"Task {spec.number}: {spec.task.title}" for name, spec in POST_TASKS.items()} | {
    "typed": "My own examples",
    "upload": "Upload traces",
    "machine": "Sample a DOT machine",
}
_HELP = "An input on one line, its output on the next. Each character is a symbol; spaces separate longer symbols."


def from_files(page: Page) -> bool:
    return page.shown["data"] in ("upload", "machine")


def pick_traces(page: Page, default: str = "task:0") -> DataSpec[Traces] | None:
    """The spec that the page's fields name: the way back from a spec's `link`."""
    form = page.form
    before = form.values.get("data", "typed" if "examples" in form.values else default)

    def chosen(kind: str) -> None:
        if kind != "typed":
            form.set(examples=None)
        elif before in POST_TASKS:
            form.set(examples=POST_TASKS[before].task.text)
        if (kind in ("upload", "machine")) != (before in ("upload", "machine")):
            form.replace({"data": kind})  # the other recipe, with its own settings

    kind = page.choice("data", "Examples", _KINDS, before if before in _KINDS else default, after=chosen)
    try:
        spec = _from_file(page, kind) if from_files(page) else _typed(page, kind)
        if spec is None:
            return None
        loaded = spec.read()
    except InputError as problem:
        page.complain(problem)
        return None
    traces = loaded.data
    for line in loaded.notes:
        small(line)
    small(f"{traces.symbols:,} symbols; {_alphabet(traces.inputs, 'inputs')}; {_alphabet(traces.outputs, 'outputs')}")
    return spec


def _alphabet(symbols: tuple[str, ...], side: str) -> str:
    listed = " ".join(map(repr, symbols))
    return f"{side} {listed}" if len(listed) <= 24 else f"{len(symbols)} {side}, such as {symbols[0][:16]!r}"


def _typed(page: Page, kind: str) -> DataSpec[Traces]:
    chosen = POST_TASKS.get(kind)
    box = Setting((chosen or PostTask(0)).task.text, "Input and output lines", _HELP)
    text = page.field("examples", box, st.text_area, lambda _: page.form.set(data="typed"), height=104)
    return chosen if chosen and text == chosen.task.text else TypedExamples(text)


def _from_file(page: Page, kind: str) -> DataSpec[Traces] | None:
    base: TraceFiles | Walks | None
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
        base = TraceFiles(files, options) if files and options else None
    else:
        files = uploads.kept(
            page, "machine", "Machine in DOT", help="Edges labelled input/output, and a __start0 arrow."
        )
        walks = page.config(SampleConfig, prefix=WALK_PREFIX, widgets={"noise": st.slider})
        base = Walks(files, walks) if files and walks else None
    with st.expander("More examples", expanded=bool(page.form.values.get("examples"))):
        more = page.field("examples", Setting("", "Input and output lines", _HELP), st.text_area)
    return with_examples(page.visitor.remembered(base), more) if base else None
