"""A lecturer's marking: a target, the class's files, a row for each, and one answer played beside the target."""

from dataclasses import dataclass, field
from functools import cache, partial
from weakref import WeakKeyDictionary

import streamlit as st

from engines import limits
from engines.errors import InputError
from engines.files.upload import Upload
from engines.fsm.exercises.exercise import Exercise
from engines.fsm.formats.machine_files import MachineReading
from engines.fsm.marking.hand_ins import in_memory
from engines.fsm.marking.mark import Mark, Solution
from engines.fsm.marking.regexes import PLUS_MEANS
from engines.fsm.model.compare import corresponding_states
from engines.runtime.memo import Memo
from engines.settings import Setting
from engines.wording import sentence_start
from statelab.data.sets import room
from statelab.figures.fsm import behaviour
from statelab.figures.fsm import marks as figures
from statelab.figures.fsm.machines import how_to_read
from statelab.figures.panel import encode
from statelab.paths import ASSETS
from statelab.teaching.exercises import shipped_exercises
from statelab.teaching.handed_links import EXERCISE, HandedLink, exercise_linked
from statelab.teaching.marking import MarkingConfig, MarkSheet, mark_class
from statelab.web.state.visitor import Visitor
from statelab.web.ui import uploads
from statelab.web.ui.component import download_button, mount, say, show, small
from statelab.web.ui.page import Page
from statelab.web.views.data.machine_picker import Offer, add_machine_files, own_machines, pick_machine
from statelab.web.views.fsm.two_machines import playing

_LINKED = "linked"
_EXAMPLE_TASK = "parity"  # the exercise that the example class answered
_CODE = Setting("", "Exercise", "")
_LINK = Setting("", "The exercise's link", "The one that the class was given.")
_ANSWERS_HELP = "JFLAP, DOT or JSON files, regexes in text files, or exercise links. A zip of them may have folders."
_WHAT_TO_DROP = "Choose the target in the sidebar, and drop the class's answers under it: their files, or one zip."
_PLAYING = ("row", "input", "unread")
_ROWS_PER_PAGE = 300


@dataclass
class _ClassWork:
    """A visitor's uploaded answers, and their latest marks. No link and no copy in the tab holds them."""

    files: tuple[Upload, ...] = ()
    sheets: Memo = field(default_factory=lambda: Memo(1))


_work: WeakKeyDictionary[Visitor, _ClassWork] = WeakKeyDictionary()


@cache
def _example_class() -> _ClassWork:
    paths = sorted((ASSETS / "example_class").iterdir())
    return _ClassWork(tuple(Upload(path.name, path.read_bytes()) for path in paths))


def _linked_exercise(page: Page, code: str) -> Exercise:
    """The one whose link is pasted, or else the one that the page was opened with."""
    link = page.field("link", _LINK)
    page.withhold("link")  # it may be a student's, with their drawing
    if link.strip():
        return exercise_linked(link)
    if not code:
        raise InputError("Paste the exercise's link in the sidebar.")
    return HandedLink({"code": code}).exercise


def _pick_solution(page: Page) -> Solution | None:
    """At first, the exercise that the page was last showing."""
    pickers, code = st.container(), page.value("code", _CODE)
    with st.expander("Upload a target"):
        if added := add_machine_files(page):
            page.form.set(against=added[-1])
    inputs: list[str] = []

    def target_of(exercise: Exercise) -> MachineReading:
        """Called for the chosen one only, whose task then stands under the list."""
        inputs.extend(exercise.inputs)
        small(exercise.brief)
        return MachineReading(exercise.target, [])

    offers = {EXERCISE + key: Offer(each.title, partial(target_of, each)) for key, each in shipped_exercises().items()}
    offers[_LINKED] = Offer("An exercise's link", lambda: target_of(_linked_exercise(page, code)))
    own, solving = own_machines(page.visitor), f"{EXERCISE}{page.form.values.get('exercise')}"
    preferred = solving if solving in offers else _LINKED if code else EXERCISE + _EXAMPLE_TASK
    with pickers:
        target = pick_machine(page, "against", "Target: the right answer", offers | own, preferred)
    if page.shown["against"] in own:
        page.withhold("against")
    return Solution(target, tuple(inputs) or target.inputs) if target else None


