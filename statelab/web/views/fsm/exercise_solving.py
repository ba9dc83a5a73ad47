"""A student's side of an exercise. Their drawing and their questions are settings, so their link holds their work."""

import zlib
from functools import partial

import streamlit as st

from engines.errors import InputError
from engines.fsm.exercises.exercise import Exercise, from_code
from engines.fsm.exercises.questions import parse_questions, spell_questions, with_question
from engines.fsm.exercises.race import race
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import parse_symbols, spelled, spelled_input
from engines.settings import Setting
from statelab.figures.fsm import exercises as figures
from statelab.figures.fsm.machines import how_to_read
from statelab.figures.panel import tag
from statelab.teaching.exercises import shipped_exercises
from statelab.web.ui.component import show, small
from statelab.web.ui.editor import Alphabet, drawing, edit
from statelab.web.ui.live import follow
from statelab.web.ui.page import Page

_LINKED = "linked"
_WORK = ("drawing", "asked", "checked")
_CODE = Setting("", "Exercise", "")
_ASKED = Setting("", "Questions", "")
_CHECKED = Setting(0, "The checksum of the drawing that was last checked", "", 0, 2**32)
_RACING = Setting(
    False,
    "Race the learner",
    "The computer tries too, from the same examples, and pays a question for each failed check.",
)


def pick_exercise(page: Page) -> Exercise:
    """The link's exercise, or a shipped one. The work on each is kept while another is open."""
    form, offered = page.form, dict(shipped_exercises())
    if code := page.value("code", _CODE):
        try:
            offered = {_LINKED: from_code(code), **offered}
        except InputError as problem:
            page.complain(problem)
    before = form.values.get("exercise", next(iter(offered)))

    def switched(chosen: str) -> None:
        form.drafts |= {f"{before} {name}": str(form.values.get(name, "")) for name in _WORK}
        form.set(racing=None, **{name: form.drafts.get(f"{chosen} {name}") or None for name in _WORK})

    titles = {name: exercise.title for name, exercise in offered.items()}
    chosen = page.choice("exercise", "Exercise", titles, after=switched)
    return offered[chosen]


def _asked(page: Page, exercise: Exercise) -> tuple[Symbols, ...]:
    try:
        return parse_questions(page.value("asked", _ASKED), exercise)
    except InputError as problem:
        page.form.link_problems.append(str(problem))
        page.form.set(asked=None)
        return _asked(page, exercise)


def _note_question(page: Page, exercise: Exercise, question: Symbols) -> None:
    page.form.set(asked=spell_questions(with_question(exercise, _asked(page, exercise), question)))


def _ask(page: Page, exercise: Exercise) -> None:
    with st.form("ask", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input("Ask the target about an input", max_chars=2000, key=f"ask-{page.shown['exercise']}")
        is_asked = st.form_submit_button("Ask")
    if is_asked and typed.strip():
        with page.attempt():
            question = parse_symbols(typed, exercise.inputs)
            exercise.check_question(question)
            _note_question(page, exercise, question)
            small(f"{spelled_input(question)} → {spelled(exercise.target.answer(question))}")


def _race(page: Page, exercise: Exercise, machine: Machine, questions: int, has_passed: bool) -> None:
    if page.field("racing", _RACING, st.toggle, explained=True):
        live = follow(page, exercise, lambda _: race(exercise))
        live.panel("race", partial(figures.standings, machine=machine, questions=questions, has_passed=has_passed))


def solve(page: Page, exercise: Exercise) -> None:
    """The rules in the sidebar; the task, the verdict, the editor, the known answers and the race on the page."""
    kind = exercise.target.kind
    with st.sidebar:
        small(f"Draw a machine that behaves as the target does. It reads these symbols: {', '.join(exercise.inputs)}.")
        small("Try to ask little. Each new input that you ask about is a question, and so is each failed check.")
        st.button("Start again", type="tertiary", on_click=partial(page.form.set, **dict.fromkeys(_WORK)))
    if (earlier := drawing(page, "drawing")) and earlier.machine.kind != kind:
        page.form.link_problems.append("The link's machine is of another kind than the target, so it is left out.")
        page.form.set(drawing=None)

    st.html(tag("p.lab-task", exercise.brief or "Find the hidden machine."))
    legend = st.container()
    banner, alphabet = st.container(key="verdict"), Alphabet(kind, exercise.inputs, exercise.target.outputs)
    subject = str(page.shown["exercise"])
    # Finding the fewest states is a part of the exercise.
    sketch, pressed = edit(page, "drawing", alphabet, "Check my machine", subject=subject, may_minimise=False)
    answers, asking, racing = st.columns([5, 3, 4])
    with asking:
        _ask(page, exercise)
    machine, checksum = sketch.machine, zlib.crc32(sketch.text.encode())
    with legend:
        small(how_to_read(machine))
    counterexample = exercise.counterexample(machine)
    if pressed:
        page.form.set(checked=checksum)
    if pressed and counterexample is not None:
        with page.attempt():
            _note_question(page, exercise, counterexample)

    asked, is_checked = _asked(page, exercise), page.value("checked", _CHECKED) == checksum
    known = exercise.answered(asked)
    verdict = figures.checked(exercise, machine, len(asked)) if is_checked else figures.unchecked(machine, known)
    with banner:
        show("exercise-verdict", verdict)
    with answers:
        show("exercise-answers", figures.answers(machine, known, len(set(exercise.examples))))
    with racing:
        _race(page, exercise, machine, len(asked), has_passed=is_checked and counterexample is None)
