"""A page's run beside its ghost and its other seeds. Both come and go with no run of the page's script."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from engines.stream import Snapshot
from statelab.experiments.repeats import SEEDS, Repeats
from statelab.figures.experiments import changes
from statelab.figures.experiments.changes import WordedMeasure
from statelab.figures.experiments.overlays import with_band, with_ghost
from statelab.figures.palette import MUTED
from statelab.figures.panel import Draw, Panel, tag, text_panel
from statelab.runs.history import Summary
from statelab.web.state.slot import Slot


def _curves(repeats: Repeats | None, draw: Draw) -> list[Panel]:
    return [each.curves[draw] for each in repeats.ended if draw in each.curves] if repeats else []


def _summaries(repeats: Repeats | None) -> list[Summary]:
    return [each.summary for each in repeats.ended] if repeats else []


def overlaid(slot: Slot[Any], draw: Draw) -> Draw:
    """The same figure, over the ghost and the bands that the slot has when it is drawn."""
    draw_ghost = lru_cache(1)(draw)

    def draw_all(now: Snapshot) -> Panel:
        panel, ghost = draw(now), slot.ghost
        if panel["kind"] != "plot":
            return panel
        if ghost:
            panel = with_band(with_ghost(panel, draw_ghost(ghost.snapshot)), _curves(ghost.repeats, draw), MUTED)
        return with_band(panel, _curves(slot.repeated, draw))

    return draw_all


def _on_the_change(slot: Slot[Any], now: Snapshot, measures: Sequence[WordedMeasure]) -> str:
    if not ((ghost := slot.ghost) and slot.config):
        return ""
    changed = changes.settings(ghost.config, slot.config, ghost.snapshot.config, now.config)
    if not (scores := ghost.comparable(now, slot.run.history.scores)):
        return f"{changed}."
    before, after = scores
    when = "" if before.is_final and after.is_final else f" at {after.caption}"
    return f"{changed}: {changes.effect(before.summary, after.summary, measures)}{when}."


def _on_luck(slot: Slot[Any], now: Snapshot, measures: Sequence[WordedMeasure]) -> str:
    ghost, repeats, repeated = slot.ghost, slot.repeats, slot.repeated
    if repeats and not (repeated and repeated.done):
        return repeats.error or f"Training seed {len(_summaries(repeated)) + 1} of {SEEDS}…"
    before, after = _summaries(ghost.repeats if ghost else None), _summaries(repeated)
    if not (before or after):
        return ""
    words = f"Five seeds{'' if after else ' before'}: {changes.spread(after or before, measures)}."
    before = before or ([ghost.last.summary] if ghost and ghost.last.is_final else [])
    after = after or ([now.summary()] if now.done else [])
    if not (before and after):
        return words
    is_real = changes.is_more_than_luck(before, after, measures)
    return f"{words} {'The effect is more than' if is_real else 'Any effect is within'} luck."


def change_line(slot: Slot[Any], measures: Sequence[WordedMeasure], now: Snapshot) -> Panel:
    """Such as "s 1 → 5: accuracy −4.6 points. Five seeds: accuracy 81.0% to 81.9%. The effect is more than luck"."""
    change, luck = _on_the_change(slot, now, measures), _on_luck(slot, now, measures)
    key = tag("span.lab-before", "before") if change else None
    return text_panel(tag("p.lab-change", tag("strong", change), " ", luck, " ", key) if change or luck else None)
