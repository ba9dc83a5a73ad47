"""The numbers in the panels of several runs, and of a data set, for results that are made up here."""

from dataclasses import replace

import pytest

from engines.tsetlin.config import ClassifierConfig
from statelab.experiments.batch.cells import Batch, Outcome
from statelab.experiments.grid import Sweep
from statelab.experiments.reproduce import Reproduction
from statelab.experiments.reproductions import experiment
from statelab.experiments.search.plan import Searched
from statelab.experiments.search.space import Interval, Options
from statelab.experiments.search.trial import FINISHED, STOPPED, Trial
from statelab.figures import data_sets
from statelab.figures.experiments import batches, changes, overlays, reproductions, searches
from statelab.figures.panel import axis, line, plot
from statelab.learners import PATTERNS
from tests.panels import bars, by_name, close, text, ticks, traces

# (T, s) → the accuracy of each of two seeds
SCORES = {
    **{(5, 1): (0.5, 0.6), (5, 2): (0.7, 0.9), (5, 3): (0.1, 0.1)},
    **{(9, 1): (0.2, 0.6), (9, 2): (0.3, 0.4), (9, 3): (0.9, 0.6)},
}
MEANS = [[0.55, 0.4], [0.8, 0.35], [0.1, 0.75]]  # s × T


def batch_of(outcomes):
    return Batch(step=len(outcomes), fraction=1, caption="", outcomes=tuple(outcomes), reused=0)


@pytest.fixture
def swept():
    sweep = Sweep.checked(PATTERNS, PATTERNS.data.parse(["builtin:iris"], {}), {}, {"T": [5, 9], "s": [1, 2, 3]}, 2)

    def outcome(config):
        score = SCORES[config.T, config.s][config.seed]
        distribution = {"states": [10, 12], "shares": [[score, 1 - score], [0, 1]], "N": config.T}
        return Outcome({"validation_accuracy": score, "accuracy": 1 - score}, distribution)

    return sweep, batch_of([outcome(cell.config) for cell in sweep.cells])


def test_a_sweeps_heatmap_has_each_mean_at_its_settings(swept):
    panel = batches.heatmap(*swept, "validation_accuracy")
    (cells,) = traces(panel)
    assert (ticks(panel, "xaxis"), ticks(panel, "yaxis")) == ({0: "5", 1: "9"}, {0: "1", 1: "2", 2: "3"})
    assert close(cells["z"], MEANS)
    assert (cells["text"][1], cells["customdata"]) == (["★ 0.8 ± 0.14", "0.35 ± 0.071"], [[0, 3], [1, 4], [2, 5]])
    assert {"x": 0, "y": 1, "text": "★ 0.8 ± 0.14", "showarrow": False} in panel["layout"]["annotations"]
    assert text(batches.verdict(*swept)).startswith("★ Best on validation data: T = 5, s = 2, with 80.0%.")


def test_a_sweeps_curves_have_the_mean_and_the_spread_of_the_chosen_measure(swept):
    drawn = by_name(batches.curves(*swept, "accuracy"))
    for s, means in enumerate(MEANS, start=1):
        curve = drawn[f"s = {s}"]
        assert close([curve["x"], curve["y"]], [[0, 1], [1 - mean for mean in means]])
        assert close(curve["error_y"]["array"], [abs(SCORES[T, s][0] - SCORES[T, s][1]) / 2**0.5 for T in (5, 9)])
        assert curve["customdata"] == [s - 1, s + 2]


def test_each_small_plot_has_its_own_cells_first_seed(swept):
    panel = batches.sweep_multiples(*swept)
    layout, originals = panel["layout"], traces(panel)[::2]
    assert (layout["grid"]["rows"], layout["grid"]["columns"]) == (2, 3)
    parts = zip(SCORES.items(), originals, layout["annotations"], layout["shapes"], strict=True)
    for ((T, s), (score, _)), outline, title, guide in parts:
        assert (title["text"], title["xref"].split()[0]) == (f"T = {T}, s = {s}", outline["xaxis"])
        assert (guide["x0"], guide["xref"]) == (T, outline["xaxis"])
        assert close([outline["x"], outline["y"]], [[9, 9, 11, 11, 13, 13], [0, score, score, 1 - score, 1 - score, 0]])
    assert len({outline["xaxis"] for outline in originals}) == 6


