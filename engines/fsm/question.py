"""The input most worth labelling next: the one whose answer says most about which machine is right."""

from collections import deque

import numpy as np
from jaxtyping import Float, Int

from engines.fsm.tape import Table

LONGEST = 16  # symbols, unless the machines differ on nothing so short
_BEAM = 256  # inputs that are compared at each length
_BITS_PER_CHARACTER = 0.02  # what a longer question must gain to be worth typing the answer
_OPEN, _UNKNOWN = -1, -2  # the output of an undefined transition, in a rival and in the learned machine


def best_question(table: Table, rivals: list[Table], characters: float) -> tuple[int, ...]:
    """Beam search for the input on which the answers have the highest entropy, less a small price for its length.

    `characters` is how many an output symbol has.
    """
    targets, outputs = _stacked(table, rivals)
    machines, inputs = np.arange(len(targets)), targets.shape[2]
    questions: list[tuple[int, ...]] = [()]
    # For each question and machine: the state that it ends in, and a number that stands for its answer.
    states = answers = np.zeros((1, len(machines)), np.int64)
    best, best_score = shortest_difference(table, rivals[0]), -np.inf
    for length in range(1, LONGEST + 1):
        questions = [(*question, symbol) for question in questions for symbol in range(inputs)]
        written = _by_question(outputs[machines, states])
        states = _by_question(targets[machines, states])
        answers = np.repeat(answers, inputs, axis=0) * 1_000_003 + written  # a hash, so it may overflow
        bits = entropy(answers)
        score = bits.max() - _BITS_PER_CHARACTER * characters * length
        if bits.max() > 0 and score > best_score:
            best, best_score = questions[bits.argmax()], score
        kept = _most_promising(states, bits)[: max(_BEAM // inputs, 1)]
        questions, states, answers = [questions[index] for index in kept], states[kept], answers[kept]
    return best


def entropy(answers: Int[np.ndarray, "question machine"]) -> Float[np.ndarray, " question"]:
    """-Σ p log2 p for each question, where p is the share of the machines that give an answer."""
    shares = (np.unique(row, return_counts=True)[1] / len(row) for row in answers)
    return np.array([-(share * np.log2(share)).sum() for share in shares])


def shortest_difference(one: Table, other: Table) -> tuple[int, ...]:
    """A shortest input that the two answer differently, or that either cannot answer. Empty if there is none."""
    paths: dict[tuple[int, int], tuple[int, ...]] = {(0, 0): ()}
    queue = deque(paths)
    while queue:
        left, right = pair = queue.popleft()
        for symbol in range(one.targets.shape[1]):
            if one.targets[left, symbol] < 0 or one.outputs[left, symbol] != other.outputs[right, symbol]:
                return (*paths[pair], symbol)
            following = one.targets[left, symbol], other.targets[right, symbol]
            if following not in paths:
                paths[following] = (*paths[pair], symbol)
                queue.append(following)
    return ()


def _stacked(table: Table, rivals: list[Table]) -> tuple[np.ndarray, np.ndarray]:
    """Targets and outputs by machine, state and input, the learned machine first.

    An undefined transition gets a random target, so that a question goes on until it shows where that leads.
    """
    random, tables = np.random.default_rng(0), [table, *rivals]
    shape = (len(tables), max(len(each.targets) for each in tables), table.targets.shape[1])
    targets, outputs = np.zeros(shape, np.int16), np.zeros(shape, np.int16)
    for index, each in enumerate(tables):
        size, undefined = len(each.targets), each.targets < 0
        targets[index, :size] = np.where(undefined, random.integers(size, size=undefined.shape), each.targets)
        outputs[index, :size] = np.where(undefined, _OPEN if index else _UNKNOWN, each.outputs)
    return targets, outputs


def _by_question(values: Int[np.ndarray, "question machine input"]) -> Int[np.ndarray, "longer_question machine"]:
    return values.transpose(0, 2, 1).reshape(-1, values.shape[1])


def _most_promising(states: np.ndarray, bits: np.ndarray) -> list[int]:
    """The questions by falling entropy. Of those that leave all machines in the same states, only the best."""
    distinct: dict[bytes, int] = {}
    for index in np.argsort(-bits, kind="stable"):
        distinct.setdefault(states[index].tobytes(), index)
    return list(distinct.values())
