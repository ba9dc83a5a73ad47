"""The fast kernels against `rules.update`, state for state, given the same random draws."""

import numpy as np
import pytest
from scipy import sparse

from engines.tsetlin.classifier.clause_banks import ClauseBanks, MachineState
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig
from engines.tsetlin.embedding.autoencoder import Autoencoder, word_matrix_for
from engines.tsetlin.kernels.bank import pack_bits, words_per_half
from engines.tsetlin.kernels.random_numbers import DRAW_RANGE, clause_draws, draw, kernel_draws, mask_pool
from engines.tsetlin.rules import Draws, Hyperparameters, update


def problem(features, rows=60, classes=3):
    random = np.random.default_rng(features)
    labels = np.arange(rows) % classes
    dense = random.random((rows, features)) < 3 / features
    dense[np.arange(rows), labels] = True
    return dense, labels


def slow_epochs(config, dense, labels, draws_for):
    """The classifier's schedule, with the obvious rules in place of the kernel."""
    banks = ClauseBanks.untrained(config, dense.shape[1], labels.max() + 1)
    states, weights, events = banks.state()
    states = states.reshape(*states.shape[:2], -1).astype(int)
    rules = Hyperparameters(
        config.N, config.T, config.boost, config.literal_budget, not config.coalesced, config.weighted, config.fuzzy
    )
    usable = np.repeat([True, config.negations], dense.shape[1])
    for epoch in range(config.epochs):
        plan, active, keys = banks.schedule(labels, epoch)
        for position, (document, wrong, right) in enumerate(plan):
            for label, number in ((True, right), (False, wrong)):
                bank, output = divmod(number, weights.shape[1])
                draws = draws_for(draw(keys[bank], 2 * position + label))
                result = update(
                    rules, states[bank], weights[bank, output], dense[document], label, draws, active[bank], usable
                )
                states[bank], weights[bank, output] = result.states, result.weights
                events[bank] += np.eye(4, 3, dtype=int)[result.feedback]
    return states.reshape(*states.shape[:2], 2, -1), weights, events


