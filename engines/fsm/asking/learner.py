"""From the tree of answers to a guess, after L# (Vaandrager, Garhewal, Rot and Wißmann, 2022).

Two nodes are *apart* if some ending gave different outputs after them. The states are nodes that are all apart from
each other. An arrow is a state and one more symbol, and it may lead to any state from which its node is not apart:

    no such candidate:   the arrow's node is a new state
    several:             ask the arrow with an ending that tells them apart
    one for each arrow:  that is the guess, unless the tree holds an answer that it gets wrong
"""

from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from engines.fsm.asking.choosing import best_ending
from engines.fsm.asking.tree import AnswerNode, AnswerTree, Witness
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine, Transition, state_name
from engines.stream import Progress
from engines.wording import counted


class Proof(NamedTuple):
    """Why a state exists: an input that leads to it, and a witness against each of the states before it."""

    way_in: Symbols
    witnesses: tuple[Witness, ...]


@dataclass(eq=False)
class _Arrow:
    source: int
    way_in: Symbols  # its source's, and its own symbol
    node: AnswerNode
    candidates: list[int]  # the states from which its node is not known to be apart
    target: int = 0  # in the guess
    is_placed: bool = False  # whether the target was chosen, and no answer has spoken against it since
    checked: int = 0  # how many answers had been heard when its candidates were last narrowed


