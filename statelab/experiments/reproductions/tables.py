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
    """The settings that stand for what the authors leave unsaid of one data set, and where they come from."""

    settings: dict[str, Value]
    origin: str


_ARTIFICIAL = _Recipe(
    {"preset": "paper"}, "its default settings. The 25 epochs are what they use elsewhere, and the data is our making."
)
_LARGE_IMDB = _Recipe(
    {"preset": "reproduce-imdb"},
    "its IMDb demo: the 5,000 most telling words and pairs, and 75% of the clauses sit out each epoch. We stop at 10 "
    "epochs, not its 40, since accuracy on training data that was set aside rises no further.",
)
_SMALL_IMDB = _Recipe(
    {"preset": "paper", "literal_budget": 32},
    "its IMDb demo for the features: the 5,000 most telling words and pairs. Unlike there, no clause sits out, and a "
    "clause with over 32 literals memorises no more. We chose that limit, which its demos on pictures use, by looking "
    "at the published counts of Table III. The 25 epochs are that table's.",
)


def _newsgroups(epochs: int) -> _Recipe:
    return _Recipe(
        {"preset": "reproduce-newsgroups", "epochs": epochs},
        "its default settings, with the 5,000 most telling features as in its IMDb demo. It has no demo for this set, "
        f"so we chose single words and {epochs} epochs on training data that was set aside.",
    )


_RECIPES = {
    "table-1": {"artificial": _ARTIFICIAL, "imdb": _LARGE_IMDB, "newsgroups": _newsgroups(200)},
    "table-2": {"artificial": _ARTIFICIAL, "imdb": _SMALL_IMDB, "newsgroups": _newsgroups(50)},
    "table-3": {"imdb": _SMALL_IMDB},
}
_DIFFERENCES = {
    "table-1": "From s = 2 to 20 our accuracies are higher than the authors', and at s = 50 on 20 Newsgroups ours is "
    "lower. We have not found why. Their IMDb demo keeps only the 5,000 commonest words before it makes pairs, and we "
    "keep all.",
    "table-2": "Our accuracies are higher than the authors', most of all at a small T, and we have not found why.",
    "table-3": "We read the published counts as sums over the 50 clauses that vote for a class, and count likewise. "
    "Our limit on literals was chosen to suit those counts, so their agreement is no independent check. Above s = 1 "
    "our accuracies are higher than the authors', and we have not found why. Their library, tried on our features at "
    "s = 50, scores about as we do.",
}
_OTHER_DATA = " Their artificial set is not described, so ours is another, and its accuracies cannot be compared."
_QUICK_DIFFERENCES = (
    "The quick size is a smaller experiment than the authors', and the built-in reviews stand in for IMDb unless you "
    "supply it. Only trends can be compared."
)


def _filled_in(name: str, full: bool) -> dict[str, str]:
    if not full:
        quick = "The quick size trains {clauses} clauses for {epochs} epochs. The full size follows the authors."
        return dict.fromkeys(_RECIPES[name], quick.format_map(_QUICK_SIZE))
    lead = "Where the authors are silent, we follow their library and"
    return {data: f"{lead} {recipe.origin}" for data, recipe in _RECIPES[name].items()}


def _differences(name: str, full: bool) -> str:
    of_machines = _DIFFERENCES[name] if full else _QUICK_DIFFERENCES
    return of_machines + _OTHER_DATA if "artificial" in _RECIPES[name] else of_machines


def _classifier(name: str, data: str, full: bool, **published: Any) -> Cell:
    settings = _RECIPES[name][data].settings | published | ({} if full else _QUICK_SIZE)
    return Cell("classifier", ClassifierConfig.from_settings(settings), data)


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

    return Experiment(name, cases, claims, _differences(name, full), filled_in=_filled_in(name, full))


def literals_table(full: bool) -> Experiment:
    name, data = "table-3", "imdb"
    table, positive = asset("published")[name], 50  # clauses that vote for a class, over which literals are summed
    cases = [
        Case(
            f"s = {s}, T = {T}",
            _classifier(name, data, full, s=s, T=T, clauses=2 * positive),
            [
                Measure("original literals", from_summary("included_original", positive), table["original"][at]),
                Measure("negated literals", from_summary("included_negated", positive), table["negated"][at]),
                _accuracy(data, table["accuracy"][at]),
            ],
        )
        for at, (s, T) in enumerate(zip(table["s"], table["T"], strict=True))
    ]

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        original, negated, accuracy = (measured(cases, outcomes, measure) for measure in range(3))
        first, last = cases[0].name, cases[-1].name
        return [
            Claim(data, f"At {first}, over 99% of the clauses' literals are negations.", negated[0] > 99 * original[0]),
            Claim(data, f"At {last}, originals outnumber negations.", original[-1] > negated[-1]),
            Claim(
                data, "Accuracy falls at each step as s rises and T falls.", all(a > b for a, b in pairwise(accuracy))
            ),
        ]

    return Experiment(name, cases, claims, _differences(name, full), filled_in=_filled_in(name, full))
