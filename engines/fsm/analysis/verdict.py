"""What can honestly be said of a learned machine: how well it fits, how small it is, and what else would fit."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from engines.fsm import memory
from engines.fsm.analysis import rewriting
from engines.fsm.analysis.others import left_out, named_like
from engines.fsm.analysis.scoring import Mismatch, held_out_indices, mismatches, split
from engines.fsm.discrete.tape import Tape, TransitionTable, by_majority, encode, to_table, traversed
from engines.fsm.discrete.trade_off import choose
from engines.fsm.model.compare import in_words, shortest_difference
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.sketch import Sketch, parse_sketch
from engines.fsm.model.symbols import spelled
from engines.fsm.model.traces import STRING_BOXES, Place, Traces
from engines.fsm.snapshot import DOES_NOT_FIT, Candidate, FsmSnapshot
from engines.wording import counted

SUSPECT_COLUMNS = ("Where", "Position", "Input", "Recorded", "Machine")
_TOO_MANY = 0.2  # the share of wrong symbols past which a machine's rivals are not worth a word
ENOUGH_FORESEEN = 3  # answers in a row, each to the question on which the rivals disagree most
_MOST_SHOWN = 24  # machines whose answers to the question are kept


class SymbolScore(NamedTuple):
    wrong: int
    symbols: int

    @property
    def is_hopeless(self) -> bool:
        return self.wrong > _TOO_MANY * self.symbols


class Headline(NamedTuple):
    """Whether it worked. The mark is ✓ for yes, ✗ for no, ? for not known yet, and ! for a fit that may deceive."""

    mark: str
    words: str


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

    contradictions: int = 0  # training outputs that no machine can get right, since other examples say otherwise
    weighed: bool = False  # whether more states were set against mistakes in the data, and this machine won
    preferred: Candidate | None = None  # the machine that won, if that is another
    foreseen: int | None = None  # how many answers in a row the machine guessed, once a question has been answered

    @property
    def is_target(self) -> bool:
        return self.has_target and self.difference is None

    @property
    def is_hopeless(self) -> bool:
        return not self.has_target and any(score and score.is_hopeless for score in (self.training, self.held_out))

    @property
    def is_outdone(self) -> bool:
        """Whether a machine is known that gets more right, and is no larger or else is worth its size."""
        others = (self.better, None if self.other_reading else self.preferred)
        return any(other and other.errors < self.training.wrong for other in others)

    @property
    def blames_the_data(self) -> bool:
        """Whether there is reason to take its wrong outputs for mistakes in the examples."""
        return self.is_target or self.weighed or self.training.wrong <= self.contradictions

    @property
    def may_have_memorised(self) -> bool:
        """Whether it fits all that can be fitted, with nothing to show that its states are worth having."""
        if self.is_target or self.weighed or self.start or self.training.wrong > self.contradictions:
            return False
        return self.preferred is not None or not self.proved_smallest

    @property
    def has_rival_as_small(self) -> bool:
        return self.question is not None and self.question.rival_states <= len(self.machine.states)

    @property
    def headline(self) -> Headline:
        """The gravest thing that is known decides. A known target has the last word."""
        if self.is_target:
            return Headline("✓", "It worked: this is exactly the true rule.")
        if self.difference is not None:
            return Headline("✗", f"It missed the true rule: the two differ on {in_words(self.difference)}.")
        if self.on_one_output:
            return Headline("?", "The examples decide nothing.")
        if self.is_hopeless or self.is_outdone:
            return Headline("✗", "It did not work.")
        if self.better:
            return Headline("?", "It fits, but with more states than it needs.")
        if self.other_reading:
            return Headline("?", "It may have worked.")
        if self.may_have_memorised:
            return Headline("!", "It fits, but may only have memorised the examples.")
        if not self.blames_the_data:
            return Headline("?", "It nearly fits.")
        if self.has_rival_as_small:
            return Headline("?", "It fits, but the examples leave the rule open.")
        return Headline("✓", "It worked.")

    @property
    def asked(self) -> NextQuestion | None:
        """The question, if an answer would help."""
        return None if self.is_target or self.is_hopeless or self.on_one_output else self.question

    @property
    def line(self) -> str:
        """The whole verdict: whether it worked, why that is said, and what to do next."""
        before, after = self.machine.kind.question
        question = f"{before}{in_words(self.asked.input)}{after}" if self.asked else ""
        return " ".join(filter(None, (self.headline.words, self.reasons, self.on_asking, question)))

    @property
    def reasons(self) -> str:
        if self.on_one_output:
            doubts = [self.on_one_output]
        elif self.is_hopeless:
            doubts = [self.on_better or "Too many are wrong for slips. More examples or another recipe may help."]
        else:
            doubts = [self.on_better or self.on_mistakes, self.on_rare_rules, self.on_memorising]
        return " ".join(filter(None, (self.on_fit, *doubts, self.on_held_out)))

    @property
    def on_fit(self) -> str:
        wrong, symbols = self.training
        right = f"{symbols - wrong:,} of" if wrong or symbols == 1 else "all"
        size = counted(len(self.machine.states), "state")
        smallest = ", and no smaller one does" if self.proved_smallest and not self.on_one_output else ""
        return f"A machine with {size} gets {right} {counted(symbols, self.machine.kind.unit)} right{smallest}."

    @property
    def on_held_out(self) -> str:
        if not self.held_out:
            return ""
        wrong, symbols = self.held_out
        right = symbols - wrong
        return f"Of {symbols:,} more, held out of training, it gets {right:,} right ({right / symbols:.1%})."

    @property
    def on_better(self) -> str:
        other = self.better or (self.preferred if self.is_outdone else None)
        if not other:
            return ""
        dropped = left_out(self.start, other.machine) if self.start else ""
        price = f" That one drops {dropped} of your drawing." if dropped else ""
        return f"One with {describe(other)} exists.{price}"

    @property
    def on_one_output(self) -> str:
        """Such examples cannot tell any two states apart, so the smallest machine for them says nothing."""
        if self.only_output is None or self.is_target:
            return ""
        return self.machine.kind.one_output_warning(self.only_output)

    @property
    def on_mistakes(self) -> str:
        wrong = self.training.wrong
        if self.other_reading and not self.is_target:
            return f"The data cannot tell whether it has mistakes: {describe(self.other_reading)} would explain it too."
        if not wrong or self.difference is not None:
            return ""
        if not self.blames_the_data:
            return "The rest is either wrong in the data, or a part of the rule that this run missed."
        rest = "The other one looks like a mistake" if wrong == 1 else f"The other {wrong:,} look like mistakes"
        return f"{rest} in the data."

    @property
    def on_rare_rules(self) -> str:
        """For whoever knows that their data is clean, and has been given a machine that does not fit it all."""
        if self.better or self.is_target or not self.other_reading or self.other_reading.errors >= self.training.wrong:
            return ""
        return "If your data is right, this machine leaves out a rule that shows too seldom. Add examples of it."

    @property
    def on_memorising(self) -> str:
        if self.better or self.other_reading or not self.may_have_memorised:
            return ""
        if self.preferred:
            return f"One with {describe(self.preferred)} explains them more simply."
        return "This recipe believes every example, and each mistake among them costs it extra states."

    @property
    def on_asking(self) -> str:
        """What leads up to the question, and whether one may stop."""
        if not self.asked:
            return "" if self.is_target or self.is_hopeless or self.on_one_output else self.on_no_rival
        if self.headline.mark == "✗":
            return f"{self.on_answers}Another example may help:"
        if self.has_rival_as_small:
            return f"{self.on_answers}Other machines this small fit as well. To tell them apart:"
        if (self.foreseen or 0) >= ENOUGH_FORESEEN:
            return f"You can stop here. {self.on_answers}The only others found to fit are larger. To go on anyway:"
        enough = f"{ENOUGH_FORESEEN} right guesses in a row are enough"
        return f"{self.on_answers}To check that it is the rule you meant ({enough}):"

    @property
    def on_answers(self) -> str:
        if self.foreseen is None:
            return ""
        if self.foreseen == 0:
            return "Your last answer taught it something. "
        return f"It guessed your last {'answer' if self.foreseen == 1 else f'{self.foreseen} answers'}. "

    @property
    def on_no_rival(self) -> str:
        if self.ruled_out == self.wanted_ruled_out:
            return f"Nothing is left to ask: no other machine with up to {self.ruled_out} states fits as well."
        sizes = f"{self.ruled_out + 1} or more" if self.ruled_out else "any number of"
        return f"Nothing is left to ask: no other machine was found, though one with {sizes} states is not ruled out."


@dataclass(frozen=True)
class RewritingVerdict(Verdict):
    """On a transducer. No search proves it smallest, and its defaults fill in what the examples leave open."""

    has_equal: bool = False  # whether another machine with as short a description fits as well, and differs
    is_a_rule: bool = True  # whether it says more than a list of the examples would

    @property
    def may_have_memorised(self) -> bool:
        return not (self.is_target or self.is_a_rule or self.training.wrong > self.contradictions)

    @property
    def has_rival_as_small(self) -> bool:
        return self.has_equal

    @property
    def on_memorising(self) -> str:
        return "It is hardly simpler than a list of the examples, so add more." if self.may_have_memorised else ""

    @property
    def on_rare_rules(self) -> str:
        """A rare part of the rule looks just like a mistake, until it has enough examples to pay for its arrows."""
        may_be_rare = not self.on_better and self.training.wrong > self.contradictions and not self.has_target
        return "Where the data is right, add more examples like that." if may_be_rare else ""

    @property
    def on_no_rival(self) -> str:
        return "Nothing is left to ask: the examples take all arrows two in a row, and no other machine was found."


def guess_at(machine: Machine, question: NextQuestion) -> Symbols | None:
    """The machine's own answer, unless a part of it is undefined."""
    answer = machine.answer(question.input)
    known = tuple(output for output in answer if output is not None)
    return known if known == answer else None


