"""Which of a machine's edges are worth drawing: the busiest, chosen so that each leads on to an end."""

import heapq
from typing import NamedTuple

import numpy as np

from engines.sequences.model import SequenceModel


class Way(NamedTuple):
    """All the edges from one state to another, which are drawn as one arrow."""

    source: int
    target: int
    traffic: float  # how often a sequence takes it, on average
    events: tuple[tuple[str | None, float], ...]  # with their chances, the likeliest first


class Flow:
    """A machine's ways. Besides its states, there is a place before the start, and one after the end."""

    def __init__(self, model: SequenceModel) -> None:
        self.model, self.end, self.entry = model, model.states, model.states + 1
        traffic = np.zeros((model.states + 2, model.states + 2))
        np.add.at(traffic, (model.sources, model.targets), model.visits[model.sources] * model.probabilities)
        traffic[: self.end, self.end], traffic[self.entry, : self.end] = model.visits * model.stop, model.start
        self.traffic = traffic

    def way(self, source: int, target: int) -> Way:
        model, traffic = self.model, float(self.traffic[source, target])
        if source == self.entry or target == self.end:
            chance = model.start[target] if source == self.entry else model.stop[source]
            return Way(source, target, traffic, ((None, float(chance)),))
        edges = np.flatnonzero((model.sources == source) & (model.targets == target))
        edges = edges[np.argsort(-model.probabilities[edges], kind="stable")]
        names = (model.symbols[label] for label in model.labels[edges])
        return Way(source, target, traffic, tuple(zip(names, model.probabilities[edges].tolist(), strict=True)))

    def busiest(self, most: int, least_traffic: float = 0.0) -> list[Way]:
        """About `most` ways, in order of choice, which can all be reached from the start and all lead on to the end.

        Each is the busiest way out of a state that is already there. It brings along the likeliest route from its
        target to a state that is already there, or to the end.
        """
        onward, chosen, places = self._toward_the_end(), dict[tuple[int, int], None](), {self.end}
        waiting: list[tuple[float, int, int]] = []

        def reach(place: int) -> None:
            while place not in places:
                places.add(place)
                for target in np.flatnonzero(self.traffic[place] > least_traffic).tolist():
                    heapq.heappush(waiting, (-self.traffic[place, target], place, target))
                if place not in onward:
                    return
                chosen[place, onward[place]] = None
                place = onward[place]

        reach(self.entry)
        while waiting and sum(source != self.entry and target != self.end for source, target in chosen) < most:
            _, source, target = heapq.heappop(waiting)
            chosen[source, target] = None
            reach(target)
        return [self.way(*pair) for pair in chosen]

    def _toward_the_end(self) -> dict[int, int]:
        """For each place, the next on its widest route to the end: that whose quietest way is the busiest."""
        width, onward = self.traffic[:, self.end].copy(), np.full(len(self.traffic), self.end)
        is_open = np.arange(len(width)) != self.end
        settled = {}
        while (width * is_open).max() > 0:
            place = int((width * is_open).argmax())
            is_open[place], settled[place] = False, int(onward[place])
            through = np.minimum(self.traffic[:, place], width[place])
            onward[through > width] = place
            width = np.maximum(width, through)
        return settled
