"""A state machine's answers to a file of inputs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engines.files.options import NO_COLUMN
from engines.files.report import Report, Role, in_words
from engines.files.upload import Upload
from engines.fsm.model import templates
from engines.fsm.model.kinds import REJECT, Answer, MachineKind, Symbols
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.symbols import spelled, spelled_input
from engines.fsm.reading.new_files import read_new_inputs
from engines.fsm.reading.new_inputs import Alphabets, NewInput, NewInputs
from engines.fsm.reading.trace_columns import TraceOptions
from engines.wording import counted, quoted
from statelab.applying.job import Job, Lists, Model, Piece, Score, in_pieces
from statelab.figures.panel import Html, Panel, message, tag, text_panel

_VERDICTS = {True: "yes", False: "no"}  # in the column `correct`


@dataclass(frozen=True, eq=False)
class MachineModel(Model):
    OPTIONS = TraceOptions
    COLUMN_OPTIONS = ("input_column", "output_column", "session_column", "order_column", "outputs")

    machine: Machine

    @cached_property
    def alphabets(self) -> Alphabets:
        return Alphabets(self.machine.kind, frozenset(self.machine.inputs), frozenset(self.machine.outputs))

    @property
    def wanted(self) -> str:
        inputs = self.machine.inputs
        symbols = f"the symbols {quoted(inputs)}" if len(inputs) <= 12 else f"symbols such as {quoted(inputs[:5])}"
        named = [name for role in (Role.SESSION, Role.INPUT) for name in self.columns.get(role, ())]
        table = f"a table with {in_words(named)}" if named else "any file of examples"
        answers = f"{self.machine.kind.output_noun}s"
        return f"Give one input on each line, in {symbols}, or {table}. If it has {answers} too, the machine is scored."

    @property
    def sides(self) -> tuple[Sequence[str], Sequence[str]]:
        return self.columns.get(Role.INPUT, ()), self.columns.get(Role.OUTPUT, ())

    def record(self, example: Any) -> dict[str, object]:
        return {"input": example if isinstance(example, str) else [str(symbol) for symbol in example]}

    @property
    def answer_column(self) -> str:
        return self.machine.kind.output_noun

    def read(self, upload: Upload, options: Mapping[str, object]) -> "Answering":
        turned_off = {
            name: NO_COLUMN for name in ("session_column", "order_column") if self.flags.get(name) == NO_COLUMN
        }
        chosen, report = TraceOptions.from_settings(turned_off | dict(options)), Report()
        found = read_new_inputs(upload, self.alphabets, chosen, self.columns, report)
        return Answering(self.machine, found, report.notes)


class Answering(Job):
    """In a log, an input is a whole session. Each of its rows gets its own output, or else the session's label."""

    NOUN, DONE = "input", "Answered"
    KEY = "Where the machine has no answer, the cell is empty or shows ∅."

    def __init__(self, machine: Machine, found: NewInputs, notes: Counter[str]) -> None:
        self.machine, self.table, self.inputs, self.notes = machine, found.table, found.inputs, notes
        self._is_log, self._answers_in = found.is_log, found.answers_in
        self.has_answers = any(each.is_answered for each in self.inputs)
        known = frozenset(machine.inputs)
        strange = [each for each in self.inputs if not known.issuperset(each.symbols)]
        self.is_recognised = 2 * len(strange) < sum(bool(each.symbols) for each in self.inputs)
        if strange:
            example = next(symbol for symbol in strange[0].symbols if symbol not in known)
            rows = sum(len(each.rows) for each in strange)
            by_default = ", for which each state's default was used" if machine.defaults else ""
            such_as = f"such as {example[:40]!r}{by_default}"
            notes[f"in an input with a symbol that the machine does not know, {such_as}"] += rows
        if not found.is_log and len(self.inputs) > 1 and all(len(each.symbols) <= 1 for each in self.inputs):
            remedy = f"if they follow one another, choose {NO_COLUMN} as the session column"
            notes[f"each read as a whole input of one symbol; {remedy}"] += len(self.inputs)
        unscored = sum(len(each.rows) for each in self.inputs if each.symbols and each.expected is None)
        if found.answers_in and unscored:
            notes[f"not scored, since {found.answers_in} has no answer that fits"] += unscored

    def pieces(self) -> list[slice]:
        return in_pieces(len(self.inputs))

    def answer(self, piece: slice) -> Piece:
        inputs = self.inputs[piece]
        answers = [self.machine.answer(each.symbols) for each in inputs]
        lines = self.table.lines[[each.rows[0] for each in inputs]].tolist()
        answered = list(zip(inputs, answers, strict=True))

        def columns() -> dict[str, Sequence[str]]:
            outputs, verdicts, problems = zip(*(row for both in answered for row in self._cells(*both)), strict=True)
            correct = {"correct": verdicts} if self.has_answers else {}
            return {"predicted_output": outputs, **correct, "problem": problems}

        def fields() -> Lists:
            problems = [problem_with(self.machine, each.symbols, answer) or None for each, answer in answered]
            return {"rows": lines, "outputs": list(map(self._for_programs, answers)), "problems": problems}

        def printed(details: bool) -> Iterable[Iterable[object]]:
            spell = spelled_input if self.machine.kind.rewrites else spelled
            for line, (each, answer) in zip(lines, answered, strict=True):
                yield line, spell(answer), *([problem_with(self.machine, each.symbols, answer)] if details else [])

        rows = [row for each in inputs for row in each.rows]
        return Piece(rows, columns, fields, printed, _tally(self.machine.kind, answered))

    def _for_programs(self, answer: Answer) -> object:
        if None in answer:
            return None
        return answer[0] if self.machine.kind.outputs_on_states else list(answer)

    def record(self, given: NewInput) -> dict[str, object]:
        """An input's way through the machine, for programs."""
        machine, answer = self.machine, self.machine.answer(given.symbols)

        def output(edge: Transition, symbol: str) -> object:
            if machine.kind.rewrites:
                return list(templates.filled(edge.output or "", symbol))
            return machine.step(edge.source, symbol)[1]

        steps = [
            {"from": edge.source, "input": symbol, "output": output(edge, symbol), "to": edge.target}
            for edge, symbol in zip(machine.walk(given.symbols), given.symbols, strict=False)
        ]
        problem = problem_with(machine, given.symbols, answer) or None
        return {"input": list(given.symbols), "steps": steps, "output": self._for_programs(answer), "problem": problem}

    def _cells(self, given: NewInput, answer: Answer) -> list[tuple[str, str, str]]:
        """For each of an input's rows: the output, whether it is correct, and what stopped the machine."""
        problem = problem_with(self.machine, given.symbols, answer)
        if self._is_log and not self.machine.kind.outputs_on_states:
            expected = given.expected or [None] * len(answer)
            return [
                (output or "", "" if wanted is None else _VERDICTS[wanted == output], "" if output else problem)
                for wanted, output in zip(expected, answer, strict=True)
            ]
        output = spelled(answer) if any(answer) else ""
        mistakes = _mistakes(self.machine.kind, given, answer)
        return [(output, _VERDICTS[not any(mistakes)] if mistakes else "", problem)] * len(given.rows)

    def score(self, tally: np.ndarray) -> Score | None:
        if not self.has_answers:
            return None
        wrong, symbols, wrong_inputs, inputs = tally.tolist()
        line = f"Right on {symbols - wrong:,} of {counted(symbols, self.machine.kind.unit)} ({1 - wrong / symbols:.2%})"
        if not self.machine.kind.answers_whole:
            noun = "session" if self._is_log else "input"
            line += f", and wholly right on {inputs - wrong_inputs:,} of {counted(inputs, noun)}"
        line += f". The right answers were taken from {self._answers_in}."
        return Score({"accuracy": 1 - wrong / symbols, "wrong": wrong, "symbols": symbols}, line, line)

    def explanation(self, row: int) -> list[Panel]:
        """The input's tape and the diagram: at that row's event in a log, and otherwise at the end."""
        from statelab.figures.fsm import tapes

        given = next((each for each in self.inputs if row in each.rows), None)
        if given is None:
            return [message("This row has no event, so it is part of no session.")]
        has_an_output_each = not self.machine.kind.outputs_on_states
        position = given.rows.index(row) + 1 if self._is_log and has_an_output_each else len(given.symbols)
        tape = Html(tapes.trial(self.machine, given.symbols, position)["html"])
        recorded = self._recorded(given)
        return [
            text_panel(tape, tag("p", recorded) if recorded else None),
            tapes.trial_diagram(self.machine, given.symbols, position),
        ]

    def _recorded(self, given: NewInput) -> str:
        """Where the file first says otherwise, if it does."""
        kind = self.machine.kind
        expected = () if given.expected is None else kind.units(given.expected)
        answer = kind.units(self.machine.answer(given.symbols))
        for at, (wanted, output) in enumerate(zip(expected, answer, strict=False), start=1):
            if wanted not in (None, output):
                where = "" if kind.answers_whole else f" at symbol {at:,}"
                return f"Your file has {wanted!r}{where}, where the machine gives {spelled([output])!r}."
        return ""


