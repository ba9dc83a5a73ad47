"""Choosing traces: a task, typed examples, an upload, or walks over an uploaded machine."""

from functools import partial
from typing import Any

import streamlit as st

from engines.errors import InputError
from engines.fsm.answers import with_answer
from engines.fsm.sample import SampleConfig
from engines.fsm.traces import Trace, Traces
from engines.settings import Setting
from statelab.data.spec import DataSpec
from statelab.data.traces import POST_TASKS, WALK_PREFIX, PostTask, TraceFiles, TypedExamples, Walks, with_examples
from statelab.web.state.form import Form
from statelab.web.ui.component import small
from statelab.web.ui.page import Page
from statelab.web.views.set_kinds.machines import MACHINE_SETS
from statelab.web.views.set_kinds.traces import TRACE_SETS
from statelab.web.views.set_picker import pick_data_set

_KINDS = {name: f"Task {spec.number}: {spec.task.title}" for name, spec in POST_TASKS.items()} | {
    "typed": "My own examples",
    "upload": "Upload or pick traces",
    "machine": "Sample a DOT machine",
}
_HELP = "An input on one line, its output on the next. Each character is a symbol; spaces separate longer symbols."


def _from_files(page: Page) -> bool:
    return page.shown["data"] in ("upload", "machine")


def add_example(page: Page, spec: DataSpec[Traces], pair: Trace) -> None:
    """Add a pair to the typed examples. A task then becomes the visitor's own."""
    beside = spec.load() if _from_files(page) else None
    page.form.set(examples=with_answer(str(page.shown["examples"]), pair, beside))
    if not _from_files(page):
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
    shelf = page.visitor.shelf
    base: TraceFiles | Walks | None
    if kind == "upload":
        data_set = pick_data_set(page, TRACE_SETS)
        base = TRACE_SETS.spec(data_set, shelf) if data_set else None
    else:
        data_set = pick_data_set(page, MACHINE_SETS)
        walks = page.config(SampleConfig, prefix=WALK_PREFIX, widgets={"noise": st.slider})
        base = shelf.remembered(Walks(data_set.files, walks)) if data_set and walks else None
    box = Setting("", "Input and output lines", _HELP)  # the form keeps its text with the data set
    with st.expander("More examples", expanded=bool(page.value("examples", box))):
        more = page.field("examples", box, st.text_area)
    return with_examples(base, more) if base else None
