"""DOT that draws something other than a deterministic machine, and would make nonsense if it were read as one."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

# As in `0.3`, `a:0.3`, `a/x:0.3`, `a (0.3)` and `a 30%`.
_CHANCE = r"[01]?\.\d+(?:e-\d+)?|[01]|\d{1,3}(?:\.\d+)?%"
_WEIGHTED = re.compile(rf"(?s)(?:(?P<symbol>.*?)(?P<mark>[\s:/,|(\[=]))?(?P<chance>{_CHANCE})[\s)\]]*")
_ROUNDING = 0.02


def is_probabilistic(edges: Iterable[tuple[str, str]]) -> bool:
    """Whether each (source, label) ends in a probability.

    They add up to 1 for each state, or for each state and input. A state that may stop leaves less than 1, which
    counts only where the number cannot be an output or an input: after a symbol, and not after a slash.
    """
    found = [(source, _WEIGHTED.fullmatch(label.strip())) for source, label in edges]
    weighted = [(source, match) for source, match in found if match]
    if len(weighted) < len(found) or all(match["chance"] in ("0", "1") for _, match in weighted):
        return False
    by_state, by_input = defaultdict[object, float](float), defaultdict[object, float](float)
    for source, match in weighted:
        written = match["chance"]
        chance = float(written[:-1]) / 100 if written.endswith("%") else float(written)
        by_state[source] += chance
        by_input[source, (match["symbol"] or "").partition("/")[0].strip()] += chance
    if any(all(math.isclose(total, 1, abs_tol=_ROUNDING) for total in sums.values()) for sums in (by_state, by_input)):
        return True
    follow_a_symbol = all(match["symbol"] and "/" not in match[0] and match["mark"] != "," for _, match in weighted)
    return follow_a_symbol and max(by_state.values()) <= 1 + _ROUNDING


def holds_statistics(lines: Sequence[str]) -> bool:
    """Whether a state's label is more than a name and an output, as where a learner lists its counts."""
    filled = [line for line in lines if line.strip()]
    has_counts = re.search(r"#\d+\b", " ".join(filled)) or re.search(r":\s*\d", " ".join(filled[:-1]))
    return len(filled) > 2 or (len(filled) == 2 and bool(has_counts))