def on_target(difference: Symbols | None) -> str:
    """`difference` is a shortest input on which a machine and its target differ."""
    return "Exactly the target." if difference is None else f"Not the target: they differ on {in_words(difference)}."


def only_output(traces: Traces) -> str | None:
    """The output of all the examples, if they have just one."""
    outputs = {output for pair in traces.pairs for output in traces.kind.units(pair.output)} - {None}
    if traces.kind.rewrites and len(traces) == 1:  # a single pair is too few in any case
        return None
    return outputs.pop() if len(outputs) == 1 else None


def describe(candidate: Candidate) -> str:
    noun = f"wrong {candidate.machine.kind.unit}"
    wrong = counted(candidate.errors, noun) if candidate.errors else f"no {noun}"
    return f"{counted(len(candidate.machine.states), 'state')} and {wrong}"


def judge(snapshot: FsmSnapshot, traces: Traces, target: Machine | None = None) -> Verdict:
    """The verdict on the snapshot's machine.

    `traces` is all the data, the held-out part included, and `target` the machine that made it, if that is known.
    """
    if traces.kind.rewrites:
        return _judge_rewriting(snapshot, traces, target)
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

    consistent = by_majority(tape)
    contradictions = int((consistent.y != tape.y).sum())
    smallest, known = smallest_machine(consistent, size), list(snapshot.candidates)
    if smallest.table:
        fitted, _ = traversed(smallest.table.targets, smallest.table.outputs, 0, tape)
        found = fitted.machine(training)
        known.append(Candidate(named_like(found, machine) if start else found, fitted.errors))
    better = [other for other in known if _beats(other, Candidate(machine, table.errors))]

    winner = _winner(snapshot, training, tape, contradictions)
    has_won = winner is not None and len(winner.machine.states) == size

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
        contradictions=contradictions,
        weighed=has_won and size < snapshot.config.states,
        preferred=None if has_won else winner,
    )


