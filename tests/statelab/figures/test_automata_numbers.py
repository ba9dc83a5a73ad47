"""The numbers in the panels of automata and words, against plain loops."""

import re
from collections import Counter
from dataclasses import replace
from statistics import fmean, median

import numpy as np
import pytest

from engines.stream import snapshots
from engines.tsetlin.embedding.company import Company
from engines.tsetlin.embedding.vectors import Vectors
from engines.tsetlin.microscope import MicroscopeConfig, moments
from engines.tsetlin.parts import AutomatonConfig, turns
from statelab.data.corpora import REVIEWS
from statelab.figures.experiments import compare
from statelab.figures.panel import encode
from statelab.figures.tsetlin import (
    microscope,
    parts,
    state_space,
    trends,
    vectors,
    words,
)
from statelab.learners import AUTOENCODER, CLASSIFIER
from statelab.learners.learner import Result
from tests.panels import bars, by_name, close, of_class, tables, text, traces, tree
from tests.support import topical_corpus

CORPUS = topical_corpus()
HALVES = ("original", "negated")


def run_of(learner, data, **settings):
    return list(snapshots(learner.train(data, learner.config.from_settings(settings))))


@pytest.fixture(scope="module")
def classifying():
    return run_of(CLASSIFIER, CORPUS, preset="quick", epochs=3, clauses=10, s=3, T=8, average=1, validation=0.2)


@pytest.fixture(scope="module")
def embedding():
    return run_of(AUTOENCODER, CORPUS, word="cow", clauses=8, rounds=200)


@pytest.fixture(params=["classifying", "embedding"])
def run(request):
    return request.getfixturevalue(request.param)


def positive(now, bank=0):
    return [clause for clause, weight in zip(now.states[bank], now.weights[bank, 0], strict=True) if weight >= 0]


def literals(now):
    """Each literal's name → its half and its feature."""
    names = (now.terms, [f"NOT {term}" for term in now.terms])
    return {name: (half, feature) for half in range(2) for feature, name in enumerate(names[half])}


def test_each_literal_stands_at_its_mean_state(run):
    now, bank = run[-1], len(run[-1].states) - 1
    for chosen, states in ((None, positive(now, bank)), (1, now.states[bank, 1:2])):
        panel = state_space.state_space(now, bank, chosen)
        for points in traces(panel)[-2:]:  # of many literals, only the notable ones
            assert len(set(points["text"])) == (len(now.terms) if len(now.terms) <= 300 else 50)
            for name, *drawn in zip(points["text"], points["x"], points["y"], strict=True):
                half, feature = literals(now)[name]
                place = [feature + half * len(now.terms), fmean(clause[half, feature] for clause in states)]
                assert close(drawn, place, within=0.01)
        assert panel["layout"]["shapes"][1]["y0"] == now.config.N - 0.5


def test_the_highest_and_lowest_literals_are_named_in_rows_of_their_own(run):
    now = run[-1]
    layout = state_space.state_space(now, 0, 1)["layout"]
    names, (low, high) = [each for each in layout["annotations"] if each["showarrow"]], layout["yaxis"]["range"]
    for half, states in enumerate(now.states[0, 1]):
        own = [name for name in names if literals(now)[name["text"]][0] == half]
        assert all(name["y"] == states[literals(now)[name["text"]][1]] for name in own)
        moving = sorted(state for at, state in enumerate(states) if at != getattr(now, "target", None))
        assert sorted(name["y"] for name in own) == moving[:4] + moving[-4:]
        assert half or all(abs(name["ay"] - now.config.N + 0.5) > 0.1 * (high - low) for name in own)  # the signs
        rows = sorted((name["ay"] - low) / (high - low) for name in own)
        assert rows[0] > 0.03 and rows[-1] < 0.97 and min(np.diff(rows)) > 0.069
    level = state_space.state_space(run[0])["layout"]["annotations"]
    assert [sign["text"] for sign in level] == ["<b>remembered ↑</b>", "<b>forgotten ↓</b>"]


def test_a_clause_past_the_last_is_drawn_as_the_last(embedding):
    """A page keeps its chosen clause while a slider takes clauses away."""
    for draw in (state_space.state_space, state_space.histograms):
        assert encode(draw(embedding[-1], 0, 99)) == encode(draw(embedding[-1], 0, 7))
    assert state_space.state_space(embedding[-1], 0, 99)["title"] == "Memory of clause 8"