def problem_with(machine: Machine, symbols: Symbols, answer: Answer) -> str:
    """Why the machine could not read an input to its end, or has no answer to it. Empty if all is well."""
    may_hide_a_gap = machine.kind.accepts and answer == (REJECT,)
    if None not in answer and not may_hide_a_gap:
        return ""
    taken = machine.walk(symbols)
    state = taken[-1].target if taken else machine.start
    if len(taken) == len(symbols):
        return "the machine does not know the output for this" if None in answer else ""
    symbol = symbols[len(taken)]
    why = f"has no transition from state {state}" if symbol in machine.inputs else "is unknown to the machine"
    return f"symbol {len(taken) + 1:,}, {symbol[:40]!r}, {why}"


def _mistakes(kind: MachineKind, given: NewInput, answer: Answer) -> list[bool]:
    """For each output that is known, whether the machine gives another, or none."""
    if given.expected is None:
        return []
    both = zip(kind.units(given.expected), kind.units(answer), strict=False)
    return [wanted != output for wanted, output in both if wanted is not None]


def _tally(kind: MachineKind, answered: Iterable[tuple[NewInput, Answer]]) -> np.ndarray:
    """The wrong outputs, the known ones, the inputs with a wrong output, and those with a known one."""
    scored = list(filter(None, (_mistakes(kind, *both) for both in answered if both[0].expected is not None)))
    return np.array([sum(map(sum, scored)), sum(map(len, scored)), sum(map(any, scored)), len(scored)])
