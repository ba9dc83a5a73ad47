"""What the server lets go when work does not fit its memory budget, the least missed first."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from engines.runtime import memo
from statelab.runs import process_memory
from statelab.runs.budget import GRAIN, Budget, MemoryClaim
from statelab.runs.source import FIRST_TURN, sources
from statelab.web.state import tab_copy
from statelab.web.state.visitor import Visitor, forget

# Seconds for which each must have been left alone.
HISTORY_AFTER = 3.0
WORK_AFTER = 10.0
RESULTS_AFTER = 30.0
CACHES_AFTER = 60.0
DATA_AFTER = 300.0

WayToFreeMemory = Callable[[], None]


def make_room(budget: Budget, visitors: Sequence[Visitor]) -> None:
    """Take steps until the head of the queue fits, or the process is within the limit again, or none is left."""
    if budget.shortfall() <= 0:
        return
    for step in _steps(budget, sorted(visitors, key=lambda visitor: -visitor.idle)):
        step()
        process_memory.hand_back()
        if budget.shortfall() <= 0:
            return


def collect() -> None:
    """Free what is held only by cycles, such as a replaced run and its panels, and return it to the system."""
    gc.collect()
    process_memory.hand_back()


def _steps(budget: Budget, idlest_first: Sequence[Visitor]) -> Iterator[WayToFreeMemory]:
    """Once the head of the queue has waited a whole turn, being busy no longer protects anything but data."""
    first, now = budget.first(), time.monotonic()
    waited = now - first.first_since if first and first.first_since is not None else 0.0
    is_overdue = waited > FIRST_TURN

    yield _drop_passed_frames
    yield from (partial(_forget, visitor) for visitor in idlest_first if visitor.is_absent)
    for visitor in idlest_first:
        if is_overdue or visitor.idle > HISTORY_AFTER:
            yield from (run.forget_history for run in visitor.runs if run.has_history)
    yield partial(memo.forget_unused, CACHES_AFTER)
    yield from _set_aside_work(budget, first, waited)
    for visitor in idlest_first:
        if is_overdue or visitor.idle > RESULTS_AFTER:
            runs = [slot.run for slot in list(visitor.slots.values())]  # their repeats keep next to nothing
            rested = (run for run in runs if run.may_be_put_away and now - run.grew > RESULTS_AFTER)
            yield from (run.put_away for run in rested)
            if visitor.has_earlier_runs:
                yield visitor.forget_earlier_runs
    if is_overdue:
        yield from (
            source.give_way for source in reversed(sources()) if source.has_had_its_turn and source.claim is not first
        )
    for visitor in idlest_first:
        if visitor.idle > DATA_AFTER and visitor.has_data and not visitor.is_training:
            yield partial(_drop_data, visitor)


def _drop_passed_frames() -> None:
    for source in sources():
        source.drop_passed_frames()


def _set_aside_work(budget: Budget, first: MemoryClaim | None, waited: float) -> Iterator[WayToFreeMemory]:
    """That of paused runs, and of those that are stuck in the queue themselves."""
    for source in sources():
        claim = source.claim
        is_paused = not claim.is_working and time.monotonic() - claim.asked > WORK_AFTER
        is_stuck = budget.is_waiting(claim) and waited > WORK_AFTER
        if source.is_under_way and claim is not first and claim.size > GRAIN and (is_paused or is_stuck):
            yield source.set_aside


def _forget(visitor: Visitor) -> None:
    forget(visitor)
    gc.collect()


def _drop_data(visitor: Visitor) -> None:
    gone = [*(data_set.name for data_set in visitor.shelf), *tab_copy.also_kept_in_numbers(visitor)]
    gone += tab_copy.new_data_names(visitor)
    visitor.forget_data()
    visitor.notice = f"The server ran short of memory while this tab was idle, and dropped: {', '.join(gone)}."
    gc.collect()
