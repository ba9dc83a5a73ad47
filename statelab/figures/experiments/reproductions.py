"""Published figures beside ours."""

from collections.abc import Callable

from engines.wording import counted
from statelab.experiments.batch.cells import Batch
from statelab.experiments.reproduce import ClaimVerdict, Reproduction, by_filling
from statelab.experiments.reproductions.parts import Experiment
from statelab.figures.experiments.batches import multiples
from statelab.figures.experiments.published import accuracies, state_spaces
from statelab.figures.fsm.verdicts import marked
from statelab.figures.palette import MUTED, state_colour
from statelab.figures.panel import (
    Html,
    Panel,
    PlotTrace,
    axis,
    bars_across,
    explained,
    message,
    notice,
    plot,
    table,
    tag,
    text_panel,
)

_ON_MACHINES = (
    "“Differentiable Finite State Machines” (Google Research, 2022)",
    "A task is one input with the output that a machine should give. A state is one thing that a machine can remember, "
    "and a restart, or run, learns a machine afresh from random numbers. An error run ends with mistakes, and the "
    "notebook is the authors' own code.",
)
_ON_TSETLIN = (
    "“Exploring State Space and Reasoning by Elimination in Tsetlin Machines” (Kadhim et al., 2024)",
    "A Tsetlin Machine learns rules, called clauses, made of literals: a word (an original) or its absence (a "
    "negation). A larger s makes it forget literals more slowly, T is how many votes count as sure, and an epoch is "
    "one stretch of training.",
)
_ON_THE_GRID = (
    " The entropy weight makes every state cost something, and the lazy bias favours staying in the same state."
)


def source(experiment: Experiment) -> Panel:
    """Whose experiment it is, and what its words mean."""
    work, terms = _ON_MACHINES if experiment.cases[0].cell.learner == "fsm" else _ON_TSETLIN
    more = _ON_THE_GRID if experiment.name == "robustness" else None
    return text_panel(tag("p.lab-small", f"This repeats an experiment by the authors of {work}. ", terms, more))


def finding(plan: Reproduction, batch: Batch) -> Panel:
    """Whether the experiment came out as published, in a sentence."""
    verdicts = plan.verdicts(batch.outcomes)
    held = sum(verdict.held for verdict in verdicts)
    if not batch.done:
        finished = sum(outcome is not None for outcome in batch.outcomes)
        so_far = f"So far it goes as published on {held} of {counted(len(verdicts), 'claim')}."
        progress = f"{finished} of {counted(len(batch.outcomes), 'run')} done."
        return message(f"{so_far if verdicts else 'No claim can be judged yet.'} Not finished: {progress}")
    if not verdicts:
        return marked("✗", "No claim could be checked, because no seed gave a result for every case.")
    it = "At the full size it" if plan.full else "At the quick size it"
    caution = "" if plan.full else " The full size can come out otherwise."
    if held == len(verdicts):
        return marked("✓", f"{it} comes out as published: every claim that we check holds ({held} of {held}).{caution}")
    mark, lead = ("!", "comes out as published only in part") if held else ("✗", "does not come out as published")
    return marked(
        mark, f"{it} {lead}: of the claims that we check, {held} of {len(verdicts)} held every time.{caution}"
    )


def _verdict(verdict: ClaimVerdict) -> Html:
    mark = "✓" if verdict.held else "≈" if verdict.seeds_held else "✗"
    return tag("li", tag("strong", f"{mark} {verdict.finding}. "), f"{verdict.claim} {verdict.evidence}")


def comparison(plan: Reproduction, batch: Batch) -> Panel:
    """The verdicts, with what was filled in for them, above the figures that they rest on."""
    failures = dict.fromkeys(outcome.error for outcome in batch.outcomes if outcome and outcome.error)
    return text_panel(
        [notice(str(error), "error") for error in failures],
        [
            [tag("ul.lab-claims", map(_verdict, verdicts)), tag("p.lab-filled-in", filled_in) if filled_in else None]
            for verdicts, filled_in in by_filling(plan.verdicts(batch.outcomes))
        ],
        tag("div.lab-tall", table(*plan.table(batch.outcomes))),
    )


def state_distributions(plan: Reproduction, batch: Batch) -> Panel:
    """Where the automata stand in each case, for the first seed."""
    names = [case.name for case in plan.experiment.cases]
    figure = multiples(names, plan.by_seed(batch.outcomes)[0], len(names) // len(plan.experiment.data))
    return explained(
        figure | {"title": "How firmly the clauses hold their literals", "note": f"seed {plan.seeds[0]}"},
        "The share of literals at each state. Right of the dotted line they are in their clause; left is deeper.",
    )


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
    cases = [case.name.replace("lazy bias", "bias").replace(" weight", "") for case in plan.experiment.cases]
    figure = plot(
        "How large a machine each restart found",
        bars,
        axis("restarts"),
        axis("", cases, range=[len(counts) - 0.5, -0.5]),
        barmode="stack",
        legend={"traceorder": "normal"},
        uniformtext={"mode": "hide", "minsize": 10},
    )
    what = "Each part of a bar is marked with its number of states, the smallest first. Hatched: it makes mistakes."
    return explained(figure, what)


def pictures_of(experiment: Experiment) -> dict[str, Callable[[Reproduction, Batch], Panel]]:
    """By name. The first is the one to put beside the published result."""
    by_learner: dict[str, dict[str, Callable[[Reproduction, Batch], Panel]]] = {
        "fsm": {"restarts": restart_shares},
        "autoencoder": {"state_spaces": state_spaces, "distributions": state_distributions},
        "classifier": {"accuracy": accuracies, "distributions": state_distributions},
    }
    return by_learner[experiment.cases[0].cell.learner]
