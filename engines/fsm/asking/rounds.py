"""Learning by asking, in rounds: learn from the answers so far, then look for an input that the guess gets wrong."""

import random
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice, product, starmap
from typing import NamedTuple

from engines import limits
from engines.fsm.analysis.verdict import judge
from engines.fsm.asking.conformance import Tests
from engines.fsm.asking.teacher import NO_ANSWER, Teacher
from engines.fsm.config import FsmConfig
from engines.fsm.learn import train
from engines.fsm.model.compare import in_words, shortest_difference, ways_in
from engines.fsm.model.kinds import Answer, Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.settings import Config, seed_setting, setting
from engines.stream import Frame, Progress, Stream
from engines.wording import counted

_STEPS, _RESTARTS = 100, 8  # of descent in one round: repair does the rest, and a bad round is followed by another
_SMALL_GUESS = 50  # transitions
_MOST_SHOWN = 12
_BATCH = 25  # tests that are asked together

# Why a question is asked.
EARLIER = "asked before"
DOUBT = "other machines fit too"
TRANSITION = "checks an arrow"
HIDDEN_STATE = "seeks a missed state"


@dataclass(frozen=True, kw_only=True)
class QueryConfig(Config):
    """How long the learner goes on asking."""

    tests: int = setting(
        2000,
        "Tests to pass",
        "How many questions in a row a guess must get right before the learner stops. A large guess gets more.",
        0,
        100_000,
    )
    rounds: int = setting(60, "Most rounds", "The learner gives up after this many guesses.", 1, 1000, advanced=True)
    states: int = setting(64, "Most states", "The learner gives up on a target that needs more.", 1, 128, advanced=True)
    seed: int = seed_setting()

    def tests_for(self, guess: Machine) -> int:
        """A large guess has more places to hide a state, so its tests grow with its transitions."""
        return self.tests * max(len(guess.transitions), _SMALL_GUESS) // _SMALL_GUESS


class Exchange(NamedTuple):
    """A question, why it was asked, and the two answers to it."""

    input: Symbols
    reason: str
    guessed: Answer
    answered: Symbols

    @property
    def is_surprise(self) -> bool:
        """Whether the guess got it wrong."""
        return self.guessed != self.answered


@dataclass(frozen=True, eq=False, kw_only=True)
class Round(Frame):
    """A guess, and what came of testing it. The counts are of all rounds so far."""

    machine: Machine
    exchanges: tuple[Exchange, ...]  # a few of this round's, surprises first
    tested: int  # in this round
    surprises: int
    questions: int
    symbols: int
    curve: tuple[tuple[int, int], ...]  # for each round: symbols asked before it, and the states of its guess

    @property
    def passed(self) -> bool:
        """Whether the guess got every test right."""
        return not self.surprises

    @property
    def line(self) -> str:
        """The round in words."""
        size = counted(len(self.machine.states), "state")
        asked = f"{counted(self.questions, 'question')} of {counted(self.symbols, 'symbol')} in all"
        if self.passed:
            return f"Guess {self.step} has {size} and passed {counted(self.tested, 'test')}, after {asked}."
        ending = "The learner gives up here: allow more rounds or states. The target may be no finite machine."
        wrong = f"Guess {self.step} has {size} and got {counted(self.surprises, 'answer')} wrong, after {asked}."
        return f"{wrong} {ending}" if self.done else wrong

    def verdict(self, target: Machine) -> str:
        """`line`, and whether the guess is the target. Only an onlooker can say that: the learner never sees it."""
        return _beside_target(self.line, self.machine, target, " More tests may find that." if self.passed else "")


@dataclass(frozen=True, kw_only=True)
class Guessed(Progress):
    """A new guess, whose tests begin now. They can take long, so whoever stops the learner may want it."""

    step: int
    machine: Machine

    def verdict(self, target: Machine) -> str:
        """As `Round.verdict`."""
        size = counted(len(self.machine.states), "state")
        return _beside_target(f"Guess {self.step} has {size}, and its tests are not finished.", self.machine, target)


def _beside_target(line: str, guess: Machine, target: Machine, hint: str = "") -> str:
    wrong_on = shortest_difference(guess, target)
    return f"Exactly right. {line}" if wrong_on is None else f"{line} It is wrong on {in_words(wrong_on)}.{hint}"


