"""One tree of all the teacher's answers, and how far each can be believed.

A node stands for an input, and holds the last output of the answer to it. Until the teacher contradicts itself, one
answer settles a node. From then on the answers are votes, and an output is believed once it is far enough ahead.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from engines.errors import InputError
from engines.fsm.asking.teacher import Teacher
from engines.fsm.model.kinds import Symbols

_RISK = 1e-7  # that the votes settle a node on a wrong output
_WORST_NOISE = 0.45
_MOST_REPEATS = 2000  # of one question, before the teacher counts as having no answer to it
_MOST_RETRACTIONS = 30
_ALIBIS = 12  # times that two questions must each keep their answers, to show that chance is not why they disagree
_ERRATIC = "It must start afresh for each question, and be right far more often than wrong."


class Retracted(Exception):
    """An output that was believed no longer is, so whatever was concluded from the tree is in doubt."""


class AnswerNode:
    """`leader` and `lead` are a running majority vote (Boyer and Moore, 1981)."""

    __slots__ = ("children", "heard", "lead", "leader", "output")

    def __init__(self) -> None:
        self.children: dict[str, AnswerNode] = {}
        self.leader: str | None = None
        self.lead = 0
        self.output: str | None = None  # what is believed
        self.heard = 0  # the number of the last answer about it, or about a node below it

    def has_spoken_on(self, expected: str) -> bool:
        """Whether the votes favour that output, or have settled on another."""
        return self.leader == expected or self.output is not None

    def child(self, symbol: str) -> "AnswerNode":
        """It is made if it is new."""
        return self.children.get(symbol) or self.children.setdefault(symbol, AnswerNode())

    def path(self, symbols: Symbols) -> list["AnswerNode"]:
        """This node, and the one after each symbol."""
        nodes = [self]
        for symbol in symbols:
            nodes.append(nodes[-1].child(symbol))
        return nodes

    def descendants(self) -> Iterator["AnswerNode"]:
        """With the node itself."""
        nodes = [self]
        for node in nodes:
            yield node
            nodes += node.children.values()


class Witness(NamedTuple):
    """The proof that two nodes are different states: the same ending gave a different last output after each."""

    ending: Symbols
    outputs: tuple[str, str]


class AnswerTree:
    """Every question goes through it, so that none is asked in vain."""

    def __init__(self, teacher: Teacher) -> None:
        self.teacher, self.root = teacher, AnswerNode()
        self.on_states = teacher.kind.outputs_on_states
        self.heard = 0  # answers so far
        self.repeats = 0  # outputs heard for a node that had one already
        self.contradictions = 0  # those of them that went against it
        self._retractions = 0
        for question, answer in teacher.answers.items():
            with suppress(Retracted):  # nothing has been concluded yet
                self._count_votes(question, answer)

    @property
    def lead_needed(self) -> int:
        """If a share p of outputs is wrong, a wrong one ever leads by m with a chance of at most (p / (1 − p))^m."""
        if not self.contradictions:
            return 1
        noise = min((self.contradictions + 2) / (self.repeats + 4), _WORST_NOISE)  # errs high while there are few
        return math.ceil(math.log(_RISK) / math.log(noise / (1 - noise)))

    def answered_by(self, question: Symbols) -> list[AnswerNode]:
        """The node of each output of the answer: for a Mealy machine all on the way, and otherwise the last."""
        return self._with_outputs(self.root.path(question))

    def _with_outputs(self, path: list[AnswerNode]) -> list[AnswerNode]:
        return path[-1:] if self.on_states else path[1:]

    def ask(self, question: Symbols) -> None:
        """Put the question to the teacher once, whatever is known."""
        self._count_votes(question, self.teacher.ask(question))

    def answer(self, question: Symbols) -> Symbols:
        """The answer that is believed. It is asked for as often as that takes, which may be never."""
        nodes = self.answered_by(question)
        self.insist(question, lambda: all(node.output is not None for node in nodes))
        return tuple(str(node.output) for node in nodes)

    def surprise(self, question: Symbols, expected: Symbols) -> Symbols | None:
        """The question as far as its first output that is not as expected, or None if all are.

        One answer is enough to agree, but a surprise counts only once it is believed.
        """
        nodes = self.answered_by(question)
        if not nodes[-1].lead:
            self.ask(question)
        for length, (node, output) in enumerate(zip(nodes, expected, strict=True), start=1):
            if node.leader != output:
                beginning = question if self.on_states else question[:length]
                self.insist(beginning, partial(node.has_spoken_on, output))
                if node.leader != output:
                    return beginning
        return None

    def insist(self, question: Symbols, is_enough: Callable[[], bool]) -> None:
        """Ask again and again, until that is enough."""
        repeats = 0
        while not is_enough():
            if (repeats := repeats + 1) > _MOST_REPEATS:
                raise _two_ways(question, _ERRATIC)
            self.ask(question)

    def confirm(self, question: Symbols) -> None:
        """Make sure that the last output does not rest on a single answer."""
        node = self.root.path(question)[-1]
        self.insist(question, lambda: node.lead >= max(2, self.lead_needed))

    def witness(self, one: AnswerNode, other: AnswerNode, since: int = 0) -> Witness | None:
        """A shortest ending that is known to give different outputs after the two nodes, if there is one.

        If there was none when `since` answers had been heard, only the paths of later answers need to be looked at.
        """
        pairs: list[tuple[AnswerNode, AnswerNode, Symbols]] = [(one, other, ())]
        for first, second, ending in pairs:
            are_known = first.output is not None and second.output is not None
            if are_known and first.output != second.output and (ending or self.on_states):
                return Witness(ending, (str(first.output), str(second.output)))
            for symbol, child in first.children.items():
                if (twin := second.children.get(symbol)) and (child.heard > since or twin.heard > since):
                    pairs.append((child, twin, (*ending, symbol)))
        return None

    def _count_votes(self, question: Symbols, answer: Symbols) -> None:
        was_trusted, is_retracted = not self.contradictions, False
        self.heard += 1
        path = self.root.path(question)
        for node in path:
            node.heard = self.heard
        nodes = self._with_outputs(path)
        for at, (node, output) in enumerate(zip(nodes, answer, strict=True)):
            self.repeats += node.leader is not None
            if node.lead and node.leader != output:
                if not self.contradictions:
                    self._require_chance(question, answer, at)
                self.contradictions += 1
                node.lead -= 1
                if not node.lead and node.output is not None:
                    node.output, is_retracted = None, True
            else:
                node.leader, node.lead = output, node.lead + 1
        needed, is_first_slip = self.lead_needed, was_trusted and self.contradictions
        if is_first_slip:
            for node in self.root.descendants():
                node.output = node.leader if node.lead >= needed else None
        for node in nodes:
            if node.lead >= needed:
                node.output = node.leader
        if is_retracted or is_first_slip:
            self._retractions += 1
            raise Retracted if self._retractions <= _MOST_RETRACTIONS else _two_ways(question, _ERRATIC)

    def _require_chance(self, question: Symbols, answer: Symbols, at: int) -> None:
        """Refuse a target whose output at `at` depends on the inputs after it. No vote would mend that."""
        if self.on_states:
            return
        beginning, answers = question[: at + 1], self.teacher.answers
        earlier = next(each for each in answers if each[: at + 1] == beginning)
        claims = [(question, answer[at]), (earlier, answers[earlier][at])]
        if all(self.teacher.ask(asked)[at] == output for asked, output in claims * _ALIBIS):
            raise _two_ways(beginning, "An output may depend only on the inputs so far.")


def _two_ways(question: Symbols, why: str) -> InputError:
    return InputError(f"The target answered {list(question)} in two ways. {why}")
