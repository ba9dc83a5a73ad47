"""Runs that differ in anything get different names, which say how."""

import io
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.stream import last
from engines.tables.points import PointsConfig
from statelab import saved
from statelab.data.corpora import REVIEWS, CorpusFiles, WithTestSet
from statelab.data.files import File
from statelab.data.tables import Points, TableFiles
from statelab.data.traces import PostTask, TypedExamples, WithExamples
from statelab.figures.experiments.run_names import names
from statelab.learners import PATTERNS
from statelab.learners.learner import Result

MINE = TableFiles((File("mine.csv"),))


@pytest.fixture(scope="module")
def run():
    return Result(PATTERNS, Points(), "aaaaaa", last(PATTERNS.train(Points().load(), PATTERNS.config(epochs=1))))


def with_settings(run, **settings):
    return replace(run, snapshot=replace(run.snapshot, config=run.snapshot.config.with_settings(**settings)))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (Points(), Points(PointsConfig(noise=0.3)), ["Noise 0.05", "Noise 0.3"]),
        (TypedExamples("01\n10"), TypedExamples("01\n11"), ["Examples 01 / 10", "Examples 01 / 11"]),
        (PostTask(1), WithExamples(PostTask(1), "0\n1"), ["Patterns, task 1", "Examples 0 / 1"]),
        (MINE, MINE, ["Data version 1", "Data version 2"]),
        (
            TypedExamples("0" * 30),
            TypedExamples("0" * 31),
            [f"Examples {'0' * 23}…", f"Examples {'0' * 23}… (no. 2)"],
        ),
        (MINE, replace(MINE, test=(File("held.csv"),)), ["Patterns, mine.csv", "tested on held.csv"]),
        (
            WithTestSet(REVIEWS, CorpusFiles((File("a.csv"),))),
            WithTestSet(REVIEWS, CorpusFiles((File("b.csv"),))),
            ["tested on a.csv", "tested on b.csv"],
        ),
    ],
)
def test_data_with_one_label_is_told_apart(run, one, other, expected):
    expected = [name.replace("Patterns", PATTERNS.title) for name in expected]
    assert names([replace(run, spec=one), replace(run, spec=other, fingerprint="bbbbbb")]) == expected


def test_a_fourth_difference_is_named_only_where_three_are_not_enough(run):
    first, second = (with_settings(run, clauses=8, T=9, s=2, seed=seed) for seed in (1, 2))
    found = names([with_settings(run, clauses=4, T=5, s=3), first, second])
    assert [name.count(",") for name in found] == [2, 3, 3]
    assert [name[-6:] for name in found[1:]] == ["Seed 1", "Seed 2"]


def test_close_numbers_are_not_rounded_into_one(run):
    assert names([with_settings(run, s=s) for s in (2.000001, 2.000002)]) == [
        "Specificity s 2.000001",
        "Specificity s 2.000002",
    ]


def test_a_reopened_run_is_named_by_its_file_or_else_by_its_libraries(run):
    def reopened(name, **versions):
        return saved.load(io.BytesIO(saved.to_bytes(replace(run, libraries=versions))), name)

    def endings(*runs):
        return [name.rpartition(", ")[2] for name in names(runs)]

    assert endings(run, reopened("a.statelab")) == ["trained here", "from a.statelab"]
    assert endings(reopened("a", numpy="1"), reopened("a", numpy="2")) == ["numpy 1", "numpy 2"]


BIT = st.integers(0, 1)


@given(st.lists(st.tuples(*[BIT] * 8), min_size=2, max_size=12, unique=True))
def test_runs_that_differ_in_anything_have_different_names(run, variants):
    def variant(text, contents, clauses, margin, s, seed, step, file):
        changed = with_settings(run, clauses=4 + 2 * clauses, T=5 + margin, s=2 + s, seed=seed)
        spec = TypedExamples("0" * 50 + str(text))
        return Result(PATTERNS, spec, str(contents), replace(changed.snapshot, step=step), file=("", "a")[file])

    assert len(set(names([variant(*bits) for bits in variants]))) == len(variants)
