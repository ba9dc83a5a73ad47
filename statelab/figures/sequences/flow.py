"""The machine as a diagram of its busiest arrows, and as rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from engines.sequences.model import SequenceModel
from engines.sequences.snapshot import SequenceSnapshot
from engines.wording import counted
from statelab.figures.fsm.diagrams.dot import laid_out
from statelab.figures.panel import Panel, explained, picture, with_numbers
from statelab.figures.sequences.layout import HEIGHT, as_dot, choices, fitted
from statelab.figures.sequences.ways import Flow, Way
from statelab.figures.sequences.wording import percent

USUAL_ARROWS = 18
_HOW_TO_READ = (
    "Each circle is a state: a situation that the machine can tell apart. Begin at the dot and follow the arrows. Each "
    "names an event and its chance there; thicker ones are busier. A double circle says how many sequences end there."
)


def edge_rows(model: SequenceModel) -> Iterator[Sequence[object]]:
    """A header, and then every edge, the busiest first, and every state's chance of ending."""
    yield "from", "event", "to", "probability", "times per sequence"
    yield from model.edges()
    for state in np.flatnonzero(model.stop).tolist():
        yield state, "", "end", float(model.stop[state]), float(model.stop[state] * model.visits[state])


def _ways(snapshot: SequenceSnapshot, most_arrows: int) -> tuple[Flow, list[Way]]:
    """Of a mixture, the weightiest machine's. One that none of the training sequences would take is left out."""
    flow = Flow(snapshot.model.main_member)
    return flow, flow.busiest(most_arrows, 0.5 / snapshot.sequences)


def diagram(snapshot: SequenceSnapshot, most_arrows: int = USUAL_ARROWS) -> Panel:
    """Its `height` is that which it needs. In mid-run there is time for only one layout."""
    flow, ways = _ways(snapshot, most_arrows)
    source, height = fitted(flow, ways) if snapshot.done else (as_dot(flow, ways), HEIGHT)
    between_states = [way for way in ways if max(way[:2]) < flow.end]
    share = sum(way.traffic for way in between_states) / max(flow.traffic[: flow.end, : flow.end].sum(), 1e-12)
    states = len({place for way in ways for place in way[:2] if place < flow.end})
    note = f"{states} of {counted(flow.end, 'state')}; the arrows that are drawn carry {percent(share)} of all events"
    members = len(snapshot.model.members)
    title = "The machine" if members < 2 else f"The weightiest of {members} machines"
    figure = picture(laid_out(source), title, note) | {"dot": source, "height": height}
    return explained(with_numbers(figure, lambda: edge_rows(flow.model)), _HOW_TO_READ)


def busiest_rows(snapshot: SequenceSnapshot) -> list[tuple[str, str, str]]:
    """The same arrows in words, by state: from, to, and the label."""
    flow, ways = _ways(snapshot, USUAL_ARROWS)
    names = [*map(str, range(flow.end)), "end", "start"]
    ways.sort(key=lambda way: (way.source != flow.entry, way.source))
    return [(names[way.source], names[way.target], ", ".join(choices(way))) for way in ways]
