"""The target and the answers that a command's words name. Pages never call this, so a visitor cannot name a path."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from engines.files.upload import Upload
from engines.fsm.exercises.exercise import Exercise
from engines.fsm.formats.drawing import Note
from engines.fsm.marking.hand_ins import HandIn, on_disk
from engines.fsm.marking.mark import Solution
from engines.fsm.marking.regexes import UNION, acceptors_of
from statelab.data.drawn import REGEX
from statelab.machines import open_machine
from statelab.teaching.handed_links import EXERCISE, exercise_linked, links_in, shipped_exercise


def _is_link(word: str) -> bool:
    return word.startswith(("http://", "https://")) or bool(links_in(word))


def _exercise_named(word: str) -> Exercise | None:
    if word.startswith(EXERCISE):
        return shipped_exercise(word.removeprefix(EXERCISE))
    return exercise_linked(word) if _is_link(word) else None


def open_solution(word: str, plus: str, note: Note) -> Solution:
    """An exercise, its link, or whatever `open_machine` takes. A regex's + is union only if `plus` says so."""
    if exercise := _exercise_named(word):
        return Solution(exercise.target, exercise.inputs)
    if word.startswith(REGEX) and plus == UNION:
        (machine,) = acceptors_of(word.removeprefix(REGEX), plus=plus).values()
    else:
        machine = open_machine(word, note)
    return Solution(machine, machine.inputs)


def _is_written_out(word: str) -> bool:
    """Whether the word is an answer itself, and not the name of one."""
    return word.startswith(REGEX) or _is_link(word)


def paths_among(words: Sequence[str]) -> tuple[Path, ...]:
    return tuple(Path(word) for word in words if not _is_written_out(word) and not word.startswith(EXERCISE))


def open_answers(words: Sequence[str]) -> Iterator[HandIn]:
    """Files, folders and zips, and then the links and regexes that are written out."""
    yield from on_disk([Path(word) for word in words if not _is_written_out(word)])
    for number, word in enumerate(filter(_is_written_out, words), start=1):
        yield HandIn.holding(Upload(f"answer {number}", os.fsencode(word)))
