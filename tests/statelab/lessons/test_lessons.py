"""Each step's `expect` puts its claim in numbers, and `WORDS` checks what numbers cannot. Here its settings are run."""

import pytest

from statelab.paths import ASSETS
from statelab.teaching.lessons import read_lessons
from tests.statelab.lessons import classifier_claims, machine_claims, sequence_claims, word_claims

LESSONS, PROBLEMS = read_lessons()
STEPS = {f"{name}-{at}": step for name, lesson in LESSONS.items() for at, step in enumerate(lesson.steps, start=1)}
WORDS = machine_claims.WORDS | word_claims.WORDS | classifier_claims.WORDS | sequence_claims.WORDS


def ending(page, settings):
    if page in ("microscope", "words"):
        return word_claims.ending(page, settings)
    if page in ("classifier", "patterns"):
        return classifier_claims.ending(page, settings)
    if page == "sequences":
        return sequence_claims.ending(page, settings)
    return machine_claims.ending(page, settings)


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
