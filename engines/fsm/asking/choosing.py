"""Which ending to ask after an arrow, so as to find where the arrow leads with the fewest symbols."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from engines.fsm.asking.tree import AnswerNode
from engines.fsm.model.kinds import Symbols

_MOST_EXTENDED = 40  # endings, the shortest first

Group = list[tuple[int, AnswerNode]]  # candidates that have answered alike so far, and the nodes that they are at


def best_ending(
    candidates: Sequence[AnswerNode], odds: Sequence[float], way_in: int, on_states: bool
) -> Symbols | None:
    """The ending with the most gain for each symbol asked, of those that the tree knows for the candidates.

    If candidate c is the true one, the answer leaves those that are not known to answer otherwise than c does:

        gain = Σ odds[c] × log(candidates / left[c]),    symbols = way_in + len(ending)
    """
    count = len(candidates)

    def gain(left: dict[int, int]) -> float:
        return sum(odds[each] * math.log(count / rest) for each, rest in left.items())

    best, best_rate = None, 0.0
    queue: list[tuple[Symbols, list[Group], dict[int, int]]] = [((), [list(enumerate(candidates))], {})]
    for ending, groups, left in islice(queue, _MOST_EXTENDED):
        at_best = left | {each: left.get(each, count) - len(group) + 1 for group in groups for each, _ in group}
        if gain(at_best) / (way_in + len(ending) + 1) <= best_rate:
            continue
        for symbol, moved in _steps(groups).items():
            parts, now_left = [], dict(left)
            for group in moved:
                alike = _by_output(group)
                known = sum(map(len, alike))
                if len(alike) > 1:
                    now_left |= {each: left.get(each, count) - known + len(part) for part in alike for each, _ in part}
                parts += alike
            if (rate := gain(now_left) / (way_in + len(ending) + 1)) > best_rate:
                best, best_rate = (*ending, symbol), rate
            # Where states have the outputs, an answer says nothing of the nodes on the way.
            queue.append(((*ending, symbol), moved, left) if on_states else ((*ending, symbol), parts, now_left))
    return best


def _steps(groups: Sequence[Group]) -> dict[str, list[Group]]:
    """For each symbol, what remains of the groups in which the tree knows it for two candidates or more."""
    steps: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        moved: dict[str, Group] = defaultdict(list)
        for each, node in group:
            for symbol, child in node.children.items():
                moved[symbol].append((each, child))
        for symbol, members in moved.items():
            if len(members) > 1:
                steps[symbol].append(members)
    return steps


def _by_output(group: Group) -> list[Group]:
    """Without those whose output is unknown."""
    alike: dict[str, Group] = defaultdict(list)
    for each, node in group:
        if node.output is not None:
            alike[node.output].append((each, node))
    return list(alike.values())
