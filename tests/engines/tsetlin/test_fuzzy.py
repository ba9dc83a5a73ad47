"""Fuzzy clauses on tables: their votes, their rules in words, their edges, and when `auto` takes them."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from engines.stream import last
from engines.tables.measurements import Measurements
from engines.tsetlin.classifier import auto_tables, table_classifier
from engines.tsetlin.classifier.audition import is_clearly_better, with_winner
from engines.tsetlin.classifier.estimator import TsetlinClassifier
from engines.tsetlin.classifier.explain import explain
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.microscope import MicroscopeConfig, moments
from engines.tsetlin.reading import all_clauses
from statelab.data.tables import DIGITS
from statelab.figures.soft_edges import outline, strengths_by_cell
from statelab.figures.tsetlin import pixels


@pytest.fixture(scope="module")
def disc():
    points = np.random.default_rng(0).uniform(-1, 1, (300, 2)).round(2)
    table = Measurements.of_numbers(["x", "y"], points, np.hypot(*points.T) < 0.7)
    config = ClassifierConfig(clauses=10, fuzzy=3, epochs=10, average=2)
    return last(table_classifier.train(table, config, only_last=True))


def fails(condition, row):
    name, sign, cut = condition.split()
    return np.isnan(row[name]) or (row[name] > float(cut)) != (sign == ">")


def test_the_rules_in_words_and_the_explanation_give_the_votes(disc):
    rows = np.random.default_rng(1).uniform(-1.2, 1.2, (70, 2))
    rows[::9, 0] = np.nan  # training had no gap, so every condition on it fails
    table = Measurements.of_numbers(["x", "y"], rows)
    votes = disc.votes(disc.thresholds.transform(table))
    records = [clause.record([0, 1]) for clause in all_clauses(disc.voters, disc.rule)]
    for (x, y), answers, expected in zip(rows, disc.thresholds.answers_or_unknown(table), votes, strict=True):
        counted = np.zeros(2)
        for record in records:
            failed = sum(fails(condition, {"x": x, "y": y}) for condition in record["required"])
            counted[record["class"]] += record["weight"] * max(record["fuzzy"] - failed, 0)
        np.testing.assert_array_equal(counted, expected)
        np.testing.assert_array_equal(explain(disc.voters, answers, disc.rule).votes, expected)


def test_a_fuzzy_rule_about_pixels_is_drawn_though_one_pixel_contradicts_itself():
    config = ClassifierConfig(clauses=2, fuzzy=3, epochs=1, thresholds=1)
    snapshot = last(table_classifier.train(DIGITS.load(), config, only_last=True))
    states = np.zeros_like(snapshot.states)
    states[0, 0, :, 0] = config.N  # the first feature, and its negation
    for fuzzy, is_drawn in ((3, True), (1, False)):
        edited = replace(snapshot, states=states, config=snapshot.config.with_settings(fuzzy=fuzzy))
        html = str(pixels.clauses_of(edited, 0, slice(0, 5)))
        assert ("<figure" in html, "These rules are fuzzy" in html) == (is_drawn, is_drawn)


def test_a_clause_is_drawn_as_strong_as_it_votes(disc):
    machine = disc.voters[-1]
    x, y = ([*column.cuts, np.inf] for column in disc.thresholds.columns)
    cells = Measurements.of_numbers(["x", "y"], np.array([(across, up) for across in x for up in y]))
    drawn = sum(
        machine.weights_for(0)[clause] * strengths_by_cell(disc.thresholds, *machine.literals(clause), 3)
        for clause in np.flatnonzero(machine.literal_counts().any(axis=1))
    )
    np.testing.assert_array_equal(drawn.ravel(), machine.votes(disc.thresholds.transform(cells))[:, 0])


@pytest.mark.parametrize("seed", range(5))
def test_an_outline_encloses_exactly_its_cells(seed):
    inside = np.random.default_rng(seed).random((6, 5)) < 0.5
    crossed = np.zeros_like(inside)  # by the even-odd rule, with a ray from each cell towards smaller x
    for command, numbers in re.findall(r"([MVH])([\d ]+)", outline(inside, range(7), range(6))):
        if command == "M":
            x, y = map(int, numbers.split())
        elif command == "H":
            x = int(numbers)
        else:
            crossed[x:, min(y, int(numbers)) : max(y, int(numbers))] ^= True
            y = int(numbers)
    np.testing.assert_array_equal(crossed, inside)


def test_the_microscope_shows_clauses_that_vote_with_a_false_literal():
    seen = set()
    for moment in moments(MicroscopeConfig(fuzzy=2, T=4, examples=40)):
        false = np.concatenate([~moment.example.features, moment.example.features])
        seen |= set(zip(((moment.states >= 4) & false).sum(axis=1), moment.update.strengths, strict=True))
    assert {(0, 2), (1, 1), (2, 0)} <= seen


def test_a_lead_must_be_beyond_luck():
    holder = np.arange(100) >= 20
    assert is_clearly_better(np.arange(100) >= 10, holder, 1.5)
    assert not is_clearly_better(np.arange(100) < 82, holder, 1.5)


def test_given_settings_stay_and_a_given_margin_means_ordinary_clauses():
    winner = ClassifierConfig(fuzzy=10, s=21)

    def chosen(**given):
        config = with_winner(ClassifierConfig(**given), winner)
        return config.fuzzy, config.s

    assert chosen() == chosen(clauses=50) == (10, 21)
    assert chosen(s=2) == (10, 2)
    assert chosen(T=15) == chosen(weighted=False) == chosen(fuzzy=1) == (1, "auto")
    assert chosen(preset="quick") == (1, 1)


@pytest.mark.parametrize(
    ("rows", "values", "counts"),
    [(1000, 999, [20, 60, 200]), (5000, 999, [60, 200]), (20_000, 999, [200]), (10**6, 999, [20]), (5000, 9, [20])],
)
def test_more_rows_get_more_thresholds_while_they_are_affordable(rows, values, counts):
    assert auto_tables.thresholds_to_try(20, rows, lambda count: 5 * min(count, values)) == counts


@pytest.mark.slow
def test_auto_takes_fuzzy_clauses_only_where_they_win():
    random = np.random.default_rng(0)
    labels = np.arange(1500) % 6
    blurred_patterns = (random.random((6, 200)) < 0.5)[labels] ^ (random.random((1500, 200)) < 0.42)
    bits = random.random((1500, 12)) < 0.5
    assert TsetlinClassifier(epochs=1).fit(sparse.csr_array(blurred_patterns), labels).config_.fuzzy > 1
    assert TsetlinClassifier(epochs=1).fit(bits, bits[:, 0] ^ bits[:, 1]).config_.fuzzy == 1


@pytest.mark.slow
def test_auto_cuts_finely_where_the_classes_change_often():
    points = np.random.default_rng(0).random((2000, 2))
    stripes = Measurements.of_numbers(["x", "y"], points, (30 * points[:, 0]).astype(int) % 2)
    halves = Measurements.of_numbers(["x", "y"], points, points[:, 0] > 0.5)
    assert last(table_classifier.train(stripes, ClassifierConfig(), only_last=True)).curve("accuracy")[-1] > 0.9
    assert table_classifier.choose_thresholds(halves, ClassifierConfig()).thresholds == 20
