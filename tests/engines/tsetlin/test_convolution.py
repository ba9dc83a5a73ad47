"""The convolutional kernels against `convolution/rules.py`, state for state, and the estimator on pictures."""

import os
import pickle
import platform
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone

from engines.errors import InputError
from engines.pictures import builtin
from engines.pictures.patches import Bitmaps, Window
from engines.tsetlin.classifier.estimator import TsetlinClassifier
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.convolution import banks as patch_banks
from engines.tsetlin.convolution.banks import PatchBanks
from engines.tsetlin.convolution.rules import matches, update
from engines.tsetlin.kernels import simd
from engines.tsetlin.kernels.bank import words_per_half
from engines.tsetlin.kernels.patch_updates import place_draw
from engines.tsetlin.kernels.random_numbers import draw, kernel_draws, mask_pool
from engines.tsetlin.rules import Hyperparameters
from tests.engines.tsetlin.other_processors import LINKER, QEMU, under_qemu

pytestmark = pytest.mark.slow

SMALL = Window(side=2, planes=1, rows=4, columns=5)
WINDOWS = [
    SMALL,
    Window(side=10, planes=6, rows=28, columns=28),  # more features than one block holds
    Window(side=1, planes=2, rows=11, columns=64),  # more places than one vector holds, and rows of a whole word
    Window(side=3, planes=1, rows=3, columns=3),  # one place
    Window(side=16, planes=2, rows=16, columns=16),  # its last feature ends a block
]


def problem(window, pictures=24):
    """Pictures repeat, so that long clauses fire too."""
    bits = np.random.default_rng(0).random((8, window.planes, window.rows, window.columns)) < 0.3
    return bits[np.arange(pictures) % 8], np.arange(pictures) % 3


def configured(**settings):
    return ClassifierConfig.from_settings({"preset": "quick", "clauses": 7, "T": 6, "s": 3, "epochs": 2} | settings)


def slow_epochs(config, window, bits, labels):
    banks = PatchBanks.untrained(config, window.features, 3)
    states, weights, events = banks.state()
    states = states.reshape(*states.shape[:2], -1).astype(int)
    rules = Hyperparameters(
        config.N, config.T, config.boost, config.literal_budget, not config.coalesced, config.weighted
    )
    usable = np.repeat([True, config.negations], window.features)
    pool = mask_pool(config.s, 2 * words_per_half(window.features), config.seed)
    for epoch in range(config.epochs):
        plan, active, keys = banks.schedule(labels, epoch)
        for position, (picture, wrong, right) in enumerate(plan):
            patches = window.patches(bits[picture])
            for label, number in ((True, right), (False, wrong)):
                bank, output = divmod(number, weights.shape[1])
                key = draw(keys[bank], 2 * position + label)
                draws = kernel_draws(key, pool, config.clauses, window.features)
                places = [place_draw(key, clause) for clause in range(config.clauses)]
                result = update(
                    rules, states[bank], weights[bank, output], patches, label, draws, places, active[bank], usable
                )
                states[bank], weights[bank, output] = result.states, result.weights
                events[bank] += np.eye(4, 3, dtype=int)[result.feedback]
    return states.reshape(*states.shape[:2], 2, -1), weights, events


def fast_epochs(config, window, bits, labels, threads=1):
    banks = PatchBanks.untrained(config, window.features, 3)
    for epoch in range(config.epochs):
        for begin, end in ((0, 7), (7, len(labels))):
            list(banks.learn(Bitmaps.of(window, bits), labels, epoch, begin, end, threads))
    return banks


def assert_follows_the_rule(config, window, threads=1):
    bits, labels = problem(window)
    expected, banks = slow_epochs(config, window, bits, labels), fast_epochs(config, window, bits, labels, threads)
    assert expected[2].sum(axis=(0, 1)).all(), "every kind of feedback should have occurred"
    for ours, theirs in zip(banks.state(), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)

    included = (expected[0] >= config.N).reshape(-1, 2 * window.features)
    holds = np.array([matches(included, window.patches(picture)) & included.any(axis=1)[:, None] for picture in bits])
    fired = holds.any(axis=-1).reshape(len(bits), -1, config.clauses)
    predictor, bitmaps = banks.predictor(), Bitmaps.of(window, bits)
    votes = np.einsum("pbc,boc->pbo", fired, expected[1]).reshape(len(bits), -1)
    np.testing.assert_array_equal(predictor.votes(bitmaps, threads), votes)
    np.testing.assert_array_equal(predictor.places(bitmaps[2:3]).reshape(len(included), -1), holds[2])


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("window", WINDOWS, ids=str)
def test_the_kernels_follow_the_rule_for_any_window(window, threads):
    assert_follows_the_rule(configured(), window, threads)


