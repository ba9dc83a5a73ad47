import shlex
from dataclasses import replace

import numpy as np
import pytest

import statelab
from engines.errors import InputError
from engines.stream import last
from engines.tsetlin.config import ClassifierConfig
from statelab.data.corpora import CORPUS, LABELLED_CORPUS
from statelab.experiments.batch.cells import Batch, Outcome
from statelab.experiments.reproduce import Reproduction
from statelab.experiments.reproductions import TITLES, experiment
from statelab.experiments.reproductions.state_spaces import strongest_clause
from statelab.figures.experiments.reproductions import comparison, finding, pictures_of
from statelab.learners import AUTOENCODER
from tests.statelab.paper.reading import on_paper
from tests.support import as_csv

MEASURES = ("accuracy", "included_original", "included_negated", "state_original", "state_negated")
FLAT = Outcome(dict.fromkeys(MEASURES, 0.5), {"runs": {"error": 9}})


@pytest.mark.parametrize("name", TITLES)
def test_claims_fail_on_results_that_show_nothing(name):
    plan = Reproduction(experiment(name, full=True), range(2), full=True)
    flat = [FLAT] * len(plan.cells)
    assert not all(verdict.held for verdict in plan.verdicts(flat))
    assert {verdict.seeds for verdict in plan.verdicts([*flat[1:], None])} == {1}
    assert plan.verdicts([None, *flat[2:], None]) == []
    assert {row.ours for row in plan.rows([None] * len(flat))} == {None}


@pytest.mark.parametrize(("full", "data"), [(False, "Movie reviews (built in)"), (True, "IMDb (download)")])
def test_a_verdict_names_the_data_that_it_used(full, data):
    plan = Reproduction(experiment("table-3", full), range(3), full)
    flat = [FLAT] * len(plan.cells)
    assert {verdict.data for verdict in plan.verdicts(flat)} == {row.data for row in plan.rows(flat)} == {data}


def test_two_supplied_sets_with_one_file_name_are_told_apart(corpus_file):
    source = LABELLED_CORPUS.parse([str(corpus_file)], {})
    plan = Reproduction(experiment("table-1", True), range(1), True, {"imdb": source, "newsgroups": source})
    assert [verdict.data for verdict in plan.verdicts([FLAT] * 21) if "best at" in verdict.claim] == [
        "Artificial set",
        "topics.csv (supplied for IMDb)",
        "topics.csv (supplied for 20 Newsgroups)",
    ]


def figure_8(gaps_at_100):
    """One seed for each gap between negations and originals at s = 100. None is a run with no positive clause."""
    outcomes = []
    for gap in gaps_at_100:
        outcomes += [Outcome({"state_original": state, "state_negated": 2030}) for state in (1200, 1900, 2010)]
        outcomes.append(Outcome({"state_original": gap and 2038, "state_negated": gap and 2038 + gap}))
    return Reproduction(experiment("figure-8", False), range(len(gaps_at_100))), outcomes


@pytest.mark.parametrize(
    ("gaps", "found", "count"),
    [
        ([-1, -1, -2], "Holds", "3 of 3"),
        ([-1, 2, 2], "Seeds disagree", "1 of 3"),
        ([1, 1, 2], "Does not hold", "0 of 3"),
        ([-1, None, -1], "Holds", "2 of 2"),
    ],
)
def test_a_verdict_rests_on_every_seed(gaps, found, count):
    plan, outcomes = figure_8(gaps)
    sinking, reversal, _ = plan.verdicts(outcomes)
    assert sinking.held
    assert (reversal.claim, reversal.finding) == ("At s = 100 negations lie deeper.", found)
    assert reversal.evidence == f"True for {count} seeds on Movie reviews (built in)."


def test_our_figure_is_the_mean_and_range_over_seeds():
    plan, outcomes = figure_8([-1, 2, 2])
    (row,) = [row for row in plan.rows(outcomes) if row.case == "s = 100" and "negations" in row.measure]
    assert (row.lowest, row.ours, row.highest) == (2037, 2039, 2040)
    assert [cell.config.seed for cell in plan.cells] == [0] * 4 + [1] * 4 + [2] * 4


def test_only_the_posts_own_count_is_called_published():
    rows = Reproduction(experiment("tasks", False), range(1)).rows([None] * 10)
    assert [(row.case, row.published, row.notebook_rerun) for row in rows if row.published] == [("Task 9", 217, 212)]