class Guesser:
    """It keeps its states and its arrows from one guess to the next."""

    def __init__(self, tree: AnswerTree, most_states: int, most_symbols: int) -> None:
        self._tree, self._most_states = tree, most_states
        self._most_symbols = tree.teacher.symbols + most_symbols
        self.proofs: list[Proof] = []
        self._states: list[AnswerNode] = []
        self._leaving: list[dict[str, _Arrow]] = []  # by state and symbol
        self._open: list[_Arrow] = []  # those that are no state's way in
        self._add_state(Proof((), ()), tree.root)

    @property
    def is_out_of_symbols(self) -> bool:
        return self._tree.teacher.symbols > self._most_symbols

    @property
    def is_full(self) -> bool:
        """Whether it may add no more states."""
        return len(self._states) >= self._most_states or self.is_out_of_symbols

    def guess(self) -> Generator[Progress, None, Machine]:
        """A machine that gets every believed answer right, unless the learner `is_full`."""
        self._tree.answer(())
        while True:
            yield from self._place_arrows()
            mistake = self.mistake()
            if mistake is None or not all(arrow.candidates for arrow in self._open):
                return self._machine()
            for arrow in self._open:
                self._narrow(arrow)
            if all(arrow.is_placed for arrow in self._open):
                self._narrow(self._arrow_to_blame(mistake))

    def mistake(self) -> Symbols | None:
        """A shortest input in the tree whose last output the guess gets wrong."""
        queue: list[tuple[AnswerNode, int, Symbols]] = [(self._tree.root, 0, ())]
        for node, state, given in queue:
            leaving = self._leaving[state]
            for symbol, child in node.children.items():
                arrow = leaving[symbol]
                if child.output is not None and child.output != self._output(arrow):
                    return (*given, symbol)
                if child.children:
                    queue.append((child, arrow.target, (*given, symbol)))
        return None

    def confirm(self) -> Iterator[Progress]:
        """Ask again whatever keeps two states apart on the strength of one answer."""
        for number, proof in enumerate(self.proofs):
            yield Progress("Checking the answers that keep the states apart")
            for other in range(number):
                self._confirm(proof, other)

    def _confirm(self, proof: Proof, other: int) -> None:
        for way_in in (proof.way_in, self.proofs[other].way_in):
            self._tree.confirm(way_in + proof.witnesses[other].ending)

    def _place_arrows(self) -> Iterator[Progress]:
        """Until each has one candidate. A new state is added at once, since it may be a candidate for the rest."""
        while True:
            homeless = [arrow for arrow in self._open if not arrow.candidates]
            if homeless and not self.is_full:
                self._promote(min(homeless, key=lambda arrow: len(arrow.way_in)))
                continue
            unplaced = [arrow for arrow in self._open if arrow.candidates and not arrow.is_placed]
            in_doubt = unplaced or [arrow for arrow in self._open if len(arrow.candidates) > 1]
            if not in_doubt:
                return
            for arrow in in_doubt:
                yield Progress(f"Asking: {counted(len(self._states), 'state')} so far")
                self._place(arrow)
                if not arrow.candidates and not self.is_full:
                    break

    def _place(self, arrow: _Arrow) -> None:
        """Ask until at most one candidate is left, and the arrow's own output is known."""
        self._narrow(arrow)
        while len(arrow.candidates) > 1 or arrow.node.output is None:
            self._tree.answer(arrow.way_in + self._ending_for(arrow))
            self._narrow(arrow)
        if arrow.candidates:
            arrow.target, arrow.is_placed = arrow.candidates[0], True

    def _ending_for(self, arrow: _Arrow) -> Symbols:
        """One that rules out at least one candidate, as the witness between any two of them does."""
        if len(arrow.candidates) < 2 or (self._tree.on_states and arrow.node.output is None):
            return ()
        first, second, *_ = arrow.candidates
        nodes = [self._states[each] for each in arrow.candidates]
        best = best_ending(nodes, self._odds(arrow), len(arrow.way_in), self._tree.on_states)
        return best or self.proofs[second].witnesses[first].ending

    def _odds(self, arrow: _Arrow) -> list[float]:
        """An arrow is likely to do as others of its symbol do: to lead to the same state, or to stay where it is."""
        alike = (leaving[arrow.way_in[-1]] for leaving in self._leaving)
        seen = Counter(arrow.source if each.target == each.source else each.target for each in alike if each.is_placed)
        return [seen[each] + 1 / len(arrow.candidates) for each in arrow.candidates]

    def _narrow(self, arrow: _Arrow) -> None:
        witness = partial(self._tree.witness, arrow.node, since=arrow.checked)
        arrow.candidates = [each for each in arrow.candidates if not witness(self._states[each])]
        arrow.checked = self._tree.heard
        arrow.is_placed &= arrow.target in arrow.candidates

    def _promote(self, arrow: _Arrow) -> None:
        witnesses = tuple(filter(None, (self._tree.witness(arrow.node, state) for state in self._states)))
        proof = Proof(arrow.way_in, witnesses)
        if self._tree.on_states:  # a Mealy machine's answers overlap, which shows up a careless teacher for free
            self._confirm(proof, max(range(len(witnesses)), key=lambda other: len(witnesses[other].ending)))
        self._open.remove(arrow)
        arrow.target, arrow.is_placed = len(self._states), True
        self._tree.answer(arrow.way_in)
        self._add_state(proof, arrow.node)

    def _add_state(self, proof: Proof, node: AnswerNode) -> None:
        number = len(self._states)
        self.proofs.append(proof)
        self._states.append(node)
        for arrow in self._open:
            if not self._tree.witness(arrow.node, node):
                arrow.candidates.append(number)
        self._leaving.append({})
        for symbol in self._tree.teacher.inputs:
            arrow = _Arrow(number, (*proof.way_in, symbol), node.child(symbol), list(range(number + 1)))
            self._narrow(arrow)
            self._leaving[number][symbol] = arrow
            self._open.append(arrow)

    def _output(self, arrow: _Arrow) -> str | None:
        """The last output of an input that ends with this arrow, in the guess."""
        return (self._states[arrow.target] if self._tree.on_states else arrow.node).output

    def _arrow_to_blame(self, mistake: Symbols) -> _Arrow:
        """Ask until some arrow on the way is apart from its target (Rivest and Schapire, 1993).

        Swap the first i symbols for the way in to the state that the guess is then in. With i = 0 the teacher
        disagrees with the guess, and with all of them it agrees, so some one arrow makes the difference.
        The search starts from the end, where questions are short and so are the witnesses that they give.
        """
        states = [0]
        for symbol in mistake:
            arrow = self._leaving[states[-1]][symbol]
            states.append(arrow.target)
        guessed = self._output(arrow)
        wrong, right, stride = 0, len(mistake) if self._tree.on_states else len(mistake) - 1, 1
        while right - wrong > 1:
            middle = max(right - stride, (wrong + right) // 2)
            if self._tree.answer(self.proofs[states[middle]].way_in + mistake[middle:])[-1] == guessed:
                right, stride = middle, 2 * stride
            else:
                wrong = middle
        return self._leaving[states[wrong]][mistake[wrong]]

    def _machine(self) -> Machine:
        on_states, names = self._tree.on_states, tuple(map(state_name, range(len(self._states))))
        edges = (
            Transition(names[arrow.source], symbol, None if on_states else arrow.node.output, names[arrow.target])
            for leaving in self._leaving
            for symbol, arrow in leaving.items()
        )
        outputs = tuple(state.output for state in self._states) if on_states else ()
        return Machine(names, tuple(edges), kind=self._tree.teacher.kind, state_outputs=outputs)
