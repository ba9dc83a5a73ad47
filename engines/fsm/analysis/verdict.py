"""What can honestly be said of a learned machine: how well it fits, how small it is, and what else would fit."""

from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from engines.fsm import memory
from engines.fsm.analysis.others import left_out, named_like
from engines.fsm.analysis.scoring import Mismatch, held_out_indices, mismatches, split
from engines.fsm.discrete.tape import TransitionTable, by_majority, encode, to_table, traversed
from engines.fsm.model.compare import in_words, shortest_difference
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.sketch import Sketch, parse_sketch
from engines.fsm.model.symbols import spelled
from engines.fsm.model.traces import STRING_BOXES, Place, Traces
from engines.fsm.snapshot import Candidate, FsmSnapshot
from engines.wording import counted

SUSPECT_COLUMNS = ("Where", "Position", "Input", "Recorded", "Machine")
_TOO_MANY = 0.2  # the share of wrong symbols past which a machine's rivals are not worth a word
_MOST_SHOWN = 24  # machines whose answers to the question are kept


class SymbolScore(NamedTuple):
    wrong: int
    symbols: int


class Suspect(NamedTuple):
    mismatch: Mismatch
    place: Place
    held_out: bool
    in_several_files: bool

    @property
    def where(self) -> str:
        """How its user knows the trace: by id, row, line or number."""
        name = str(self.place) or f"example {self.mismatch.trace}"
        if self.in_several_files and self.place.file and self.place.file not in STRING_BOXES:
            name = f"{self.place.file}, {name}"
        return f"{name} (held out)" if self.held_out else name

    @property
    def row(self) -> tuple[object, ...]:
        """As `SUSPECT_COLUMNS`."""
        _, position, symbol, recorded, produced = self.mismatch
        return self.where, position, symbol or "ε", recorded, spelled([produced])

    def to_json(self) -> dict[str, object]:
        return {**self.mismatch._asdict(), **self.place._asdict(), "held_out": self.held_out}


class NextQuestion(NamedTuple):
    input: Symbols
    rival_states: int  # of the smallest machine known to fit as well
    answers: list[tuple[str | None, ...]]  # this machine's, then the rivals' different ones; None is undefined


@dataclass(frozen=True)
class Verdict:
    machine: Machine
    training: SymbolScore
    held_out: SymbolScore | None
    suspects: tuple[Suspect, ...]
    proved_smallest: bool
    better: Candidate | None  # no larger and no more often wrong, and better in one of the two
    other_reading: Candidate | None  # where the data cannot tell whether it holds mistakes
    question: NextQuestion | None
    ruled_out: int  # no machine with this many states or fewer fits as well and differs
    wanted_ruled_out: int
    has_target: bool
    difference: Symbols | None  # a shortest input on which it differs from the target
    only_output: str | None = None  # where all training examples have the same one
    start: Sketch | None = None  # the drawing that the run started from

    @property
    def settled(self) -> bool:
        """Whether nothing is left to ask, and no machine of this size can be a rival."""
        is_open = self.on_one_output or self.question or self.better or self.other_reading
        return not is_open and self.ruled_out >= len(self.machine.states)

    @property
    def line(self) -> str:
        """The whole verdict."""
        doubts: tuple[str, ...] = (self.on_mistakes, self.on_rivals)
        if self.training.wrong > _TOO_MANY * self.training.symbols and not self.has_target:
            doubts = ("That is too many for slips: this machine has probably not found the rule.",)
        if self.on_one_output:
            doubts = (self.on_one_output,)
        target = on_target(self.difference) if self.has_target else ""
        return " ".join(filter(None, (target, self.on_fit, self.on_size, *doubts)))

    @property
    def on_fit(self) -> str:
        wrong, symbols = self.training
        text = f"{wrong:,} of {counted(symbols, f'training {self.machine.kind.unit}')} wrong."
        if self.held_out:
            wrong, symbols = self.held_out
            text += f" Held out: {wrong:,} of {symbols:,} wrong ({1 - wrong / symbols:.1%} right)."
        return text

    @property
    def on_size(self) -> str:
        size = counted(len(self.machine.states), "state")
        if self.better:
            dropped = left_out(self.start, self.better.machine) if self.start else ""
            price = f" That one drops {dropped} of your drawing." if dropped else ""
            return f"{size}, but a machine with {describe(self.better)} exists.{price}"
        if self.on_one_output:
            return f"{size}."
        return f"{size}, {'proved smallest' if self.proved_smallest else 'the smallest found'}."

    @property
    def on_one_output(self) -> str:
        """Such examples cannot tell any two states apart, so the smallest machine for them says nothing."""
        if self.only_output is None or (self.has_target and self.difference is None):
            return ""
        return self.machine.kind.one_output_warning(self.only_output)

    @property
    def on_mistakes(self) -> str:
        if not self.other_reading:
            return ""
        return f"The data cannot tell whether it has mistakes: {describe(self.other_reading)} would explain it too."

    @property
    def on_rivals(self) -> str:
        if self.question:
            larger = self.question.rival_states > len(self.machine.states)
            others = "Larger machines fit" if larger else "Other machines this small fit"
            before, after = self.machine.kind.question
            return f"{others} as well: {before}{in_words(self.question.input)}{after}"
        if self.ruled_out == self.wanted_ruled_out:
            return f"No other machine with up to {self.ruled_out} states fits as well."
        sizes = f"{self.ruled_out + 1} or more" if self.ruled_out else "any number of"
        return f"No other machine that fits as well was found, but one with {sizes} states is not ruled out."