def _judge_rewriting(snapshot: FsmSnapshot, traces: Traces, target: Machine | None) -> Verdict:
    from engines.fsm.rewriting.evidence import holds_a_rule  # loads Numba

    machine, size = snapshot.machine, len(snapshot.machine.states)
    training, held_out = split(traces, snapshot.config.validation)
    memory.claim_for_verdict(traces, size)
    suspects = _suspects(machine, traces, held_out_indices(traces, snapshot.config.validation))
    wrong = sum(not suspect.held_out for suspect in suspects)
    commonest = {pair.input: count for pair, count in reversed(Counter(training.pairs).most_common())}

    winner = _chosen(snapshot)
    has_won = winner is not None and len(winner.machine.states) == size
    is_a_rule = holds_a_rule(machine, (other.machine for other in snapshot.candidates), training)
    # Wrong pairs may be the search's own fault, unless a restart got as far by itself.
    was_reached = any(DOES_NOT_FIT != states <= size for states, _ in snapshot.tally.histogram)
    rivals = rewriting.rivals_of(snapshot, training)
    asked = rivals[0][0] if rivals else rewriting.untried_input(machine, training)
    answers = rewriting.answers_to(asked, machine, [other for _, other in rivals]) if asked else []
    return RewritingVerdict(
        machine=machine,
        training=SymbolScore(wrong, training.answered),
        held_out=SymbolScore(len(suspects) - wrong, held_out.answered) if held_out else None,
        suspects=suspects,
        proved_smallest=not wrong and size == 1,
        better=None,
        other_reading=snapshot.other_reading,
        question=NextQuestion(asked, size, answers) if asked else None,
        difference=shortest_difference(machine, target, target.inputs) if target else None,
        has_target=target is not None,
        ruled_out=0,
        wanted_ruled_out=size,
        only_output=only_output(training),
        contradictions=len(training) - sum(commonest.values()),
        weighed=has_won and size < snapshot.config.states and is_a_rule and was_reached,
        preferred=None if has_won else winner,
        has_equal=bool(rivals),
        is_a_rule=is_a_rule,
    )


def _winner(snapshot: FsmSnapshot, training: Traces, tape: Tape, contradictions: int) -> Candidate | None:
    """The candidate whose states are best worth their mistakes, if the recipe compared sizes.

    It is the recipe's own choice, unless that was told to believe every example. The snapshot may be showing another.
    """
    from engines.fsm.discrete.repair import Repair, with_reset  # loads Numba

    if snapshot.candidates and snapshot.config.mistakes == "none":
        fit = Repair(tape, snapshot.config.states).fit
        fits = {fit(with_reset(to_table(each.machine, training, tape).targets)): each for each in snapshot.candidates}
        return fits[choose(list(fits), tape, contradictions, "unknown").chosen]
    return _chosen(snapshot)


def _chosen(snapshot: FsmSnapshot) -> Candidate | None:
    """The recipe's own choice, if it compared sizes."""
    sizes = [len(found.machine.states) for found in snapshot.tally.smallest]
    return next((each for each in snapshot.candidates if len(each.machine.states) in sizes), None)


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
