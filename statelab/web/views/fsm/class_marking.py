"""A lecturer's marking: a target, the class's files, a row for each, and one answer played beside the target."""

from collections.abc import Iterator
from functools import cache, partial

import streamlit as st

from engines.errors import InputError
from engines.files.upload import Upload
from engines.fsm.exercises.exercise import Exercise
from engines.fsm.formats.machine_files import MachineReading
from engines.fsm.marking.hand_ins import in_memory
from engines.fsm.marking.mark import Mark, Solution
from engines.fsm.marking.regexes import PLUS_MEANS
from engines.fsm.model.compare import corresponding_states
from engines.settings import Setting
from engines.stream import Frame, Report
from engines.wording import counted, sentence_start
from statelab.data.sets import ClassWork
from statelab.figures.fsm import behaviour
from statelab.figures.fsm import marks as figures
from statelab.figures.fsm.machines import how_to_read
from statelab.figures.panel import Panel, encode
from statelab.paths import ASSETS
from statelab.teaching.exercises import shipped_exercises
from statelab.teaching.handed_links import EXERCISE, HandedLink, exercise_linked
from statelab.teaching.marking import MarkingConfig, MarkSheet, mark_class
from statelab.web.ui import uploads
from statelab.web.ui.component import download_button, mount, say, show, small
from statelab.web.ui.live import follow
from statelab.web.ui.page import Page
from statelab.web.ui.working import working
from statelab.web.views.data.machine_picker import Offer, add_machine_files, own_machines, pick_machine
from statelab.web.views.fsm.two_machines import input_to_play

_LINKED = "linked"
_EXAMPLE_TASK = "parity"  # the exercise that the example class answered
_CODE = Setting("", "Exercise", "")
_LINK = Setting("", "The exercise's link", "The one that the class was given.")
_ANSWERS_HELP = "JFLAP, DOT or JSON files, regexes in text files, or exercise links. A zip of them may have folders."
_WHAT_TO_DROP = "Choose the target in the sidebar, and drop the class's answers under it: their files, or one zip."
_PLAYING = ("row", "input")
_SYMBOLS_A_SECOND = 1.5
_ON_THE_TAPES = ("the target", "the answer")
_ROWS_PER_PAGE = 300


@cache
def _example_class() -> ClassWork:
    paths = sorted((ASSETS / "example_class").iterdir())
    return ClassWork(tuple(Upload(path.name, path.read_bytes()) for path in paths))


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


def _pick_work(page: Page) -> ClassWork:
    shelf = page.visitor.shelf

    def remove() -> None:
        shelf.remove_class_work()
        page.form.set(**dict.fromkeys(_PLAYING))

    if dropped := uploads.receive(page, "answers", "The class's answers", many=True, help=_ANSWERS_HELP):
        with page.attempt():
            shelf.add_class_work(dropped)
            page.form.set(**dict.fromkeys(_PLAYING))
    if shelf.class_work.files:
        st.button("Remove these answers", type="tertiary", on_click=remove)
    return shelf.class_work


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
    with working("Marking the answers") as report:
        sheet: MarkSheet = work.sheets.get(
            (solution, config), lambda: mark_class(solution, in_memory(work.files), config, report)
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
    transport = st.container()
    if not mark.machine:
        return
    machines, shortest = (solution.machine, mark.machine), mark.input or ()
    colours, diagrams = corresponding_states(*machines), st.columns(2)
    tapes, controls = st.columns(2)
    with controls:
        given = input_to_play(page, shortest, tuple({*solution.inputs, *mark.machine.inputs}))
        page.withhold("input")  # it may quote an answer's symbols
        small(f"{how_to_read(solution.machine)} ε is the empty string, and ∅ a missing arrow.")
    with transport:
        # Each click on a row starts a new run. It is known by a hash, so that it holds on to no answer.
        played = hash((page.form.revisions["row"], machines, given))
        live = follow(page, played, partial(_reading, len(given)), _SYMBOLS_A_SECOND, name="marking")

    def diagram(at: int, now: Frame) -> Panel:
        title = figures.title_of(mark) if at else "The target"
        return behaviour.at_position(machines[at], colours[at], given[: now.step], title)

    for at, place in enumerate(diagrams):
        with place:
            live.panel(f"marking-{at}", partial(diagram, at), 180)
    with tapes:
        live.panel("marking-tapes", lambda now: behaviour.tapes(machines, colours, given, now.step, _ON_THE_TAPES))


def _reading(symbols: int, _: Report) -> Iterator[Frame]:
    """A frame for the start, and one after each symbol."""
    for read in range(symbols + 1):
        caption = f"{read} of {counted(symbols, 'symbol')} read"
        yield Frame(step=read, fraction=read / symbols if symbols else 1, caption=caption)
