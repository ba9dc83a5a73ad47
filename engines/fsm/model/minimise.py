"""The smallest machine of any kind that answers as a given one does."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from engines.fsm.model.kinds import ACCEPT
from engines.fsm.model.machine import Machine, State
from engines.wording import counted, shortened


class Minimised(NamedTuple):
    """A smaller machine, and what became of the states that it lacks."""

    machine: Machine
    merged: dict[str, str]  # state → the state that stands for it
    unreachable: list[str]
    dead: list[str]  # an acceptor's states from which nothing is accepted, if they were removed
    trap: str | None  # such a state that stays, so that no transition becomes undefined

    @property
    def line(self) -> str:
        """What was done, in words."""
        after = len(self.machine.states)
        before = after + len(self.merged) + len(self.unreachable) + len(self.dead)
        parts = [f"From {before} states to {after}." if after < before else "No state can be merged or removed."]
        if self.merged:
            merges = _listed([f"{state} into {kept}" for state, kept in self.merged.items()])
            parts.append(f"Merged states that answer alike: {merges}.")
        if self.unreachable:
            parts.append(f"Removed {_listed(self.unreachable)}, which no input reaches.")
        if self.dead:
            parts.append(f"Removed {_listed(self.dead)}, from which nothing is accepted: a missing transition rejects.")
        if self.trap:
            parts.append(f"{self.trap} only rejects, and stays so that no transition is missing.")
        return " ".join(parts)


def _listed(names: Sequence[str], most: int = 6) -> str:
    rest = f" and {counted(len(names) - most, 'other')}" if len(names) > most else ""
    return ", ".join(shortened(name, 50) for name in names[:most]) + rest


def reachable(machine: Machine, starts: Iterable[str]) -> list[str]:
    """The states that some input leads to from one of `starts`, in the machine's order."""
    queue = list(starts)
    reached = set(queue)
    for state in queue:
        new = {edge.target for edge in machine.leaving[state]} - reached
        reached |= new
        queue += new
    return [state for state in machine.states if state in reached]


def missing_transitions(machine: Machine, inputs: Iterable[str]) -> int:
    """How many are undefined, in the states that can be reached."""
    states = reachable(machine, [machine.start])
    return sum(machine.edge(state, symbol) is None for symbol in inputs for state in states)


def _numbered(signatures: Iterable[Hashable]) -> list[int]:
    """Equal signatures get the same number."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(signature, len(numbers)) for signature in signatures]


def _refined(first_groups: Sequence[int], targets: Sequence[Sequence[int]]) -> list[int]:
    """Split the groups until each symbol takes all states of a group to one group (Hopcroft, 1971).

    States are numbers, and `targets[symbol][state]` is where one goes. Each waiting group splits the others into the
    states that lead into it and those that do not. Only the smaller half of a split has to wait, so a state waits at
    most log₂(states) times.
    """
    group_of, members = list(first_groups), [set[int]() for _ in set(first_groups)]
    for state, group in enumerate(group_of):
        members[group].add(state)
    sources = [defaultdict[int, list[int]](list) for _ in targets]  # by symbol: a state → those that lead to it
    for entering, row in zip(sources, targets, strict=True):
        for state, target in enumerate(row):
            entering[target].append(state)

    waiting = list(range(len(members)))
    while waiting:
        splitter = list(members[waiting.pop()])
        for entering in sources:
            leading_in = defaultdict[int, set[int]](set)  # by group
            for target in splitter:
                for state in entering.get(target, ()):
                    leading_in[group_of[state]].add(state)
            for group, states in leading_in.items():
                if len(states) == len(members[group]):
                    continue
                members[group] -= states
                smaller, members[group] = sorted((states, members[group]), key=len)
                for state in smaller:
                    group_of[state] = len(members)
                waiting.append(len(members))
                members.append(smaller)
    return group_of


def _groups(machine: Machine, states: Sequence[str]) -> dict[State, int]:
    """A number for each state, which is the same for those that answer every input alike.

    States start in one group if they give the same outputs at once, and the groups are then refined.

    None stands for where an undefined transition leads. In an acceptor that is a state like any other, which rejects
    everything. In other machines it is like no state, so what is undefined stays undefined.
    """
    everywhere: list[State] = [*states, None]
    place = {state: at for at, state in enumerate(everywhere)}
    symbols = sorted({edge.input for edge in machine.transitions})  # a transducer's default is one of them
    targets = [[place[machine.step(state, symbol)[0]] for state in everywhere] for symbol in symbols]

    def at_once(state: State) -> Hashable:
        if machine.kind.accepts:
            return state is not None and machine.answer_of[state] == ACCEPT
        if state is None:
            return None
        return machine.answer_of.get(state), *(machine.step(state, symbol)[1] for symbol in symbols)

    groups = _refined(_numbered(map(at_once, everywhere)), targets)
    return dict(zip(everywhere, groups, strict=True))


def minimise(machine: Machine, inputs: Collection[str] = (), keep: Collection[str] = ()) -> Minimised:
    """Merge the states that answer alike into the first of them, and remove those that cannot be reached.

    No transition is added. An acceptor that has one for every state and symbol, those of `inputs` too, still has.
    Any other acceptor also loses the states from which nothing is accepted. The states in `keep` all stay.
    A transducer keeps its timing: two states are merged only if they write the same at every step.
    """
    staying = [machine.start, *(state for state in machine.states if state in keep)]
    states = reachable(machine, staying)
    group_of = _groups(machine, states)
    first_in: dict[int, str] = {}
    for state in (*staying, *states):
        first_in.setdefault(group_of[state], state)

    trap = first_in.get(group_of[None])
    drops_trap = trap not in staying and missing_transitions(machine, {*machine.inputs, *inputs}) > 0
    dead = [state for state in states if drops_trap and group_of[state] == group_of[None]]
    new = {state: state if state in staying else first_in[group_of[state]] for state in states if state not in dead}

    kept = tuple(state for state in new if new[state] == state)
    edges = (edge for edge in machine.transitions if new.get(edge.source) == edge.source and edge.target in new)
    smaller = replace(
        machine,
        states=kept,
        transitions=tuple(edge._replace(target=new[edge.target]) for edge in edges),
        counts=(),
        state_outputs=tuple(machine.output_of[state] for state in kept if state in machine.output_of),
    )
    return Minimised(
        smaller,
        merged={state: other for state, other in new.items() if state != other},
        unreachable=[state for state in machine.states if state not in group_of],
        dead=dead,
        trap=None if drops_trap or trap in staying else trap,
    )


def fewest_states(machine: Machine) -> int:
    """Of any machine of its kind that answers alike. An acceptor needs no state from which nothing is accepted."""
    found = minimise(machine)
    return len(found.machine.states) - (found.trap is not None)
