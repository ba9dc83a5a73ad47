"""A teacher: all that a learner may know of a hidden target."""

import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, MEALY, MOORE, REJECT, Answer, MachineKind, Symbols
from engines.fsm.model.machine import Machine

NO_ANSWER = "∅"  # to a learner, that the target is undefined somewhere is one more output

_SEQUENCES = (str, list, tuple, np.ndarray)
_PER_QUESTION, _PER_SYMBOL = 500, 250  # bytes, with what the learner keeps of each test
_CHECK_EVERY = 1000  # questions


class Teacher:
    """Says what the target gives for an input. It counts what it is asked, and is never asked the same thing twice."""

    def __init__(self, kind: MachineKind, inputs: Symbols, target: Callable[[Symbols], Answer]) -> None:
        kind.require_asking()
        if not 0 < len(inputs) <= limits.ALPHABET:
            raise InputError(f"The target has {len(inputs):,} input symbols. It needs from 1 to {limits.ALPHABET}.")
        self.kind, self.inputs, self._target = kind, inputs, target
        self.answers: dict[Symbols, Symbols] = {}  # to the questions that reached the target
        # A Mealy machine's answer holds those to its beginnings. They make a tree, whose root is node 0.
        self._tree: dict[tuple[int, str], tuple[int, str]] = {}  # (node, input) → (next node, output)
        self.symbols = 0

    def ask(self, question: Symbols) -> Symbols:
        """The target's answer, in the form of `Machine.answer`."""
        if known := self.answers.get(question) or self._implied(question):
            return known
        answer = tuple(NO_ANSWER if output is None else output for output in self._target(question))
        if not self.kind.outputs_on_states:
            self._note_beginnings(question, answer)
        self.answers[question] = answer
        self.symbols += len(question)
        if len(self.answers) % _CHECK_EVERY == 0:
            needed = _PER_QUESTION * len(self.answers) + _PER_SYMBOL * self.symbols
            limits.check_memory(needed, "the number of tests or of states")
        return answer

    def _implied(self, question: Symbols) -> Symbols | None:
        node, outputs = 0, []
        for symbol in question:
            if (node, symbol) not in self._tree:
                return None
            node, output = self._tree[node, symbol]
            outputs.append(output)
        return tuple(outputs)

    def _note_beginnings(self, question: Symbols, answer: Symbols) -> None:
        if len(answer) != len(question):
            raise InputError(
                f"The target gave {len(answer)} outputs for the {len(question)} inputs {list(question)}. "
                "It must give one for each."
            )
        node = 0
        for length, (symbol, output) in enumerate(zip(question, answer, strict=True), start=1):
            node, earlier = self._tree.setdefault((node, symbol), (len(self._tree) + 1, output))
            if earlier != output:
                raise InputError(
                    f"The target answered {list(question[:length])} in two ways. It must start afresh for each "
                    "question, and an output may depend only on the inputs so far."
                )


def teacher_of(machine: Machine) -> Teacher:
    """It tells the machine's kind, its input symbols and its answers, and nothing else."""
    return Teacher(machine.kind, machine.inputs, machine.answer)


def teacher_calling(function: Callable[..., object], inputs: str | Sequence[str]) -> Teacher:
    """The function gets a string if `inputs` is one, and otherwise a tuple of symbols.

    Its first answers tell the kind. Truth values or regex matches make an acceptor, an output for each input makes
    a Mealy machine, and anything else is a Moore machine's output.
    """
    originals = {str(symbol): symbol for symbol in inputs}
    alphabet = tuple(sorted(originals))

    @cache
    def call(question: Symbols) -> object:
        return function("".join(question) if isinstance(inputs, str) else tuple(originals[x] for x in question))

    def target(question: Symbols) -> Answer:
        result = call(question)
        if kind.accepts:
            return (ACCEPT if result else REJECT,)
        outputs = result if not kind.outputs_on_states and isinstance(result, _SEQUENCES) else [result]
        return tuple(None if output is None else str(output) for output in outputs)

    probes = [alphabet[:1] * length for length in (1, 2, 3) if alphabet]
    kind = _kind_of([call(probe) for probe in probes])
    teacher = Teacher(kind, alphabet, target)
    for probe in probes:
        teacher.ask(probe)  # so that they are counted
    return teacher


def _kind_of(results: Sequence[object]) -> MachineKind:
    """From the results for inputs of one, two and three symbols."""
    if all(result is None or isinstance(result, bool | np.bool_ | re.Match) for result in results):
        return ACCEPTOR
    lengths = [len(result) if isinstance(result, _SEQUENCES) else None for result in results]
    return MEALY if lengths == [1, 2, 3] else MOORE
