"""The numbers in a Tsetlin Machine's panels, against plain loops over its automata and weights."""

import re
from collections import Counter
from dataclasses import replace
from statistics import fmean, median

import numpy as np
import pytest

from engines.stream import last, snapshots
from engines.tables.measurements import Measurements
from engines.tsetlin.embedding.vectors import Vectors
from engines.tsetlin.microscope import MicroscopeConfig, moments
from statelab.data.corpora import REVIEWS
from statelab.data.tables import DIGITS, Points
from statelab.figures.experiments import compare
from statelab.figures.panel import encode
from statelab.figures.tsetlin import (
    clauses,
    explanations,
    microscope,
    pixels,
    plane,
    scores,
    state_space,
    trends,
    vectors,
)
from statelab.learners import AUTOENCODER, CLASSIFIER, PATTERNS
from statelab.learners.learner import Result
from tests.panels import bars, by_name, close, of_class, tables, text, traces, tree
from tests.support import topical_corpus

CORPUS = topical_corpus()
CONFUSION = np.array([[7, 2, 1], [0, 5, 3], [4, 0, 8]])  # true × predicted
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


def holds(now, clause, answers):
    included = np.argwhere(clause >= now.config.N)
    return len(included) > 0 and all(answers[feature] == (half == 0) for half, feature in included)


def firing(now, answers):
    """For each class, the weights of its clauses that hold."""
    return [
        [int(weight) for clause, weight in zip(states, weights[0], strict=True) if holds(now, clause, answers)]
        for states, weights in zip(now.states, now.weights, strict=True)
    ]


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
        assert panel["layout"]["shapes"][1]["y0"] == now.config.N


def test_a_clause_past_the_last_is_drawn_as_the_last(embedding):
    """A page keeps its chosen clause while a slider takes clauses away."""
    for draw in (state_space.state_space, state_space.histograms):
        assert encode(draw(embedding[-1], 0, 99)) == encode(draw(embedding[-1], 0, 7))
    assert state_space.state_space(embedding[-1], 0, 99)["title"] == "Literal states, clause 8"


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
    words, lengths = zip(*bars(clauses.context(now)), strict=True)
    assert close(lengths, [evidence[word] for word in words])
    assert close(lengths, sorted((value for word, value in evidence.items() if word != "cow"), reverse=True)[:13])


def test_each_rule_has_its_clauses_weight_and_literals(classifying):
    now = classifying[-1]
    (rows,) = tables(clauses.rules(now, 2, slice(10)))
    weights = [int(weight) for _, weight, _ in rows]
    assert [abs(weight) for weight in weights] == sorted(abs(now.weights[2, 0]), reverse=True)
    assert weights == [now.weights[2, 0, int(number) - 1] for number, _, _ in rows]
    for number, _, rule in rows:
        included = {name for name, at in literals(now).items() if now.states[2, int(number) - 1][at] >= now.config.N}
        listed = set(rule.split(" AND ")) & literals(now).keys()
        assert listed <= included
        assert len(listed) + sum(map(int, re.findall(r"(\d+) more", rule))) == len(included)


def test_the_accuracy_curves_and_the_scores_of_a_confusion(classifying):
    now = replace(classifying[-1], baselines=(("linear", 0.75),), majority_accuracy=0.25)
    drawn = by_name(scores.accuracy_curves(now))
    assert close(drawn["test"]["y"][-1], now.confusion.trace() / now.confusion.sum())
    assert close(drawn["test"]["y"], [each.summary()["accuracy"] for each in classifying])
    assert close(drawn["validation"]["y"], [each.summary()["validation_accuracy"] for each in classifying])
    assert (drawn["linear"]["y"], drawn["majority"]["y"]) == ([0.75, 0.75], [0.25, 0.25])
    right, unseen = now.confusion.trace(), now.confusion.sum()
    assert text(scores.verdict(now)) == (
        f"{right / unseen:.1%} right on {unseen} unseen examples. "
        "For comparison: linear 75.0%, always the commonest class 25.0%."
    )
    now = replace(now, classes=("a", "b", "c"), confusion=CONFUSION.copy())
    (cells,) = traces(scores.confusion(now))
    assert (cells["z"], cells["text"][2][0], cells["customdata"][2][0]) == (CONFUSION.tolist(), "c taken for a", "2-0")
    rows = [["a", "64%", "70%", "67%", "10"], ["b", "71%", "62%", "67%", "8"], ["c", "67%", "67%", "67%", "12"]]
    assert (tables(scores.per_class(now)), scores.worst_cell(now)) == ([rows], (2, 0))
    assert "mean F1 66.7%" in text(scores.per_class(now))


