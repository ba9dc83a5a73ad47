import json
import shlex
from dataclasses import replace

import numpy as np
import pytest

import statelab
from engines import limits
from engines.errors import InputError
from engines.fsm.trace_files import parse_traces
from engines.stream import last, snapshots
from engines.text.corpus import Corpus
from engines.text.dataset import text_dataset, with_first_features
from engines.text.ngrams import FeatureChoice, NgramFeaturiser
from statelab.experiments.batch import backends
from statelab.experiments.batch.records import cached_cells
from statelab.experiments.search.log import cached_log
from statelab.experiments.search.plan import Effort, Search
from statelab.experiments.search.space import Interval, Options, read_range, searchable, usual_range
from statelab.experiments.search.study import OptunaStudy, importance
from statelab.experiments.search.trial import FINISHED, STOPPED, Trial, best_of
from statelab.figures.experiments import searches
from statelab.figures.panel import encode
from statelab.learners import AUTOENCODER, CLASSIFIER, FSM, LEARNERS, PATTERNS
from statelab.learners.commands import for_data
from statelab.learners.tuning import tuning_of
from statelab.learners.tuning.machines import fold
from tests.support import TOPICS, as_csv, running, topical_corpus


@pytest.fixture(scope="module")
def noisy():
    """A quarter of the labels are drawn at random, so that settings differ in their scores."""
    clean, random = topical_corpus(600), np.random.default_rng(0)
    labels = [str(random.choice(list(TOPICS))) if random.random() < 0.25 else label for label in clean.labels]
    return Corpus(clean.texts, tuple(labels))


@pytest.fixture
def command(noisy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "noisy.csv").write_text(as_csv(noisy))
    return ["tune", "noisy.csv", "--learner", "classifier", "--preset", "quick", "--json"]


@pytest.mark.slow
def test_the_best_trial_is_an_ordinary_run_and_the_first_has_the_defaults(cli, command, tmp_path):
    found = cli(*command, "--trials", 16, "--out", "out")
    first, *_ = trials = found["trials"]
    assert [trial["trial"] for trial in trials] == list(range(1, 17))
    assert [first[name] for name in ("s", "T", "clauses", "features")] == [1, 256, 100, 5000]
    assert {trial["state"] for trial in trials} == {FINISHED, STOPPED}
    finished = [trial["validation_accuracy"] for trial in trials if trial["state"] == FINISHED]
    assert found["validation_accuracy"] == max(finished)
    assert sum(found["importance"].values()) == pytest.approx(1)
    again = cli(*shlex.split(found["command"])[1:], "--json")
    assert (again["validation_accuracy"], again["accuracy"]) == (found["validation_accuracy"], found["test_accuracy"])
    assert found["best"].items() <= again["settings"].items()
    assert len((tmp_path / "out/trials.csv").read_text().splitlines()) == 17
    assert "Best on validation data: trial" in cli(*command[:-1], "--trials", 16, "--out", "out")


@pytest.mark.parametrize(
    "settings",
    [{"epochs": 20}, {"epochs": 10, "average": 10}, {"epochs": 10, "average": 8, "spacing": 1}, {"epochs": 1}],
)
@pytest.mark.parametrize("learner", [CLASSIFIER, PATTERNS])
def test_checkpoints_do_not_change_a_classifiers_run(noisy, learner, settings):
    data = noisy if learner is CLASSIFIER else for_data(PATTERNS, ["builtin:points:noise=0.3"], {})[1].load()
    config = learner.config(validation=0.5, clauses=10, features=50, **settings)
    plain = last(learner.train_cell(data, config))
    start = tuning_of(learner).search_start(data, config)
    assert start == plain.config
    assert last(tuning_of(learner).trial(data, start, 1)).accuracy == plain.summary()["validation_accuracy"]


@pytest.mark.parametrize("choice", [FeatureChoice(2, 40), FeatureChoice(3, 150, 4, "distinct")])
def test_the_first_features_of_many_are_those_of_a_smaller_choice(noisy, choice):
    direct = text_dataset(noisy, choice, 0.2)
    narrowed = with_first_features(text_dataset(noisy, choice._replace(size=5000), 0.2), choice.size)
    assert narrowed.featuriser == direct.featuriser
    for part in ("train", "validation", "test"):
        assert (getattr(narrowed, part).matrix != getattr(direct, part).matrix).nnz == 0


