"""The published experiments: which runs each takes, what it measures, and what its source claims."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from engines.errors import InputError
from engines.fsm.config import FsmConfig
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig
from engines.wording import counted
from statelab.experiments.batch.cells import Cell, Outcome
from statelab.paths import ASSETS

TITLES = {
    "tasks": "State machines: ten tasks",
    "robustness": "State machines: robustness grid",
    "figure-4": "Figure 4: epochs, original literals",
    "figure-5": "Figure 5: s, original literals",
    "figure-6": "Figure 6: T, original literals",
    "figure-7": "Figure 7: epochs, originals and negations",
    "figure-8": "Figure 8: s, originals and negations",
    "figure-9": "Figure 9: T, originals and negations",
    "table-1": "Table I: accuracy against s",
    "table-2": "Table II: accuracy against T",
    "table-3": "Table III: literals and accuracy",
}
ALL_TASKS = "the ten tasks"
PAPER_SETS = {"artificial": "the authors' artificial set", "imdb": "IMDb", "newsgroups": "20 Newsgroups"}
_FSM_NOTE = (
    "The authors give one count, for task 9. The rest are compared with a rerun of their notebook (the code that they "
    "published), which is not a published result. All counts are scaled to 1,000 restarts."
)
_TABLE_NOTE = (
    "The authors do not say how they prepared the text, how their artificial set is made, or how many epochs lie "
    "behind Tables I and II. We use the 5,000 words and word pairs that say most about the class, by the chi² test "
    "(words alone for 20 Newsgroups)."
)
_QUICK_NOTE = " The quick size trains 100 clauses for 3 epochs."


class Measure(NamedTuple):
    """One number of a case, beside what is known of it. `rerun` comes from running the authors' notebook again."""

    name: str
    read: Callable[[Outcome], float | None]
    published: float | str | None = None
    rerun: float | None = None


class Case(NamedTuple):
    name: str
    cell: Cell
    measures: list[Measure]


class Claim(NamedTuple):
    data: str  # the `Cell.data` that it was checked on, or ALL_TASKS
    text: str  # the same for every seed
    held: bool


@dataclass(frozen=True)
class Experiment:
    """`claims` judges one seed's outcomes, one per case. `seeds` is how many to try unless the user says."""

    name: str
    cases: list[Case]
    claims: Callable[[Sequence[Outcome]], list[Claim]]
    differences: str
    seeds: int = 3

    @property
    def data(self) -> list[str]:
        """The data sets that its cells ask for."""
        return list(dict.fromkeys(case.cell.data for case in self.cases))


@cache
def _asset(name: str) -> dict[str, Any]:
    return tomllib.loads((ASSETS / f"{name}.toml").read_text(encoding="utf-8"))


def _from_summary(key: str, factor: float = 1) -> Callable[[Outcome], float | None]:
    def read(outcome: Outcome) -> float | None:
        value = outcome.summary.get(key)
        return None if value is None else factor * value

    return read


def _per_thousand(column: object) -> Callable[[Outcome], float]:
    def read(outcome: Outcome) -> float:
        runs = outcome.distribution["runs"]
        return 1000 * runs.get(str(column), 0) / sum(runs.values())

    return read


def _column(cases: Sequence[Case], outcomes: Sequence[Outcome], measure: int) -> list[float]:
    """One measure's value in every case."""
    return [case.measures[measure].read(outcome) or 0 for case, outcome in zip(cases, outcomes, strict=True)]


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
    rerun, published = _asset("notebook_rerun")["tasks"], _asset("published")["tasks"]["runs"]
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
        found, failed = _column(cases, outcomes, 0), _column(cases, outcomes, 1)
        return [
            Claim(ALL_TASKS, "A smallest machine is found for every task.", all(found)),
            Claim(ALL_TASKS, "Almost all runs fit their example: at least 90% on every task.", max(failed) <= 100),
            _matches_rerun(ALL_TASKS, cases, outcomes),
        ]

    return Experiment("tasks", cases, claims, _FSM_NOTE)


def robustness(restarts: int) -> Experiment:
    grid, data = _asset("notebook_rerun")["robustness"], "task:0"
    cases = [
        Case(
            f"lazy bias {bias}, entropy weight {weight}",
            Cell("fsm", FsmConfig(recipe="post", restarts=restarts, lazy_bias=bias, entropy_weight=weight), data),
            _restart_counts(2, grid["runs"][row][column], grid["errors"][row][column]),
        )
        for (row, bias), (column, weight) in product(enumerate(grid["lazy_bias"]), enumerate(grid["entropy_weight"]))
    ]

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        found, failed = _column(cases, outcomes, 0), _column(cases, outcomes, 1)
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

    return Experiment("robustness", cases, claims, _FSM_NOTE)


def _figure_measures(figure: dict[str, Any], at: int) -> list[Measure]:
    values, shallower = figure["values"], at - figure["deeper"]
    trend = f"deeper than at {values[shallower]}" if 0 <= shallower < len(values) else "the shallowest"
    measures = [Measure("mean state of originals", _from_summary("state_original"), trend)]
    if figure["negations"]:
        place = "below originals" if values[at] == figure.get("reversed_at") else "above originals"
        measures.append(Measure("mean state of negations", _from_summary("state_negated"), place))
    if "reversed_at" in figure:
        measures += [Measure(f"{event} events", _from_summary(event)) for event in ("memorise", "forget", "invalidate")]
    return measures


