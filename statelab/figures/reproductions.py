"""Published figures beside ours."""

from statelab.figures.palette import MUTED, state_colour
from statelab.figures.panel import Panel, axis, notice, plot, table, tag, text_panel
from statelab.sweeps.cells import Batch
from statelab.sweeps.reproductions import Reproduction


def comparison(plan: Reproduction, batch: Batch) -> Panel:
    failures = dict.fromkeys(outcome.error for outcome in batch.outcomes if outcome and outcome.error)
    claims = [
        tag("li", tag("strong", "✓ Holds. " if held else "✗ Does not hold. "), claim)
        for claim, held in plan.verdicts(batch.outcomes)
    ]
    return text_panel(
        [notice(str(error), "error") for error in failures],
        tag("ul.lab-claims", claims),
        tag(
            "div.lab-tall",
            table(("Case", "Measure", "Published", "Ours, computed now"), plan.table(batch.outcomes)),
        ),
    )


def restart_shares(plan: Reproduction, batch: Batch) -> Panel:
    """One stacked bar per case: its restarts by the number of states used."""
    counts: list[dict[str, int]] = [
        outcome.distribution.get("runs", {}) if outcome else {} for outcome in batch.outcomes
    ]
    sizes = sorted({size for runs in counts for size in runs}, key=lambda size: (len(size), size))
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": size,
            "y": list(range(len(counts))),
            "x": [runs.get(size, 0) for runs in counts],
            "texttemplate": "" if size == "error" else size,
            "textfont": {"color": "black"},
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "marker": {
                "color": MUTED if size == "error" else state_colour(int(size) - 1),
                "pattern": {"shape": "x" * (size == "error")},
            },
        }
        for size in sizes
    ]
    cases = [case.replace("entropy weight", "w").replace("lazy bias", "bias") for case in plan.cases]
    return plot(
        "States used",
        bars,
        axis("restarts"),
        axis("", cases, range=[len(counts) - 0.5, -0.5]),
        barmode="stack",
        legend={"traceorder": "normal"},
        uniformtext={"mode": "hide", "minsize": 10},
    )
