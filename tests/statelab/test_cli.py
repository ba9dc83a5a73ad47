import json
import shlex

import numpy as np
import pytest
from scipy.stats import spearmanr

from engines.files.upload import Upload
from engines.fsm.examples.tasks import TASKS
from engines.fsm.formats.dot import to_dot
from statelab.saved import load_path
from tests.support import TOPICS, assert_same, drop_every, equivalent, read_machine


def answer(machine, symbols):
    """What a machine in the command's JSON puts out, up to its first undefined transition."""
    edges = {(edge["from"], edge["input"]): edge for edge in machine["transitions"]}
    state, outputs = machine["start"], ""
    for symbol in symbols:
        if (state, symbol) not in edges:
            break
        state, outputs = edges[state, symbol]["to"], outputs + edges[state, symbol]["output"]
    return outputs


@pytest.mark.slow
def test_fsm_sample_then_learn(cli, tmp_path):
    truth, walks, out = drop_every(3), tmp_path / "w.jsonl", tmp_path / "learned.dot"
    (dot := tmp_path / "m.dot").write_text(to_dot(truth))
    cli("fsm", "sample", dot, "--traces", 60, "--length", 12, "--noise", 0.03, "--seed", 1, "--out", walks)
    traces = [json.loads(line) for line in walks.read_text().splitlines()]
    assert [len(trace["input"]) for trace in traces] == [12] * 60
    planted = sum(np.sum(np.array(truth.answer(trace["input"])) != trace["output"]) for trace in traces)
    assert planted == pytest.approx(0.03 * 60 * 12, rel=0.5)
    found = cli("fsm", "learn", walks, "--json", "--out", out)
    assert (found["states"], found["question"], found["errors"], len(found["suspects"])) == (3, None, planted, planted)
    assert found["machines"][0]["machine"] == found["machine"]
    assert found["machine"]["transitions"][1].items() > {"from": "A", "input": "1", "output": "1", "to": "B"}.items()
    assert sum(edge["count"] for edge in found["machine"]["transitions"]) == 60 * 12
    assert {key: found["suspects"][0][key] for key in ("file", "row", "held_out")} == {
        "file": "w.jsonl",
        "row": found["suspects"][0]["trace"],
        "held_out": False,
    }
    assert equivalent(read_machine(Upload.from_path(out)), truth)


@pytest.mark.slow
def test_a_result_says_whether_it_is_exactly_its_target(cli):
    enough, too_few = (cli("fsm", "learn", "--regex", "(0|1)*011", "--count", n, "--json") for n in (100, 4))
    assert (enough["exact"], enough["states"], enough["machine"]["kind"]) == (True, 4, "acceptor")
    assert too_few["exact"] is False
    assert too_few["verdict"].startswith("It missed the true rule: the two differ on")


def test_fsm_learn_with_the_posts_recipe(cli):
    found = cli("fsm", "learn", "task:9", "--recipe", "post", "--restarts", 200, "--json")
    assert sum(found["histogram"].values()) == 200
    assert sum(entry["count"] for entry in found["machines"]) == found["histogram"]["4"]
    rivals = [entry["machine"] for entry in found["machines"]]
    assert {answer(machine, TASKS[9].input) for machine in rivals} == {TASKS[9].output}
    assert len({answer(machine, found["question"]) for machine in rivals}) > 1
    assert "no smaller one does. Other machines this small fit as well. To tell them apart: what should" in cli(
        "fsm", "learn", "task:9"
    )


def test_corpus_inspect(cli, corpus_file, corpus):
    found = cli("corpus", "inspect", corpus_file, "--json")
    assert (found["documents"], found["labels"], found["preview"]) == (300, corpus.balance, list(corpus.texts[:5]))
    assert "300 documents" in cli("corpus", "inspect", corpus_file)


def test_train_then_predict_one_label_per_row(cli, corpus_file, tmp_path):
    found = cli(
        "tm", "train", corpus_file, "--epochs", 3, "--T", 50, "--s", 1, "--out", model := tmp_path / "m", "--json"
    )
    assert found["accuracy"] > 0.9
    assert len(found["epoch_seconds"]) == 3
    snapshot = load_path(model).snapshot
    assert found["accuracy"] == snapshot.confusion.trace() / 60
    included = np.mean([(clause >= snapshot.config.N).sum(axis=1) for clause in snapshot.positive_clauses()], axis=0)
    assert found["included"] == pytest.approx({"original": included[0], "negated": included[1]})
    (new := tmp_path / "new.csv").write_text("id,text\n1,cow barn hay\n2,\n\n3,ship sail tide\n")
    found = cli("tm", "predict", model, new, "--json")
    assert (found["labels"], found["rows"]) == (["farm", None, None, "sea"], [2, 3, 4, 5])
    assert cli("tm", "predict", model, new) == "2\tfarm\n3\t\n4\t\n5\tsea\n"


def test_train_scores_on_the_test_file(cli, corpus_file, tmp_path):
    (test := tmp_path / "test.csv").write_text("text,label\n" + "cow barn hay,farm\n" + "ship sail tide,farm\n" * 3)
    assert cli("tm", "train", corpus_file, "--test", test, "--epochs", 3, "--T", 50, "--json")["accuracy"] == 0.25


