"""The experiments of "Differentiable Finite State Machines" (Google Research, 2022)."""

from collections.abc import Callable, Sequence
from itertools import product

from engines.fsm.config import FsmConfig
from engines.wording import counted
from statelab.experiments.batch.cells import Cell, Outcome
from statelab.experiments.reproductions.parts import Case, Claim, Experiment, Measure, asset, measured

ALL_TASKS = "the ten tasks"
_DIFFERENCES = (
    "The authors give one count, for task 9. The rest are compared with a rerun of their notebook (the code that they "
    "published), which is not a published result. All counts are scaled to 1,000 restarts."
)


def _per_thousand(column: object) -> Callable[[Outcome], float]:
    def read(outcome: Outcome) -> float:
        runs = outcome.distribution["runs"]
        return 1000 * runs.get(str(column), 0) / sum(runs.values())

    return read


def _restart_counts(smallest: int, runs: int, errors: int, published: int | None = None) -> list[Measure]:
    return [
        Measure(f"runs with {counted(smallest, 'state')}", _per_thousand(smallest), published, rerun=runs),
        Measure("error runs", _per_thousand("error"), rerun=errors),
    ]


def _matches_rerun(data: str, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Claim:
    gaps = [
        abs((measure.read(outcome) or 0) - (measure.rerun or 0))
        for case, outcome in zip(cases, outcomes, strict=True)
        for measure in case.measures
    ]
    return Claim(data, "Every count is within 70 in 1,000 of a rerun of the authors' code.", max(gaps) <= 70)


def tasks(restarts: int) -> Experiment:
    rerun, published = asset("notebook_rerun")["tasks"], asset("published")["tasks"]["runs"]
    cases = [
        Case(
            f"Task {number}",
            Cell("fsm", FsmConfig(recipe="post", restarts=restarts), f"task:{number}"),
            _restart_counts(smallest, runs, errors, published.get(str(number))),
        )
        for number, (smallest, runs, errors) in enumerate(
            zip(rerun["smallest"], rerun["runs"], rerun["errors"], strict=True)
        )
    ]

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        found, failed = measured(cases, outcomes, 0), measured(cases, outcomes, 1)
        return [
            Claim(ALL_TASKS, "A smallest machine is found for every task.", all(found)),
            Claim(ALL_TASKS, "Almost all runs fit their example: at least 90% on every task.", max(failed) <= 100),
            _matches_rerun(ALL_TASKS, cases, outcomes),
        ]

    return Experiment("tasks", cases, claims, _DIFFERENCES)


def robustness(restarts: int) -> Experiment:
    grid, data = asset("notebook_rerun")["robustness"], "task:0"
    cases = [
        Case(
            f"lazy bias {bias}, entropy weight {weight}",
            Cell("fsm", FsmConfig(recipe="post", restarts=restarts, lazy_bias=bias, entropy_weight=weight), data),
            _restart_counts(2, grid["runs"][row][column], grid["errors"][row][column]),
        )
        for (row, bias), (column, weight) in product(enumerate(grid["lazy_bias"]), enumerate(grid["entropy_weight"]))
    ]

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        found, failed = measured(cases, outcomes, 0), measured(cases, outcomes, 1)
        unbiased, biased = found[:4], found[4:]  # each from the strongest entropy weight to the weakest
        return [
            Claim(
                data,
                "With no lazy bias, the strongest entropy weight finds most two-state machines.",
                unbiased[0] == max(unbiased),
            ),
            Claim(data, "It also causes most error runs, whose machines make mistakes.", failed[0] == max(failed[:4])),
            Claim(
                data,
                "The lazy bias helps at every weight below 1.",
                all(biased[at] > unbiased[at] for at in (1, 2, 3)),
            ),
            _matches_rerun(data, cases, outcomes),
        ]

    return Experiment("robustness", cases, claims, _DIFFERENCES)
