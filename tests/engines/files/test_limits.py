"""Too much is refused before it is held."""

import gzip
import tracemalloc

import pandas as pd
import pytest

from engines import limits
from engines.errors import InputError
from engines.fsm.trace_files import read_trace_files
from engines.text.reading.reader import read_corpus
from tests.file_makers import written
from tests.support import upload


@pytest.mark.parametrize(
    ("name", "piece"),
    [("a.json.gz", b"{},"), ("a.jsonl.gz", b"{}\n"), ("a.txt.gz", b"some words\n"), ("a.csv.gz", b'"a, b",c\n')],
)
def test_many_small_rows_are_refused_without_being_built(name, piece, limit_runs):
    limit_runs(100 * limits.MB)
    size = 4 * limits.MB
    file = upload(name, gzip.compress(piece * (size // len(piece))))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="too large for the limit of 100 MB"):
            read_corpus([file])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 6 * size


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,label\n" + "one,a\n" * 30),
        ("a.txt", "one two\n" * 30),
        ("a.jsonl", '{"text": "one"}\n' * 30),
        ("a.json", str(["one"] * 30).replace("'", '"')),
        ("a.parquet", written(pd.DataFrame({"text": ["one"] * 30}).to_parquet)),
    ],
    ids=lambda value: str(value)[:10],
)
def test_documents_are_counted_in_every_format(monkeypatch, name, content):
    monkeypatch.setattr(limits, "DOCUMENTS", 20)
    with pytest.raises(InputError, match="over the limit of 20 rows"):
        read_corpus([upload(name, content)])


def test_a_parquet_dictionary_counts_once_for_each_row_that_uses_it(limit_runs):
    limit_runs(20 * limits.MB)
    texts = pd.Categorical([f"text number {at} " * 5 for at in range(5000)])
    assert len(read_corpus([upload("a.parquet", written(pd.DataFrame({"text": texts}).to_parquet))]).corpus) == 5000
    repeated = pd.Categorical(["long " * 200] * 5000)
    with pytest.raises(InputError, match="too large"):
        read_corpus([upload("a.parquet", written(pd.DataFrame({"text": repeated}).to_parquet))])


def test_traces_stop_at_the_limit_before_a_later_fault(monkeypatch):
    monkeypatch.setattr(limits, "TRACE_SYMBOLS", 10)
    with pytest.raises(InputError, match="over the limit of 10 symbols"):
        read_trace_files([upload("a.txt", "0\n1\n" * 20 + "Out: 1")])