@pytest.mark.slow
def test_features_are_fitted_once_on_training_rows_and_the_test_set_never_steers(noisy, monkeypatch):
    fitted, fit = [], NgramFeaturiser.fit
    monkeypatch.setattr(
        NgramFeaturiser, "fit", lambda *given, choice: fitted.append(len(given[1])) or fit(*given, choice)
    )
    pairs, held = list(zip(noisy.texts, noisy.labels, strict=True)), topical_corpus(30, seed=1)
    right, wrong = (
        statelab.tune(pairs, test=list(zip(held.texts, labels, strict=True)), trials=8, preset="quick")
        for labels in (held.labels, held.labels[10:] + held.labels[:10])
    )
    assert fitted == [pytest.approx(0.8 * len(pairs), abs=1)] * 2
    assert right.trials == wrong.trials
    assert wrong.test_accuracy < 0.2 < 0.8 < right.test_accuracy
    assert list(right.figures()) == ["history", "importance", "by_setting"]


@pytest.mark.slow
def test_a_killed_search_resumes_and_ends_as_an_unbroken_one_does(cli, command, tmp_path, monkeypatch):
    command += ["--epochs", "60", "--seed", "3", "--trials", "18"]
    log = tmp_path / "out/search.json"
    with running(*command, "--out", "out", until=lambda: log.exists() and json.loads(log.read_text())["trials"][4:]):
        pass
    resumed = cli(*command, "--out", "out")
    assert 5 <= resumed["reused"] < 18
    monkeypatch.setattr(backends, "CORES", 1)
    assert cli(*command, "--out", "fresh") == resumed | {"reused": 0}


@pytest.mark.slow
def test_a_second_search_in_a_folder_is_refused_until_the_first_is_killed(cli, command, tmp_path):
    command += ["--out", "out"]
    with running(*command, "--trials", 1000, until=(tmp_path / "out/search.json").exists):
        assert "Another search is running in out." in cli(*command, "--trials", 1, fails=True)
        with pytest.raises(InputError, match="Another search is running"):
            statelab.tune("noisy.csv", preset="quick", trials=1, out="out")
    assert len(cli(*command, "--trials", 1)["trials"]) == 1


def test_one_process_cannot_search_twice_in_a_folder_and_an_error_frees_it(tmp_path, monkeypatch):
    def tune(*_, **__):
        return statelab.tune("builtin:iris", trials=1, epochs=1, out=tmp_path)

    with monkeypatch.context() as patch, pytest.raises(InputError, match="Another search is running"):
        patch.setattr(Search, "run", tune)
        tune()
    assert len(tune().trials) == 1


@pytest.mark.slow
def test_a_search_can_be_lengthened_and_a_finished_one_trains_nothing(cli, command, monkeypatch):
    short = cli(*command, "--trials", 3, "--out", "out")
    longer = cli(*command, "--trials", 6, "--out", "out")
    assert (longer["reused"], longer["trials"][:3]) == (3, short["trials"])
    assert cli(*command, "--trials", 3, "--seed", 1, "--out", "other")["trials"][1]["T"] != short["trials"][1]["T"]
    monkeypatch.setattr(type(tuning_of(CLASSIFIER)), "trial", None)
    monkeypatch.setattr(type(tuning_of(CLASSIFIER)), "test", None)
    assert cli(*command, "--trials", 3, "--out", "out") == short | {"reused": 3}


@pytest.mark.slow
def test_a_folder_of_another_search_is_refused_and_left_alone(cli, command, tmp_path, monkeypatch):
    command += ["--trials", 1, "--out", "out"]
    cli(*command)
    content = (log := tmp_path / "out/search.json").read_text()
    for change, cause in [("--seed=1", "seed"), ("--epochs=2", "settings"), ("--vary=s", "ranges")]:
        assert cause in cli(*command, change, fails=True)
    with monkeypatch.context() as patch:
        patch.setattr(type(CLASSIFIER), "version", 99)
        assert "version of the learner" in cli(*command, fails=True)
    for changed, cause in [
        (content.replace('"version": 1', '"version": 2'), "newer Statelab"),
        (content[:-20], "damaged"),
        (content.replace('"T": 256', '"T": 0'), "damaged"),
        (content.replace('"tie_break": 0.0', '"tie_break": 0.1'), "damaged"),
        ("my notes", "overwrite"),
    ]:
        log.write_text(changed)
        assert cause in cli(*command, fails=True)
    log.write_text(json.dumps({key: value for key, value in json.loads(content).items() if key != "checksum"}))
    assert cli(*command)["reused"] == 1
    log.write_text(content)
    with (tmp_path / "noisy.csv").open("a") as file:
        file.write("one more cow,farm\n")
    assert "its data" in cli(*command, fails=True)
    assert log.read_text() == content