def test_embed_gives_the_words_topic_and_the_mean_states_of_its_automata(cli, corpus_file, tmp_path):
    out = tmp_path / "cow.statelab"
    found = cli("tm", "embed", corpus_file, "--word", "cow", "--window", 2, "--out", out, "--json")
    assert set(found["context"][:7]) == set(TOPICS["farm"]) - {"cow"}
    original, negated = np.mean(list(load_path(out).snapshot.positive_clauses()), axis=(0, 2))
    assert found["mean_state"] == pytest.approx({"original": original, "negated": negated})


def test_similarity_ranks_the_cosines_of_the_exported_vectors(cli, corpus_file, tmp_path):
    scored = [("cow", "hay", 9), ("ship", "sail", 8), ("cow", "sail", 1), ("hay", "tram", 2)]
    words, out = "cow hay ship sail tram", tmp_path / "v.txt"
    written = cli("tm", "vectors", corpus_file, "--words", words, "--window", 2, "--out", out, "--json")
    sizes, *rows = map(str.split, out.read_text().splitlines())
    vectors = {word: np.array(numbers, float) for word, *numbers in rows}
    assert list(vectors) == words.split()
    assert list(map(int, sizes)) == [written["words"], written["dimensions"]] == [5, len(vectors["cow"])]
    cosines = [vectors[first] @ vectors[second] for first, second, _ in scored]
    assert min(cosines[:2]) > 0.5 > 0.1 > max(cosines[2:])

    lines = ["word1\tword2\tscore", *(f"{a.title()}\t{b}\t{score}" for a, b, score in scored), "cow\tzebra\t5"]
    (pairs := tmp_path / "p.tsv").write_text("\n".join(lines))
    found = cli("tm", "similarity", corpus_file, pairs, "--window", 2, "--json")
    expected = spearmanr(cosines, [score for *_, score in scored]).statistic
    assert found == {"spearman": pytest.approx(expected), "pairs": 4, "pairs_in_file": 5}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "words"),
    [
        ("fsm", ["fsm", "learn", "--examples", "-'$a;\n--bb\"", "--recipe", "post", "--restarts", "1", "--seed", "4"]),
        ("autoencoder", ["tm", "embed", "topics.csv", "--word", "cow", "--keep-stop-words", "--s", "2.5"]),
        ("classifier", ["tm", "train", "topics.csv", "--test", "topics.csv", "--no-boost", "--s", "3", "--N", "9"]),
        ("classifier", ["tm", "train", "builtin:artificial:examples=200,planted=3"]),
    ],
)
def test_a_runs_command_repeats_it(cli, corpus_file, monkeypatch, learner, words):
    monkeypatch.chdir(folder := corpus_file.parent)
    cli(*words, "--out", "first.statelab")
    first = load_path(folder / "first.statelab")
    assert first.learner.name == learner
    cli(*shlex.split(first.command)[1:], "--out", "second.statelab")
    assert_same(load_path(folder / "second.statelab").snapshot, first.snapshot)
    cli(*words, "--resume", "first.statelab", "--out", "third.statelab")
    assert_same(load_path(folder / "third.statelab").snapshot, first.snapshot)
    assert "keeps its saved settings" in cli(*words, "--seed", 9, "--resume", "first.statelab", fails=True)


def test_a_run_resumes_only_on_its_own_data(cli, tmp_path):
    cli("fsm", "learn", "task:3", "--out", run := tmp_path / "run.statelab")
    assert "Give it task 3, unchanged" in cli("fsm", "learn", "task:4", "--resume", run, fails=True)
    assert "holds a state machine" in cli("tm", "train", "builtin:reviews", "--resume", run, fails=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fsm learn missing.txt", "Cannot read missing.txt"),
        ("fsm learn", "No data is named"),
        ("tm train", "No data is named"),
        ("fsm learn task:10", "task:0 to task:9"),
        ("tm train builtin:poems", "builtin:reviews"),
        ("fsm learn task:0 --states 0", "States is '0'"),
        ("fsm learn task:0 --out m.xyz", "End the name in .svg"),
        ("fsm learn task:0 topics.csv", "cannot be combined"),
        ("tm train topics.csv builtin:reviews", "cannot be combined"),
        ("tm embed topics.csv", "--word"),
        ("tm embed topics.csv --word zebra", "does not contain 'zebra'"),
        ("tm train topics.csv --out nowhere/m", "Cannot write"),
        ("tm train topics.csv --out topics.csv", "overwrite the input"),
        ("tm train topics.csv --label-column mood", "no single column 'mood'"),
        ("tm train topics.csv --preset best", "one of auto, quick"),
        ("tm predict topics.csv topics.csv", "not a Statelab run"),
        ("sweep topics.csv --out results", "not valid TOML"),
        ("reproduce table-9", "Choose from"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, corpus_file, monkeypatch, words, cause):
    monkeypatch.chdir(corpus_file.parent)
    message = cli(*words.split(), fails=True)
    assert cause in message
    assert message.count("\n") == 1
