"""The numbers in a Tsetlin Machine's panels, against plain loops over its automata and weights."""

import gc
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from engines.stream import last, snapshots
from engines.tables.measurements import Measurements
from engines.text.corpus import Corpus
from engines.text.pieces import pieces_of
from engines.tsetlin.classifier import explain
from engines.tsetlin.config import AutoencoderConfig
from engines.tsetlin.snapshot import CURVES
from statelab.data.tables import DIGITS, Points
from statelab.figures.tsetlin import (
    clauses,
    examples,
    explanations,
    pixels,
    plane,
    scores,
)
from statelab.figures.tsetlin.examples import Document
from statelab.figures.tsetlin.verdict import verdict
from statelab.learners import CLASSIFIER, PATTERNS, first_screens
from statelab.learners.first_screens import document_of, readable_first, yardstick
from tests.panels import by_name, close, of_class, tables, text, traces, tree
from tests.support import topical_corpus

CORPUS = topical_corpus()
CONFUSION = np.array([[7, 2, 1], [0, 5, 3], [4, 0, 8]])  # true × predicted


def run_of(learner, data, **settings):
    return list(snapshots(learner.train(data, learner.config.from_settings(settings))))


@pytest.fixture(scope="module")
def classifying():
    return run_of(CLASSIFIER, CORPUS, preset="quick", epochs=3, clauses=10, s=3, T=8, average=1, validation=0.2)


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


def test_each_rule_has_its_clauses_weight_and_literals(classifying):
    now = classifying[-1]
    (rows,) = tables(clauses.rules(now, 2, slice(10)))
    weights = [int(weight) for _, weight, _ in rows]
    has_literals = (now.states[2] >= now.config.N).any(axis=(1, 2))
    assert [abs(weight) for weight in weights] == sorted(abs(now.weights[2, 0, has_literals]), reverse=True)
    assert weights == [now.weights[2, 0, int(number) - 1] for number, _, _ in rows]
    for number, _, rule in rows:
        included = {name for name, at in literals(now).items() if now.states[2, int(number) - 1][at] >= now.config.N}
        listed = set(rule.split(" AND ")) & literals(now).keys()
        assert listed <= included
        assert len(listed) + sum(map(int, re.findall(r"(\d+) more", rule))) == len(included)
        (whole,) = of_class(clauses.whole_rule(now, 2, int(number) - 1), "lab-whole-rule")
        assert set(text(whole).split(" AND ")) == included


def test_a_rule_leads_with_whole_words_and_says_where_its_pieces_come_from(classifying):
    now = replace(classifying[-1], terms=("…gier…", "wahl", "…xyz", "regierung", "der kanzler", "tor"))
    rule = clauses.most_telling(now, np.array([2, 0]), np.array([5, 4, 0, 1]), shown=2)
    assert str(rule) == "…gier… (as in regierung) AND …xyz AND NOT wahl AND NOT der kanzler AND 2 more negations"


def test_a_piece_is_spelled_out_by_the_first_word_that_gives_it(classifying):
    words = ("tore", "motor", "tor", "storm", "motoren")
    now = replace(classifying[-1], terms=("der motor", "…otor…", *words))
    for piece in {piece for word in words for piece in pieces_of(word, 4)}:
        first = next(word for word in words if piece in pieces_of(word, 4))
        assert now.in_full(piece) == f"{piece} (as in {first})"