def test_a_cell_of_the_confusion_lists_its_examples_the_surest_first(classifying):
    now = classifying[-1]
    test = CLASSIFIER.dataset(now, CORPUS).test
    votes = [[sum(weights) for weights in firing(now, answers)] for answers in test.matrix.toarray()]
    rows = [row for row, label in enumerate(test.labels) if label == 1 == np.argmax(votes[row])]
    rows.sort(key=lambda row: max(votes[row][0], votes[row][2]) - votes[row][1])
    panel = scores.examples_in_cell(now, test, str, (1, 1))
    assert len(rows) == now.confusion[1, 1] > 0
    assert [text(button) for button in of_class(panel, "lab-choice")] == [str(test.places[row]) for row in rows]


def test_an_explanations_votes_add_up_the_clauses_that_hold(classifying):
    now, document = classifying[-1], CORPUS.texts[150]
    fired = dict(zip(now.classes, firing(now, now.features_in([document]).toarray()[0]), strict=True))
    panel = explanations.of_text(now, document)
    votes, *_, listed = tables(panel)
    assert [[name.removeprefix("✓ "), *map(int, counts)] for name, *counts in votes] == [
        [name, sum(max(weight, 0) for weight in weights), sum(min(weight, 0) for weight in weights), sum(weights)]
        for name, weights in sorted(fired.items(), key=lambda entry: -sum(entry[1]))
    ]
    expected = [(name, weight) for name, weights in fired.items() for weight in weights if weight]
    assert sorted((name, int(weight)) for name, weight, *_ in listed) == sorted(expected) != []
    assert f"{len(expected)} clauses fired" in text(panel)


def test_a_words_votes_are_the_weight_of_the_clauses_that_it_decides(classifying):
    """It brings those that require it and fire, and takes away those that only it keeps from firing."""
    now = classifying[-1]

    def effect(bank, answers):
        total = 0
        for (required, forbidden), weight in zip(now.states[bank] >= now.config.N, now.weights[bank, 0], strict=True):
            if answers[required].all() and answers[forbidden].any():
                total -= weight
            elif answers[required].all() and required.any():
                total += weight
        return total

    leads = {}
    for word in ("cow", "sheep", "ship", "wave", "tram", "tower"):
        answers = now.features_in([word]).toarray()[0].astype(bool)
        winner, rival, _ = np.argsort([-sum(weights) for weights in firing(now, answers)], kind="stable")
        leads[word] = abs(effect(winner, answers) - effect(rival, answers))
        assert tables(explanations.of_text(now, word))[1:-1] == ([[[word, str(leads[word])]]] if leads[word] else [])
    assert any(leads.values())


@pytest.fixture(scope="module")
def points():
    table = Points().load()
    return table, last(PATTERNS.train(table, PATTERNS.config(clauses=10, epochs=4, average=1)))


def inside(path, x, y):
    """Whether one of the rectangles of an SVG path holds a place of the plane from −1 to 1."""
    across, down = 200 * (x + 1), 200 * (1 - y)
    boxes = re.findall(r"M(\S+) (\S+?)H(\S+?)V(\S+?)H", path.get("d").replace("z", " "))
    return any(float(a) < across < float(c) and float(d) < down < float(b) for a, b, c, d in boxes)


def test_the_plane_puts_points_rectangles_and_regions_where_they_belong(points):
    table, now = points
    panel = plane.regions(now, table, plane.UNIT_SQUARE)
    rectangles = {int(path.get("data-clause")): path for path in of_class(panel, "lab-rectangle")}
    regions, all_clauses, cuts = of_class(panel, "lab-region"), np.concatenate(now.states), now.thresholds.columns
    assert len(rectangles) > 5
    rows = zip(
        of_class(panel, "lab-point"), *table.columns.values(), now.thresholds.answers(table.columns), strict=True
    )
    for point, x, y, answers in rows:
        assert close(re.match(r"M(\S+) (\S+?)m", point.get("d")).groups(), [200 * (x + 1), 200 * (1 - y)], within=0.051)
        holding = {number for number, clause in enumerate(all_clauses) if holds(now, clause, answers)}
        assert set(map(int, re.findall(r"clause-(\d+)", point.get("class")))) == holding
        if min(abs(cut - at) for column, at in zip(cuts, (x, y), strict=True) for cut in (-1, *column.cuts, 1)) > 0.001:
            assert {number for number, path in rectangles.items() if inside(path, x, y)} == holding
            first, second = map(sum, firing(now, answers))
            assert [inside(region, x, y) for region in regions] == [first > second, second > first]
    weights = now.weights.ravel()
    assert all(("lab-for" in path.get("class")) == (weights[at] >= 0) for at, path in rectangles.items())
    listed = {int(row.get("data-clause")): int(text(row[1])) for row in tree(plane.clause_list(now)).iter("tr")}
    assert listed == dict(enumerate(weights))
    for picture, clause in zip(of_class(plane.clause_list(now), "lab-automata"), all_clauses, strict=True):
        x_above, x_at_most, y_above, y_at_most = (re.findall(r"V(\d+)", bar.get("d")) for bar in picture.iter("path"))
        is_in_the_band = np.array([x_above + y_above, x_at_most + y_at_most], int) < 28
        assert (is_in_the_band == (clause >= now.config.N)).all()