def learn_by_asking(teacher: Teacher, config: QueryConfig, threads: int = 0) -> Stream[Round]:
    """A frame for each guess, until one passes all its tests."""
    chance = random.Random(config.seed)
    for question in _first_questions(teacher):
        teacher.ask(question)
    curve: list[tuple[int, int]] = []
    for number in count(1):
        traces = Traces(tuple(starmap(Trace, teacher.answers.items())), kind=teacher.kind)
        snapshot = yield from learn_guess(traces, config, number, threads)
        curve.append((teacher.symbols, len(snapshot.machine.states)))
        guess = _where_defined(snapshot.machine)
        yield Guessed(f"Testing guess {number}", step=number, machine=guess)
        exchanges = yield from _examine(snapshot, traces, teacher, config.tests_for(snapshot.machine), chance)

        surprises = [each for each in exchanges if each.is_surprise]
        agreed = [each for each in exchanges if not each.is_surprise]
        is_full = len(snapshot.machine.states) >= config.states or teacher.symbols > limits.TRACE_SYMBOLS
        is_last = not surprises or number == config.rounds or is_full
        yield Round(
            step=number,
            fraction=1.0 if is_last else number / (number + 4),
            caption=f"guess {number}",
            machine=guess,
            exchanges=tuple((surprises + agreed)[:_MOST_SHOWN]),
            tested=len(exchanges),
            surprises=len(surprises),
            questions=len(teacher.answers),
            symbols=teacher.symbols,
            curve=tuple(curve),
        )
        if is_last:
            return


def _first_questions(teacher: Teacher) -> list[Symbols]:
    """Each symbol alone, and the empty string where that has an answer."""
    singles: list[Symbols] = list(product(teacher.inputs))
    return [(), *singles] if teacher.kind.outputs_on_states else singles


def learn_guess(
    traces: Traces, config: QueryConfig, number: int, threads: int
) -> Generator[Progress, None, FsmSnapshot]:
    """A teacher makes no mistakes. Each round starts from other noise, so that bad luck does not repeat."""
    settings = FsmConfig(
        mistakes="none",
        states=config.states,
        steps=_STEPS,
        restarts=_RESTARTS,
        seed=random.Random(f"{config.seed} {number}").getrandbits(31),
    )
    for item in train(traces, settings, threads=threads):
        if isinstance(item, FsmSnapshot):
            snapshot = item
        yield Progress(f"Making guess {number} from {counted(len(traces), 'answer')}")
    return snapshot


def _examine(
    snapshot: FsmSnapshot, traces: Traces, teacher: Teacher, tests: int, chance: random.Random
) -> Generator[Progress, None, list[Exchange]]:
    """Ask ever dearer kinds of question, and stop after the first kind that brings a surprise."""
    guess = snapshot.machine

    def asked(questions: Iterable[Symbols], reason: str) -> Iterator[Exchange]:
        for question in questions:
            if question or teacher.kind.outputs_on_states:
                yield Exchange(question, reason, guess.answer(question), teacher.ask(question))

    if snapshot.errors:
        return [each for each in asked(list(teacher.answers), EARLIER) if each.is_surprise]
    doubt, suite = judge(snapshot, traces).question, Tests(guess, teacher.inputs, chance)
    of_transitions = dict.fromkeys(suite.of_transitions())  # two transitions may call for the same test
    exchanges = [*asked([doubt.input] if doubt else [], DOUBT), *asked(of_transitions, TRANSITION)]
    deeper, batch = islice(suite.for_hidden_states(), tests), list(exchanges)
    while batch and not any(each.is_surprise for each in batch):
        yield Progress(f"Testing the guess: {len(exchanges):,} right so far")
        batch = list(asked(islice(deeper, _BATCH), HIDDEN_STATE))
        exchanges += batch
    return exchanges


def _where_defined(guess: Machine) -> Machine:
    """Without what stands for the target's undefined transitions, and without counts, which say little here."""
    if not guess.kind.outputs_on_states:
        silent = {state for state, out in guess.leaving.items() if {edge.output for edge in out} == {NO_ANSWER}}
        edges = [edge for edge in guess.transitions if edge.output != NO_ANSWER or edge.target not in silent]
    else:
        silent = {state for state, output in guess.output_of.items() if output == NO_ANSWER}
        silent -= {edge.source for edge in guess.transitions if edge.target != edge.source}
        edges = [edge for edge in guess.transitions if edge.target not in silent]
    edges = [edge._replace(output=_known(edge.output)) for edge in edges]
    reached = ways_in(replace(guess, transitions=tuple(edges)))
    return Machine(
        tuple(state for state in guess.states if state in reached),
        tuple(edge for edge in edges if edge.source in reached),
        kind=guess.kind,
        state_outputs=tuple(_known(output) for state, output in guess.output_of.items() if state in reached),
    )


def _known(output: str | None) -> str | None:
    return None if output == NO_ANSWER else output
