"""Marking a class's work. The command, the Python call and the page all call `mark_class`."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

from engines import limits
from engines.errors import InputError
from engines.files.upload import NotText, Upload, is_utf8
from engines.fsm.formats.dot import is_dot
from engines.fsm.formats.drawing import drawing_of
from engines.fsm.formats.machine_files import MACHINE_SUFFIXES
from engines.fsm.marking import submissions
from engines.fsm.marking.hand_ins import HandIn
from engines.fsm.marking.mark import Mark, Solution, mark, mark_regex
from engines.fsm.marking.regexes import EITHER, PLUS_MEANS, readings_of
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.kinds import Answer
from engines.fsm.model.symbols import spelled
from engines.settings import Config, setting
from engines.stream import Progress, Report
from engines.wording import counted, shortened
from statelab.storage import FileKind, to_csv
from statelab.teaching.handed_links import HandedLink, links_in

_COLUMNS = ("name", "result", "counterexample", "expected", "given", "states", "fewest", "form", "notes", "problem")
MARKS_FILE = FileKind("marks written by Statelab", rb"(\xef\xbb\xbf)?" + ",".join(_COLUMNS).encode(), ("csv",))

_LARGEST_ANSWER = limits.MB
_MOST_ANSWERS = 10_000
_REGEX_SUFFIXES = ("", ".txt", ".text", ".md", ".regex", ".re")
_NO_ANSWER = "It is not a JFLAP, DOT or JSON file, a regex in a text file, an exercise link, or a zip of those."


@dataclass(frozen=True, kw_only=True)
class MarkingConfig(Config):
    """How answers are read."""

    plus: str = setting(
        EITHER,
        "In a regex, + means",
        "What + means in a regex. Textbooks write union so, and programs one or more. "
        "With either, an answer gets the reading that suits it better, and a note says which.",
        choices=tuple(PLUS_MEANS),
    )


@dataclass(frozen=True, repr=False)
class MarkSheet:
    """A class's marks, in the order of their files."""

    solution: Solution
    marks: tuple[Mark, ...]

    @property
    def counts(self) -> dict[str, int]:
        """How many are `right`, `wrong` and `not_marked`."""
        results = Counter(each.equivalent for each in self.marks)
        return {"right": results[True], "wrong": results[False], "not_marked": results[None]}

    @property
    def line(self) -> str:
        """How the class did."""
        right, wrong, unmarked = self.counts.values()
        rest = f", and {unmarked:,} could not be marked" if unmarked else ""
        doubt = " Check that this is the target that was set." if wrong > 1 and not right else ""
        return f"{right:,} of {counted(len(self.marks), 'answer')} right, {wrong:,} wrong{rest}.{doubt}"

    @property
    def on_fewest(self) -> str:
        """How small a right answer can be."""
        fewest, complete = self.solution.fewest, self.solution.fewest_if_complete
        otherwise = f", or {fewest} if it leaves out the state that only rejects" if fewest < complete else ""
        return f"A right deterministic machine needs {counted(complete, 'state')}{otherwise}."

    def records(self) -> list[dict[str, Any]]:
        """For JSON, or a data frame."""
        names = [field.name for field in fields(Mark) if field.repr]
        return [{name: getattr(each, name) for name in names} for each in self.marks]

    def csv(self) -> bytes:
        """Spaces part the symbols, since a spreadsheet would take 0011 for the number 11."""

        def spaced(symbols: Answer | None) -> str:
            return "" if symbols is None else " ".join(spelled([symbol]) for symbol in symbols) or "ε"

        def row(each: Mark) -> list[object]:
            played = map(spaced, (each.input, each.expected, each.given))
            remarks = " ".join(each.notes), each.problem
            return [each.name, each.result, *played, each.states, each.fewest, each.form, *remarks]

        return to_csv([_COLUMNS, *map(row, self.marks)])

    def __repr__(self) -> str:
        return f"<{self.line}>"


def mark_class(
    solution: Solution, hand_ins: Iterable[HandIn], config: MarkingConfig, report: Report = lambda _: None
) -> MarkSheet:
    """A mark for each file, and for each link in a list. Answers that share a name are numbered."""
    marks: list[Mark] = []
    times_seen = Counter[str]()
    for hand_in in hand_ins:
        for each in _or_why_not(hand_in.name, partial(_marks_of, hand_in, solution, config.plus)):
            times_seen[each.name] += 1
            is_repeat = times_seen[each.name] > 1
            marks.append(replace(each, name=f"{each.name} ({times_seen[each.name]})") if is_repeat else each)
        if len(marks) > _MOST_ANSWERS:
            raise InputError(f"That is over the limit of {_MOST_ANSWERS:,} answers. Give only the class's files.")
        report(Progress(f"Marked {counted(len(marks), 'answer')}", len(marks) / (len(marks) + 50)))
    if not marks:
        raise InputError("There are no answers there. Give files, folders or zips that hold some.")
    return MarkSheet(solution, tuple(marks))


def _or_why_not(name: str, marks: Callable[[], Sequence[Mark]]) -> Sequence[Mark]:
    """Whatever goes wrong with one answer stays in its row."""
    try:
        return marks()
    except InputError as problem:
        return [Mark(name, problem=str(problem))]
    except Exception:
        logging.getLogger(__name__).exception("An answer could not be marked")
        return [Mark(name, problem="Statelab failed on it, through a fault of its own. Mark this one by hand.")]


def _marks_of(hand_in: HandIn, solution: Solution, plus: str) -> Sequence[Mark]:
    file = Upload(hand_in.name, hand_in.read(_LARGEST_ANSWER))
    if re.match(MARKS_FILE.opening, file.data):  # from an earlier marking of the same folder
        return []
    text = _text_of(file)
    is_drawn = is_dot(text) or "<structure" in text or text.lstrip().startswith("{")
    if file.suffix in MACHINE_SUFFIXES or is_drawn:
        return [mark(file.name, submissions.of_machine_file(text), solution)]
    if links := links_in(text):
        return list(_marks_of_links(file.name, links, solution))
    if file.suffix not in _REGEX_SUFFIXES:
        raise InputError(_NO_ANSWER)
    if not solution.machine.kind.accepts:
        raise InputError(f"It holds no machine and no exercise link. A regex cannot be {solution.machine.kind.called}.")
    return [mark_regex(file.name, readings_of(text, solution.inputs, plus), solution)]


def _text_of(file: Upload) -> str:
    try:
        text, _ = file.text("utf-8" if is_utf8(file.data) else "")
    except NotText as error:
        raise InputError(_NO_ANSWER) from error
    if not text.strip():
        raise InputError("It is empty.")
    return text


def _marks_of_links(file: str, links: Sequence[HandedLink], solution: Solution) -> Iterator[Mark]:
    """In a list, each link is named by the words on its line, or else by its number."""
    for number, link in enumerate(links, start=1):
        name = f"{file}: {shortened(link.label, 80) or f'link {number}'}" if len(links) > 1 else file
        yield from _or_why_not(name, partial(_mark_of_link, name, link, solution))


def _mark_of_link(name: str, link: HandedLink, solution: Solution) -> list[Mark]:
    submission = submissions.of_drawing(drawing_of(link.drawing))
    try:
        exercise = link.exercise
    except InputError:
        return [mark(name, submission.noting("The link's exercise cannot be read, but its drawing can."), solution)]
    if shortest_difference(exercise.target, solution.machine) is not None:
        submission = submission.noting(f"The link is for another exercise, {exercise.title!r}.")
    return [mark(name, submission, solution)]