def test_the_accuracy_curves_and_the_scores_of_a_confusion(classifying):
    now = replace(classifying[-1], baselines=(("linear", 0.75),), majority_accuracy=0.25)
    drawn = by_name(scores.accuracy_curves(now))
    assert close(drawn["test"]["y"][-1], now.confusion.trace() / now.confusion.sum())
    assert close(drawn["test"]["y"], [each.summary()["accuracy"] for each in classifying])
    assert close(drawn["validation"]["y"], [each.summary()["validation_accuracy"] for each in classifying])
    assert (drawn["linear"]["y"], drawn["majority"]["y"]) == ([0.75, 0.75], [0.25, 0.25])
    brief = by_name(scores.accuracy_in_brief(replace(now, baselines=(("tree", 0.5), ("forest", 0.75)))))
    assert [curve["y"] for curve in brief.values()] == [drawn[name]["y"] for name in ("test", "linear", "majority")]
    now = replace(now, classes=("a", "b", "c"), confusion=CONFUSION.copy())
    (cells,) = traces(scores.confusion(now))
    assert (cells["z"], cells["text"][2][0], cells["customdata"][2][0]) == (CONFUSION.tolist(), "c taken for a", "2-0")
    rows = [["a", "64%", "70%", "67%", "10"], ["b", "71%", "62%", "67%", "8"], ["c", "67%", "67%", "67%", "12"]]
    assert (tables(scores.per_class(now)), scores.worst_cell(now)) == ([rows], (2, 0))
    assert "mean F1 66.7%" in text(scores.per_class(now))


@pytest.mark.parametrize(
    ("right", "unseen", "standard", "opening"),
    [
        (900, 1000, 0.91, "It worked"),
        (900, 1000, 0.95, "It worked, though a standard method does better"),
        (600, 1000, 0.6, "It worked only in part"),
        (4, 4, 1, "It may not have worked, since its lead over guessing could be luck"),
        (500, 1000, 0.9, "It did not work"),
    ],
)
def test_the_verdict_says_first_whether_it_worked(classifying, right, unseen, standard, opening):
    curves = classifying[-1].curves.copy()
    curves[-1, [CURVES.index("accuracy"), CURVES.index("validation_accuracy")]] = right / unseen, 0.7
    confusion, baselines = np.array([[right, unseen - right], [0, 0]]), (("tree", 0.1), ("forest", standard))
    now = replace(classifying[-1], curves=curves, confusion=confusion, baselines=baselines, majority_accuracy=0.5)
    assert text(verdict(now)) == (
        f"{opening}: it is right on {right / unseen:.1%} of {unseen:,} examples that it never trained on "
        "(and on 70.0% of those set aside for validation, to choose settings), "
        f"against 50.0% for always guessing the commonest class and {standard:.1%} for a standard method (forest)."
    )


def test_the_verdict_waits_for_the_end(classifying):
    assert text(verdict(classifying[0])).startswith("It has not learned anything yet")
    assert text(verdict(classifying[-2])).startswith("Still learning, and already better than guessing")


def test_the_lead_document_is_unseen_and_easy_to_read(classifying):
    texts = (CORPUS.texts[0], "cow " * 500, "cow", "cow " * 30)
    corpus = Corpus(CORPUS.texts, CORPUS.labels, Corpus(texts, CORPUS.labels[:1] * 4))
    config = replace(classifying[-1].config, validation=0)
    assert readable_first(corpus, CLASSIFIER.dataset(replace(classifying[-1], config=config), corpus)) == [3, 2, 1, 0]


def test_a_document_whose_features_are_given_is_explained_as_if_it_were_read(classifying):
    now = classifying[-1]
    given = document_of(SimpleNamespace(load=lambda: CORPUS))(now)
    assert given.in_full(now) == Document(given.text, "", given._true_class).in_full(now)


def test_what_a_first_screen_finds_belongs_to_its_own_corpus_and_goes_with_it(classifying):
    def found_in(corpus):
        spec = SimpleNamespace(load=lambda: corpus)
        return document_of(spec)(classifying[-1]).text, yardstick(spec, AutoencoderConfig())("cow")[1]

    gc.collect()
    kept = len(first_screens._found_in)
    shouting = Corpus(tuple(text.upper() for text in CORPUS.texts), CORPUS.labels)
    quiet = Corpus(CORPUS.texts, CORPUS.labels)
    assert [text.upper() for text in found_in(quiet)] == list(found_in(shouting))
    assert len(first_screens._found_in) == kept + 4
    del quiet, shouting
    gc.collect()
    assert len(first_screens._found_in) == kept


