"""How large a server's memory budget is, and what that leaves for one run."""

from engines import limits
from engines.errors import InputError

SERVER_MEMORY = "STATELAB_SERVER_MEMORY_MB"
SMALLEST = 1536 * limits.MB
_SHARE = 0.9  # of the machine's or the container's memory
_PROGRAM = 768 * limits.MB  # the libraries, with a built-in corpus
_UNCLAIMED = 128 * limits.MB  # kept free for what states no need: pages, figures and compiling


def budget_for(asked: str | None, available: int, chosen_run_bytes: int = 0) -> int:
    """The bytes that are `asked` for, in MB; or else most of those available, and enough for a chosen run limit."""
    if not asked:
        return max(int(_SHARE * available), SMALLEST, _PROGRAM + _UNCLAIMED + 2 * chosen_run_bytes)
    if not asked.isdecimal() or int(asked) * limits.MB < SMALLEST:
        raise InputError(
            f"The server's memory must be a whole number of MB, at least {SMALLEST // limits.MB}. "
            f"Change --server-memory or {SERVER_MEMORY}."
        )
    return int(asked) * limits.MB


def largest_run(budget: int) -> int:
    """A run has to fit twice, since each turn claims its peak on top of what it already holds."""
    return (budget - _PROGRAM - _UNCLAIMED) // 2


def keep_to(budget: int, wanted: limits.RunLimits) -> None:
    """Put both in force. The limit for one run is lowered to suit, so that what could never fit is refused at once."""
    from statelab.runs.budget import BUDGET

    BUDGET.limit = budget - _UNCLAIMED
    lowered = limits.RunLimits(largest_run(budget), is_shared=True)
    limits.put_in_force(lowered if lowered.run_bytes < wanted.run_bytes else wanted)