@pytest.mark.slow
def test_named_ranges_and_fixed_values_hold_for_every_trial(cli, command):
    vary = ["--vary", "s=2:4", "--vary", "T=10,20", "--vary", "boost,clause-drop"]
    found = cli(*command, *vary, "--clauses", 8, "--no-negations", "--trials", 14, "--out", "out")
    assert found["ranges"] == {"T": "10,20", "s": "2:4", "boost": "False,True", "clause_drop": "0:0.75"}
    assert all(2 <= trial["s"] <= 4 and trial["T"] in (10, 20) for trial in found["trials"])
    assert (found["best"]["clauses"], found["best"]["negations"]) == (8, False)
    assert list(cli(*command, "--s", 2, "--trials", 1, "--out", "other")["ranges"]) == ["clauses", "T", "features"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--learner svm", "no learner 'svm'"),
        ("--trials 0", "Trials"),
        ("--vary seed", "'seed' cannot be searched"),
        ("--vary s=0:3", "Specificity"),
        ("--vary s=5:2", "lowest and the highest"),
        ("--vary T=5", "two or more"),
        ("--vary T=auto,5", "two or more"),
        ("--states 3", "not for this learner"),
        ("--validation 0", "validation data"),
        ("--s 1 --T 5 --clauses 4 --features 9", "No setting is left"),
        ("--out noisy.csv", "Cannot create"),
    ],
)
def test_bad_input_is_refused(cli, command, words, cause):
    assert cause in cli(*command, "--out", "out", *words.split(), fails=True)


def test_a_failed_trial_gives_its_reason_and_is_not_kept(tmp_path):
    found = statelab.tune("task:0", "fsm", vary={"states": [8, 100]}, recipe="post", restarts=4, trials=6, out=tmp_path)
    failed = [trial for trial in found.trials if trial["states"] == 100]
    assert failed and all("at most 64" in trial["error"] for trial in failed)
    assert len(json.loads((tmp_path / "search.json").read_text())["trials"]) == 6 - len(failed)
    with pytest.raises(InputError, match=r"Every trial failed.*zebra"):
        statelab.tune(["cow barn", "ship sail"], "autoencoder", word="zebra", trials=2)


def test_the_autoencoder_takes_a_word_of_the_corpus_and_keeps_its_task(corpus):
    found = statelab.tune(corpus.texts, "autoencoder", trials=3, rounds=200, window=2)
    assert any(found.best["word"] in words for words in TOPICS.values())
    assert found.test_accuracy is None
    again = statelab.embed_word(corpus.texts, **found.best)
    assert again.summary()["validation_accuracy"] == found.validation_accuracy
    assert not {"word", "window", "unit"} & searchable(AUTOENCODER).keys()


def test_state_machines_are_scored_on_held_out_traces():
    found = statelab.tune("builtin:tomita-4", "fsm", trials=2, count=30, restarts=4, steps=40)
    again = statelab.learn_machine("builtin:tomita-4", count=30, **found.best)
    assert again.summary()["validation_accuracy"] == found.validation_accuracy


@pytest.mark.parametrize("text", ["0110100\n0100100", "+ 01\n- 10\n+ 0011"])
def test_each_output_is_hidden_in_exactly_one_fold(text):
    def outputs(traces):
        return [(pair.input, *each) for pair in traces.pairs for each in enumerate(pair.output) if each[1] is not None]

    traces = parse_traces(text)
    folds = [fold(traces, number, 3) for number in range(3)]
    assert sorted(output for _, hidden in folds for output in outputs(hidden)) == sorted(outputs(traces))
    assert all(sorted(outputs(shown) + outputs(hidden)) == sorted(outputs(traces)) for shown, hidden in folds)


def test_one_example_scores_well_only_if_its_outputs_can_be_predicted():
    def score(text):
        return last(tuning_of(FSM).trial(parse_traces(text), FSM.config(recipe="post", restarts=16), 1)).accuracy

    assert score("01010100100111111\n10101011011000000") == 1
    assert score("01010100100111111\n11010001011100101") < 0.75


