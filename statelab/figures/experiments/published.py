"""Our runs, laid out as Kadhim et al. (2024) lay out their figures and tables."""

from typing import Any

import numpy as np

from engines.wording import shortened
from statelab.experiments.batch.cells import Batch
from statelab.experiments.reproduce import ComparedMeasure, Reproduction
from statelab.experiments.reproductions import TITLES
from statelab.experiments.reproductions.parts import asset
from statelab.figures.labels import LONGEST_NAME
from statelab.figures.palette import ACCENT, HALVES, MUTED, faded
from statelab.figures.panel import (
    Panel,
    PlotTrace,
    axis,
    caption,
    explained,
    guide,
    label,
    line,
    markers,
    small_plots,
    subplot_suffix,
)
from statelab.figures.tsetlin.state_space import literal_name

_HEADINGS = {"artificial": "Artificial", "imdb": "IMDb", "newsgroups": "20 Newsgroups"}
_SYMBOLS = ("circle", "diamond")
_MARGIN = {"t": 24, "r": 8, "b": 44, "l": 56}


def _literals(found: dict[str, Any], half: int, has_key: bool) -> PlotTrace:
    """Negations are numbered on from the last original."""
    name, colour = HALVES[half]
    literals = found["halves"][half]
    return markers(
        np.add(literals["features"], half * found["vocabulary"]),
        literals["states"],
        {"color": colour, "size": 4, "symbol": _SYMBOLS[half]},
        name=name,
        line={"color": colour},  # so that a page puts its key above the headings
        legendgroup=name,
        showlegend=has_key,
        text=[literal_name(half, word) for word in literals["words"]],
        hovertemplate="%{text}<br>state %{y}<extra></extra>",
    )


def _literal_axis(vocabulary: int, halves: int) -> dict[str, Any]:
    """The one mark after 0 stands in the middle, which is where any negations begin."""
    end = vocabulary * halves
    middle = end // 2
    names = ["0", f"{middle // 1000}k" if middle and middle % 1000 == 0 else f"{middle:,}"]
    ticks: dict[str, Any] = {"tickvals": [0, middle], "ticktext": names, "tickangle": 0}
    return axis("literal", range=[-0.04 * end, 1.04 * end], showgrid=False, **ticks)


def state_spaces(plan: Reproduction, batch: Batch) -> Panel:
    """A panel for each value, of literal against state in one clause, for the first seed."""
    chosen, first = plan.experiment, plan.cells[0].config.values()
    halves = 2 if asset("published")["figures"][chosen.name]["negations"] else 1
    kept = [outcome.distribution if outcome else {} for outcome in plan.by_seed(batch.outcomes)[0]]
    vocabulary = next((found["vocabulary"] for found in kept if found), int(first["vocabulary"]))
    n = int(first["N"])
    states = [state for found in kept if found for half in found["halves"][:halves] for state in half["states"]]
    low, high = min(states, default=0), max(states, default=n)
    span = max(high, n) - min(low, n) + 1
    up = [min(low, n) - 0.04 * span, max(high, n) + 0.04 * span]

    parts, headings, guides = [], [], []
    for at, (case, found) in enumerate(zip(chosen.cases, kept, strict=True)):
        has_key = halves == 2 and not any(kept[:at])
        # Plotly lays out only the subplots that hold a trace.
        traces = [_literals(found, half, has_key) for half in range(halves)] if found else [_nothing()]
        parts.append((traces, _literal_axis(vocabulary, halves), axis("" if at else "state", range=up, nticks=5)))
        headings.append(caption(label(case.name), 0.5, subplot_suffix(at)))
        guides.append(guide("y", n - 0.5, "INK", "dash", subplot_suffix(at)))
    figure = small_plots(
        TITLES[chosen.name], parts, len(parts), (0.08, 0), annotations=headings, shapes=guides, margin=_MARGIN
    )
    word = shortened(str(chosen.word).strip(), LONGEST_NAME)
    return explained(
        figure | {"note": f"the strongest clause for “{word}”, seed {plan.seeds[0]}; dashed: state N = {n}"},
        "Each dot is a literal, with the commonest words on the left; of dots that overlap, one is drawn. Its state "
        "says how firmly the clause holds it: above the dashed line it is in the clause, and the deeper it sinks, the "
        "more it is forgotten.",
    )


def _nothing() -> PlotTrace:
    return line("", [], [], MUTED, showlegend=False)


def _beside_published(rows: list[ComparedMeasure], has_key: bool) -> list[PlotTrace]:
    """Our range over the seeds, the published line, and our mean."""
    places = [at for at, row in enumerate(rows) if row.ours is not None]
    ours = [rows[at] for at in places]
    band = {
        "type": "scatter",
        "mode": "none",
        "x": [*places, *reversed(places)],
        "y": [*(row.highest for row in ours), *(row.lowest for row in reversed(ours))],
        "fill": "toself",
        "fillcolor": faded(ACCENT, 0.25),
        "meta": "band",
        "showlegend": False,
        "hoverinfo": "skip",
    }
    lines = [
        line("published", list(range(len(rows))), [row.published for row in rows], MUTED, "dash"),
        line("ours", places, [row.ours for row in ours], ACCENT),
    ]
    look = {"mode": "lines+markers", "showlegend": has_key}
    return [band, *(each | look | {"legendgroup": each["name"]} for each in lines)]


def _setting_axis(names: list[str]) -> dict[str, Any]:
    """Cases named "s = 1, T = 256" and so on give the title "s, T", and marks such as "1, 256"."""
    settings = [dict(part.split(" = ") for part in name.split(", ")) for name in names]
    return axis(", ".join(settings[0]), [", ".join(each.values()) for each in settings], showgrid=False)


def accuracies(plan: Reproduction, batch: Batch) -> Panel:
    """A panel for each data set, with the published accuracies and ours."""
    chosen = plan.experiment
    by_case = list(zip(chosen.cases, plan.rows_by_case(batch.outcomes), strict=True))
    parts, headings = [], []
    for at, data in enumerate(chosen.data):
        rows = [measures[-1] for case, measures in by_case if case.cell.data == data]
        x, y = _setting_axis([row.case for row in rows]), axis("" if at else "accuracy, %")
        parts.append((_beside_published(rows, has_key=not at), x, y))
        headings.append(caption(_HEADINGS[data], 0.5, subplot_suffix(at)))
    figure = small_plots(TITLES[chosen.name], parts, len(parts), (0.08, 0), annotations=headings, margin=_MARGIN)
    seeds = plan.averaged_over(batch.outcomes) if len(plan.seeds) > 1 else f"seed {plan.seeds[0]}"
    stand_in = "" if plan.full else f"; a small machine, on {plan.sources['imdb'].label} for IMDb"
    return explained(
        figure | {"note": seeds + stand_in},
        "Accuracy is the share of unseen documents that are put in the right class. Look for the same rise or fall in "
        "both lines. The shade spans our lowest and highest seed.",
    )
