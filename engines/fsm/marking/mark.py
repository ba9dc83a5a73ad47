"""One answer against the target: right or not, where it first goes wrong, and what a marker should know."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from engines.errors import InputError
from engines.fsm.marking.regexes import PLUS_MEANS
from engines.fsm.marking.submissions import DETERMINISTIC, NONDETERMINISTIC, Submission
from engines.fsm.model.compare import difference, in_words, shortest_difference
from engines.fsm.model.kinds import Answer, Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.minimise import fewest_states, minimise, missing_transitions
from engines.fsm.model.symbols import spelled_input
from engines.wording import counted, quoted


@dataclass(frozen=True)
class Solution:
    """The target, and the symbols that the task is about."""

    machine: Machine
    inputs: Symbols

    @cached_property
    def fewest(self) -> int:
        """The states of the smallest right machine, where an acceptor may leave out transitions that reject."""
        return fewest_states(self.machine)

    @cached_property
    def fewest_if_complete(self) -> int:
        """Where it may not. It then needs a state that only rejects, if some input has no way to be accepted."""
        smallest = minimise(self.machine, self.inputs).machine
        needs_trap = smallest.kind.accepts and smallest.accepting and missing_transitions(smallest, self.inputs)
        return len(smallest.states) + (1 if needs_trap else 0)


@dataclass(frozen=True)
class Mark:
    """One answer's row. If it could not be marked, `problem` says why, and `equivalent` is None."""

    name: str
    equivalent: bool | None = None
    input: Symbols | None = None  # a shortest counterexample
    expected: Answer | None = None  # the target's answer to it
    given: Answer | None = None  # the student's
    states: int | None = None
    fewest: int | None = None  # of a right deterministic machine
    form: str | None = None  # deterministic, nondeterministic or regex
    notes: tuple[str, ...] = ()
    problem: str | None = None
    machine: Machine | None = field(default=None, repr=False)  # made deterministic

    @property
    def result(self) -> str:
        return {True: "right", False: "wrong", None: "not marked"}[self.equivalent]

    @property
    def played(self) -> list[str]:
        """The counterexample, the target's answer and the student's, as a person reads them. All empty if none."""
        return ["" if part is None else spelled_input(part) for part in (self.input, self.expected, self.given)]

    @property
    def size(self) -> str:
        """Its states, against the fewest possible if it is a right deterministic machine."""
        if self.states is None:
            return ""
        if self.form != DETERMINISTIC:
            return f"{self.states} ({self.form})"
        if not self.equivalent or self.fewest is None:
            return str(self.states)
        return (
            f"{self.states} (the fewest)" if self.states <= self.fewest else f"{self.states} ({self.fewest} would do)"
        )

    @property
    def remarks(self) -> str:
        return self.problem or " ".join(self.notes)


def mark(name: str, submission: Submission, solution: Solution) -> Mark:
    """An answer is right if it answers every input as the target does."""
    machine, target = submission.machine, solution.machine
    on_kind = _on_kind(machine, target)
    found = difference(target, machine)
    expected, given = found.answers or (None, None)
    missing = missing_transitions(machine, solution.inputs) if submission.form == DETERMINISTIC else 0
    is_complete = submission.form != NONDETERMINISTIC and not missing
    fewest = solution.fewest_if_complete if is_complete else solution.fewest
    notes = (*submission.notes, on_kind, _on_symbols(machine, solution, found.equivalent), _on_gaps(machine, missing))
    return Mark(
        name,
        found.equivalent,
        found.input,
        expected,
        given,
        states=submission.states,
        fewest=None if on_kind else fewest,
        form=submission.form,
        notes=tuple(filter(None, notes)),
        machine=machine,
    )


def mark_regex(name: str, readings: Mapping[str, Submission], solution: Solution) -> Mark:
    """Where + can be read in two ways, the reading that stays right for longer counts, and a note gives the other."""
    marks = {meaning: mark(name, submission, solution) for meaning, submission in readings.items()}

    def right_up_to(meaning: str) -> float:
        wrong_on = marks[meaning].input
        return math.inf if wrong_on is None else len(wrong_on)

    best, *others = sorted(marks, key=right_up_to, reverse=True)
    notes = [f"Its + is read as {PLUS_MEANS[best]}."] if best else []
    for other in others:
        wrong_on = marks[other].input
        outcome = "right too" if wrong_on is None else f"wrong on {in_words(wrong_on)}"
        notes.append(f"Read as {PLUS_MEANS[other]}, it is {outcome}.")
    return replace(marks[best], notes=(*notes, *marks[best].notes))


def _on_kind(machine: Machine, target: Machine) -> str:
    """Machines of two kinds are compared by their outputs, unless they have none in common."""
    if machine.kind == target.kind:
        return ""
    mismatch = f"It is {machine.kind.called}, but the target is {target.kind.called}."
    if set(machine.outputs).isdisjoint(target.outputs):
        raise InputError(f"{mismatch} Their answers cannot be compared.")
    if machine.kind.rewrites or target.kind.rewrites:
        return f"{mismatch} Their whole answers are compared."
    return f"{mismatch} Their outputs are compared after each symbol."


def _on_symbols(machine: Machine, solution: Solution, is_right: bool) -> str:
    if not (foreign := [symbol for symbol in machine.inputs if symbol not in solution.inputs]):
        return ""
    note = f"It reads {quoted(foreign[:4])}, but the target's inputs are {quoted(solution.inputs[:12])}."
    own_edges = tuple(edge for edge in machine.transitions if edge.input in solution.inputs)
    if not is_right and shortest_difference(replace(machine, transitions=own_edges), solution.machine) is None:
        return f"{note} On those alone it is right."
    return note


def _on_gaps(machine: Machine, missing: int) -> str:
    if not missing:
        return ""
    effect = "A missing one rejects." if machine.kind.accepts else "A missing one gives no output (∅)."
    return f"It lacks {counted(missing, 'transition')}. {effect}"