def test_a_leading_rule_finds_and_is_right_as_often_as_it_says(points):
    table, now = points
    train = PATTERNS.dataset(now, table).train
    (rows,) = tables(clauses.leading_rules(now, train))
    assert rows
    for name, rule, finds, right in rows:
        bank = now.classes.index(name)
        number = next(int(at) for at, _, words in tables(clauses.rules(now, bank, slice(10)))[0] if words == rule)
        held = np.array([holds(now, now.states[bank, number - 1], answers) for answers in train.matrix.toarray()])
        is_own = train.labels == bank
        assert (finds, right) == (f"{held[is_own].mean():.0%}", f"{is_own[held].mean():.0%}")


def test_a_drawing_gets_its_pixels_and_a_bar_for_each_vote():
    table = DIGITS.load()
    now = last(PATTERNS.train(table, PATTERNS.config(clauses=10, epochs=1, average=1, thresholds=2)))
    ink = np.array([values[3] for values in table.columns.values()])
    answers = now.thresholds.answers(Measurements.of_numbers(now.layout.features, ink[None]).columns)[0]
    votes, panel = np.array(list(map(sum, firing(now, answers)))), explanations.of_drawing(now, ink)
    assert [int(text(cell)) for cell in of_class(panel, "lab-bars")[0][2::3]] == votes.tolist()
    widths = [re.search(r"width:(\d+)", bar.get("style"))[1] for bar in of_class(panel, "lab-bar")]
    assert close(widths, 100 * abs(votes) / np.ptp([*votes, 0, 1]), within=0.51)
    assert ["lab-against" in bar.get("class") for bar in of_class(panel, "lab-bar")] == (votes < 0).tolist()
    squares = [square for square in tree(panel).iter("rect") if square.get("opacity")]
    drawn = {8 * int(square.get("y")) + int(square.get("x")): float(square.get("opacity")) for square in squares}
    assert drawn == pytest.approx({at: amount / 16 for at, amount in enumerate(ink) if amount}, abs=0.0051)
    figures = tree(pixels.clauses_of(now, 4, slice(10))).iter("figure")
    owners = [at for at, column in enumerate(now.thresholds.columns) for _ in column.names]  # each feature's pixel
    for figure in figures:
        clause = now.states[4, int(figure.get("title").split()[1]) - 1]
        inked = {8 * int(each.get("y")) + int(each.get("x")) for each in figure.iter("rect") if each.get("opacity")}
        assert inked == {owners[feature] for feature in np.flatnonzero(clause[0] >= now.config.N)}
    captions = [int(text(caption)) for caption in tree(pixels.heaviest_clauses(now)).iter("figcaption")]
    assert captions == [weight for weights in now.weights for weight in sorted(weights[0], reverse=True)[:5]]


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
    assert (shared["title"], bars(shared)) == ("Shared context; cosine 0.48", [("y", pytest.approx(0.48))])
    panel = vectors.word_map(found, "b")
    _, nearest, chosen, names = traces(panel)
    assert (nearest["hovertext"], chosen["hovertext"]) == (["a", "c"], ["b"])
    a, c, b = (complex(x, y) for each in (nearest, chosen) for x, y in zip(each["x"], each["y"], strict=True))
    assert close([abs(a - b), abs(a - c), abs(b - c)], np.sqrt([1.04, 0.8, 2]))
    assert dict(zip(names["text"], map(complex, names["x"], names["y"]), strict=True)) == {"a": a, "b": b, "c": c}
    assert np.var(names["x"]) > np.var(names["y"])
