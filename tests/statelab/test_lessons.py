"""Each step's `expect` puts its claim in numbers. Here its settings are run."""

from collections import deque

import pytest

from engines.fsm.answers import signed_lines
from engines.stream import last
from engines.tables.points import PointsConfig
from engines.tsetlin.microscope import MicroscopeConfig, moments
from statelab.data.corpora import REVIEWS
from statelab.data.tables import BUILT_IN_TABLES, Points
from statelab.data.traces import POST_TASKS, TRACES, TypedExamples
from statelab.learners import LEARNERS, PATTERNS
from statelab.lessons import read_lessons
from statelab.paths import ASSETS
from statelab.web.views.pattern_views import starting_settings

LESSONS, PROBLEMS = read_lessons()
STEPS = {f"{name}-{at}": step for name, lesson in LESSONS.items() for at, step in enumerate(lesson.steps, start=1)}


def patterns_summary(settings):
    def own(config):
        return {name: value for name, value in settings.items() if name in config.settings()}

    spec = BUILT_IN_TABLES.get(settings.get("data")) or Points(PointsConfig(**own(PointsConfig)))
    config = PATTERNS.config(**starting_settings(spec) | own(PATTERNS.config))
    return last(PATTERNS.train_cell(spec.load(), config)).summary()


def summary(page, settings):
    if page == "microscope":
        return deque(moments(MicroscopeConfig.from_settings(settings)), maxlen=1)[0].summary()
    if page == "patterns":
        return patterns_summary(settings)
    learner = LEARNERS[{"words": "autoencoder", "classifier": "classifier"}.get(page, "fsm")]
    values = {name: value for name, value in settings.items() if name in learner.config.settings()}
    if learner.name != "fsm":
        return last(learner.train(REVIEWS.load(), learner.config.from_settings(values))).summary()
    kind = settings["data"]
    if kind.startswith("builtin:"):
        spec = TRACES.parse([kind], {"label_noise": settings.get("label_noise", 0)})
    elif kind == "strings":
        spec = TypedExamples(signed_lines(settings["accepted"], settings["rejected"]))
    else:
        spec = TypedExamples(settings["examples"]) if "examples" in settings else POST_TASKS[kind]
    is_post = values.get("recipe", "post" if kind in POST_TASKS else "auto") == "post"
    defaults = {"recipe": "post", "restarts": 1} if is_post else {}
    return last(learner.train(spec.load(), learner.config.from_settings(defaults | values))).summary()


def test_all_lessons_load():
    assert (len(LESSONS), PROBLEMS) == (len(list((ASSETS / "lessons").iterdir())), [])


@pytest.mark.parametrize("name", STEPS)
def test_a_steps_claim_holds(name):
    step = STEPS[name]
    assert step.expect
    cases = [(step.settings, step.expect)]
    if step.tried:
        cases.append((step.settings | step.tried["settings"], step.tried["expect"]))
    for settings, expect in cases:
        found = summary(step.page, settings)
        assert {name: found[name] for name, (low, high) in expect.items() if not low <= found[name] <= high} == {}


def test_a_teachers_mistake_is_named(tmp_path):
    (tmp_path / "mine.toml").write_text('title="t"\nsummary="s"\n[[step]]\npage="playground"\ntext="x"\nnotice="n"')
    assert read_lessons(tmp_path) == ({}, ["The lesson mine.toml cannot be read: 'try' is missing."])
