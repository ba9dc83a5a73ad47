"""A teacher: all that a learner may know of a hidden target."""

import random
import re
from collections.abc import Callable, Sequence

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, MEALY, MOORE, REJECT, Answer, MachineKind, Symbols
from engines.fsm.model.machine import Machine
from engines.wording import shortened

NO_ANSWER = "∅"  # to a learner, that the target is undefined somewhere is one more output

_SEQUENCES = (str, list, tuple, np.ndarray)
_PER_QUESTION, _PER_SYMBOL = 500, 300  # bytes, with the learner's tree of answers
_CHECK_EVERY = 1000  # questions


class Teacher:
    """Says what the target gives for an input, and counts what it is asked.

    One that is given the target as a `machine` can also say where a guess is wrong.
    """

    def __init__(
        self, kind: MachineKind, inputs: Symbols, target: Callable[[Symbols], Answer], machine: Machine | None = None
    ) -> None:
        kind.require_asking()
        if not 0 < len(inputs) <= limits.ALPHABET:
            raise InputError(f"The target has {len(inputs):,} input symbols. It needs from 1 to {limits.ALPHABET}.")
        self.kind, self.inputs, self._target, self._machine = kind, inputs, target, machine
        self.answers: dict[Symbols, Symbols] = {}  # the first to each question
        self.symbols = 0  # of all questions, the repeated ones too
        self._symbols_kept = 0
        self._outputs = dict.fromkeys(machine.outputs if machine else kind.alphabet(()))  # as far as they are known
        self._noise, self._chance = 0.0, random.Random(0)

    def make_mistakes(self, noise: float, seed: int) -> None:
        """From now on, swap that share of the outputs for others, afresh each time."""
        self._noise, self._chance = noise, random.Random(f"noise {seed}")

    def ask(self, question: Symbols) -> Symbols:
        """The target's answer, in the form of `Machine.answer`."""
        answer = tuple(NO_ANSWER if output is None else output for output in self._target(question))
        if not self.kind.outputs_on_states and len(answer) != len(question):
            raise InputError(
                f"The target gave {len(answer)} outputs for the {len(question)} inputs {list(question)}. "
                "It must give one for each."
            )
        if self._noise:
            self._outputs |= dict.fromkeys(answer)
            answer = tuple(map(self._perhaps_wrong, answer))
        self.symbols += len(question)
        if question not in self.answers:
            self.answers[question] = answer
            self._symbols_kept += len(question)
            if len(self.answers) % _CHECK_EVERY == 0:
                needed = _PER_QUESTION * len(self.answers) + _PER_SYMBOL * self._symbols_kept
                limits.check_memory(needed, "the number of tests or of states")
        return answer

    def _perhaps_wrong(self, output: str) -> str:
        if self._chance.random() >= self._noise:
            return output
        return self._chance.choice([other for other in self._outputs if other != output] or [output])

    def counterexample(self, guess: Machine) -> Symbols | None:
        """A shortest input that the guess gets wrong, or None if it is right. Noise does not touch this."""
        if self._machine is None:
            raise InputError(
                "A function cannot give counterexamples, since it can only be asked. "
                "Leave the teacher a black box, or give the target as a machine."
            )
        return shortest_difference(guess, self._machine)


def teacher_of(machine: Machine) -> Teacher:
    """It tells the machine's kind, its input symbols and its answers. It gives counterexamples only if asked."""
    return Teacher(machine.kind, machine.inputs, machine.answer, machine)


def teacher_calling(function: Callable[..., object], inputs: str | Sequence[str]) -> Teacher:
    """The function gets a string if `inputs` is one, and otherwise a tuple of symbols.

    Its first answers tell the kind. Truth values or regex matches make an acceptor, an output for each input makes
    a Mealy machine, and anything else is a Moore machine's output.
    """
    originals = {str(symbol): symbol for symbol in inputs}
    alphabet = tuple(sorted(originals))

    def call(question: Symbols) -> object:
        return function("".join(question) if isinstance(inputs, str) else tuple(originals[x] for x in question))

    def target(question: Symbols) -> Answer:
        result = probed.pop(question) if question in probed else call(question)
        if kind.accepts:
            if result and gave_only_none and not _is_truth_value(result):
                raise InputError(
                    f"The function gave None at first, and then {shortened(repr(result), 40)}. "
                    "To learn what it accepts, return True or False. "
                    "To learn its labels, return a label such as 'other' in place of None."
                )
            return (ACCEPT if result else REJECT,)
        outputs = result if not kind.outputs_on_states and isinstance(result, _SEQUENCES) else [result]
        return tuple(None if output is None else str(output) for output in outputs)

    probes = [alphabet[:1] * length for length in (1, 2, 3) if alphabet]
    probed = {probe: call(probe) for probe in probes}
    kind = _kind_of(list(probed.values()))
    gave_only_none = all(result is None for result in probed.values())  # as a failed match does, or a missing label
    teacher = Teacher(kind, alphabet, target)
    for probe in probes:
        teacher.ask(probe)  # so that they are counted
    return teacher


def _is_truth_value(result: object) -> bool:
    return result is None or isinstance(result, bool | np.bool_ | re.Match)


def _kind_of(results: Sequence[object]) -> MachineKind:
    """From the results for inputs of one, two and three symbols."""
    if all(map(_is_truth_value, results)):
        return ACCEPTOR
    lengths = [len(result) if isinstance(result, _SEQUENCES) else None for result in results]
    return MEALY if lengths == [1, 2, 3] else MOORE