def _figure(name: str, full: bool) -> Experiment:
    figure, data = _asset("published")["figures"][name], "corpus"
    vary, values = figure["vary"], figure["values"]
    per_epoch, vocabulary = (160, 40_000) if full else (80, 10_000)
    cases = []
    for at, value in enumerate(values):
        settings = {"epochs": 25, "s": 5, "T": 3200, vary: value}
        rounds = per_epoch * settings.pop("epochs")
        config = AutoencoderConfig(word="queen", clauses=16, vocabulary=vocabulary, rounds=rounds, **settings)
        cases.append(Case(f"{vary} = {value}", Cell("autoencoder", config, data), _figure_measures(figure, at)))

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        if any(outcome.summary["state_original"] is None for outcome in outcomes):
            return []  # a run kept no positive clause, so this seed has no say
        originals = _column(cases, outcomes, 0)
        sinks = all(figure["deeper"] * (before - after) > 0 for before, after in pairwise(originals))
        direction = "rises" if figure["deeper"] > 0 else "falls"
        found = [Claim(data, f"Originals sink deeper at each step as {vary} {direction}.", sinks)]
        if not figure["negations"]:
            return found
        negations = _column(cases, outcomes, 1)
        gaps = {value: high - low for value, high, low in zip(values, negations, originals, strict=True)}
        if reversed_at := figure.get("reversed_at"):
            found.append(Claim(data, f"At {vary} = {reversed_at} negations lie deeper.", gaps.pop(reversed_at) < 0))
        where = ", ".join(map(str, gaps))
        return [*found, Claim(data, f"Negations stay above originals at {vary} = {where}.", min(gaps.values()) > 0)]

    note = (
        "The authors use the One Billion Word corpus, which you may supply. They do not say how they prepared the "
        f"text, or how long an epoch is. We use sentences, {vocabulary:,} words without the commonest (such as 'the'), "
        f"the word 'queen', 16 clauses and {per_epoch:,} training examples an epoch."
    )
    return Experiment(name, cases, claims, note, seeds=10)  # these runs are short, and some gaps under one state


def _classifier(data: str, full: bool, **settings: Any) -> Cell:
    size = {"epochs": 25} if full else {"epochs": 3, "clauses": 100}
    ngrams = 2 if data == "imdb" else 1
    return Cell(
        "classifier", ClassifierConfig.from_settings(settings | size | {"preset": "quick", "ngrams": ngrams}), data
    )


def _accuracy(data: str, published: float) -> Measure:
    return Measure(f"accuracy, % (published for {PAPER_SETS[data]})", _from_summary("accuracy", 100), published)


def _accuracy_table(name: str, full: bool) -> Experiment:
    table = _asset("published")[name]
    sets = list(PAPER_SETS) if full else ["artificial", "imdb"]
    vary, values = table["vary"], table["values"]
    cases = [
        Case(
            f"{vary} = {value}",
            _classifier(data, full, **table[data]["settings"], **{vary: value}),
            [_accuracy(data, published)],
        )
        for data in sets
        for value, published in zip(values, table[data]["accuracy"], strict=True)
    ]

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        found, accuracies = [], _column(cases, outcomes, 0)
        best_at = " or ".join(map(str, table["best_at"]))
        for data in sets:
            ours = [accuracy for case, accuracy in zip(cases, accuracies, strict=True) if case.cell.data == data]
            best = values[ours.index(max(ours))]
            found.append(Claim(data, f"Accuracy is best at {vary} = {best_at}.", best in table["best_at"]))
            if data != "artificial":  # ours is another set than the authors'
                top = max(table[data]["accuracy"])
                text = f"The best accuracy reaches the {top}% published for {PAPER_SETS[data]}."
                found.append(Claim(data, text, max(ours) >= top))
        return found

    return Experiment(name, cases, claims, _TABLE_NOTE if full else _TABLE_NOTE + _QUICK_NOTE)


def _literals_table(full: bool) -> Experiment:
    table, data = _asset("published")["table-3"], "imdb"
    cases = [
        Case(
            f"s = {s}, T = {T}",
            _classifier(data, full, s=s, T=T, clauses=100),
            [
                Measure("original literals", _from_summary("included_original"), table["original"][at]),
                Measure("negated literals", _from_summary("included_negated"), table["negated"][at]),
                _accuracy(data, table["accuracy"][at]),
            ],
        )
        for at, (s, T) in enumerate(zip(table["s"], table["T"], strict=True))
    ]

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        original, negated, accuracy = (_column(cases, outcomes, measure) for measure in range(3))
        return [
            Claim(data, "At (1, 256) over 99% of the included literals are negations.", negated[0] > 99 * original[0]),
            Claim(data, "At (50, 8) originals outnumber negations.", original[-1] > negated[-1]),
            Claim(data, "Accuracy falls from each row to the next.", all(a > b for a, b in pairwise(accuracy))),
        ]

    note = (
        f"{_TABLE_NOTE} Our literal counts are means per clause that votes for a class; "
        "the authors' are for IMDb, and may be sums over 50 clauses."
    )
    return Experiment("table-3", cases, claims, note if full else note + _QUICK_NOTE)


def experiment(name: str, full: bool) -> Experiment:
    """One of `TITLES`, at the published size or at one that takes seconds."""
    if name not in TITLES:
        raise InputError(f"There is no experiment {name!r}. Choose from: {', '.join(TITLES)}.")
    if name in ("tasks", "robustness"):
        restarts = 1000 if full else 256
        return tasks(restarts) if name == "tasks" else robustness(restarts)
    if name == "table-3":
        return _literals_table(full)
    return _figure(name, full) if name.startswith("figure") else _accuracy_table(name, full)
