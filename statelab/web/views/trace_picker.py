"""Choosing traces: a task, typed examples, an upload, or walks over an uploaded machine."""

from functools import partial
from typing import Any

import streamlit as st

from engines.errors import InputError
from engines.fsm.answers import with_answer
from engines.fsm.sample import SampleConfig
from engines.fsm.trace_files import TraceOptions
from engines.fsm.traces import Trace, Traces
from engines.settings import Setting
from statelab.data.spec import DataSpec
from statelab.data.traces import POST_TASKS, WALK_PREFIX, PostTask, TraceFiles, TypedExamples, Walks, with_examples
from statelab.web.state.visitor import Form
from statelab.web.ui import uploads
from statelab.web.ui.component import small
from statelab.web.ui.page import Page

_KINDS = {name: f"Task {spec.number}: {spec.task.title}" for name, spec in POST_TASKS.items()} | {
    "typed": "My own examples",
    "upload": "Upload traces",
    "machine": "Sample a DOT machine",
}
_HELP = "An input on one line, its output on the next. Each character is a symbol; spaces separate longer symbols."


def _from_files(page: Page) -> bool:
    return page.shown["data"] in ("upload", "machine")


def add_example(page: Page, spec: DataSpec[Traces], pair: Trace) -> None:
    """Add a pair to the typed examples. A task then becomes the visitor's own."""
    beside = spec.load() if _from_files(page) else None
    page.form.set(examples=with_answer(str(page.shown["examples"]), pair, beside))
    _edited(page.form, str(page.shown["data"]))


def _edited(form: Form, kind: str) -> None:
    if kind in POST_TASKS:
        form.set(data="typed")
        form.switched_from = kind
    else:
        form.drafts[kind] = form.values["examples"]


def _examples_box(page: Page, kind: str, default: str, **details: Any) -> str:
    """The typed examples. Text that a task, a link or a lesson pushes out of the box can be brought back."""
    form, box = page.form, Setting(default, "Input and output lines", _HELP)
    text = page.field("examples", box, st.text_area, lambda _: _edited(form, kind), **details)
    if kind in POST_TASKS or "examples" not in form.values:
        return text
    replaced, form.drafts[kind] = form.drafts.get(kind, ""), text
    if replaced.strip() not in text:
        form.drafts[f"earlier {kind}"] = replaced
    if earlier := form.drafts.get(f"earlier {kind}"):
        st.button("Swap with my earlier examples", type="tertiary", on_click=partial(form.set, examples=earlier))
    return text


def pick_traces(page: Page, default: str = "task:0") -> DataSpec[Traces] | None:
    """The spec that the page's fields name: the way back from a spec's `link`."""
    form = page.form
    before = form.values.get("data", "typed" if "examples" in form.values else default)

    def chosen(kind: str) -> None:
        start = POST_TASKS[before].task.text if kind == "typed" and before in POST_TASKS else None
        form.set(examples=form.drafts.get(kind, start))
        form.switched_from = before

    kind = page.choice("data", "Examples", _KINDS, before if before in _KINDS else default, after=chosen)
    try:
        spec = _from_file(page, kind) if _from_files(page) else _typed(page, kind)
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
    text = _examples_box(page, kind, (chosen or PostTask(0)).task.text, height=104)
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
        more = _examples_box(page, kind, "")
    return with_examples(page.visitor.remembered(base), more) if base else None
