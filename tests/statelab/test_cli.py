import shlex

import pytest

from engines.fsm.dot import to_dot
from statelab.saved import load_path
from tests.support import TOPICS, assert_same, drop_every


def test_fsm_sample_then_learn(cli, tmp_path):
    (dot := tmp_path / "m.dot").write_text(to_dot(drop_every(3)))
    cli(
        "fsm",
        "sample",
        dot,
        "--traces",
        60,
        "--length",
        12,
        "--noise",
        0.03,
        "--seed",
        1,
        "--out",
        walks := tmp_path / "w.jsonl",
    )
    found = cli("fsm", "learn", walks, "--json", "--out", out := tmp_path / "learned.dot")
    assert (found["states"], found["question"], len(found["suspects"])) == (3, None, found["errors"])
    assert found["errors"] > 0
    assert found["machines"][0]["machine"] == found["machine"]
    assert found["machine"]["transitions"][1] == {"from": "A", "input": "1", "output": "1", "to": "B"}
    assert out.read_text().startswith("digraph")


def test_fsm_learn_with_the_posts_recipe(cli):
    found = cli("fsm", "learn", "task:9", "--recipe", "post", "--restarts", 200, "--json")
    assert sum(found["histogram"].values()) == 200
    assert sum(entry["count"] for entry in found["machines"]) == found["histogram"]["4"]
    assert set(found["question"]) <= {"0", "1"}
    assert "Most worth labelling next" in cli("fsm", "learn", "task:9")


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
    assert sum(found["included"][half] for half in ("original", "negated")) > 0
    (new := tmp_path / "new.csv").write_text("id,text\n1,cow barn hay\n2,\n3,ship sail tide\n")
    assert cli("tm", "predict", model, new, "--json")["labels"][::2] == ["farm", "sea"]


def test_embed_vectors_and_similarity(cli, corpus_file, tmp_path):
    found = cli("tm", "embed", corpus_file, "--word", "cow", "--window", 2, "--literal-budget", 3, "--json")
    assert len(set(found["context"][:7]) & set(TOPICS["farm"])) >= 5
    assert 0 < found["mean_state"]["original"] < 4096
    (pairs := tmp_path / "p.tsv").write_text(
        "word1\tword2\tscore\nCow\thay\t9\nship\tsail\t8\ncow\tsail\t1\nhay\ttram\t2\ncow\tzebra\t5\n"
    )
    found = cli("tm", "similarity", corpus_file, pairs, "--window", 2, "--json")
    assert found["pairs"] == 4
    assert found["spearman"] >= 0.6
    cli("tm", "vectors", corpus_file, "--most-frequent", 5, "--out", out := tmp_path / "v.txt")
    assert len(out.read_text().splitlines()) == 6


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
    cli(*words, "--resume", "first.statelab")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fsm learn missing.txt", "Cannot read missing.txt"),
        ("fsm learn", "No data is named"),
        ("tm train", "No data is named"),
        ("fsm learn task:10", "task:0 to task:9"),
        ("tm train builtin:poems", "builtin:reviews"),
        ("fsm learn task:0 --states 0", "States is '0'"),
        ("fsm learn task:0 --out m.xyz", "End the name in one of"),
        ("fsm learn task:0 topics.csv", "cannot be combined"),
        ("tm train topics.csv builtin:reviews", "cannot be combined"),
        ("tm embed topics.csv", "--word"),
        ("tm embed topics.csv --word zebra", "does not contain 'zebra'"),
        ("tm train topics.csv --out nowhere/m", "Cannot write"),
        ("tm train topics.csv --out topics.csv", "overwrite the input"),
        ("tm train topics.csv --label-column mood", "no single column 'mood'"),
        ("tm train topics.csv --preset best", "one of quick"),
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
