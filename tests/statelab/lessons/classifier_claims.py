"""The runs of the lessons on classifiers, and what their words claim."""

import numpy as np
from scipy import sparse

from engines.stream import last
from engines.tables.dataset import table_dataset, tree_baselines
from engines.tables.points import PointsConfig
from engines.tsetlin.classifier.explain import explain
from engines.tsetlin.reading import all_clauses
from statelab.data.corpora import REVIEWS
from statelab.data.tables import BUILT_IN_TABLES, Points
from statelab.learners import CLASSIFIER, CONVOLUTION, PATTERNS
from statelab.teaching.lessons import read_lessons
from statelab.web.views.tsetlin.pattern_views import starting_settings


def patterns_ending(settings):
    def own(config):
        return {name: value for name, value in settings.items() if name in config.settings()}

    if spec := CONVOLUTION.data.built_in.get(settings.get("data")):
        config = CONVOLUTION.config(**starting_settings(spec) | own(CONVOLUTION.config))
        return last(CONVOLUTION.train_cell(spec.load(), config))
    spec = BUILT_IN_TABLES.get(settings.get("data")) or Points(PointsConfig(**own(PointsConfig)))
    config = PATTERNS.config(**starting_settings(spec) | own(PATTERNS.config))
    return last(PATTERNS.train_cell(spec.load(), config))


def ending(page, settings):
    if page == "patterns":
        return patterns_ending(settings)
    values = {name: value for name, value in settings.items() if name in CLASSIFIER.config.settings()}
    return last(CLASSIFIER.train(REVIEWS.load(), CLASSIFIER.config.from_settings(values)))


def explained(now, text):
    return explain(now.voters, now.features_in([text]).toarray()[0], now.rule)


def share_of_rules_matched(now):
    """By the median review."""
    rules = len(list(all_clauses(now.voters, now.rule)))
    return np.median([explained(now, text).fired_count for text in REVIEWS.load().texts[:50]]) / rules


def wins_by_elimination(now):
    found = explained(now, read_lessons()[0]["6-elimination"].steps[2].settings["explain"])
    loser = found.rival()
    strongest = np.argsort(found.lead_over(loser))[-3:]
    words = {now.terms[feature] for feature in found.present[strongest]}
    only_silence = (found.silenced[loser, strongest] > 0).all() and not found.enabled.any()
    return now.classes[loser] == "pos" and words == {"dull", "pointless", "not worth"} and only_silence


def corners(now):
    """The classes of the four corners, clockwise."""
    answers = now.thresholds.answers({"x": np.array([-0.5, 0.5, 0.5, -0.5]), "y": np.array([0.5, 0.5, -0.5, -0.5])})
    return "".join(now.classes[winner] for winner in now.votes(sparse.csr_array(answers)).argmax(axis=1))


def heaviest_rule(now, name):
    clauses = (each for each in all_clauses(now.voters, now.rule) if now.classes[each.for_class] == name)
    return str(max(clauses, key=lambda clause: clause.weight).rule)


def forest_accuracy(now):
    iris = BUILT_IN_TABLES["builtin:iris"].load()
    forest, _ = tree_baselines(iris, table_dataset(iris, now.config.thresholds, 0), 0).fit()
    return forest.accuracy


# Words of a step's notice → whether they hold at the end of its run, and of the run with the suggested change.
WORDS = {
    "Most reviews match few of them": lambda now: share_of_rules_matched(now) < 0.25,
    "Orange words eliminated the other class": wins_by_elimination,
    "Each class takes two opposite corners": lambda now: corners(now) == "baba",
    "Setosa has the short, narrow petals": lambda now: all(
        f"petal {measure} ≤" in heaviest_rule(now, "setosa") for measure in ("length", "width")
    ),
    "much as by a random forest": lambda now: abs(now.summary()["accuracy"] - forest_accuracy(now)) < 0.07,
}
