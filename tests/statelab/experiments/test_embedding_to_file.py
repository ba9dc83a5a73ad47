"""Vectors that go to the disk as they come."""

import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import statelab
from engines.errors import InputError
from engines.stream import last
from engines.text.corpus import Corpus
from engines.tsetlin.config import VectorsConfig
from engines.tsetlin.embedding import embedder, vector_file
from engines.tsetlin.embedding.vector_file import open_vectors
from statelab.experiments import embedding
from statelab.experiments.embedding import embed
from statelab.experiments.embedding_to_file import embed_to_file, vectors_output
from statelab.paths import SITE
from tests.support import disk_full_after

CONFIG = VectorsConfig(most_frequent=20, rounds=50)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")
    monkeypatch.setattr(vector_file, "BLOCK_BYTES", 1000)  # so that every file has many blocks


def writing(corpus, name, config=CONFIG, **more):
    return embed_to_file(corpus, config, vectors_output(Path(name), ()), **more)


def stop(stream, at="7 of 20 words"):
    next(progress for progress in stream if progress.note.startswith(at))
    stream.close()


def names():
    return sorted(path.name for path in Path().iterdir())


def read(name):
    """Each format, read the plain way."""
    if name.endswith(".vectors"):
        found = open_vectors(Path(name), print)
        return found.words, found.matrix
    with Path(name).open("rb") as file:
        count, width = map(int, file.readline().split())
        rows = []
        for _ in range(count):
            word = b"".join(iter(lambda: file.read(1), b" ")).decode()
            numbers = np.frombuffer(file.read(4 * width + 1)[:-1], "<f4") if ".bin" in name else file.readline().split()
            rows.append((word, np.array(numbers, float)))
        assert not file.read()
    return tuple(word for word, _ in rows), np.array([vector for _, vector in rows])


@pytest.mark.parametrize("dimensions", [0, 5])
@pytest.mark.parametrize("name", ["v.txt", "v", "v.bin", "v.vectors"])
def test_each_format_holds_the_vectors_that_memory_would(corpus, name, dimensions):
    wanted = last(embed(corpus, CONFIG, dimensions=dimensions)).vectors
    for _ in ("writes", "replaces"):
        returned = last(writing(corpus, name, dimensions=dimensions)).vectors
    words, matrix = read(name)
    assert (words, returned.words, names()) == (wanted.words, wanted.words, [name])
    np.testing.assert_allclose(matrix, returned.matrix, atol=1e-7)
    np.testing.assert_allclose(matrix @ matrix.T, wanted.matrix @ wanted.matrix.T, atol=1e-4 if dimensions else 1e-6)


@pytest.mark.parametrize(("at", "reused"), [("7 of 20 words", 7), ("Writing", 20)])
def test_a_stopped_run_has_no_file_and_carries_on_to_the_same_one(corpus, at, reused):
    stop(writing(corpus, "v.txt"), at)
    assert names() == ["v.txt.unfinished"]
    assert last(writing(corpus, "v.txt")).reused == reused
    last(writing(corpus, "whole.txt"))
    assert Path("v.txt").read_bytes() == Path("whole.txt").read_bytes()
    assert names() == ["v.txt", "whole.txt"]


def test_torn_and_damaged_words_are_embedded_again(corpus):
    stop(writing(corpus, "v.vectors"), "20 of 20")
    kept = Path("v.vectors.unfinished/vectors.part")
    whole = kept.read_bytes()
    kept.write_bytes(whole[:-1000] + bytes([whole[-1000] ^ 1]) + whole[-999:-10])
    assert last(writing(corpus, "v.vectors")).reused == 18
    assert Path("v.vectors").read_bytes() == whole


KILLED = """
import os, sys
from engines.tsetlin.embedding.vector_file import VectorFile
from statelab.cli import main

def write(self, rows, vectors, write=VectorFile.write):
    write(self, rows, vectors)
    if 30 in rows:
        os.kill(os.getpid(), 9)

VectorFile.write = write
main()
"""


@pytest.mark.slow
def test_the_same_command_carries_on_after_a_kill(cli, corpus_file):
    command = ["tm", "vectors", corpus_file, "--all-words", "--rounds", "50", "--json", "--out"]
    killed = subprocess.run([sys.executable, "-c", KILLED, *command, Path("v.bin").absolute()], cwd=SITE)
    assert killed.returncode == -9
    assert names() == ["v.bin.unfinished"]
    resumed, whole = cli(*command, "v.bin"), cli(*command, "whole.bin")
    assert (resumed["words"], resumed["reused"] > 0, whole["reused"]) == (84, True, 0)
    assert Path("v.bin").read_bytes() == Path("whole.bin").read_bytes()


