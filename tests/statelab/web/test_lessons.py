"""Each step's `expect` puts its claim in numbers, and `WORDS` checks what numbers cannot. Here its settings are run."""

from collections import deque

import numpy as np
import pytest
from scipy import sparse

from engines.fsm.examples.answers import signed_lines
from engines.fsm.examples.targets import TARGETS
from engines.fsm.model.compare import shortest_difference
from engines.stream import last
from engines.tables.dataset import table_dataset, tree_baselines
from engines.tables.points import PointsConfig
from engines.tsetlin.classifier.explain import explain
from engines.tsetlin.microscope import MicroscopeConfig, moments
from engines.tsetlin.reading import all_clauses
from statelab.data.corpora import REVIEWS
from statelab.data.tables import BUILT_IN_TABLES, Points
from statelab.data.traces import POST_TASKS, TRACES, TypedExamples
from statelab.figures.tsetlin import microscope
from statelab.learners import LEARNERS, PATTERNS
from statelab.paths import ASSETS
from statelab.teaching.lessons import read_lessons
from statelab.web.views.tsetlin.pattern_views import starting_settings
from tests.support import drop_every

LESSONS, PROBLEMS = read_lessons()
STEPS = {f"{name}-{at}": step for name, lesson in LESSONS.items() for at, step in enumerate(lesson.steps, start=1)}


def patterns_ending(settings):
    def own(config):
        return {name: value for name, value in settings.items() if name in config.settings()}

    spec = BUILT_IN_TABLES.get(settings.get("data")) or Points(PointsConfig(**own(PointsConfig)))
    config = PATTERNS.config(**starting_settings(spec) | own(PATTERNS.config))
    return last(PATTERNS.train_cell(spec.load(), config))


def ending(page, settings):
    if page == "microscope":
        return deque(moments(MicroscopeConfig.from_settings(settings)), maxlen=1)[0]
    if page == "patterns":
        return patterns_ending(settings)
    learner = LEARNERS[{"words": "autoencoder", "classifier": "classifier"}.get(page, "fsm")]
    values = {name: value for name, value in settings.items() if name in learner.config.settings()}
    if learner.name != "fsm":
        return last(learner.train(REVIEWS.load(), learner.config.from_settings(values)))
    kind = settings["data"]
    if kind.startswith("builtin:"):
        spec = TRACES.parse([kind], {"label_noise": settings.get("label_noise", 0)})
    elif kind == "strings":
        spec = TypedExamples(signed_lines(settings["accepted"], settings["rejected"]))
    else:
        spec = TypedExamples(settings["examples"]) if "examples" in settings else POST_TASKS[kind]
    is_post = values.get("recipe", "post" if kind in POST_TASKS else "auto") == "post"
    defaults = {"recipe": "post", "restarts": 1} if is_post else {}
    return last(learner.train(spec.load(), learner.config.from_settings(defaults | values)))


def goes(now, text):
    """The states that the machine passes through."""
    return "".join(edge.target for edge in now.machine.walk(text))


def for_yes(moment):
    clauses = zip(microscope.rules(moment), moment.update.weights, strict=True)
    return sorted(sorted(rule.split(" AND ")) for rule, weight in clauses if weight > 0)


def rules_found(now):
    return [shortest_difference(found.machine, drop_every(4)) is None for found in now.tally.smallest]


def gap(now):
    return now.summary()["state_negated"] - now.summary()["state_original"]


def explained(now, text):
    return explain(now.voters, now.features_in([text]).toarray()[0], now.rule)


def share_of_rules_matched(now):
    """By the median review."""
    rules = len(list(all_clauses(now.voters, now.rule)))
    return np.median([explained(now, text).fired_count for text in REVIEWS.load().texts[:50]]) / rules


def wins_by_elimination(now):
    found = explained(now, STEPS["6-elimination-3"].settings["explain"])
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
    "A has seen an even number of 1s, and B an odd number": lambda now: goes(now, "010110") == "ABBABB",
    "write 1 and go to B": lambda now: now.machine.table["A", "1"][2:] == ("1", "B"),
    "the soft machine is still a blur": lambda now, _: now.soft.T.max() < 0.9,
    "find the two-state machine": lambda *both: [len(now.machine.states) for now in both] == [2, 2],
    "found two states": lambda *both: [len(now.machine.states) for now in both] == [2, 2],
    "The others **overfit**": lambda now: rules_found(now).count(True) == 1,
    "one four-state machine remains": lambda _, then: rules_found(then) == [True],
    "Every token starts one rung below the band": lambda now: (now.states == now.config.N - 1).all(),
    "holding good and NOT bad. One adds plot and the other NOT plot": lambda now: (
        for_yes(now) == [["NOT bad", "NOT plot", "good"], ["NOT bad", "good", "plot"]]
    ),
    "Two clauses for yes take one case each": lambda now, _: for_yes(now) == [["NOT x", "y"], ["NOT y", "x"]],
    "the words sink well below their negations": lambda now, then: gap(then) > 3 * abs(gap(now)),
    "Most reviews match few of them": lambda now: share_of_rules_matched(now) < 0.25,
    "Orange words eliminated the other class": wins_by_elimination,
    "Each class takes two opposite corners": lambda now: corners(now) == "baba",
    "Setosa has the short, narrow petals": lambda now: all(
        f"petal {measure} ≤" in heaviest_rule(now, "setosa") for measure in ("length", "width")
    ),
    "much as by a random forest": lambda now: abs(now.summary()["accuracy"] - forest_accuracy(now)) < 0.07,
    "Three accepting states count the 0s in a row": lambda now: (
        {now.machine.start, *goes(now, "00")} == set(now.machine.accepting) and len(now.machine.accepting) == 3
    ),
    "a trap that never accepts again": lambda now: len(set(goes(now, "000101")[2:])) == 1,
    "one for each step towards 01": lambda _, then: len(set(goes(then, "101"))) == 3,
    "still finds the four states": lambda now, _: shortest_difference(now.machine, TARGETS["tomita-4"][1]) is None,
}


@pytest.mark.parametrize("words", WORDS)
def test_the_checked_words_are_still_those_of_a_step(words):
    assert sum(words in step.notice for step in STEPS.values()) == 1


def test_all_lessons_load():
    assert (len(LESSONS), PROBLEMS) == (len(list((ASSETS / "lessons").iterdir())), [])


@pytest.mark.slow
@pytest.mark.parametrize("name", STEPS)
def test_a_steps_claim_holds(name):
    step = STEPS[name]
    assert step.expect
    cases = [(step.settings, step.expect)]
    if step.tried:
        cases.append((step.settings | step.tried["settings"], step.tried["expect"]))
    endings = [ending(step.page, settings) for settings, _ in cases]
    assert [words for words, holds in WORDS.items() if words in step.notice and not holds(*endings)] == []
    for now, (_, expect) in zip(endings, cases, strict=True):
        found = now.summary()
        assert {name: found[name] for name, (low, high) in expect.items() if not low <= found[name] <= high} == {}


def test_a_teachers_mistake_is_named(tmp_path):
    (tmp_path / "mine.toml").write_text('title="t"\nsummary="s"\n[[step]]\npage="playground"\ntext="x"\nnotice="n"')
    assert read_lessons(tmp_path) == ({}, ["The lesson mine.toml cannot be read: 'try' is missing."])
