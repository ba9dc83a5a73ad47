import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from engines.errors import InputError
from engines.text.corpus import label_key
from engines.text.reading.reader import CorpusOptions, read_corpus
from tests.file_makers import table, workbook, written
from tests.support import flags_offered, upload

TEXTS = [f"Night {at} was {word}" for at, word in enumerate(["calm", "sweet", "fine", "loud", "cold", "long"])]
LABELS = ("good",) * 3 + ("bad",) * 3
ROWS = list(zip(TEXTS, LABELS, strict=True))


def read(name, content, **options):
    return read_corpus([upload(name, content)], CorpusOptions(**options))


def json_lines(record):
    return "\n".join(json.dumps({"text": text} | record(label)) for text, label in ROWS)


def parquet(labels, names=None):
    data = pa.table({"text": [*TEXTS, "Not rated"][: len(labels)], "label": labels})
    if names:
        features = {"label": {"names": names, "_type": "ClassLabel"}}
        data = data.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    return written(lambda file: pq.write_table(data, file))


FORMS = {
    "one-hot.csv": table([("text", "good", "bad"), *((t, int(x == "good"), int(x == "bad")) for t, x in ROWS)]),
    "dummies.csv": table([("text", "is_good", "is_bad"), *((t, x == "good", x == "bad") for t, x in ROWS)]),
    "cats.jsonl": json_lines(lambda x: {"cats": {"good": float(x == "good"), "bad": float(x == "bad")}}),
    "nested.jsonl": json_lines(lambda x: {"label": {"id": len(x), "name": x}}),
    "listed.jsonl": json_lines(lambda x: {"labels": [x]}),
    "objects.jsonl": json_lines(lambda x: {"annotations": [{"label": x}]}),
    "names.parquet": parquet([1, 1, 1, 0, 0, 0, -1], ["bad", "good"]),
    "dictionary.parquet": parquet(pa.array(LABELS).dictionary_encode()),
    "struct.parquet": parquet([{"name": label} for label in LABELS]),
    "missing.csv": table([("text", "label"), *ROWS, ("Not rated", -1), ("Not found", "#N/A")]),
    "merged.xlsx": workbook(("text", "label"), *ROWS, ("Not rated", None), merged=["B2:B4", "B5:B7"]),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_way_to_store_a_label(name):
    corpus = read(name, FORMS[name]).labelled()
    assert (corpus.texts, corpus.labels) == (tuple(TEXTS), LABELS)


@pytest.mark.parametrize(
    ("labels", "missing", "balance"),
    [
        ("1 1.0 1.0 0.0 0.0 nan", "", {"0": 2, "1": 3}),
        ("1.0 1.0 1.0 0.0 0.0 0.0", "", {"0.0": 3, "1.0": 3}),
        ("-1 -1 -1 1 1 1", "", {"-1": 3, "1": 3}),
        ("-1 -1 0 0 1 1", "", {"-1": 2, "0": 2, "1": 2}),
        ("-1 -1 0 0 1 1", "-1", {"0": 2, "1": 2}),
        ("-1 0 0 1 2 2", "", {"0": 2, "1": 1, "2": 2}),
        ("-1 0 0 1 2 2", "?", {"-1": 1, "0": 2, "1": 1, "2": 2}),
    ],
)
def test_numbers_as_labels(labels, missing, balance):
    content = table([("text", "label"), *zip(TEXTS, labels.split(), strict=True)])
    assert read("a.csv", content, missing_label=missing).corpus.balance == balance


def test_a_test_file_may_spell_a_number_another_way():
    assert label_key("1.0") == label_key("1") != label_key("01")


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.txt", "__label__a one\n__label__a __label__b two", "line 2"),
        ("a.jsonl", '{"text": "one", "labels": ["a"]}\n{"text": "two", "labels": ["a", "b"]}', "row 2"),
        ("a.csv", "text,label\none,a\ntwo,b\nthree,a|b\n", "row 4"),
        ("a.csv", "text,label\none,['a']\ntwo,\"['a', 'b']\"\n", "row 3"),
        ("a.csv", "text,tags\none,c\ntwo,a|b\nthree,d|e\n", "row 3"),
    ],
)
def test_several_labels_matter_only_where_labels_are_needed(name, content, place):
    reading = read(name, content)
    assert reading.corpus.texts[:2] == ("one", "two")
    with pytest.raises(InputError, match=rf"{place}: a document has 2 labels \('a', 'b'\)"):
        reading.labelled()


def test_columns_that_are_not_one_hot_are_asked_about():
    reading = read("a.csv", "text,a,b\none,1,0\ntwo,0,1\nthree,1,1\nfour,1,0\n")
    assert sorted(flags_offered(reading.labelled)) == ["--label-column a", "--label-column b"]