def test_ties_go_to_the_simpler_machine_and_then_to_the_earlier_trial():
    trials = [Trial(1, {}, FINISHED, (0.9,), 0.2), Trial(2, {}, FINISHED, (0.9,), 0.5)]
    trials += [replace(trials[1], number=3), Trial(4, {}, STOPPED, (1.0,)), Trial(5, {}, FINISHED, (0.8999,), 1.0)]
    assert best_of(trials).number == 2


def test_a_trial_is_stopped_by_its_best_score_so_far():
    finished = [Trial(number, {"T": number}, FINISHED, (0.5, 0.7, 0.8)) for number in (1, 2, 3)]

    def is_stopped(*scores):
        adviser = OptunaStudy({"T": Interval(1, 9)}, finished, 0, 4, 0.5)
        return any(adviser.gives_up(checkpoint, score) for checkpoint, score in enumerate(scores))

    assert is_stopped(0.6, 0.6)
    assert not is_stopped(0.75, 0.6)


def test_the_sampler_finds_a_peak_at_a_settings_limit_and_the_importance_follows():
    space, trials = {"s": Interval(1.0, 10.0, starts_at_limit=True), "idle": Interval(1, 100)}, []
    for number in range(1, 21):
        settings = OptunaStudy(space, trials, 0, number, 0.5).proposal
        trials.append(Trial(number, settings, FINISHED, (1 / settings["s"],)))
    assert best_of(trials).settings["s"] == 1
    assert importance(space, trials)["s"] > 0.9
    assert importance(space, [replace(trial, scores=(1.0,)) for trial in trials]) == {}


@pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
def test_every_usual_range_is_allowed_and_holds_its_start(learner):
    tuning = tuning_of(learner)
    assert {*tuning.searched, *tuning.search_ranges} - {"clause_drop", "fuzzy"} <= searchable(learner).keys()
    for name, spec in searchable(learner).items():
        for start in (spec.default, spec.low, spec.high) if spec.kind in (int, float) else [spec.default]:
            if spec.auto_or and start == "auto":
                continue  # a search fills it in first
            defaults = {other: each.default for other, each in learner.config.settings().items()}
            allowed = usual_range(learner, name, learner.config(**defaults | {name: start}))
            assert allowed.nearest(start) == start
            assert read_range(spec, str(allowed)) == allowed


def test_a_range_has_several_spellings():
    spec = CLASSIFIER.config.settings()["T"]
    assert {read_range(spec, given) for given in ("2:8", "2 to 8", "2..8", (2, 8))} == {Interval(2, 8)}
    assert {read_range(spec, given) for given in ("2,8", "2, 8", [2, 8])} == {Options((2, 8))}


def test_every_frame_can_be_drawn_and_the_dashboards_log_heals_and_quotes_nothing(corpus_file):
    spec = for_data(AUTOENCODER, [str(corpus_file)], {})[1]
    vary = {"s": None, "keep_stop_words": None, "literal_budget": None}
    search = Search.checked(AUTOENCODER, spec, {"word": "tractor", "rounds": 50}, vary, Effort(trials=9))
    frames = list(snapshots(search.run(print, cached_log)))
    assert [frame.step for frame in frames] == list(range(11))
    for frame in frames:
        for draw in (searches.verdict, searches.history, searches.importance, searches.by_setting):
            encode(draw(frame))
    assert last(search.run(print, cached_log)).reused == 9
    for path in cached_cells().glob("search-*"):
        assert "tractor" not in path.read_text()
        path.write_text("{")
    assert last(search.run(print, cached_log)).trials == frames[-1].trials


def test_the_dashboards_search_needs_no_cache(corpus_file, monkeypatch):
    monkeypatch.setenv("STATELAB_CACHE", str(corpus_file))
    spec = PATTERNS.data.parse(["builtin:iris"], {})
    assert last(Search.checked(PATTERNS, spec, {"epochs": 1}, None, Effort(trials=2)).run(print, cached_log)).done


def test_a_trial_that_would_not_fit_the_memory_fails_and_the_others_go_on(limit_runs):
    limit_runs(limits.LIBRARY_BYTES + 20 * limits.MB)
    found = statelab.tune("builtin:iris", vary={"clauses": [20, 40_000]}, clauses=20, trials=8, epochs=1)
    assert {trial["clauses"]: "memory" in (trial["error"] or "") for trial in found.trials} == {20: False, 40_000: True}
