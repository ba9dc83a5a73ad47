"""Learning by asking, in rounds: make a guess from the answers so far, then look for an input that it gets wrong."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from itertools import compress, count, islice
from typing import NamedTuple, cast

from engines import limits
from engines.errors import InputError
from engines.fsm.asking.conformance import Tests
from engines.fsm.asking.learner import Guesser, Proof
from engines.fsm.asking.teacher import NO_ANSWER, Teacher
from engines.fsm.asking.tree import AnswerTree, Retracted, Witness
from engines.fsm.model.compare import in_words, shortest_difference
from engines.fsm.model.kinds import Answer, Symbols
from engines.fsm.model.machine import Machine, Transition, state_name
from engines.settings import Config, seed_setting, setting
from engines.stream import Frame, Progress, Stream
from engines.wording import counted

_SMALL_GUESS, _LARGE_GUESS = 50, 400  # transitions, between which the number of tests grows
_USUAL_TESTS = 5000
_MOST_SHOWN = 12
_TESTS_A_NOTE = 25

# The two kinds of teacher.
BLACK_BOX = "black-box"
COUNTEREXAMPLES = "counterexamples"

# Why a question is asked.
EARLIER = "asked before"
ARROW = "finds where an arrow leads"
HIDDEN_STATE = "seeks a missed state"
COUNTEREXAMPLE = "the teacher's counterexample"


@dataclass(frozen=True, kw_only=True)
class QueryConfig(Config):
    """What the teacher does, and how long the learner goes on asking."""

    teacher: str = setting(
        BLACK_BOX,
        "The teacher",
        "A counterexample is an input that the guess gets wrong; without one, the learner must find its own mistakes. "
        "A black box only answers questions.",
        choices=(COUNTEREXAMPLES, BLACK_BOX),
    )
    noise: float = setting(
        0.0,
        "Noise",
        "The share of its outputs that the teacher gets wrong: 0.02 is 2%. They are drawn afresh each time, and the "
        "learner is not told.",
        0,
        0.3,
    )
    tests: int = setting(
        _USUAL_TESTS,
        "Tests to pass",
        "How many questions in a row a guess must get right before the learner stops. A large guess gets more. "
        "A teacher that gives counterexamples needs none.",
        0,
        100_000,
    )
    rounds: int = setting(200, "Most rounds", "The learner gives up after this many guesses.", 1, 1000, advanced=True)
    states: int = setting(
        200, "Most states", "The learner gives up on a target that needs more.", 1, limits.MACHINE_STATES, advanced=True
    )
    seed: int = seed_setting()

    @property
    def most_symbols(self) -> int:
        """After which the learner gives up. Most are spent on tests, so with more tests it may ask more."""
        return limits.TRACE_SYMBOLS * max(self.tests, _USUAL_TESTS) // _USUAL_TESTS

    def tests_for(self, guess: Machine) -> int:
        """A large guess has more places to hide a state, so its tests grow with its transitions."""
        return self.tests * min(max(len(guess.transitions), _SMALL_GUESS), _LARGE_GUESS) // _SMALL_GUESS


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
    exchanges: tuple[Exchange, ...]  # a few of this round's: the surprise, and then the shortest
    tested: int  # in this round
    surprises: int  # 0 or 1, since a round ends at the first
    questions: int
    symbols: int
    curve: tuple[tuple[int, int], ...]  # for each round: symbols asked before it, and the states of its guess
    teacher: str = BLACK_BOX
    contradictions: int = 0  # outputs that went against earlier answers
    proofs: tuple[Proof, ...] = ()  # one for each state
    is_out_of_symbols: bool = False

    @property
    def passed(self) -> bool:
        """Whether the guess got every test right, or the teacher had no counterexample."""
        return not self.surprises

    @property
    def line(self) -> str:
        """The round in words."""
        size = counted(len(self.machine.states), "state")
        asked = f"{counted(self.questions, 'question')} of {counted(self.symbols, 'symbol')} in all"
        if self.teacher == COUNTEREXAMPLES:
            outcome = f"the teacher has {'no' if self.passed else 'a'} counterexample"
        elif self.passed:
            outcome = f"passed {counted(self.tested, 'test')} against a black box"
        else:
            outcome = "failed a test against a black box"
        sentences = [f"Guess {self.step} has {size} and {outcome}, after {asked}.", self.on_noise]
        if self.done and not self.passed:
            sentences.append(f"The learner gives up here: {self.remedy}. The target may be no finite machine.")
        elif self.passed and self.teacher == BLACK_BOX and len(self.machine.state_outputs) == 1:
            sentences.append("Every answer was the same: inputs that give another may be too rare to hit by chance.")
        return " ".join(filter(None, sentences))

    @property
    def on_noise(self) -> str:
        """Empty if the learner has caught the teacher in no mistake."""
        if not self.contradictions:
            return ""
        return f"The teacher contradicted itself {counted(self.contradictions, 'time')}, so the learner asked again."

    @property
    def remedy(self) -> str:
        """What to do about a last guess that did not pass."""
        return (
            "allow it more symbols by giving it more tests" if self.is_out_of_symbols else "allow more rounds or states"
        )

    def witness(self, one: int, other: int) -> Witness:
        """What keeps the states with these numbers apart. Its outputs are in their order."""
        ending, (later, earlier) = self.proofs[max(one, other)].witnesses[min(one, other)]
        return Witness(ending, (later, earlier) if one > other else (earlier, later))

    def why_apart(self, state: str, other: str) -> dict[Symbols, str]:
        """The two questions of their `witness`, each with its last output."""
        states = self.machine.states
        if state == other or not {state, other} <= set(states):
            raise InputError(f"Name two different states of the guess, which has {', '.join(states)}.")
        pair = states.index(state), states.index(other)
        ending, outputs = self.witness(*pair)
        return {self.proofs[at].way_in + ending: output for at, output in zip(pair, outputs, strict=True)}

    def verdict(self, target: Machine) -> str:
        """`line`, and whether the guess is the target. Only an onlooker can say that: the learner never sees it."""
        hint = " To find that, add --teacher counterexamples, or try more --tests." if self.passed else ""
        return _beside_target(self.line, self.machine, target, hint)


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


class _Finding(NamedTuple):
    """What came of checking a guess."""

    mistake: Exchange | None
    agreed: list[Exchange]  # a few
    tested: int = 0


def learn_by_asking(teacher: Teacher, config: QueryConfig) -> Stream[Round]:
    """A frame for each guess, until no mistake is found in one."""
    teacher.make_mistakes(config.noise, config.seed)
    tree = AnswerTree(teacher)
    learner = Guesser(tree, config.states, config.most_symbols)
    curve: list[tuple[int, int]] = []
    for number in count(1):
        asked_before = len(teacher.answers)
        while True:
            try:
                whole = yield from learner.guess()
                (guess, proofs), symbols = _where_defined(whole, learner.proofs), teacher.symbols
                yield Guessed(f"Testing guess {number}", step=number, machine=guess)
                if learner.is_full and (earlier := learner.mistake()) is not None:
                    found = _Finding(_exchange(tree, whole, earlier, EARLIER), [])
                elif config.teacher == COUNTEREXAMPLES:
                    found = _consult(tree, whole, guess, list(teacher.answers)[asked_before:])
                else:
                    found = yield from _test(tree, whole, islice(Tests(whole, config.seed), config.tests_for(whole)))
                is_last = not found.mistake or number == config.rounds or learner.is_full
                if is_last and (found.mistake or config.teacher == BLACK_BOX):
                    yield from learner.confirm()
                break
            except Retracted:  # the answers stay, so the states that were real come back with few questions
                learner = Guesser(tree, config.states, config.most_symbols)

        curve.append((symbols, len(guess.states)))
        mistakes = [found.mistake] if found.mistake else []
        agreed = sorted(found.agreed, key=lambda each: len(each.input))
        yield Round(
            step=number,
            fraction=1.0 if is_last else number / (number + 4),
            caption=f"guess {number}",
            machine=guess,
            exchanges=tuple((mistakes + agreed)[:_MOST_SHOWN]),
            tested=found.tested,
            surprises=len(mistakes),
            questions=len(teacher.answers),
            symbols=teacher.symbols,
            curve=tuple(curve),
            teacher=config.teacher,
            contradictions=tree.contradictions,
            proofs=proofs,
            is_out_of_symbols=learner.is_out_of_symbols,
        )
        if is_last:
            return


def _exchange(tree: AnswerTree, guess: Machine, question: Symbols, reason: str) -> Exchange:
    return Exchange(question, reason, guess.answer(question), tree.answer(question))


def _test(tree: AnswerTree, guess: Machine, tests: Iterable[Symbols]) -> Generator[Progress, None, _Finding]:
    """As far as the first test that the guess gets wrong."""
    agreed: dict[Symbols, Exchange] = {}
    tested = 0
    for tested, question in enumerate(tests, start=1):
        guessed = cast(Symbols, guess.answer(question))  # the guess is defined everywhere
        if (surprise := tree.surprise(question, guessed)) is not None:
            return _Finding(_exchange(tree, guess, surprise, HIDDEN_STATE), list(agreed.values()), tested)
        if len(agreed) < _MOST_SHOWN:
            agreed[question] = Exchange(question, HIDDEN_STATE, guessed, guessed)
        if tested % _TESTS_A_NOTE == 0:
            yield Progress(f"Testing the guess: {tested:,} right so far")
    return _Finding(None, list(agreed.values()), tested)


def _consult(tree: AnswerTree, whole: Machine, guess: Machine, asked: Iterable[Symbols]) -> _Finding:
    """Show the teacher the guess, which was made by asking those questions."""
    settled = (each for each in asked if all(node.output is not None for node in tree.answered_by(each)))
    agreed = [_exchange(tree, whole, question, ARROW) for question in islice(settled, _MOST_SHOWN)]
    if (wrong_on := tree.teacher.counterexample(guess)) is None:
        return _Finding(None, agreed)
    guessed = whole.answer(wrong_on)
    tree.insist(wrong_on, lambda: tree.answer(wrong_on) != guessed)  # an answer that agrees was a mistake
    return _Finding(_exchange(tree, whole, wrong_on, COUNTEREXAMPLE), agreed)


def _where_defined(guess: Machine, proofs: Iterable[Proof]) -> tuple[Machine, tuple[Proof, ...]]:
    """Without the state and the outputs that stand for the target's undefined transitions, and so for the proofs."""

    def outputs(state: str) -> set[str | None]:
        return {guess.output_of.get(state), *(edge.output for edge in guess.leaving[state])} - {None}

    def is_silent(state: str) -> bool:
        return outputs(state) == {NO_ANSWER} and all(edge.target == state for edge in guess.leaving[state])

    entered = {edge.target for edge in guess.transitions if edge.output not in (None, NO_ANSWER)}
    silent = set(filter(is_silent, guess.states))
    is_kept = [state not in silent or state in entered or state == guess.start for state in guess.states]
    names = {state: state_name(at) for at, state in enumerate(compress(guess.states, is_kept))}
    edges = (
        Transition(names[edge.source], edge.input, _known(edge.output), names[edge.target])
        for edge in guess.transitions
        if edge.target not in silent or _known(edge.output) is not None
    )
    state_outputs = tuple(map(_known, compress(guess.state_outputs, is_kept)))
    kept = (proof._replace(witnesses=tuple(compress(proof.witnesses, is_kept))) for proof in compress(proofs, is_kept))
    return Machine(tuple(names.values()), tuple(edges), kind=guess.kind, state_outputs=state_outputs), tuple(kept)


def _known(output: str | None) -> str | None:
    return None if output == NO_ANSWER else output