@pytest.mark.slow
def test_the_robustness_grid_holds_for_three_seeds(cli):
    found = cli("reproduce", "robustness", "--json")
    assert [(row["published"], row["notebook_rerun"]) for row in found["rows"][:2]] == [(None, 825), (None, 157)]
    assert [(claim["data"], claim["seeds_held"]) for claim in found["claims"][:3]] == [("task 0", 3)] * 3


def test_the_shown_command_repeats_the_run_on_the_same_corpus(cli, corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my texts.csv").write_text(as_csv(corpus))
    source = CORPUS.parse(["my texts.csv"], {"text_column": "label"})
    plan = Reproduction(experiment("figure-9", False, "farm"), range(4, 6), supplied={"corpus": source})
    found = cli(*shlex.split(plan.command)[1:], "--json")
    *_, finished = plan.run(print)
    assert found["rows"] == [row._asdict() for row in plan.rows(finished.outcomes)]
    assert {claim["data"] for claim in found["claims"]} == {"my texts.csv"}


def test_a_failed_run_is_named_and_costs_only_its_own_seed(cli, monkeypatch):
    _, outcomes = figure_8([-1, -1, -2])
    outcomes[5] = Outcome(error="Its workers died.")

    def run(*_):
        yield Batch(step=12, fraction=1, caption="", outcomes=tuple(outcomes), reused=0)

    monkeypatch.setattr(Reproduction, "run", run)
    found = cli("reproduce", "figure-8", "--seeds", 3, "--json")
    assert found["failures"] == [f"{experiment('figure-8', False).cases[1].name}, seed 1: Its workers died."]
    assert {claim["seeds"] for claim in found["claims"]} == {2}
    outcomes = [outcomes[5]] * 12
    assert "Its workers died." in cli("reproduce", "figure-8", "--seeds", 3, fails=True)


def batch_of(outcomes):
    done = sum(outcome is not None for outcome in outcomes)
    return Batch(step=done, fraction=done / len(outcomes), caption="", outcomes=tuple(outcomes), reused=0)


@pytest.mark.parametrize("data", ["imdb", "newsgroups"])
def test_table_1_starts_with_the_preset_of_each_data_set(data):
    first = next(case.cell for case in experiment("table-1", True).cases if case.cell.data == data)
    assert first.config == ClassifierConfig(preset=f"reproduce-{data}")


@pytest.mark.parametrize(("accuracy", "held"), [(0.9011, False), (0.9013, True), (0.92, True)])
def test_a_published_accuracy_is_reached_from_half_a_point_below(accuracy, held):
    plan = Reproduction(experiment("table-1", True), range(1), True)
    verdicts = plan.verdicts([Outcome({"accuracy": accuracy})] * len(plan.cells))
    assert [verdict.held for verdict in verdicts if "90.62" in verdict.claim] == [held]


@pytest.mark.parametrize("name", [name for name in TITLES if "-" in name])
def test_each_verdict_on_the_paper_says_what_was_filled_in(name):
    plan = Reproduction(experiment(name, full=True), range(1), full=True)
    flat = [FLAT] * len(plan.cells)
    notes = {verdict.filled_in for verdict in plan.verdicts(flat)}
    assert len(notes) == len(plan.experiment.data)
    assert all(note.startswith("Where the authors are silent, we follow their library") for note in notes)
    assert comparison(plan, batch_of(flat))["html"].count("Where the authors are silent") == len(notes)


@pytest.mark.parametrize("name", ["table-2", "table-3"])
def test_a_setting_that_was_read_off_the_published_results_is_owned_up_to(name):
    chosen = experiment(name, full=True)
    (budget,) = {case.cell.config.literal_budget for case in chosen.cases if case.cell.data == "imdb"}
    assert f"over {budget} literals" in chosen.filled_in["imdb"]
    assert "by looking at the published counts" in chosen.filled_in["imdb"]


@pytest.mark.slow
@pytest.mark.parametrize("full", [False, True])
def test_the_reversal_at_s_100_is_seen_only_early_in_training(full):
    chosen = experiment("figure-8", full)
    reviews = CORPUS.parse(["builtin:reviews"], {}).load()
    states = last(AUTOENCODER.train_cell(reviews, chosen.cases[-1].cell.config)).summary()
    assert (states["state_negated"] > states["state_original"]) == full
    assert "only early in training" in chosen.differences


@pytest.mark.parametrize("gap", [-1, 2])
def test_a_quick_verdict_does_not_pass_for_the_full_one(gap):
    quick, outcomes = figure_8([gap])
    said = finding(quick, batch_of(outcomes))["html"]
    assert "At the quick size" in said
    assert "can come out otherwise" in said
    assert "otherwise" not in finding(replace(quick, full=True), batch_of(outcomes))["html"]


def test_in_mid_run_it_says_how_it_is_going():
    plan, outcomes = figure_8([2, -1])
    assert "No claim can be judged yet" in finding(plan, batch_of([*outcomes[:3], *[None] * 5]))["html"]
    assert "as published on 2 of 3 claims" in finding(plan, batch_of([*outcomes[:5], *[None] * 3]))["html"]


@pytest.mark.parametrize("word", [[], *(["--word", word] for word in ("the", "cow hay", ""))], ids=str)
def test_the_advice_on_a_word_can_be_followed(cli, corpus_file, word):
    command = ["reproduce", "figure-4", "--corpus", corpus_file, "--seeds", 1]
    advice = cli(*command, *word, fails=True)
    followed = shlex.split(advice[advice.index("--word") :])
    assert cli(*command, *followed, "--json")["claims"]


def test_a_word_is_refused_where_none_is_learned(cli):
    assert "Leave the word out" in cli("reproduce", "table-1", "--word", "cow", fails=True)


def test_python_takes_a_corpus_and_a_word(corpus):
    with pytest.raises(InputError, match="cannot teach the target word 'queen'"):
        statelab.reproduce("figure-7", corpus=corpus.texts)
    drawn = statelab.reproduce("figure-7", corpus=corpus.texts, word="Cow", seeds=1).figures()
    assert list(drawn) == ["state_spaces", "distributions"]
    headings = [words.text for words in drawn["state_spaces"].layout.annotations]
    assert headings == ["epochs = 5", "epochs = 100", "epochs = 200"]
    assert [trace.name for trace in drawn["state_spaces"].data] == ["original", "negated"] * 3


@pytest.mark.slow
def test_the_dots_are_true_states_and_leave_no_literal_far_from_one():
    config = experiment("figure-8", False).cases[1].cell.config
    snapshot = last(AUTOENCODER.train(CORPUS.parse(["builtin:reviews"], {}).load(), config))
    states, weights = snapshot.states_and_weights()
    for half, dots in zip(states[weights.argmax()].astype(int), strongest_clause(snapshot)["halves"], strict=True):
        features = np.array(dots["features"])
        assert dots["states"] == half[features].tolist()
        assert len(features) < len(half) / 5
        for feature in np.delete(np.arange(len(half)), snapshot.target):
            is_near = (abs(features - feature) < len(half) / 30) & (
                abs(half[features] - half[feature]) <= np.ptp(half) / 40
            )
            assert (is_near & ((half[features] >= config.N) == (half[feature] >= config.N))).any()


def test_a_table_is_drawn_beside_the_published_one_with_the_range_of_the_seeds():
    plan = Reproduction(experiment("table-3", True), range(2), True)
    outcomes = [Outcome({"accuracy": accuracy}) for accuracy in (0.9, 0.8, 0.7, 0.6, 0.8, 0.8)]
    band, published, ours = pictures_of(plan.experiment)["accuracy"](plan, batch_of([*outcomes, None, None]))["data"]
    assert (published["y"], ours["y"]) == ([89.43, 79.48, 70.31, 55.21], [85, 80, 70, 60])
    assert band["y"] == [90, 80, 70, 60, 60, 70, 80, 80]


@pytest.mark.slow
def test_the_command_writes_the_figure_with_a_panel_for_each_value(cli, corpus_file, tmp_path):
    command = ["reproduce", "figure-5", "--corpus", corpus_file, "--word", "cow", "--seeds", 1, "--out"]
    cli(*command, out := tmp_path / "figure.pdf")
    page = on_paper(out.read_bytes())
    assert page.width == pytest.approx(175, abs=0.1)
    assert all(f"s={s}" in page.text for s in (3, 10, 20, 40, 100))
    assert "End the name in" in cli(*command, tmp_path / "figure.docx", fails=True)
    assert "overwrite the input" in cli(*command, corpus_file, fails=True)


@pytest.mark.slow
def test_an_index_gives_the_same_figures_as_its_corpus(cli, corpus_file, tmp_path):
    cli("corpus", "index", corpus_file, "--out", tmp_path / "index")
    command = ["reproduce", "figure-7", "--seeds", 1, "--corpus"]
    assert "--word" in cli(*command, tmp_path / "index", fails=True)
    whole, indexed = (cli(*command, each, "--word", "cow", "--json") for each in (corpus_file, tmp_path / "index"))
    assert [row["ours"] for row in indexed["rows"]] == [row["ours"] for row in whole["rows"]]
