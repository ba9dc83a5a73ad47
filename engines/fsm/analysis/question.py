"""The input most worth labelling next: the one whose answer says most about which machine is right."""

from collections import deque

import numpy as np
from jaxtyping import Float, Int

from engines.fsm.discrete.tape import Tape, TransitionTable

LONGEST = 16  # symbols, unless the machines differ on nothing so short
_BEAM = 256  # inputs that are compared at each length
_BITS_PER_CHARACTER = 0.02  # what a longer question must gain to be worth typing the answer
_OPEN, _UNKNOWN = -1, -2  # the output of an undefined transition, in a rival and in the learned machine


def best_question(
    table: TransitionTable, rivals: list[TransitionTable], tape: Tape, characters: float
) -> tuple[int, ...]:
    """Beam search for the input on which the answers have the highest entropy, less a small price for its length.

    `characters` is how many an output symbol has.
    """
    targets, outputs = _stacked(table, rivals, tape)
    labelled = tape.end >= 0
    machines = np.arange(len(targets))
    inputs = tape.inputs - 1 if labelled else tape.inputs  # the end of a string is no part of a question
    price = _BITS_PER_CHARACTER * (1 if labelled else characters)
    questions: list[tuple[int, ...]] = [()]
    # For each question and machine: the state that it ends in, and a number that stands for its answer so far.
    states = answers = np.zeros((1, len(machines)), np.int64)
    best, best_score = _shortest_open_question(table, rivals[0], tape), -np.inf
    for length in range(LONGEST + 1 if inputs else 1):
        bits = entropy(outputs[machines, states, tape.end] if labelled else answers)
        score = bits.max() - price * length
        if bits.max() > 0 and score > best_score:
            best, best_score = questions[bits.argmax()], score
        kept = _most_promising(states, bits)[: max(_BEAM // tape.inputs, 1)]
        questions = [(*questions[index], symbol) for index in kept for symbol in range(inputs)]
        written = _by_question(outputs[machines, states[kept], :inputs])
        answers = np.repeat(answers[kept], inputs, axis=0) * 1_000_003 + written  # a hash, so it may overflow
        states = _by_question(targets[machines, states[kept], :inputs])
    return best


def entropy(answers: Int[np.ndarray, "question machine"]) -> Float[np.ndarray, " question"]:
    """-Σ p log2 p for each question, where p is the share of the machines that give an answer."""
    questions, machines = answers.shape
    in_order, is_new = np.sort(answers), np.ones(answers.shape, bool)
    is_new[:, 1:] = in_order[:, 1:] != in_order[:, :-1]
    starts = np.flatnonzero(is_new)  # of each group of equal answers, with the rows laid end to end
    shares = np.diff(starts, append=answers.size) / machines
    return np.bincount(starts // machines, -shares * np.log2(shares), questions)


def _shortest_open_question(one: TransitionTable, other: TransitionTable, tape: Tape) -> tuple[int, ...]:
    """A shortest input that a machine and its rival answer differently, or that either cannot answer."""
    paths: dict[tuple[int, int], tuple[int, ...]] = {(0, 0): ()}
    queue = deque(paths)
    while True:
        left, right = pair = queue.popleft()
        for symbol in reversed(range(tape.inputs)):  # the end of a string first
            path = paths[pair] if symbol == tape.end else (*paths[pair], symbol)
            following = one.targets[left, symbol], other.targets[right, symbol]
            output, other_output = one.outputs[left, symbol], other.outputs[right, symbol]
            has_output = tape.end in (-1, symbol)
            if min(following) < 0 or (has_output and (output < 0 or output != other_output)):
                return path
            if following not in paths:
                paths[following] = path
                queue.append(following)


def _stacked(table: TransitionTable, rivals: list[TransitionTable], tape: Tape) -> tuple[np.ndarray, np.ndarray]:
    """Targets and outputs by machine, state and input, the learned machine first.

    An undefined transition gets a random target, so that a question goes on until it shows where that leads.
    An open output counts as an answer of its own, and an open label as a random one.
    """
    random, tables = np.random.default_rng(0), [table, *rivals]
    shape = (len(tables), max(len(each.targets) for each in tables), tape.inputs)
    targets, outputs = np.zeros(shape, np.int16), np.zeros(shape, np.int16)
    for index, each in enumerate(tables):
        size = len(each.targets)
        any_target = random.integers(size, size=each.targets.shape)
        any_label = random.integers(max(tape.outputs, 2), size=each.targets.shape)
        targets[index, :size] = np.where(each.targets < 0, any_target, each.targets)
        open_output = any_label if tape.end >= 0 else _OPEN if index else _UNKNOWN
        outputs[index, :size] = np.where(each.outputs < 0, open_output, each.outputs)
    return targets, outputs


def _by_question(values: Int[np.ndarray, "question machine input"]) -> Int[np.ndarray, "longer_question machine"]:
    return values.transpose(0, 2, 1).reshape(-1, values.shape[1])


def _most_promising(states: np.ndarray, bits: np.ndarray) -> list[int]:
    """The questions by falling entropy. Of those that leave all machines in the same states, only the best."""
    distinct: dict[bytes, int] = {}
    for index in np.argsort(-bits, kind="stable"):
        distinct.setdefault(states[index].tobytes(), index)
    return list(distinct.values())