def test_a_searchs_trials_stand_at_their_number_or_setting_and_their_last_score():
    rows = [(2.0, 8, FINISHED, 0.6), (7.0, 4, STOPPED, 0.95), (3.0, 4, FINISHED, 0.8), (5.0, 8, FINISHED, 0.7)]
    trials = tuple(Trial(n, {"s": s, "T": T}, state, (0.1, score)) for n, (s, T, state, score) in enumerate(rows, 1))
    space = {"s": Interval(1.0, 10.0), "T": Options((4, 8))}
    now = {"step": 4, "fraction": 0.5, "caption": "", "planned": 8, "reused": 0}
    found = Searched(**now, start=ClassifierConfig(), space=space, trials=trials)
    assert {name: (trace["x"], trace["y"]) for name, trace in by_name(searches.history(found)).items()} == {
        "best so far": ([1, 2, 3, 4], [0.6, 0.6, 0.8, 0.8]),
        STOPPED: ([2], [0.95]),
        FINISHED: ([1, 3, 4], [0.6, 0.8, 0.7]),
        "best": ([3], [0.8]),
    }
    panel = searches.by_setting(found)
    finished = [(each["xaxis"], each["x"], each["y"], each["customdata"]) for each in traces(panel)[1::3]]
    assert finished == [("x", [2, 3, 5], [0.6, 0.8, 0.7], [1, 3, 4]), ("x2", [1, 0, 1], [0.6, 0.8, 0.7], [1, 3, 4])]
    assert ticks(panel, "xaxis2") == {0: "4", 1: "8"}
    vars(found)["importance"] = {"s": 0.75, "T": 0.25}
    labels = {name: spec.label for name, spec in ClassifierConfig.settings().items()}
    assert bars(searches.importance(found)) == [(labels["T"], 0.25), (labels["s"], 0.75)]


def test_a_reproductions_bars_are_the_first_seeds_restarts():
    plan = Reproduction(experiment("tasks", False), range(2))
    outcomes = [Outcome(distribution={"runs": {"2": 100 + at, "error": at}}) for at in range(20)]
    outcomes[4] = replace(outcomes[4], distribution={"runs": {"10": 7}})
    drawn = by_name(reproductions.restart_shares(plan, batch_of(outcomes)))
    assert [(name, bar["x"][3:6], len(bar["x"])) for name, bar in drawn.items()] == [
        ("2", [103, 0, 105], 10),
        ("10", [0, 7, 0], 10),
        ("error", [3, 0, 5], 10),
    ]


def test_a_band_spans_the_seeds_and_a_ghost_keeps_its_numbers():
    def curve(x, y):
        return plot("", [line("test", x, y, "#009e73")], axis("", range=[0, x[-1]]), axis(""))

    seeds = [curve([0, 1, 2], [1, 5, 2]), curve([0, 2], [3, 1]), curve([0, 1, 2], [2, 4, 6])]
    band, own = traces(overlays.with_band(seeds[0], seeds))
    assert (band["x"], band["y"], own["y"]) == ([0, 1, 2, 2, 1, 0], [3, 5, 6, 1, 2, 1], [1, 5, 2])
    haunted = overlays.with_ghost(seeds[0], curve([0, 9], [7, 8]))
    assert [(each.get("meta"), each["y"]) for each in traces(haunted)] == [("ghost", [7, 8]), (None, [1, 5, 2])]
    assert haunted["layout"]["xaxis"]["range"] == [0, 9]


def test_a_change_in_words():
    assert changes.effect({"accuracy": 0.85}, {"accuracy": 0.804}, changes.ACCURACY) == "accuracy −4.6 points"
    assert changes.effect({"states": 3, "errors": 2}, {"states": 5, "errors": 2}, changes.FIT) == (
        "states +2, mistakes unchanged"
    )
    seeds = [{"accuracy": value} for value in (0.82, 0.80, 0.84, 0.81, 0.83)]
    assert changes.spread(seeds, changes.ACCURACY) == "accuracy 80.0% to 84.0%"
    # The seeds' deviation is 0.0158, so one run differs from their mean beyond 2.776 · 0.0158 · √1.2 = 0.048.
    beyond = [changes.is_more_than_luck(seeds, [{"accuracy": one}], changes.ACCURACY) for one in (0.867, 0.869)]
    assert beyond == [False, True]


def test_a_data_sets_balance_and_lengths():
    assert bars(data_sets.balance("", {"a": 2, "b": 9, "c": 4}, "rows")) == [("b", 9), ("c", 4), ("a", 2)]
    panel = data_sets.lengths(["x" * size for size in (3, 4, 4, 5, 62)], "letters", "words")
    (drawn,) = traces(panel)
    assert {x: y for x, y in zip(drawn["x"], drawn["y"], strict=True) if y} == {3.5: 3, 5.5: 1, 61.5: 1}
    assert panel["note"] == "3 to 62; median 4"
