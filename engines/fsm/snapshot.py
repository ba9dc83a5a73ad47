"""What the FSM learner shows at one moment."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from engines import limits
from engines.fsm.config import FsmConfig
from engines.fsm.model.machine import Machine
from engines.fsm.model.merge_step import MergeStep
from engines.fsm.model.soft import SoftMachine
from engines.stream import Snapshot, require

DOES_NOT_FIT = 0
STAGES = DESCEND, REPAIR, CHOOSE = "descend", "repair", "choose"  # of `auto`
_PER_PROBABILITY = 4  # bytes in a soft machine
_USUAL_CHANGE = 0.015  # of a probability between two frames, which earns the usual time on screen
_BRIEFEST, _LONGEST = 0.05, 3.0  # times the usual
_TO_READ_A_MERGE, _FOR_ALL_MERGES = 28.0, 240.0  # times the usual


class Found(NamedTuple):
    machine: Machine
    runs: int
    restart: int  # the first one that found it


class Candidate(NamedTuple):
    """A machine that was considered, and how many training symbols it gets wrong."""

    machine: Machine
    errors: int


@dataclass(frozen=True)
class RestartCounts:
    """The restarts that have finished."""

    histogram: tuple[tuple[int, int], ...] = ()  # (states used or DOES_NOT_FIT, runs)
    smallest: tuple[Found, ...] = ()  # the distinct smallest machines that fit, most frequent first

    def adding(self, sizes: Sequence[int], found: Sequence[Found]) -> "RestartCounts":
        """`sizes` has an entry for each new restart; `found` needs only the smallest of them."""
        merged: dict[Machine, Found] = {}
        for item in (*self.smallest, *found):
            earlier = merged.get(item.machine)
            merged[item.machine] = earlier._replace(runs=earlier.runs + item.runs) if earlier else item
        fewest = min((len(machine.states) for machine in merged), default=0)
        smallest = [item for item in merged.values() if len(item.machine.states) == fewest]
        return RestartCounts(
            tuple(sorted((Counter(dict(self.histogram)) + Counter(sizes)).items())),
            tuple(sorted(smallest, key=lambda item: (-item.runs, item.restart))),
        )

    @property
    def runs(self) -> int:
        return sum(runs for _, runs in self.histogram)

    def named_histogram(self) -> dict[str, int]:
        ordered = sorted(self.histogram, key=lambda row: row[0] == DOES_NOT_FIT)
        return {"error" if size == DOES_NOT_FIT else str(size): runs for size, runs in ordered}


def soft_of(machine: Machine, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> SoftMachine:
    """A hard machine's tables. A transducer's hold only where it goes, since what it writes is no single symbol."""
    if machine.kind.rewrites:
        edges = (edge._replace(output=None) for edge in machine.transitions if edge.input in inputs)
        machine = Machine(machine.states, tuple(edges))
    return SoftMachine.from_machine(machine, inputs, outputs)


@dataclass(frozen=True, eq=False, kw_only=True)
class FsmSnapshot(Snapshot):
    """`soft` numbers its states as `machine` does: by first visit, the unvisited ones last."""

    config: FsmConfig
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    soft: SoftMachine
    machine: Machine
    errors: int
    curves: Float[np.ndarray, "step 2"]  # error, entropy
    tally: RestartCounts = field(default_factory=RestartCounts)
    validation_accuracy: float | None = None
    optimiser: np.ndarray | None = None  # logits and Adam's moments, in a single restart
    candidates: tuple[Candidate, ...] = ()  # the best that `auto` found of each size, smallest first
    close_call: tuple[Candidate, ...] = ()  # its choice and the other reading, if the data cannot tell
    stages: tuple[str, ...] = ()  # those that `auto` has been through, the present one last
    merging: MergeStep | None = None  # where the `merging` recipe is; until it ends, `machine` has its kept states
    slots: Float[np.ndarray, "input+1 state slot symbol+2"] | None = None  # what a transducer writes, in mid-descent

    @property
    def is_mid_merging(self) -> bool:
        """Whether `machine` is only the kept part of a larger tree, so that its mistakes say nothing of the run."""
        return self.merging is not None and not self.done

    @property
    def other_reading(self) -> Candidate | None:
        """In a close call between two machines of which this is one, the other."""
        others = [candidate for candidate in self.close_call if candidate.machine != self.machine]
        return others[0] if len(others) == 1 else None

    def showing(self, candidate: Candidate) -> "FsmSnapshot":
        """The same moment with another machine in place of the chosen one."""
        size = len(candidate.machine.states)
        limits.claim(_PER_PROBABILITY * len(self.inputs) * size * (size + len(self.outputs)))
        machine, errors = candidate
        soft = soft_of(machine, self.inputs, self.outputs)
        return replace(self, machine=machine, errors=errors, soft=soft, slots=None, validation_accuracy=None)

    def renamed(self, names: Mapping[str, str]) -> "FsmSnapshot":
        """With the user's names for the machine's states, wherever that machine is listed."""
        named = self.machine.renamed(names)

        def listed(candidates: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
            return tuple(each._replace(machine=named) if each.machine == self.machine else each for each in candidates)

        return replace(self, machine=named, candidates=listed(self.candidates), close_call=listed(self.close_call))

    def screen_time(self, previous: "FsmSnapshot") -> float:
        """During descent, in proportion to the largest change of a probability in a state that is in use.

        Only a frame that is a single step lingers for the longest time.
        A step of state merging stays long enough to be read, unless there are too many for that.
        """
        if self.merging:
            return min(_TO_READ_A_MERGE, _FOR_ALL_MERGES / max(self.merging.moves_shown, 1))
        steps = len(self.curves) - len(previous.curves)
        if steps <= 0 or self.soft.T.shape != previous.soft.T.shape:
            return 1.0
        now, before, used = self.soft, previous.soft, slice(len(self.machine.states))
        changes = [now.s0 - before.s0, (now.T - before.T)[:, used], (now.R - before.R)[:, used]]
        if now.F is not None and before.F is not None:
            changes.append((now.F - before.F)[used])
        if self.slots is not None and previous.slots is not None:
            changes.append((self.slots - previous.slots)[:, used])
        change = max(np.abs(each).max(initial=0) for each in changes)
        return float(np.clip(change / _USUAL_CHANGE, _BRIEFEST, max(_LONGEST / steps, 1)))

    def check(self) -> None:
        size = len(self.soft.s0)
        require(self.soft.T, "f", len(self.inputs), size, size)
        require(self.soft.R, "f", len(self.inputs), size, len(self.outputs))
        if self.soft.F is not None:
            require(self.soft.F, "f", size, len(self.outputs))
        if self.slots is not None:
            choices = len({*self.inputs, *self.outputs}) + 2
            require(self.slots, "f", len(self.inputs) + 1, size, *self.slots.shape[2:3], choices)
        require(self.curves, "f", len(self.curves), 2)
        if self.merging:
            self.merging.check()
        for machine in (self.machine, *(other.machine for other in self.candidates + self.close_call)):
            states, writable = set(machine.states), {*self.outputs, *(self.inputs if machine.kind.rewrites else ())}
            known = all({edge.source, edge.target} <= states for edge in machine.transitions)
            known = known and set(machine.inputs) <= set(self.inputs) and set(machine.outputs) <= writable
            if not (states and known and len(machine.counts) in (0, len(machine.transitions))):
                raise ValueError("a transition names an unknown state or symbol, or lacks its count")
            machine.check_outputs()

    def summary(self) -> dict[str, float | None]:
        fitting = [runs for size, runs in self.tally.histogram if size != DOES_NOT_FIT]
        return {
            "states": len(self.machine.states),
            "errors": self.errors,
            "smallest_share": sum(fitting[:1]) / max(self.tally.runs, 1),
            "error_share": 1 - sum(fitting) / self.tally.runs if self.tally.runs else 0,
            "distinct_machines": len(self.tally.smallest),
            "validation_accuracy": self.validation_accuracy,
        }
