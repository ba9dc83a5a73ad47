"""Tables I to III of Kadhim et al. (2024): what s and T do to a classifier."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from engines.settings import Value
from engines.tsetlin.config import ClassifierConfig
from statelab.experiments.batch.cells import Cell, Outcome
from statelab.experiments.reproductions.parts import Case, Claim, Experiment, Measure, asset, from_summary, measured

PAPER_SETS = {"artificial": "the authors' artificial set", "imdb": "IMDb", "newsgroups": "20 Newsgroups"}

# In points of accuracy: about how far two test sets of that size may differ by chance, 19 times in 20.
_CLOSE_ENOUGH = {"imdb": 0.5, "newsgroups": 1}
_QUICK_SIZE: dict[str, Value] = {"epochs": 3, "clauses": 100, "clause_drop": 0}


class _Recipe(NamedTuple):
    """What stands for the details that the authors leave unsaid of one data set, and where it comes from."""

    preset: str
    origin: str


_RECIPES = {
    "artificial": _Recipe(
        "paper", "we follow their library, which lets no clause sit out. The data is our own making."
    ),
    "imdb": _Recipe(
        "reproduce-imdb",
        "we follow their library's IMDb demo: the 5,000 most telling words and pairs, and 75% of the clauses sit out "
        "each epoch.",
    ),
    "newsgroups": _Recipe(
        "reproduce-newsgroups",
        "we follow their library, which lets no clause sit out, and its demo's 5,000 most telling features. Single "
        "words did better than pairs on training data that was set aside.",
    ),
}
_CHOSEN = "did best on training data that was set aside"
_AS_PUBLISHED = "are what they use elsewhere"
_EPOCHS = {  # and the reason; Table I's are those of the presets
    "table-1": {"artificial": (25, _AS_PUBLISHED), "imdb": (10, _CHOSEN), "newsgroups": (200, _CHOSEN)},
    "table-2": {"artificial": (25, _AS_PUBLISHED), "imdb": (25, _AS_PUBLISHED), "newsgroups": (50, _CHOSEN)},
    "table-3": {"imdb": (25, "are as published")},
}
_DIFFERENCES = (
    "The authors do not say how they prepared the text, or how their artificial set is made, so only that set's trend "
    "can be compared. Their IMDb demo trains for 40 epochs, and keeps only the 5,000 commonest words before it makes "
    "pairs. We do neither, since both did worse on training data that was set aside."
)
_QUICK_DIFFERENCES = (
    "The quick size is a much smaller machine than the authors', and the built-in reviews stand in for IMDb unless you "
    "supply it. Their artificial set is not described, so ours is another. Only trends can be compared."
)


def _filled_in(name: str, full: bool) -> dict[str, str]:
    if not full:
        quick = "The quick size trains {clauses} clauses for {epochs} epochs. The full size follows the authors."
        return dict.fromkeys(_EPOCHS[name], quick.format_map(_QUICK_SIZE))
    return {
        data: f"Where the authors are silent, {_RECIPES[data].origin} The {epochs} epochs {reason}."
        for data, (epochs, reason) in _EPOCHS[name].items()
    }


def _classifier(name: str, data: str, full: bool, **published: Any) -> Cell:
    size = {"epochs": _EPOCHS[name][data][0]} if full else _QUICK_SIZE
    return Cell(
        "classifier", ClassifierConfig.from_settings({"preset": _RECIPES[data].preset} | published | size), data
    )


def _accuracy(data: str, published: float) -> Measure:
    """Each case of a table has it as its last measure."""
    return Measure(f"accuracy, % (published for {PAPER_SETS[data]})", from_summary("accuracy", 100), published)


def _comes_close(data: str, ours: float, published: float) -> Claim:
    margin = _CLOSE_ENOUGH[data]
    points = f"{margin} point{'' if margin == 1 else 's'}"
    text = f"The best accuracy reaches the {published}% published for {PAPER_SETS[data]}, or is within {points} of it."
    return Claim(data, text, ours >= published - margin)


def accuracy_table(name: str, full: bool) -> Experiment:
    table = asset("published")[name]
    sets = list(PAPER_SETS) if full else ["artificial", "imdb"]
    vary, values = table["vary"], table["values"]
    cases = [
        Case(
            f"{vary} = {value}",
            _classifier(name, data, full, **table[data]["settings"], **{vary: value}),
            [_accuracy(data, published)],
        )
        for data in sets
        for value, published in zip(values, table[data]["accuracy"], strict=True)
    ]

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        found, accuracies = [], measured(cases, outcomes, 0)
        best_at = " or ".join(map(str, table["best_at"]))
        for data in sets:
            ours = [accuracy for case, accuracy in zip(cases, accuracies, strict=True) if case.cell.data == data]
            best = values[ours.index(max(ours))]
            found.append(Claim(data, f"Accuracy is best at {vary} = {best_at}.", best in table["best_at"]))
            if full and data in _CLOSE_ENOUGH:  # else the machine or the data is not the authors'
                found.append(_comes_close(data, max(ours), max(table[data]["accuracy"])))
        return found

    differences = _DIFFERENCES if full else _QUICK_DIFFERENCES
    return Experiment(name, cases, claims, differences, filled_in=_filled_in(name, full))


def literals_table(full: bool) -> Experiment:
    name, data = "table-3", "imdb"
    table = asset("published")[name]
    cases = [
        Case(
            f"s = {s}, T = {T}",
            _classifier(name, data, full, s=s, T=T, clauses=100),
            [
                Measure("original literals", from_summary("included_original"), table["original"][at]),
                Measure("negated literals", from_summary("included_negated"), table["negated"][at]),
                _accuracy(data, table["accuracy"][at]),
            ],
        )
        for at, (s, T) in enumerate(zip(table["s"], table["T"], strict=True))
    ]

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        original, negated, accuracy = (measured(cases, outcomes, measure) for measure in range(3))
        first, last = cases[0].name, cases[-1].name
        return [
            Claim(data, f"At {first}, over 99% of a clause's literals are negations.", negated[0] > 99 * original[0]),
            Claim(data, f"At {last}, originals outnumber negations.", original[-1] > negated[-1]),
            Claim(
                data, "Accuracy falls at each step as s rises and T falls.", all(a > b for a, b in pairwise(accuracy))
            ),
        ]

    differences = (
        f"{_DIFFERENCES if full else _QUICK_DIFFERENCES} Our literal counts are means per clause that votes for a "
        "class; the authors' may be sums over 50 clauses."
    )
    return Experiment(name, cases, claims, differences, filled_in=_filled_in(name, full))