def on_target(difference: Symbols | None) -> str:
    """`difference` is a shortest input on which a machine and its target differ."""
    return "Exactly the target." if difference is None else f"Not the target: they differ on {in_words(difference)}."


def only_output(traces: Traces) -> str | None:
    """The output of all the examples, if they have just one."""
    outputs = {output for pair in traces.pairs for output in pair.output} - {None}
    return outputs.pop() if len(outputs) == 1 else None


def describe(candidate: Candidate) -> str:
    noun = f"wrong {candidate.machine.kind.unit}"
    wrong = counted(candidate.errors, noun) if candidate.errors else f"no {noun}"
    return f"{counted(len(candidate.machine.states), 'state')} and {wrong}"


def judge(snapshot: FsmSnapshot, traces: Traces, target: Machine | None = None) -> Verdict:
    """The verdict on the snapshot's machine.

    `traces` is all the data, the held-out part included, and `target` the machine that made it, if that is known.
    """
    # These load Numba, which a page that only draws verdicts should not wait for.
    from engines.fsm.analysis.question import best_question
    from engines.fsm.analysis.rivals import EXTRA_STATES, find_rivals
    from engines.fsm.discrete.search import smallest_machine

    machine, size = snapshot.machine, len(snapshot.machine.states)
    training, held_out = split(traces, snapshot.config.validation)
    start = parse_sketch(snapshot.config.start) if snapshot.config.start else None
    tape = encode(training)
    memory.claim_for_verdict(traces, size)
    suspects = _suspects(machine, traces, held_out_indices(traces, snapshot.config.validation))
    table = to_table(machine, training, tape)

    smallest, known = smallest_machine(by_majority(tape), size), list(snapshot.candidates)
    if smallest.table:
        fitted, _ = traversed(smallest.table.targets, smallest.table.outputs, 0, tape)
        found = fitted.machine(training)
        known.append(Candidate(named_like(found, machine) if start else found, fitted.errors))
    better = [other for other in known if _beats(other, Candidate(machine, table.errors))]

    rivals = find_rivals(table, table.replayed(tape))
    question = None
    if rivals.tables:
        asked = best_question(table, rivals.tables, tape, fmean(map(len, training.outputs)))
        question = _question(tuple(training.inputs[symbol] for symbol in asked), [table, *rivals.tables], training)
    return Verdict(
        machine=machine,
        training=SymbolScore(table.errors, training.answered),
        held_out=SymbolScore(len(suspects) - table.errors, held_out.answered) if held_out else None,
        suspects=suspects,
        proved_smallest=not table.errors and smallest.at_least == size,
        better=min(better, key=lambda other: (other.errors, len(other.machine.states)), default=None),
        other_reading=snapshot.other_reading,
        question=question,
        difference=shortest_difference(machine, target) if target else None,
        has_target=target is not None,
        ruled_out=rivals.ruled_out,
        wanted_ruled_out=size + EXTRA_STATES,
        only_output=only_output(training),
        start=start,
    )


def _suspects(machine: Machine, traces: Traces, held_out: frozenset[int]) -> tuple[Suspect, ...]:
    """Those in the training traces first."""
    in_several_files = len({place.file for place in traces.places}) > 1
    suspects = (
        Suspect(mismatch, traces.place(mismatch.trace - 1), mismatch.trace - 1 in held_out, in_several_files)
        for mismatch in mismatches(machine, traces)
    )
    return tuple(sorted(suspects, key=lambda suspect: suspect.held_out))


def _question(asked: Symbols, tables: list[TransitionTable], traces: Traces) -> NextQuestion:
    """`tables` has the learned machine, and then its rivals."""
    distinct = {table.key: table for table in tables}
    answers = dict.fromkeys(table.answer(asked, traces) for table in islice(distinct.values(), _MOST_SHOWN))
    return NextQuestion(asked, min(len(rival.targets) for rival in tables[1:]), list(answers))


def _beats(one: Candidate, other: Candidate) -> bool:
    """No larger and no more often wrong, and better in one of the two."""
    ours, theirs = (len(one.machine.states), one.errors), (len(other.machine.states), other.errors)
    return ours != theirs and ours[0] <= theirs[0] and ours[1] <= theirs[1]