def _keep(page: Page, files: tuple[Upload, ...]) -> None:
    if sum(len(file.data) for file in files) > room():
        raise InputError(f"There is room for {room() // limits.MB} MB of answers. Mark the class in parts.")
    _work[page.visitor] = _ClassWork(files)
    page.form.set(**dict.fromkeys(_PLAYING))


def _pick_work(page: Page) -> _ClassWork:
    """More files join those that are there, as late answers do. The same file is not taken twice."""
    dropped = uploads.receive(page, "answers", "The class's answers", many=True, help=_ANSWERS_HELP)
    if dropped:
        with page.attempt():
            before = _work.get(page.visitor, _ClassWork()).files
            _keep(page, (*before, *(file for file in dropped if file not in before)))
    work = _work.get(page.visitor, _ClassWork())
    if work.files:
        st.button("Remove these answers", type="tertiary", on_click=partial(_keep, page, ()))
    return work


def _pick_config(page: Page) -> MarkingConfig:
    plus = MarkingConfig.settings()["plus"]
    return MarkingConfig(plus=page.field("plus", plus, format_func=lambda key: sentence_start(PLUS_MEANS[key])))


def mark_a_class(page: Page) -> None:
    """The target and the answers in the sidebar; the result, the rows and the chosen answer on the page."""
    with st.sidebar:
        solution, work, config = _pick_solution(page), _pick_work(page), _pick_config(page)
    if not solution:
        return
    is_example = not work.files
    if is_example and page.shown["against"] != EXERCISE + _EXAMPLE_TASK:
        say(_WHAT_TO_DROP)
        return
    work = _example_class() if is_example else work
    with st.spinner("Marking the answers"):
        sheet: MarkSheet = work.sheets.get(
            (solution, config), lambda: mark_class(solution, in_memory(work.files), config)
        )
    with page.actions:
        download_button("Marks (CSV)", sheet.csv, "marks.csv")
    outlook = f"This is an example class. {_WHAT_TO_DROP}" if is_example else sheet.on_fewest
    with st.container(key="verdict"):
        show("marking-verdict", figures.verdict(sheet.line, f"{outlook} Click a row to play it."))
    _play(page, sheet.marks[_pick_row(page, sheet)], solution)


def _pick_row(page: Page, sheet: MarkSheet) -> int:
    """At first, that of the first wrong answer. Its number is no setting, so it stays out of the link."""
    numbers = range(len(sheet.marks))
    first_wrong = next((number for number in numbers if sheet.marks[number].equivalent is False), 0)
    kept = page.form.values.get("row")
    chosen = kept if isinstance(kept, int) and kept in numbers else first_wrong
    panel = figures.rows(sheet.marks, numbers[page.pager("rows", len(numbers), _ROWS_PER_PAGE)], chosen)
    if clicked := mount("panel", "marks", "picked", id="marks", panel=encode(panel)):
        page.form.set(**dict.fromkeys(_PLAYING) | {"row": clicked["row"]})
        st.rerun()
    return chosen


def _play(page: Page, mark: Mark, solution: Solution) -> None:
    """The counterexample, or any input that is typed, on both machines."""
    st.html(figures.in_full(mark))
    if not mark.machine:
        return
    machines, titles = (solution.machine, mark.machine), ("First: the target", figures.title_of(mark))
    colours, diagrams = corresponding_states(*machines), st.columns(2)
    tapes, controls = st.columns(2)
    with controls:
        given, position = playing(page, mark.input or (), tuple({*solution.inputs, *mark.machine.inputs}))
        page.withhold("input")  # it may quote an answer's symbols
        small(f"{how_to_read(solution.machine)} ε is the empty string, and ∅ a missing arrow.")
    for at, place in enumerate(diagrams):
        with place:
            show(f"marking-{at}", behaviour.at_position(machines[at], colours[at], given[:position], titles[at]), 180)
    with tapes:
        show("marking-tapes", behaviour.tapes(machines, colours, given, position))