def test_other_work_is_neither_mixed_in_nor_thrown_away(corpus, monkeypatch):
    stop(writing(corpus, "v.txt"))
    others = {
        "with rounds = 50, seed = 0": (corpus, CONFIG.with_settings(rounds=60, seed=1)),
        "for another list of words": (corpus, CONFIG.with_settings(words="cow hay")),
        "from another corpus": (Corpus(corpus.texts[::-1]), CONFIG),
    }
    for difference, (data, config) in others.items():
        with pytest.raises(InputError, match=f"holds 7 words embedded {difference}"):
            last(writing(data, "v.txt", config))
    with monkeypatch.context() as patch, pytest.raises(InputError, match="another version"):
        patch.setattr(embedder, "VERSION", embedder.VERSION + 1)
        last(writing(corpus, "v.txt"))
    assert last(writing(corpus, "v.txt")).reused == 7


def test_a_second_run_on_one_name_is_refused(corpus):
    first = writing(corpus, "v.txt")
    next(progress for progress in first if progress.note.startswith("7 of"))
    with pytest.raises(InputError, match="Another embedding is running"):
        last(writing(corpus, "v.txt"))
    assert len(last(first).vectors.words) == 20


def test_the_room_on_the_disk_is_checked_first(corpus, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=20 * (84 * 4 + 4)))
    with monkeypatch.context() as patch, pytest.raises(InputError, match="Make room"):
        patch.setattr(embedder.Embedder, "embed", lambda *_: pytest.fail("the work began"))
        last(writing(corpus, "v.txt"))
    assert names() == []
    last(writing(corpus, "v.vectors"))


def test_a_disk_that_fills_up_loses_no_finished_word(corpus):
    last(embed(corpus, CONFIG))  # compiles
    with pytest.raises(InputError, match="run the same again"), disk_full_after(12_000):
        last(writing(corpus, "v.txt"))
    assert names() == ["v.txt.unfinished"]
    assert last(writing(corpus, "v.txt")).reused == 20


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda whole: whole[:-1], "damaged"),
        (lambda whole: whole[:100], "damaged"),
        (lambda whole: whole.replace(b'"cow"', b'"sow"'), "damaged"),
        (lambda whole: whole.replace(b"vectors 1", b"vectors 2"), "newer"),
        (lambda whole: b"1 1\ncow 1.0\n", "not a .vectors file"),
    ],
)
def test_a_spoilt_file_is_refused(corpus, spoil, cause):
    last(writing(corpus, "v.vectors"))
    Path("spoilt.vectors").write_bytes(spoil(Path("v.vectors").read_bytes()))
    with pytest.raises(InputError, match=cause):
        statelab.load_vectors("spoilt.vectors")


def test_neighbours_are_asked_of_the_file(cli, corpus, corpus_file):
    found = statelab.embed_words(corpus.texts, all_words=True, window=2, rounds=300, out="all.vectors").vectors
    listed = cli("tm", "neighbours", "all.vectors", "Cow", "--count", 3, "--json")["neighbours"]
    assert [(each["word"], each["cosine"]) for each in listed] == found.neighbours("cow", 3)
    assert "'coww' (near: cow" in cli("tm", "neighbours", "all.vectors", "coww", fails=True)
    assert "Leave one" in cli("tm", "vectors", corpus_file, "--all-words", "--words", "cow", "--out", "v", fails=True)


def test_words_go_out_in_groups_and_only_so_far_ahead(corpus, monkeypatch):
    wanted, queued = last(embed(corpus, CONFIG)).vectors.matrix, []

    def backend(work, shared, waiting, _):
        while waiting:
            queued.append(sum(len(group) for _, group in waiting))
            key, group = waiting.pop()
            yield key, last(work(shared, group))

    for name, value in {"_FEWEST_GROUPS": 6, "_BYTES_AHEAD": 9 * 84 * 4, "CORES": 1}.items():
        monkeypatch.setattr(embedding, name, value)
    monkeypatch.setattr(embedding, "backend_at", lambda _: backend)
    np.testing.assert_array_equal(last(writing(corpus, "v.vectors")).vectors.matrix, wanted)
    assert (len(queued), max(queued)) == (7, 9)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_square(monkeypatch):
    monkeypatch.setattr("statelab.experiments.batch.backends.CORES", 1)
    monkeypatch.setattr("statelab.experiments.batch.backends._SLICE", 0.01)
    wide = Corpus(tuple(f"w{number} w{(number + 1) % 2000}" for number in range(2000)))
    last(writing(wide, "first.bin", VectorsConfig(most_frequent=1, rounds=1)))  # counts the words, and compiles
    tracemalloc.start()
    try:
        matrix = last(writing(wide, "v.bin", VectorsConfig(most_frequent=2000, rounds=1))).vectors.matrix
        assert tracemalloc.get_traced_memory()[1] < matrix.nbytes / 4
    finally:
        tracemalloc.stop()
