"""Published figures beside ours."""

from statelab.experiments.batch.cells import Batch
from statelab.experiments.reproduce import ClaimVerdict, Reproduction
from statelab.figures.experiments.batches import multiples
from statelab.figures.palette import MUTED, state_colour
from statelab.figures.panel import Html, Panel, PlotTrace, axis, bars_across, notice, plot, table, tag, text_panel


def _verdict(verdict: ClaimVerdict) -> Html:
    mark = "✓" if verdict.held else "≈" if verdict.seeds_held else "✗"
    return tag("li", tag("strong", f"{mark} {verdict.finding}. "), f"{verdict.claim} {verdict.evidence}")


def comparison(plan: Reproduction, batch: Batch) -> Panel:
    """The verdicts, above the figures that they rest on."""
    failures = dict.fromkeys(outcome.error for outcome in batch.outcomes if outcome and outcome.error)
    return text_panel(
        [notice(str(error), "error") for error in failures],
        tag("ul.lab-claims", [_verdict(verdict) for verdict in plan.verdicts(batch.outcomes)]),
        tag("div.lab-tall", table(*plan.table(batch.outcomes))),
    )


def state_distributions(plan: Reproduction, batch: Batch) -> Panel:
    """Where the automata stand in each case, for the first seed."""
    names = [case.name for case in plan.experiment.cases]
    return multiples(names, plan.by_seed(batch.outcomes)[0], len(names)) | {"note": f"seed {plan.seeds[0]}"}


def _stacked(size: str, restarts: list[int]) -> PlotTrace:
    """Each part of a bar is labelled with its size. The restarts that do not fit are hatched instead."""
    colour, hatching, text = (MUTED, "x", "") if size == "error" else (state_colour(int(size) - 1), "", size)
    lettering = {"textfont": {"color": "black"}, "textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
    marker = {"color": colour, "pattern": {"shape": hatching}}
    return bars_across(restarts, name=size, texttemplate=text, marker=marker, **lettering)


def restart_shares(plan: Reproduction, batch: Batch) -> Panel:
    """One stacked bar per case: the first seed's restarts by the number of states used."""
    counts: list[dict[str, int]] = [
        outcome.distribution.get("runs", {}) if outcome else {} for outcome in plan.by_seed(batch.outcomes)[0]
    ]
    sizes = sorted({size for runs in counts for size in runs}, key=lambda size: (len(size), size))
    bars = [_stacked(size, [runs.get(size, 0) for runs in counts]) for size in sizes]
    cases = [case.name.replace("entropy weight", "w").replace("lazy bias", "bias") for case in plan.experiment.cases]
    return plot(
        "States used",
        bars,
        axis("restarts"),
        axis("", cases, range=[len(counts) - 0.5, -0.5]),
        barmode="stack",
        legend={"traceorder": "normal"},
        uniformtext={"mode": "hide", "minsize": 10},
    )
