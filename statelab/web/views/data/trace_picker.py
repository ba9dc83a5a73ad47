"""Choosing traces: typed examples, a task, an upload, or examples drawn from a machine."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from engines.errors import InputError
from engines.files.questions import Question
from engines.fsm.examples.answers import signed_lines, with_answer
from engines.fsm.examples.corrections import Correction, with_correction
from engines.fsm.examples.sample import SampleConfig
from engines.fsm.model.kinds import ACCEPT
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.reading.rewrites import has_arrows
from engines.fsm.trace_files import TraceOptions
from engines.settings import Setting
from engines.wording import counted
from statelab.data.drawn import ExamplesConfig, RegexOptions
from statelab.data.machines import MACHINE, WALK_PREFIX
from statelab.data.spec import DataSpec, config_in
from statelab.data.traces import PLURALS, POST_TASKS, TRACES, TYPED_OPTIONS, PostTask, TraceFlags, TypedExamples
from statelab.figures.panel import tag
from statelab.web.state.form import Form
from statelab.web.ui.component import say, small
from statelab.web.ui.page import Page
from statelab.web.views.data.sequence_picker import offer_for_typed
from statelab.web.views.data.set_picker import choose_source, pick_data_set

_HELP = (
    "An input on one line, its output on the next. Each character is a symbol; spaces separate longer symbols, and ? "
    "is an unknown output. Or a labelled string on each line: + 01, - 10, or 01 -> odd. "
    "Or strings to rewrite: fly -> flies."
)
_MORE = Setting("", "Input and output lines", _HELP)
_STRINGS_HELP = "One string to a line. Type ε for the empty string."
_STRING_BOXES = {
    "accepted": Setting("ε\n0\n11\n101\n0110", "Accept", _STRINGS_HELP),
    "rejected": Setting("1\n10\n01\n111\n0100", "Reject", _STRINGS_HELP),
}
_REGEX = "(0|1)*01"
_FILES = ("upload", "machine")  # the form keeps what is typed about these with their data sets


def _options(page: Page) -> TraceOptions:
    """How the typed examples are to be read."""
    return config_in({name: page.shown[name] for name in TYPED_OPTIONS if name in page.shown}, TraceOptions)


def add_example(page: Page, spec: DataSpec[Traces], pair: Trace) -> None:
    """Add a pair to the typed examples."""
    kind, known = str(page.shown["data"]), spec.load()
    if kind == "strings":
        name = "accepted" if pair.output == (ACCEPT,) else "rejected"
        signed = with_answer(_signed(page), pair, known.kind, None).splitlines()[-1]
        _amend(page, name, f"{str(page.shown[name]).rstrip()}\n{signed[2:]}".lstrip())
        return
    beside = None if isinstance(spec, TypedExamples | PostTask) else known
    _amend(page, "examples", with_answer(str(page.shown["examples"]), pair, known.kind, beside, _options(page)))


def correct_example(page: Page, picked: list[Any]) -> None:
    """Write the correction that a tape sent into the typed examples, or beside other data."""
    kind, correction = str(page.shown["data"]), Correction(*picked)
    if "corrections" in page.shown:
        page.form.set(corrections=f"{page.shown['corrections']}\n{correction.line}".lstrip())
        return
    if kind == "strings":
        lines = with_correction(_signed(page), correction).splitlines()
        for name, sign in zip(_STRING_BOXES, "+-", strict=True):
            _amend(page, name, "\n".join(line[2:] for line in lines if line.startswith(sign)))
        return
    _amend(page, "examples", with_correction(str(page.shown["examples"]), correction, _options(page)))


def _make_own(form: Form, task: str) -> None:
    form.set(data="typed", subject=None)  # so that what was chosen about the task stays
    form.switched_from = task


def _amend(page: Page, name: str, text: str) -> None:
    """Change a box as the visitor's own typing would, which pushes nothing out. A task then becomes their own."""
    kind = str(page.shown["data"])
    page.form.set(**{name: text})
    if kind in POST_TASKS:
        _make_own(page.form, kind)
    elif kind not in _FILES:
        page.form.drafts[name if name in _STRING_BOXES else kind] = text


def _kept_box(page: Page, name: str, box: Setting, draft: str) -> str:
    """A box whose text is kept as `draft`. What a task, a link or a lesson pushes out of it can be brought back."""
    form = page.form
    text = page.field(name, box, st.text_area, lambda typed: form.drafts.update({draft: typed}), height="content")
    earlier = form.show_draft(draft, text if name in form.values else None)
    if earlier and name not in page.hidden:
        with st.popover("My earlier examples", type="tertiary", key=f"earlier-{name}-{form.revisions[name]}"):
            for at, lines in enumerate(earlier):
                st.code(lines, None, height=120 if lines.count("\n") > 4 else "content", width=320)
                st.button("Bring these back", f"back-{name}-{at}", on_click=partial(form.set, **{name: lines}))
    return text


