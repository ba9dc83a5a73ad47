"""The post's and the paper's experiments: which runs each takes, and whether its claims hold for ours."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from engines.errors import InputError
from engines.fsm.config import FsmConfig
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig
from engines.wording import counted
from statelab.paths import ASSETS
from statelab.sweeps.cells import Cell, Outcome

TITLES = {
    "tasks": "The post's ten tasks",
    "robustness": "The post's robustness grid",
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
_SETS = {"artificial": "Artificial", "imdb": "IMDb", "newsgroups": "20 Newsgroups"}
_FSM_NOTE = "Published counts are per 1,000 restarts, from a rerun of the post's notebook; ours are scaled to 1,000."
_TABLE_NOTE = (
    "The paper states neither its preprocessing, nor how its artificial set is made, nor the epochs behind Tables I "
    "and II. Ours: the 5,000 features best by chi² (words and pairs; words alone for 20 Newsgroups), and one seed."
)
_QUICK_NOTE = " The quick size trains 100 clauses for 3 epochs, on the built-in reviews in place of IMDb."


class Line(NamedTuple):
    case: str
    measure: str
    published: float | str
    ours: float | None


class Claim(NamedTuple):
    claim: str
    held: bool


@dataclass(frozen=True)
class Reproduction:
    """`lines` has one group per cell. `claims` is asked only when every cell has succeeded."""

    cells: list[Cell]
    cases: list[str]
    lines: Callable[[int, Outcome], list[tuple[str, float | str, float | None]]]
    claims: Callable[[Sequence[Outcome]], list[Claim]]
    differences: str

    def seeded(self, seed: int) -> "Reproduction":
        return replace(self, cells=[cell._replace(config=cell.config.with_settings(seed=seed)) for cell in self.cells])

    def table(self, outcomes: Sequence[Outcome | None]) -> list[Line]:
        return [
            Line(case, measure, published, None if ours is None else round(ours, 2))
            for index, (case, outcome) in enumerate(zip(self.cases, outcomes, strict=True))
            for measure, published, ours in self.lines(index, outcome or Outcome())
        ]

    def verdicts(self, outcomes: Sequence[Outcome | None]) -> list[Claim]:
        finished = [outcome for outcome in outcomes if outcome and not outcome.error]
        return self.claims(finished) if len(finished) == len(self.cells) else []


@cache
def _published() -> dict[str, Any]:
    return tomllib.loads((ASSETS / "published.toml").read_text(encoding="utf-8"))


def _per_thousand(outcome: Outcome, column: object) -> float | None:
    runs = outcome.distribution.get("runs")
    return 1000 * runs.get(str(column), 0) / sum(runs.values()) if runs else None


def _restart_counts(
    cells: list[Cell],
    cases: list[str],
    smallest: list[int],
    runs: list[int],
    errors: list[int],
    claims: Callable[..., list[Claim]],
) -> Reproduction:
    def lines(at: int, outcome: Outcome) -> list[Any]:
        return [
            (f"runs with {counted(smallest[at], 'state')}", runs[at], _per_thousand(outcome, smallest[at])),
            ("error runs", errors[at], _per_thousand(outcome, "error")),
        ]

    def all_claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        rows = [lines(*item) for item in enumerate(outcomes)]
        close = all(abs(ours - published) <= 70 for row in rows for _, published, ours in row)
        found, failed = ([row[column][2] for row in rows] for column in (0, 1))
        return [
            *claims(found, failed),
            Claim("Every count is within 70 in 1,000 of the published one.", close),
        ]

    return Reproduction(cells, cases, lines, all_claims, _FSM_NOTE)


def tasks(restarts: int) -> Reproduction:
    def claims(found: list[float], failed: list[float]) -> list[Claim]:
        return [
            Claim("A smallest machine is found for every task.", all(found)),
            Claim("Almost all runs fit their example: at least 90% on every task.", max(failed) <= 100),
        ]

    cells = [Cell("fsm", FsmConfig(recipe="post", restarts=restarts), f"task:{number}") for number in range(10)]
    return _restart_counts(cells, [f"Task {number}" for number in range(10)], **_published()["tasks"], claims=claims)


def robustness(restarts: int) -> Reproduction:
    def claims(found: list[float], failed: list[float]) -> list[Claim]:
        return [
            Claim(
                "With no lazy bias, the strongest entropy weight finds most two-state machines.",
                found[0] == max(found[:4]),
            ),
            Claim("It also causes most error runs.", failed[0] == max(failed[:4])),
            Claim(
                "The lazy bias helps at every weight below 1.",
                all(found[4 + at] > found[at] for at in (1, 2, 3)),
            ),
        ]

    grid = _published()["robustness"]
    pairs = [(bias, weight) for bias in grid["lazy_bias"] for weight in grid["entropy_weight"]]
    cells = [
        Cell("fsm", FsmConfig(recipe="post", restarts=restarts, lazy_bias=b, entropy_weight=w), "task:0")
        for b, w in pairs
    ]
    cases = [f"lazy bias {bias}, entropy weight {weight}" for bias, weight in pairs]
    runs, errors = ([count for row in grid[key] for count in row] for key in ("runs", "errors"))
    return _restart_counts(cells, cases, [2] * len(cells), runs, errors, claims)


def _figure(name: str, full: bool) -> Reproduction:
    figure = _published()["figures"][name]
    vary, values = figure["vary"], figure["values"]
    per_epoch, vocabulary = (160, 40_000) if full else (80, 10_000)
    cells = []
    for value in values:
        settings = {"epochs": 25, "s": 5, "T": 3200, vary: value}
        rounds = per_epoch * settings.pop("epochs")
        config = AutoencoderConfig(word="queen", clauses=16, vocabulary=vocabulary, rounds=rounds, **settings)
        cells.append(Cell("autoencoder", config, "corpus"))

    def lines(at: int, outcome: Outcome) -> list[Any]:
        above = at - figure["deeper"]
        trend = f"deeper than at {values[above]}" if 0 <= above < len(values) else "the shallowest"
        found = [("mean state of originals", trend, outcome.summary.get("state_original"))]
        if figure["negations"]:
            place = "below originals" if values[at] == figure.get("reversed_at") else "above originals"
            found.append(("mean state of negations", place, outcome.summary.get("state_negated")))
        if "reversed_at" in figure:
            found += [
                (f"{event} events", "not published", outcome.summary.get(event))
                for event in ("memorise", "forget", "invalidate")
            ]
        return found

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        if any(outcome.summary["state_original"] is None for outcome in outcomes):
            return [Claim("Every run keeps a positive clause to measure. Try another seed.", False)]
        originals, negations = (
            [outcome.summary[f"state_{half}"] or 0 for outcome in outcomes] for half in ("original", "negated")
        )
        sinks = all(figure["deeper"] * (before - after) > 0 for before, after in pairwise(originals))
        found = [
            Claim(
                f"Originals sink deeper at each step as {vary} {'rises' if figure['deeper'] > 0 else 'falls'}.",
                sinks,
            )
        ]
        gaps = {value: high - low for value, high, low in zip(values, negations, originals, strict=True)}
        if "reversed_at" in figure:
            gap = gaps.pop(figure["reversed_at"])
            found.append(Claim(f"At s = 100 negations lie deeper (ours lie {gap:+.1f} from originals).", gap < 0))
        if figure["negations"]:
            found.append(
                Claim(
                    f"Negations stay above originals at {vary} = {', '.join(map(str, gaps))}.",
                    min(gaps.values()) > 0,
                )
            )
        return found

    note = (
        "The paper uses the One Billion Word corpus, which you may supply; the default is the built-in reviews. "
        f"It states neither its preprocessing nor an epoch's length. Ours: sentences, {vocabulary:,} words without "
        f"stop words, the word 'queen', 16 clauses and {per_epoch:,} rounds an epoch."
    )
    return Reproduction(cells, [f"{vary} = {value}" for value in values], lines, claims, note)


def _classifier(data: str, full: bool, **settings: Any) -> Cell:
    size = {"epochs": 25} if full else {"epochs": 3, "clauses": 100}
    return Cell(
        "classifier", ClassifierConfig.from_settings(settings | size | {"ngrams": 2 if data == "imdb" else 1}), data
    )


def _percent(outcome: Outcome) -> float | None:
    accuracy = outcome.summary.get("accuracy")
    return None if accuracy is None else 100 * accuracy


def _accuracy_table(name: str, full: bool) -> Reproduction:
    table, sets = _published()[name], list(_SETS)[: 3 if full else 2]
    vary, values = table["vary"], table["values"]
    published = [accuracy for data in sets for accuracy in table[data]["accuracy"]]

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        found = []
        for at, data in enumerate(sets):
            ours = [_percent(outcome) or 0 for outcome in outcomes[at * len(values) :][: len(values)]]
            best, top = values[ours.index(max(ours))], max(table[data]["accuracy"])
            trend = ("is best at s = 1", best == 1) if vary == "s" else ("is best at T = 128 or 256", best >= 128)
            found.append(Claim(f"{_SETS[data]}: accuracy {trend[0]}.", trend[1]))
            if data != "artificial":
                found.append(Claim(f"{_SETS[data]}: the best accuracy reaches {top}%.", max(ours) >= top))
        return found

    return Reproduction(
        [_classifier(data, full, **table[data]["settings"], **{vary: value}) for data in sets for value in values],
        [f"{_SETS[data]}, {vary} = {value}" for data in sets for value in values],
        lambda at, outcome: [("accuracy, %", published[at], _percent(outcome))],
        claims,
        _TABLE_NOTE + _QUICK_NOTE * (not full),
    )


def _table_3(full: bool) -> Reproduction:
    table = _published()["table-3"]
    pairs = list(zip(table["s"], table["T"], strict=True))

    def lines(at: int, outcome: Outcome) -> list[Any]:
        counts = [
            (f"{half} literals", table[half][at], outcome.summary.get(f"included_{half}"))
            for half in ("original", "negated")
        ]
        return [*counts, ("accuracy, %", table["accuracy"][at], _percent(outcome))]

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        original, negated, accuracy = zip(
            *([ours or 0 for *_, ours in lines(*item)] for item in enumerate(outcomes)), strict=True
        )
        return [
            Claim("At (1, 256) over 99% of the included literals are negations.", negated[0] > 99 * original[0]),
            Claim("At (50, 8) originals outnumber negations.", original[-1] > negated[-1]),
            Claim("Accuracy falls from each row to the next.", all(a > b for a, b in pairwise(accuracy))),
        ]

    note = _TABLE_NOTE + " Our literal counts are means per positive clause; the paper's may be sums over 50 clauses."
    cells = [_classifier("imdb", full, s=s, T=T, clauses=100) for s, T in pairs]
    return Reproduction(cells, [f"s = {s}, T = {T}" for s, T in pairs], lines, claims, note + _QUICK_NOTE * (not full))


def reproduction(name: str, full: bool) -> Reproduction:
    if name not in TITLES:
        raise InputError(f"There is no experiment {name!r}. Choose from: {', '.join(TITLES)}.")
    if name in ("tasks", "robustness"):
        return (tasks if name == "tasks" else robustness)(1000 if full else 256)
    if name == "table-3":
        return _table_3(full)
    return (_figure if name.startswith("figure") else _accuracy_table)(name, full)
