"""The machine as a diagram of its busiest arrows, chosen so that each leads on to an end."""

import heapq
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engines.sequences.model import SequenceModel
from engines.sequences.snapshot import SequenceSnapshot
from engines.wording import counted
from statelab.figures.fsm.diagrams.diagram import WIDE, Arrow, Circle, Diagram
from statelab.figures.fsm.diagrams.dot import laid_out, to_graphviz
from statelab.figures.palette import state_colour
from statelab.figures.panel import Panel, explained, picture, with_numbers
from statelab.figures.sequences.wording import event_name, percent

USUAL_ARROWS = 18
_MOST_EVENTS = 3  # named on one arrow
_SLIGHT = 0.005  # a chance that is not worth a label
_LINE = 18  # characters of a label
_LONGEST_EVENT = 48
_HOW_TO_READ = (
    "Each circle is a state: a situation that the machine can tell apart. From “start”, follow the arrows: each names "
    "an event and its chance there, and thicker ones are taken more often. A double circle is where sequences end."
)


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
        """About `most` ways, busiest first, which can all be reached from the start and all lead on to the end.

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
        return sorted((self.way(*pair) for pair in chosen), key=lambda way: -way.traffic)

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


def _choices(way: Way) -> list[str]:
    """Its likeliest events with their chances, and the sum of the others'."""
    named = [each for at, each in enumerate(way.events[:_MOST_EVENTS]) if not at or each[1] >= _SLIGHT]
    words = [
        f"{event_name(event, _LONGEST_EVENT) if event else ''} {percent(chance)}".lstrip() for event, chance in named
    ]
    rest = sum(chance for _, chance in way.events[len(named) :])
    return [*words, f"others {percent(rest)}"] if rest >= _SLIGHT else words


def _label(way: Way) -> tuple[str, ...]:
    """A chance stays on the line of its event's last word."""
    held_together = ("\xa0".join(words.rsplit(" ", 1)) for words in _choices(way))
    return tuple(line for words in held_together for line in textwrap.wrap(words, _LINE, break_on_hyphens=False))


def _diagram(flow: Flow, ways: Sequence[Way]) -> Diagram:
    """A state in which sequences end says how many do. A machine with one way in has no circle before it."""
    leaving = defaultdict[int, list[Way]](list)
    for way in ways:
        leaving[way.source].append(way)
    first = leaving[flow.entry][0].target if len(leaving[flow.entry]) == 1 else flow.entry
    arrows = [way for way in ways if way.target != flow.end and (way.source != flow.entry or first == flow.entry)]
    busiest = max((way.traffic for way in arrows), default=1)

    def circle(place: int) -> Circle:
        if place == flow.entry:
            return Circle(place, ("start",), "#cccccc")
        ends = flow.model.stop[place] >= _SLIGHT
        name = f"{place} start" if place == first else str(place)
        lines = (name, f"end {percent(flow.model.stop[place])}") if ends else (name,)
        return Circle(place, lines, state_colour(place), double=ends)

    def arrow(way: Way) -> Arrow:
        hint = f"Taken {100 * way.traffic:.3g} times in 100 sequences"
        return Arrow(way.source, way.target, _label(way), 0.6 + 3 * math.sqrt(way.traffic / busiest), hint=hint)

    places = dict.fromkeys([first, *(place for way in arrows for place in way[:2])])
    return Diagram(tuple(map(circle, places)), tuple(map(arrow, arrows)), WIDE)


def edge_rows(model: SequenceModel) -> Iterator[Sequence[object]]:
    """A header, and then every edge, the busiest first, and every state's chance of ending."""
    yield "from", "event", "to", "probability", "times per sequence"
    yield from model.edges()
    for state in np.flatnonzero(model.stop).tolist():
        yield state, "", "end", float(model.stop[state]), float(model.stop[state] * model.visits[state])


@lru_cache(maxsize=8)
def diagram(model: SequenceModel, most_arrows: int = USUAL_ARROWS, sequences: float = math.inf) -> Panel:
    """Of a mixture, the weightiest machine. No arrow is drawn that none of so many `sequences` would take."""
    flow = Flow(model.main_member)
    ways = flow.busiest(most_arrows, 0.5 / sequences)
    drawn = _diagram(flow, ways)
    source = to_graphviz(drawn)
    shown = sum(way.traffic for way in ways if way.target < flow.end and way.source < flow.end)
    share = shown / max(flow.traffic[: flow.end, : flow.end].sum(), 1e-12)
    states = sum(circle.number != flow.entry for circle in drawn.circles)
    note = f"{states} of {counted(flow.end, 'state')}; the arrows that are drawn carry {percent(share)} of all events"
    title = "The machine" if len(model.members) < 2 else f"The weightiest of {len(model.members)} machines"
    figure = picture(laid_out(source), title, note) | {"dot": source}
    return explained(with_numbers(figure, lambda: edge_rows(model.main_member)), _HOW_TO_READ)


def of_run(snapshot: SequenceSnapshot, most_arrows: int = USUAL_ARROWS) -> Panel:
    return diagram(snapshot.model, most_arrows, snapshot.sequences)


def busiest_rows(snapshot: SequenceSnapshot) -> list[tuple[str, str, str]]:
    """The same arrows in words, by state: from, to, and the label."""
    flow = Flow(snapshot.model.main_member)
    names = [*map(str, range(flow.end)), "end", "start"]
    ways = sorted(
        flow.busiest(USUAL_ARROWS, 0.5 / snapshot.sequences), key=lambda way: (way.source != flow.entry, way.source)
    )
    return [(names[way.source], names[way.target], ", ".join(_choices(way))) for way in ways]