def pick_traces(
    page: Page, default: str = "task:0", others: Mapping[str, str] | None = None
) -> DataSpec[Traces] | None:
    """`others` are listed too. They are no traces, so the page has to see to them."""
    form, choices = page.form, {**TRACES.choices, **(others or {})}
    before = form.values.get("data", "typed" if "examples" in form.values else default)

    def chosen(kind: str) -> None:
        start = POST_TASKS[before].task.text if kind == "typed" and before in POST_TASKS else None
        form.set(examples=form.drafts.get(kind, start), **{name: form.drafts.get(name) for name in _STRING_BOXES})
        form.drafts[f"corrections {before}"] = form.values.get("corrections", "") if before not in _FILES else ""
        form.set(corrections=form.drafts.get(f"corrections {kind}") or None)
        for name in TYPED_OPTIONS:  # what was said of typed examples is put away with them
            form.drafts[f"{name} {before}"] = form.values.get(name, "")
            form.set(**{name: form.drafts.get(f"{name} {kind}") or None})
        form.switched_from = before

    shown = before if before in choices else default
    kind = choose_source(page, "Examples", choices, [TRACES, MACHINE], shown, after=chosen)
    if kind not in TRACES.choices:
        return None
    try:
        spec = _WIDGETS.get(kind.partition(":")[0], _typed)(page, kind)
        if spec is None:
            return None
        loaded = spec.read()
    except InputError as problem:
        if isinstance(problem, Question):
            _ask(page, problem)
        else:
            page.complain(problem)
        if kind == "typed" and not has_arrows(str(page.shown["examples"])):
            offer_for_typed(page, str(page.shown["examples"]))
        return None
    traces = loaded.data
    for line in loaded.notes:
        small(line)
    size = counted(len(traces) if traces.kind.answers_whole else traces.symbols, traces.kind.unit)
    small(f"{size}; {_alphabet(traces.inputs, 'inputs')}; {_alphabet(traces.outputs, 'outputs')}")
    return spec


def _ask(page: Page, question: Question) -> None:
    """About typed examples, with a button for each answer. A data set's questions are put where it is picked."""
    with page.notices.container():
        say(question.asked, "warning")
        with st.container(horizontal=True):
            for at, (option, value, meaning) in enumerate(question.candidates):
                answer = partial(page.form.set, **{option: value})
                st.button(meaning, type="secondary" if at else "primary", on_click=answer)


def _alphabet(symbols: tuple[str, ...], side: str) -> str:
    listed = " ".join(map(repr, symbols))
    return f"{side} {listed or 'none'}" if len(listed) <= 24 else f"{len(symbols)} {side}, such as {symbols[0][:16]!r}"


def _typed(page: Page, kind: str) -> DataSpec[Traces]:
    chosen = POST_TASKS.get(kind)
    box = _MORE.about((chosen or PostTask(0)).task.text)
    if chosen:
        page.field("examples", box, st.text_area, lambda _: _make_own(page.form, kind), height="content")
    else:
        _kept_box(page, "examples", box, kind)
        _answers_given(page)
    return TRACES.from_link(page.shown)


def _answers_given(page: Page) -> None:
    """What has been said of how to read the typed examples, and a way to take it back. Until then there is nothing."""
    for name in (name for name in TYPED_OPTIONS if name in page.form.values):
        page.value(name, TraceOptions.settings()[name])
    forget = partial(page.form.set, **dict.fromkeys(TYPED_OPTIONS))
    if page.shown.get("kind", "auto") != "auto":
        st.button("Stop rewriting", type="tertiary", on_click=forget)
    elif page.shown.get("outputs", "auto") != "auto":
        st.button(f"Stop reading outputs as {page.shown['outputs']}", type="tertiary", on_click=forget)


def _signed(page: Page) -> str:
    return signed_lines(*(str(page.shown[name]) for name in _STRING_BOXES))


def _strings(page: Page, kind: str) -> DataSpec[Traces]:
    for column, (name, box) in zip(st.columns(2, gap="xsmall"), _STRING_BOXES.items(), strict=True):
        with column:
            _kept_box(page, name, box, name)
    if not _signed(page):
        raise InputError("Both boxes are empty. Type some strings to accept and some to reject, one to a line.")
    return TRACES.from_link(page.shown)


def _with_corrections(page: Page, uploaded: DataSpec[Traces] | None = None) -> DataSpec[Traces]:
    """Their box appears once a tape has been clicked."""
    box = TraceFlags.settings()["corrections"]
    if page.value("corrections", box):
        page.field("corrections", box, st.text_area, height="content")
    return page.visitor.shelf.remembered(TRACES.from_link(page.shown, uploaded))


def _noise_slider(label: str, *arguments: Any, **details: Any) -> None:
    st.slider(label, *arguments, **details)
    st.html(tag("p.lab-summary", "The share of the outputs that are made wrong on purpose."))


def _drawn(page: Page, kind: str) -> DataSpec[Traces] | None:
    """Examples from a built-in target or a regex."""
    if kind == "regex":
        page.config(RegexOptions, {"regex": _REGEX})
    drawing = kind == PLURALS or page.config(ExamplesConfig, widgets={"label_noise": _noise_slider})
    with st.expander("More examples", expanded=bool(page.form.values.get("examples"))):
        _kept_box(page, "examples", _MORE, kind)
    return _with_corrections(page) if drawing else None


def _from_file(page: Page, kind: str) -> DataSpec[Traces] | None:
    uploaded = pick_data_set(page, TRACES if kind == "upload" else MACHINE)
    if kind == "machine" and not page.config(SampleConfig, prefix=WALK_PREFIX, widgets={"noise": _noise_slider}):
        uploaded = None
    with st.expander("More examples", expanded=bool(page.value("examples", _MORE))):
        page.field("examples", _MORE, st.text_area, height="content")  # the form keeps its text with the data set
    return _with_corrections(page, uploaded) if uploaded else None


_WIDGETS = {"strings": _strings, "upload": _from_file, "machine": _from_file, "regex": _drawn, "builtin": _drawn}
