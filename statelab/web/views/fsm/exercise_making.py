"""A lecturer's side of an exercise: draw the target, choose the examples, and take the link."""

from functools import partial
from typing import Any

import streamlit as st

from engines.errors import InputError
from engines.fsm.exercises.exercise import LONGEST_BRIEF, LONGEST_TITLE, MOST_INPUTS, Exercise
from engines.fsm.formats.from_regex import from_regex, regex_notes
from engines.fsm.model.kinds import ACCEPT, KINDS, REJECT, Symbols
from engines.fsm.model.sketch import LONGEST_NAME, Sketch
from engines.fsm.model.symbols import parse_symbols
from engines.settings import Setting
from engines.wording import counted
from statelab.figures.fsm import exercises as figures
from statelab.figures.fsm.machines import how_to_read
from statelab.figures.fsm.verdicts import marked
from statelab.figures.panel import message, tag
from statelab.web.state import links
from statelab.web.ui.component import show, small
from statelab.web.ui.editor import Alphabet, drawing, edit
from statelab.web.ui.page import Page

_TITLE = Setting("My exercise", "Title", "")
_BRIEF = Setting("", "The task, in words", "Say the rule, give a hint, or leave it to the student to find.")
_INPUTS = Setting("0 1", "Inputs", "Separated by spaces.")
_OUTPUTS = Setting("0 1", "Outputs", "Separated by spaces.")
_SHOWN = Setting("0\n1\n0110", "Example inputs", "The student is given the target's answers to these, one to a line.")
_REGEX = Setting("", "Draw the target from a regex", "Such as (0|1)*01. Undo brings your drawing back.")
_WARNING = (
    "The link holds the whole exercise, so nothing is kept on the server. It hides the target from a glance only: "
    "a student who tries can decode it. Use it for practice, not for marks."
)


def _symbols(page: Page, name: str, setting: Setting) -> Symbols:
    symbols = tuple(dict.fromkeys(page.field(name, setting).replace(",", " ").split()))
    if not 0 < len(symbols) <= MOST_INPUTS or max(map(len, symbols)) > LONGEST_NAME:
        raise InputError(f"{setting.label}: give from 1 to {MOST_INPUTS} short symbols, separated by spaces.")
    return symbols


def _regex_box(page: Page) -> None:
    def draw(regex: str) -> None:
        try:
            if regex.strip():
                target = from_regex(regex)
                page.form.set(target=Sketch(target).text, inputs=" ".join(target.inputs))
                page.form.link_problems.extend(regex_notes(regex))
        except InputError as problem:
            page.form.link_problems.append(str(problem))

    page.field("regex", _REGEX, after=draw)


def _pick_alphabet(page: Page) -> Alphabet:
    """A new kind of target begins on a blank page, which undo takes back."""
    drawn = drawing(page, "target")
    menu = {name: kind.in_menu for name, kind in KINDS.items() if not kind.why_not_drawn}
    kind = KINDS[page.choice("kind", "Target", menu, after=lambda _: page.form.set(target=None))]
    if drawn and drawn.machine.kind != kind:
        page.form.set(kind=drawn.machine.kind.name)
        st.rerun()
    with st.expander("More settings"):
        inputs = _symbols(page, "inputs", _INPUTS)
        if not kind.accepts:
            return Alphabet(kind, inputs, _symbols(page, "outputs", _OUTPUTS))
        _regex_box(page)
    return Alphabet(kind, inputs, (ACCEPT, REJECT))


def _link_for_the_class(exercise: Exercise, **details: Any) -> None:
    st.code(f"{st.context.url}?code={exercise.code}", None, **details)
    st.caption(_WARNING)


def make(page: Page) -> None:
    """The words in the sidebar; the target's editor and the link on the page."""
    page.share = partial(st.caption, "The link for your class appears here once the exercise is ready.")
    with st.sidebar:
        title = page.field("title", _TITLE, max_chars=LONGEST_TITLE)
        brief = page.field("brief", _BRIEF, st.text_area, max_chars=LONGEST_BRIEF, height="content")
        shown = page.field("shown", _SHOWN, st.text_area, explained=True, height="content")
        alphabet = _pick_alphabet(page)
    st.html(tag("p.lab-task", "Draw the machine that your students are to find."))
    legend, banner = st.container(), st.container(key="verdict")
    target = edit(page, "target", alphabet)[0].machine
    if target.kind != alphabet.kind:
        st.rerun()
    with legend:
        small(how_to_read(target))
    try:
        examples = tuple(parse_symbols(line, alphabet.inputs) for line in shown.splitlines() if line.strip())
        exercise = Exercise(title, brief, target, alphabet.inputs, examples)
        if len(exercise.code) > links.LONGEST // 2:
            raise InputError("The exercise is too long for a link. Shorten its names or its examples.")
    except InputError as problem:
        with banner:
            show("making-verdict", message(f"Not ready yet. {problem}"))
        return
    size = counted(exercise.fewest_states, "state")
    ready = f"Ready: the target needs {size}. Give your class the link below, not this page's address, which shows it."
    with banner:
        show("making-verdict", marked("✓", ready))
    page.share = partial(_link_for_the_class, exercise, width=420)
    _link_for_the_class(exercise)
    show("making-examples", figures.examples(exercise))