def test_a_run_without_its_data_explains_its_own_words_or_a_typed_text(classifying):
    now = replace(classifying[-1], terms=("…arn", *classifying[-1].terms[1:]))
    stand_in = document_of(None, "", 0)(now)
    assert stand_in.text.startswith(f"{now.terms[1]}. {now.terms[2]}. ")
    assert "its documents are not here" in text(stand_in.in_brief(now))
    assert document_of(None, "My cow", 0)(now).text == "My cow"


@pytest.mark.parametrize("coalesced", [False, True])
def test_a_document_follows_the_run_and_each_voter_reads_it_once(coalesced, monkeypatch):
    run = run_of(CLASSIFIER, CORPUS, preset="quick", epochs=4, clauses=10, average=3, coalesced=coalesced)
    readers, tally = [], explain._tally
    monkeypatch.setattr(explain, "_tally", lambda voter, answers: readers.append(voter) or tally(voter, answers))
    document = examples.Document(CORPUS.texts[150], "", 1)
    for now in run:
        cells = [text(cell) for cell in of_class(document.in_brief(now), "lab-bars")[0]]
        drawn = {
            name: int(votes.split()[0].replace(",", "")) for name, votes in zip(cells[::3], cells[2::3], strict=True)
        }
        assert drawn == dict(zip(now.classes, now.votes(now.features_in([document.text]))[0], strict=True))
    assert len(readers) == len(set(readers)) == len(run)


def test_an_untrained_machine_lists_no_rule_and_no_caption():
    table = Points().load()
    now = next(iter(snapshots(PATTERNS.train(table, PATTERNS.config(clauses=10)))))
    lists = (plane.clause_list, pixels.heaviest_clauses, clauses.heaviest_of_each_class)
    assert {text(panel) for panel in (clauses.rules(now, 0, slice(9)), *(draw(now) for draw in lists))} == {
        clauses.NO_RULES_YET
    }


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
    assert f"{len(expected)} rules voted" in text(panel)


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
    listed = {int(row.get("data-clause")): text(row[0]) for row in tree(plane.clause_list(now)).iter("tr")}
    votes = [int(words.split()[0]) for words in listed.values()]
    assert votes == [abs(weights[number]) for number in listed] == sorted(votes, reverse=True)
    assert listed.keys() == rectangles.keys()
    for picture, clause in zip(
        of_class(plane.clause_list(now), "lab-automata"), all_clauses[list(listed)], strict=True
    ):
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


def test_a_drawing_gets_its_pixels_and_bars_for_the_highest_votes():
    table = DIGITS.load()
    now = last(PATTERNS.train(table, PATTERNS.config(clauses=10, epochs=1, average=1, thresholds=2, fuzzy=1)))
    ink = np.array([values[3] for values in table.columns.values()])
    answers = now.thresholds.answers(Measurements.of_numbers(now.layout.features, ink[None]).columns)[0]
    votes, panel = np.array(list(map(sum, firing(now, answers)))), examples.of_drawing(now, ink)
    votes = np.sort(votes)[::-1][:3]
    assert [int(text(cell).split()[0]) for cell in of_class(panel, "lab-bars")[0][2::3]] == votes.tolist()
    widths = [re.search(r"width:(\d+)", bar.get("style"))[1] for bar in of_class(panel, "lab-bar")]
    assert close(widths, 100 * abs(votes) / np.ptp([*votes, 0, 1]), within=0.51)
    assert ["lab-behind" in bar.get("class") for bar in of_class(panel, "lab-bar")] == (votes < votes[0]).tolist()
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
    for_each = (
        [weights[0, at] for at, _ in clauses.strongest_rules(now, bank) if weights[0, at] > 0]
        for bank, weights in enumerate(now.weights)
    )
    assert captions == [weight for weights in for_each for weight in weights[:5]] != []