def test_a_classifiers_state_space_names_its_class(classifying):
    now = classifying[-1]
    name, against = now.classes[1], int(now.weights[1, 0].argmin())
    assert state_space.state_space(now, 1)["title"].endswith(f"clauses for “{name}”")
    assert state_space.state_space(now, 1, against)["title"] == f"Memory of clause {against + 1} against “{name}”"


def test_a_density_counts_every_literal_in_the_cell_where_it_stands(embedding):
    final, terms = embedding[-1], tuple(f"w{number}" for number in range(600))
    states = np.random.default_rng(0).integers(0, 30, (1, 8, 2, 600)) + final.config.N - 20
    now = replace(final, terms=terms, states=states.astype(final.states.dtype))
    density, *_ = traces(state_space.state_space(now, 0, 3))
    expected = Counter(
        (round((int(now.states[0, 3, half, feature]) - density["y0"]) / density["dy"]), (600 * half + feature) // 10)
        for half, feature in literals(now).values()
    )
    cells = {cell: words for cell, words in np.ndenumerate(np.array(density["text"])) if words}
    more = {cell: re.search(r"and (\d+) more", words) for cell, words in cells.items()}
    assert {cell: 1 + int(found[1]) if found else 1 for cell, found in more.items()} == expected
    assert (density["x0"], density["dx"]) == (4.5, 10)


def test_a_histograms_bin_holds_the_share_of_the_states_between_its_edges(run):
    drawn = by_name(state_space.histograms(run[-1]))
    for half, name in enumerate(HALVES):
        states, x, y = np.array(positive(run[-1]))[:, half], drawn[name]["x"], drawn[name]["y"]
        shares = [((left < states) & (states < right)).mean() for left, right in zip(x[1:-1:2], x[2::2], strict=True)]
        assert close(y, [0, *np.repeat(shares, 2), 0])
        assert close(sum(shares), 1)


def test_the_curves_pass_through_each_snapshots_means(run):
    drawn = [by_name(draw(run[-1])) for draw in (trends.depth_curves, trends.included_curves, trends.event_curves)]
    depth, included, events = drawn
    length = getattr(run[-1].config, "epochs", None) or run[-1].config.rounds
    for curves in drawn:
        assert all(close(curve["x"], [now.fraction * length for now in run], within=0.01) for curve in curves.values())
    for at, now in enumerate(run):
        states = np.array([clause for bank in range(len(now.states)) for clause in positive(now, bank)])
        for half, name in enumerate(HALVES):
            assert close(depth[name]["y"][at], states[:, half].mean(), within=0.01)
            assert close(included[name]["y"][at], (states[:, half] >= now.config.N).sum() / len(states), within=0.01)
        counts = now.events[now.weights[:, 0] >= 0].mean(axis=0)
        assert close([events[name]["y"][at] for name in ("memorise", "forget", "invalidate")], counts, within=0.01)
    assert trends.time_axis(run[1])["range"] == [0, length]


def test_the_drift_and_the_chosen_automata(embedding):
    now = embedding[-1]
    (a, b, c), s = now.events[now.weights[:, 0] >= 0].mean(axis=0), now.config.s
    original, negated = np.mean(positive(now), axis=(0, 2)) - (now.config.N - 1)
    said = re.findall(r"[+-]?\d+\.\d", text(trends.drift(now)).replace(",", ""))
    assert close(said, [a, b, c, c - (a + b) / s, original, a - b / s, negated], within=0.051)
    drawn = by_name(trends.automata_traces(embedding, "hay, ship", 0, 2))
    for name in ("hay", "NOT hay", "ship", "NOT ship"):
        assert drawn[name]["y"] == [each.states[0, 2][literals(now)[name]] for each in embedding]
    assert set(drawn["N"]["y"]) == {now.config.N}


def test_runs_side_by_side_keep_their_own_columns(embedding):
    results = [Result(AUTOENCODER, REVIEWS, "", now) for now in (embedding[0], embedding[-1])]
    rows = {name: cells for name, *cells in tables(compare.differences(results, "ab"))[0]}
    means = [np.mean(positive(result.snapshot), axis=(0, 2))[0] for result in results]
    assert close(rows[AUTOENCODER.measures["state_original"]], means, within=0.1)


def test_the_context_words_evidence(embedding):
    now = embedding[-1]
    lean = now.states[0, :, 0].astype(int) - now.states[0, :, 1]
    sides = [lean[is_on_side] for is_on_side in (now.weights[0, 0] >= 0, now.weights[0, 0] < 0)]
    for_it, against = (side.sum(axis=0) / max(len(side), 1) for side in sides)
    evidence = dict(zip(now.terms, for_it - against - median(for_it - against), strict=True))
    named, lengths = zip(*bars(words.context(now)), strict=True)
    assert close(lengths, [evidence[word] for word in named])
    assert close(lengths, sorted((value for word, value in evidence.items() if word != "cow"), reverse=True)[:10])


def test_the_microscopes_tokens_stand_on_their_rungs():
    for moment in moments(MicroscopeConfig(examples=4)):
        machine = moment.update if moment.phase == "move" else moment
        for clause, (states, weight) in enumerate(zip(machine.states, machine.weights, strict=True)):
            panel, rung = microscope.ladders(moment, clause), 144 / (2 * moment.config.N)
            tokens = [element for element in tree(panel).iter() if element.get("data-rung")]
            assert [int(token.get("data-rung")) for token in tokens] == states.tolist()
            originals = tokens[: len(tokens) // 2]
            assert close([token.get("cy") for token in originals], 174 - rung * (states[: len(originals)] + 0.5))
            assert text(panel).startswith(f"weight {weight:+d}")
            if moment.phase == "vote":
                assert f"votes {weight if moment.update.fired[clause] else 0:+d}" in text(panel)


def test_the_vectors_cosines_and_distances():
    """Three points lie in a plane, so the map keeps their distances."""
    found = Vectors(("a", "b", "c"), ("x", "y", "z"), np.array([[0.6, 0.8, 0], [0, 0.6, 0.8], [1, 0, 0]]))
    assert bars(vectors.neighbours(found, "a")) == [("c", 0.6), ("b", pytest.approx(0.48))]
    shared = vectors.shared(found, "a", "b")
    assert (shared["title"], bars(shared)) == ("Shared context; likeness 0.48", [("y", pytest.approx(0.48))])
    panel = vectors.word_map(found, "b")
    _, nearest, chosen = traces(panel)
    assert (nearest["text"], chosen["text"]) == (["a", "c"], ["b"])
    a, c, b = (complex(x, y) for each in (nearest, chosen) for x, y in zip(each["x"], each["y"], strict=True))
    assert close([abs(a - b), abs(a - c), abs(b - c)], np.sqrt([1.04, 0.8, 2]))
    names = panel["layout"]["annotations"]
    assert [name["text"] for name in names] == ["<b>b</b>", "<b>a</b>", "<b>c</b>"]
    assert close([[name["x"], name["y"]] for name in names], [[point.real, point.imag] for point in (b, a, c)])
    assert np.var(np.real([a, b, c])) > np.var(np.imag([a, b, c]))


def test_the_result_says_first_whether_it_worked(embedding):
    final = embedding[-1]
    guesses = [word for word, _ in final.context(4)]

    def said(now, *companions):
        return text(words.result(now, Company("cow", companions, "sentence", 9)))

    assert said(final, *guesses[:3], "x").startswith(f"It worked. It found that “cow” comes with {guesses[0]}, ")
    assert said(final, *guesses[:2], "x", "y").startswith("It partly worked.")
    assert "“cow”, 2 turned up there more often than luck explains (out of a possible 4)" in said(
        final, *guesses[:2], "x", "y"
    )
    assert said(final, "x").startswith("It did not work.")
    assert said(final).startswith("Nothing to find. In the 9 sentences")
    assert said(embedding[1], *guesses).startswith("Still learning.")
    assert text(words.result(final)).startswith("Not checked")


def test_the_clause_in_words_leads_with_its_highest_literals(embedding):
    now = embedding[-1]
    clause = state_space.heaviest_clause(now)
    panel, states = words.clause_in_words(now, clause), now.states[0, clause]
    assert f"{now.weights.max()} votes for “cow”" in text(panel)
    for half, name in enumerate(HALVES):
        shown = [states[literals(now)[text(span)]] for span in of_class(panel, f"lab-{name}")]
        assert shown == sorted(states[half][states[half] >= now.config.N], reverse=True)[:3]


@pytest.mark.parametrize(
    ("settings", "headline"),
    [({}, "It worked."), ({"share": 0}, "It worked."), ({"share": 50, "N": 1}, "It has not settled.")],
)
def test_an_automaton_is_said_to_have_settled_only_if_it_has(settings, headline):
    final = list(turns(AutomatonConfig(**settings)))[-1]
    assert text(of_class(parts.automaton_story(final), "lab-outcome")[0]).startswith(headline)