@pytest.mark.parametrize(
    "settings",
    [
        {"s": 1},
        {"N": 2048, "boost": False},
        {"N": 1, "literal_budget": 2},
        {"negations": False, "clause_drop": 0.4},
        {"coalesced": True},
        {"s": 3.9, "weighted": False, "boost": False, "N": 3},
    ],
    ids=str,
)
def test_the_kernels_follow_the_rule_for_any_settings(settings):
    assert_follows_the_rule(configured(**settings), SMALL)


@pytest.mark.skipif(not (QEMU and LINKER), reason="It needs qemu-user-static and binutils-aarch64-linux-gnu")
def test_arm_follows_the_rule(monkeypatch, tmp_path):
    monkeypatch.setattr(simd, "HAS_MOVEMASK", False)
    for name in ("train_on_pictures", "add_picture_votes", "find_places"):
        monkeypatch.setattr(patch_banks, name, under_qemu(getattr(patch_banks, name).py_func, tmp_path))
    assert_follows_the_rule(configured(), Window(side=3, planes=2, rows=26, columns=21))
    assert (tmp_path / "program").exists()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="It needs an x86 processor")
def test_avx2_alone_follows_the_rule():
    processor = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+popcnt"}
    script = "from tests.engines.tsetlin.test_convolution import *\n"
    script += "for window in WINDOWS: assert_follows_the_rule(configured(), window)"
    assert subprocess.run([sys.executable, "-c", script], env=os.environ | processor, check=False).returncode == 0


def crosses_and_rings(count, low=0, high=10, seed=0):
    """A bright shape of 3 × 3 pixels on a dim, noisy ground. Its left edge is at a column from `low` to `high`."""
    random = np.random.default_rng(seed)
    shapes = {"cross": [[0, 1, 0], [1, 1, 1], [0, 1, 0]], "ring": [[1, 1, 1], [1, 0, 1], [1, 1, 1]]}
    X, y = 0.2 * random.random((count, 10, 12)), random.choice(list(shapes), count)
    for picture, label in zip(X, y, strict=True):
        row, column = random.integers(8), random.integers(low, high)
        picture[row : row + 3, column : column + 3] += 0.8 * np.array(shapes[label])
    return X, y


@pytest.fixture(scope="module")
def model():
    return TsetlinClassifier(patch=3, epochs=20).fit(*crosses_and_rings(200))


def test_the_estimator_finds_a_shape_wherever_it_stands(model):
    X, y = crosses_and_rings(200, seed=1)
    assert model.score(X, y) >= 0.98
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).votes(X), model.votes(X))
    assert clone(model).set_params(patch="auto").partial_fit(X, y).config_.patch == 4


def test_an_explanation_adds_up_to_the_votes_and_points_at_the_shape(model):
    X, _ = crosses_and_rings(1, low=8, seed=2)
    (found,), (votes,) = model.explain(X), model.votes(X)
    assert list(found["votes"].values()) == votes.tolist()
    assert sum(found["features"].values()) == pytest.approx(np.ptp(votes), rel=1e-4)
    assert int(max(found["features"], key=found["features"].get).split()[-1]) > 8
    assert found["clauses"][0]["rule"] in {rule["rule"] for rule in model.rules()}


def test_a_rule_keeps_only_the_strictest_conditions_on_its_place():
    window = Window(side=1, planes=1, rows=6, columns=4)
    names = np.array(window.names(["> 0"]))
    required, forbidden = window.simplified(np.array([0, 1, 2, 6]), np.array([4, 5, 7, 8]))
    assert names[required].tolist() == ["pixel (1, 1) > 0", "row > 2", "column > 1"]
    assert names[forbidden].tolist() == ["row > 4", "column > 2"]


@pytest.mark.parametrize(
    ("settings", "message"), [({"patch": 11}, "10 or less"), ({"patch": 3, "fuzzy": 4}, "cannot be fuzzy")]
)
def test_settings_that_do_not_suit_pictures_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        TsetlinClassifier(**settings).fit(*crosses_and_rings(20))


def test_pictures_of_another_shape_are_refused(model):
    with pytest.raises(InputError, match="learned from"):
        model.predict(np.zeros((2, 12, 10)))


def test_noisy_xor_has_its_lines_and_its_noise():
    album = builtin.noisy_xor()
    for part, wrong in ((album, 0.4), (album.test, 0)):
        lines = part.pixels[:, :2, 1:3, 0]
        is_diagonal = lines[:, 0, 0] == lines[:, 1, 1]
        assert np.mean(is_diagonal != (np.array(part.labels) == "diagonal")) == pytest.approx(wrong, abs=0.03)
