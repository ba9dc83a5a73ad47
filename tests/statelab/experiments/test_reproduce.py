import shlex

import pytest

from statelab.data.corpora import CORPUS, LABELLED_CORPUS
from statelab.experiments.batch.cells import Batch, Outcome
from statelab.experiments.reproduce import Reproduction
from statelab.experiments.reproductions import TITLES, experiment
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
    ("gaps", "finding", "count"),
    [
        ([-1, -1, -2], "Holds", "3 of 3"),
        ([-1, 2, 2], "Seeds disagree", "1 of 3"),
        ([1, 1, 2], "Does not hold", "0 of 3"),
        ([-1, None, -1], "Holds", "2 of 2"),
    ],
)
def test_a_verdict_rests_on_every_seed(gaps, finding, count):
    plan, outcomes = figure_8(gaps)
    sinking, reversal, _ = plan.verdicts(outcomes)
    assert sinking.held
    assert (reversal.claim, reversal.finding) == ("At s = 100 negations lie deeper.", finding)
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
    (tmp_path / "my texts.csv").write_text(as_csv(corpus).replace("farm\n", "queen farm\n"))
    source = CORPUS.parse(["my texts.csv"], {"text_column": "label"})
    plan = Reproduction(experiment("figure-9", False), range(4, 6), supplied={"corpus": source})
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