def fast_epochs(config, dense, labels, defers=False):
    banks = ClauseBanks.untrained(config, dense.shape[1], labels.max() + 1)
    banks._cheapest_kernel = lambda matrix: (1, defers)
    for epoch in range(config.epochs):
        for begin, end in ((0, 7), (7, len(labels))):
            list(banks.learn(sparse.csr_array(dense), labels, epoch, begin, end, threads=1))
    return banks


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"s": 1},
        {"s": 3.5, "N": 3},
        {"s": 4, "N": 2048, "boost": False},
        {"s": 2, "N": 1, "literal_budget": 2},
        {"s": 5, "negations": False, "clause_drop": 0.4},
        {"s": 3, "coalesced": True},
        {"s": 3.9, "weighted": False, "boost": False},
        {"s": 1000, "T": 1000, "epochs": 8, "N": 128},
        {"s": 1, "fuzzy": 2, "N": 3, "literal_budget": 4},
        {"s": 9, "fuzzy": 3, "N": 5, "literal_budget": 6, "boost": False, "negations": False},
        {"s": 3, "fuzzy": 4, "T": 20, "clause_drop": 0.3},
        {"s": 3, "fuzzy": 3, "N": 300, "coalesced": True},
    ],
    ids=str,
)
@pytest.mark.parametrize("features", [9, 700])
def test_the_classifier_kernel(settings, features):
    config = ClassifierConfig.from_settings({"preset": "quick", "clauses": 7, "T": 6, "epochs": 2} | settings)
    dense, labels = problem(features)
    pool = mask_pool(config.s, 2 * words_per_half(features), config.seed)
    expected = slow_epochs(config, dense, labels, lambda key: kernel_draws(key, pool, 7, features))
    banks = fast_epochs(config, dense, labels)
    assert expected[2].sum(axis=(0, 1)).all(), "every kind of feedback should have occurred"
    for ours, theirs in zip(banks.state(), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)

    included = (expected[0] >= config.N).reshape(*expected[0].shape[:2], -1)
    false_literals = np.einsum("bcl,dl->dbc", included.astype(int), np.hstack([~dense, dense]))
    strengths = np.maximum(config.fuzzy - false_literals, 0) * included.any(axis=-1)
    votes = np.einsum("dbc,boc->dbo", strengths, expected[1]).reshape(len(dense), -1)
    np.testing.assert_array_equal(banks.predictor().votes(sparse.csr_array(dense)), votes)
    for by_block in (False, True) if config.fuzzy == 1 else ():
        np.testing.assert_array_equal(banks.predictor().votes_counted(sparse.csr_array(dense), 0, by_block), votes)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"N": 1},
        {"N": 3, "coalesced": True},
        {"N": 70, "T": 1000},
        {"N": 200, "clauses": 40},
        {"N": 9, "clauses": 150, "clause_drop": 0.4},
        {"N": 4, "negations": False},
        {"N": 4, "boost": False, "weighted": False},
        {"clauses": 2, "clause_drop": 0.95},
    ],
    ids=str,
)
@pytest.mark.parametrize("features", [4, 700])
def test_deferring_steps_follows_the_rules(settings, features):
    """One feature is in most rows, so that clauses come to require it, and others are in very few."""
    config = ClassifierConfig.from_settings({"preset": "quick", "clauses": 7, "T": 6, "epochs": 2} | settings)
    dense, labels = problem(features, rows=110)
    dense[:, -1] = np.arange(110) % 7 > 0
    dense[5] = False

    def draws(key):
        for_feedback, for_weight, _ = np.transpose([clause_draws(key, clause) for clause in range(config.clauses)])
        return Draws(for_feedback / DRAW_RANGE, for_weight / DRAW_RANGE, np.ones((config.clauses, 2 * features), bool))

    banks, expected = fast_epochs(config, dense, labels, defers=True), slow_epochs(config, dense, labels, draws)
    for ours, theirs in zip(banks.state(), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_array_equal(banks.predictor().included, pack_bits(np.concatenate(expected[0]) >= config.N))


@pytest.mark.parametrize(("n", "share"), [(2, 0.5), (128, 0.02), (128, 0.97), (300, 0.97)])
def test_deferring_over_many_batches_equals_the_other_kernel(n, share):
    """`share` is of the rows that hold a feature which may rise to be required, or sink out of reach."""
    config = ClassifierConfig(preset="quick", clauses=70, T=50, epochs=1, N=n)
    dense, labels = problem(900, rows=9000, classes=2)
    dense[:, :2] &= np.random.default_rng(0).random((9000, 2)) < 0.4
    dense[:, -1] = np.random.default_rng(1).random(9000) < share
    deferring, direct = (fast_epochs(config, dense, labels, defers).state() for defers in (True, False))
    for ours, theirs in zip(deferring, direct, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("settings", "features", "defers"),
    [({}, 50_000, True), ({}, 1000, False), ({"s": 1.01}, 50_000, False), ({"literal_budget": 9}, 50_000, False)],
)
def test_steps_are_deferred_where_that_is_right_and_quicker(settings, features, defers):
    banks = ClauseBanks.untrained(ClassifierConfig(preset="quick", **settings), features, 2)
    matrix = sparse.csr_array(np.ones((5000, 100), bool))
    matrix.resize(5000, features)
    assert banks._cheapest_kernel(matrix)[1] == defers


@pytest.mark.parametrize("features", [9, 500])
def test_a_state_does_not_change_when_learning_goes_on(features):
    dense, labels = problem(features)
    banks = fast_epochs(ClassifierConfig(preset="quick", epochs=1), dense, labels)
    state = banks.state()
    before = state.states.copy()
    list(banks.learn(sparse.csr_array(dense), labels, 1, 0, len(labels)))
    np.testing.assert_array_equal(state.states, before)
    assert (banks.state().states != before).any()


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"s": 1, "T": 5}, {"s": 5, "literal_budget": 3}, {"s": 3, "N": 4}], ids=str)
def test_the_autoencoder_kernel(corpus, settings):
    config = AutoencoderConfig.from_settings({"clauses": 6, "window": 3} | settings)
    data = word_matrix_for(corpus, config)
    dense, target = data.matrix.toarray(), data.index["ship"]
    fast, size = Autoencoder(data, target, config), len(data.words)
    states, weights = fast.states().reshape(6, -1).astype(int), fast.bank.weights[0].copy()
    for round_ in range(200):
        step = draw(fast.key, round_)
        label = draw(step, 0) % 2 == 1
        units = np.flatnonzero(dense[:, target] == label)
        union = dense[[units[draw(draw(step, 1), pick) % len(units)] for pick in range(3)]].any(axis=0)
        active = np.array([draw(draw(step, 2), clause) % config.T for clause in range(6)]) >= abs(weights)
        draws = kernel_draws(draw(step, 3), fast.pool, 6, size)
        rules = Hyperparameters(config.N, config.T, literal_budget=config.literal_budget, weights_keep_sign=False)
        states, weights, *_ = update(
            rules, states, weights, union, label, draws, active, np.tile(np.arange(size) != target, 2)
        )
    fast.learn(0, 77)
    fast.learn(77, 200)
    np.testing.assert_array_equal(fast.states().reshape(6, -1), states)
    np.testing.assert_array_equal(fast.bank.weights[0], weights)
    assert (fast.states()[:, :, target] == config.N - 1).all()


@pytest.mark.parametrize("s", [1.5, 5, 100])
def test_pooled_masks_have_the_right_rate_and_are_independent(s):
    pool, p = mask_pool(s, 16, 0), 1 / s
    masks = np.array([kernel_draws(draw(1, key), pool, 2, 100).one_in_s for key in range(5000)])
    assert np.abs(masks.mean(axis=0) - p).max() < 5 * np.sqrt(p * (1 - p) / len(masks))
    columns = np.hstack([masks[:-1].reshape(len(masks) - 1, -1), masks[1:, 0]])  # literals, clauses and updates
    correlations = np.corrcoef(columns.T)[np.triu_indices(columns.shape[1], 1)]
    assert abs(correlations.mean()) < 0.002
    assert correlations.std() < 1.1 / np.sqrt(len(masks))


@pytest.mark.slow
def test_pooled_masks_learn_as_fresh_random_numbers_do():
    (dense, labels), random = problem(30, rows=150), np.random.default_rng(0)

    def fresh(_):
        return Draws(random.random(10), random.random(10), random.random((10, 60)) < 1 / 4)

    def measures(states, weights, events):
        predictor = ClauseBanks(config, MachineState(states.astype(np.uint8), weights, events)).predictor()
        right = predictor.votes(sparse.csr_array(dense)).argmax(axis=1) == labels
        return [100 * right.mean(), *np.quantile(states, [0.1, 0.5, 0.9], axis=(0, 1, 3)).ravel()]

    pooled, slow = [], []
    for seed in range(20):
        config = ClassifierConfig(preset="quick", clauses=10, T=10, s=4, epochs=3, seed=seed)
        pooled.append(measures(*fast_epochs(config, dense, labels).state()))
        slow.append(measures(*slow_epochs(config, dense, labels, fresh)))
    standard_error = np.sqrt((np.var(pooled, axis=0) + np.var(slow, axis=0)) / len(slow))
    assert (abs(np.mean(pooled, axis=0) - np.mean(slow, axis=0)) <= 3 * standard_error).all()
