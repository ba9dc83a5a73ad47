"""One moment of state merging, as it is shown: a part of the tree, and the next move with its evidence.

A state that is kept for good (a red one) has a `number`, which is its place in the finished machine.
"""

from typing import NamedTuple

from engines.fsm.model.kinds import Symbols


class Node(NamedTuple):
    state: int  # its place in the prefix tree, by which it is known from one step to the next
    number: int | None  # None unless it is kept
    label: str | None  # of the strings that end in it
    goes_on: bool  # whether transitions that leave it are left out


class Edge(NamedTuple):
    """`source` and `target` are states of the prefix tree."""

    source: int
    input: str
    output: str | None
    target: int


class TreePart(NamedTuple):
    """`branches` form trees, and each comes after the branch that leads to its source. Merges made the `returns`."""

    nodes: tuple[Node, ...] = ()
    branches: tuple[Edge, ...] = ()
    returns: tuple[Edge, ...] = ()


class Clash(NamedTuple):
    """After a merge, this input would have to end in both outputs."""

    input: Symbols  # its last symbols, if it is long
    length: int
    outputs: tuple[str, str]


class MergeTrial(NamedTuple):
    """A merge into the kept state of that number."""

    number: int
    agreeing: int  # outputs that the two states and what follows them have in common
    clash: Clash | None


class NextMove(NamedTuple):
    """What happens next to a state that a kept one leads to: it merges into kept state `number`, or becomes it."""

    state: int
    source: int  # the number of the kept state that leads to it
    input: str  # on which it does
    number: int
    trials: tuple[MergeTrial, ...]  # the best few, the best first
    possible: int  # how many of all the trials have no clash
    elsewhere: int | None  # the outputs that agree in the best merge of any other state

    @property
    def is_merge(self) -> bool:
        return self.possible > 0


class MergeStep(NamedTuple):
    """The first step is the prefix tree and the last is the machine. Those two have no `move`."""

    moves: int  # in the whole run
    moves_shown: int
    first_states: int  # in the prefix tree
    states: int  # that are left
    part: TreePart = TreePart()
    move: NextMove | None = None

    def check(self) -> None:
        """Raise ValueError unless the part can be drawn."""
        nodes, branches, returns = self.part
        states = {node.state for node in nodes}
        reached = states - {edge.target for edge in branches}
        for edge in branches:
            if edge.source not in reached or edge.target in reached:
                raise ValueError("the branches of state merging form no tree")
            reached.add(edge.target)
        named = {state for edge in returns for state in (edge.source, edge.target)}
        numbers = [node.number for node in nodes if node.number is not None]
        if move := self.move:
            named.add(move.state)
            if not move.trials or (move.is_merge and move.number not in numbers):
                raise ValueError("a move of state merging lacks its evidence")
            numbers += [move.source, move.number, *(trial.number for trial in move.trials)]
        if reached | named != states or min(numbers, default=0) < 0:
            raise ValueError("a step of state merging names an unknown state")
