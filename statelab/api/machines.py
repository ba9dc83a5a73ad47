"""Machines from Python: opening, minimising and comparing them, marking a class's, and learning one by asking."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from engines.errors import InputError
from engines.fsm.asking.rounds import QueryConfig, Round, learn_by_asking
from engines.fsm.asking.teacher import Teacher, teacher_calling, teacher_of
from engines.fsm.marking.mark import Solution
from engines.fsm.model.compare import Difference, difference
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.minimise import minimise
from engines.runtime.collecting import collecting_seldom
from engines.stream import snapshots
from statelab.api.drawing import DrawnMachine, drawn
from statelab.api.keywords import given_for, with_keywords
from statelab.api.runs import MachineRun
from statelab.machines import open_machine
from statelab.storage import Output
from statelab.teaching.marking import MARKS_FILE, MarkingConfig, MarkSheet, mark_class
from statelab.teaching.named_work import open_answers, open_solution, paths_among


@dataclass(frozen=True)
class QueryRun:
    """What `query_machine` found. `passed` is false if it gave up before any guess passed its tests."""

    machine: DrawnMachine
    passed: bool
    questions: int
    symbols: int
    rounds: tuple[Round, ...] = field(repr=False)

    def why_apart(self, state: str, other: str) -> dict[Symbols, str]:
        """Two inputs that reach `state` and `other` and end alike, each with the teacher's last output for it."""
        return self.rounds[-1].why_apart(state, other)

    def __repr__(self) -> str:
        return f"<{self.rounds[-1].line}>"


SomeMachine: TypeAlias = Machine | MachineRun | QueryRun | str | os.PathLike[str]


def load_machine(source: SomeMachine) -> DrawnMachine:
    """The machine in `source`: a DOT, JFLAP or JSON file, a run or its file, "builtin:tomita-4", or a regex.

    >>> statelab.load_machine("regex:(0|1)*01").accepts("1101")
    True
    """
    if isinstance(source, MachineRun | QueryRun):
        return drawn(source.machine)
    if isinstance(source, str | os.PathLike):
        return drawn(open_machine(os.fspath(source)))
    if isinstance(source, Machine):
        return drawn(source)
    raise InputError(f"A {type(source).__name__} is no machine. Give a machine, a run, or a file's name.")


def diff_machines(first: SomeMachine, second: SomeMachine) -> Difference:
    """Whether two machines are `equivalent`, or else a shortest `input` on which their `answers` differ.

    `first` and `second` are whatever `load_machine` takes.

    >>> statelab.diff_machines("builtin:tomita-1", "regex:1+").input
    ()
    """
    return difference(load_machine(first), load_machine(second))


def minimise_machine(source: SomeMachine) -> DrawnMachine:
    """The machine with its equivalent states merged, and without those that no input reaches.

    `source` is whatever `load_machine` takes. A merged state has the name of the first of its states.

    >>> len(statelab.minimise_machine("builtin:divisible-by-3").states)
    3
    """
    return drawn(minimise(load_machine(source)).machine)


@with_keywords(MarkingConfig)
def mark_answers(
    target: SomeMachine,
    answers: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    out: str | os.PathLike[str] | None = None,
    **settings: object,
) -> MarkSheet:
    """Mark a class's answers. Each of the result's `marks` has the fields that `statelab fsm mark --json` prints.

    >>> sheet = statelab.mark_answers("exercise:parity", ["regex:(0|10*1)*", "regex:(0|11)*"])
    >>> [(mark.equivalent, mark.input) for mark in sheet.marks]
    [(True, None), (False, ('1', '0', '1'))]

    Args:
        target: An exercise, as "exercise:parity" or as its link, or whatever `load_machine` takes.
        answers: Files, folders or zips of JFLAP, DOT or JSON files, regexes and exercise links. A link, or
            "regex:PATTERN", can also stand for itself.
        out: A .csv file to write the marks to.
    """
    config = MarkingConfig.from_settings(given_for(MarkingConfig, settings))
    words = [os.fspath(each) for each in ([answers] if isinstance(answers, str | os.PathLike) else answers)]
    output = Output(Path(out), MARKS_FILE, paths_among(words)) if out else None
    if isinstance(target, str):
        solution = open_solution(target, config.plus, warnings.warn)
    else:
        machine = load_machine(target)
        solution = Solution(machine, machine.inputs)
    sheet = mark_class(solution, open_answers(words), config)
    if output:
        output.write(sheet.csv())
    return sheet


def _teacher(target: SomeMachine | Callable[..., object], inputs: str | Sequence[str] | None) -> Teacher:
    if callable(target) and inputs is not None:
        return teacher_calling(target, inputs)
    if callable(target):
        raise InputError('Say which symbols the function takes, as in: query_machine(function, "01").')
    if inputs is not None:
        raise InputError("A machine has its own input symbols. Give inputs only with a function.")
    return teacher_of(load_machine(target))


@with_keywords(QueryConfig)
def query_machine(
    target: SomeMachine | Callable[..., object],
    inputs: str | Sequence[str] | None = None,
    *,
    threads: int = 0,
    **settings: object,
) -> QueryRun:
    """Learn a machine by asking a target what it gives for inputs of the learner's choosing.

    >>> run = statelab.query_machine(lambda bits: bits.count("1") % 3 == 0, "01")
    >>> run.machine.states
    ('A', 'B', 'C')
    >>> run.why_apart("A", "B")
    {(): 'accept', ('1',): 'reject'}

    Args:
        target: A function, or whatever `load_machine` takes. A function that returns True or False gives an
            acceptor, one that returns an output for each input gives a Mealy machine, and any other a Moore machine.
            It may be wrong now and then: the learner notices that, and asks again.
        inputs: The symbols that the function takes. If they are one string, it is called with strings, and
            otherwise with tuples. The string or tuple may be empty.
        threads: It has no effect, since each question depends on the answers before it.
    """
    config = QueryConfig.from_settings(given_for(QueryConfig, settings))
    with collecting_seldom():
        rounds = tuple(snapshots(learn_by_asking(_teacher(target, inputs), config)))
    last = rounds[-1]
    return QueryRun(drawn(last.machine), last.passed, last.questions, last.symbols, rounds)
