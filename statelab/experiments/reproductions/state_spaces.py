"""Figures 4 to 9 of Kadhim et al. (2024): how deeply the word autoencoder forgets."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from engines.errors import InputError
from engines.text.corpus import Corpus
from engines.text.index.corpus import IndexedCorpus
from engines.text.words import typed_terms
from engines.tsetlin.config import AutoencoderConfig
from engines.wording import quoted, shortened, with_near_matches
from statelab.experiments.batch.cells import Cell, Outcome
from statelab.experiments.reproductions.parts import Case, Claim, Experiment, Measure, asset, from_summary, measured

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import AutoencoderSnapshot

WORD = AutoencoderConfig.settings()["word"].about("queen")

_ROUNDS_AN_EPOCH = 2000  # the default of TMU's autoencoder
_QUICK_ROUNDS_AN_EPOCH = 200
_LITERAL_BUDGET = 3  # in each of its demos on words
_CLAUSES = 16
_COLUMNS, _ROWS = 32, 48  # of the grid on which each half of a clause's literals is thinned
_EXAMPLES = 3  # words to suggest
_ON_THE_REVERSAL = (
    " On the built-in reviews, negations lie deeper at s = 100 only early in training. So that claim holds at the "
    "quick size, and not at the full one."
)


class UnusableWord(InputError):
    """A target word that the corpus cannot teach, with an `example` of one that it can."""

    def __init__(self, message: str, example: str) -> None:
        super().__init__(message)
        self.example = example


def check_word(corpus: Corpus, config: AutoencoderConfig) -> None:
    """Refuse a word before any run starts. The learner's own advice names settings that an experiment fixes."""
    from engines.tsetlin.embedding.autoencoder import word_matrix_for  # Numba loads only when something is learned

    cut_as = config.unit, config.keep_stop_words
    if isinstance(corpus, IndexedCorpus) and (corpus.manifest.unit, corpus.manifest.keep_stop_words) != cut_as:
        raise InputError("The figures need an index of sentences, without stop words. Make one with the default flags.")
    data = word_matrix_for(corpus, config)
    usable = [data.words[column] for column in np.flatnonzero(data.unit_share < 1).tolist()]
    if not usable:
        raise InputError("Every sentence holds the same words, so there is nothing to learn. Use a larger corpus.")
    try:
        data.find(config.word)
    except InputError:
        typed = shortened(" ".join(typed_terms(config.word)), 40)
        raise UnusableWord(
            f"This corpus cannot teach the target word {with_near_matches([typed], usable)}. It must be one of the "
            f"{len(data.words):,} commonest words, leaving aside those like 'the', and not be in every sentence. "
            f"Choose another target word, such as {quoted(usable[:_EXAMPLES])}.",
            usable[0],
        ) from None


def _one_per_cell(states: np.ndarray, features: np.ndarray, n: int) -> np.ndarray:
    """One of the `features` from each cell of a grid over feature and state: a few, which look as all would.

    No cell spans the line at `n`, so a literal that is in the clause is never hidden by one that is not.
    """
    features = np.random.default_rng(0).permutation(features)
    height = np.ptp(states) // _ROWS + 1
    cells = (states[features] - n) // height * _COLUMNS + features * _COLUMNS // len(states)
    return np.sort(features[np.unique(cells, return_index=True)[1]])


def strongest_clause(snapshot: "AutoencoderSnapshot") -> dict[str, Any]:
    """What a panel draws of the clause with the most votes for the word: its originals, and then its negations."""
    states, weights = snapshot.states_and_weights()
    learned = np.delete(np.arange(len(snapshot.terms)), snapshot.target)
    halves = []
    for half in states[weights.argmax()].astype(int):
        kept = _one_per_cell(half, learned, snapshot.config.N).tolist()
        halves.append({"features": kept, "states": half[kept].tolist(), "words": [snapshot.terms[at] for at in kept]})
    return {"halves": halves, "vocabulary": len(snapshot.terms)}


def _measures(published: dict[str, Any], at: int) -> list[Measure]:
    values, shallower = published["values"], at - published["deeper"]
    trend = f"deeper than at {values[shallower]}" if 0 <= shallower < len(values) else "the shallowest"
    measures = [Measure("mean state of originals", from_summary("state_original"), trend)]
    if published["negations"]:
        place = "below originals" if values[at] == published.get("reversed_at") else "above originals"
        measures.append(Measure("mean state of negations", from_summary("state_negated"), place))
    if "reversed_at" in published:
        measures += [Measure(f"{event} events", from_summary(event)) for event in ("memorise", "forget", "invalidate")]
    return measures


def _filled_in(full: bool) -> str:
    epoch = f"{_ROUNDS_AN_EPOCH:,} examples an epoch"
    if not full:
        epoch += f" (cut to {_QUICK_ROUNDS_AN_EPOCH} at the quick size)"
    return (
        f"Where the authors are silent, we follow their library and its demos: {epoch}, and a clause with over "
        f"{_LITERAL_BUDGET} literals memorises no more. The {_CLAUSES} clauses are our choice, and so is leaving out "
        "words like 'the'."
    )


def figure(name: str, full: bool, word: str) -> Experiment:
    published, data = asset("published")["figures"][name], "corpus"
    vary, values = published["vary"], published["values"]
    per_epoch, vocabulary = (_ROUNDS_AN_EPOCH, 40_000) if full else (_QUICK_ROUNDS_AN_EPOCH, 10_000)
    fixed = AutoencoderConfig(word=word, clauses=_CLAUSES, vocabulary=vocabulary, literal_budget=_LITERAL_BUDGET)
    cases = []
    for at, value in enumerate(values):
        settings = {"epochs": 25, "s": 5, "T": 3200, vary: value}
        config = fixed.with_settings(rounds=per_epoch * settings.pop("epochs"), **settings)
        cell = Cell("autoencoder", config, data, strongest_clause)
        cases.append(Case(f"{vary} = {value}", cell, _measures(published, at)))

    def claims(outcomes: Sequence[Outcome]) -> list[Claim]:
        if any(outcome.summary["state_original"] is None for outcome in outcomes):
            return []  # a run kept no positive clause, so this seed has no say
        originals = measured(cases, outcomes, 0)
        sinks = all(published["deeper"] * (before - after) > 0 for before, after in pairwise(originals))
        direction = "rises" if published["deeper"] > 0 else "falls"
        varied = "the number of epochs" if vary == "epochs" else vary
        found = [Claim(data, f"Originals sink deeper at each step as {varied} {direction}.", sinks)]
        if not published["negations"]:
            return found
        negations = measured(cases, outcomes, 1)
        gaps = {value: high - low for value, high, low in zip(values, negations, originals, strict=True)}
        if reversed_at := published.get("reversed_at"):
            found.append(Claim(data, f"At {vary} = {reversed_at} negations lie deeper.", gaps.pop(reversed_at) < 0))
        where = ", ".join(map(str, gaps))
        return [*found, Claim(data, f"Negations stay above originals at {vary} = {where}.", min(gaps.values()) > 0)]

    differences = (
        "The authors use the 30 million sentences of the One Billion Word corpus, which you may supply, and 40,000 "
        f"words. This run takes the sentences of the chosen corpus, and up to {vocabulary:,} words. Their figures "
        "print no numbers, so only directions are compared. Their library also rests a clause more often as its "
        "weight nears T, which ours does not."
    )
    if "reversed_at" in published:
        differences += _ON_THE_REVERSAL
    seeds = 10  # these runs are short, and some gaps under one state
    return Experiment(name, cases, claims, differences, seeds, {data: _filled_in(full)}, word)
