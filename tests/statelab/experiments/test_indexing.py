"""An index must give what reading the same files whole gives. Pieces are made tiny here, so that there are many."""

import csv
import gzip
import json
import os
import pickle
import shutil
import subprocess
import sys
import time
from collections import namedtuple

import numpy as np
import pandas as pd
import psutil
import pytest

import statelab
from engines import limits
from engines.errors import InputError
from engines.files.report import Report
from engines.stream import last
from engines.text.index import layout, merging, streaming
from engines.text.index.config import IndexConfig
from engines.text.index.corpus import open_index
from engines.text.index.sources import find_sources
from engines.text.reading.documents import CorpusOptions
from engines.text.vocabulary import word_matrix
from engines.tsetlin.config import AutoencoderConfig
from engines.tsetlin.embedding.autoencoder import train
from engines.tsetlin.embedding.company import count_company
from statelab.data.corpora import CORPUS
from statelab.experiments import indexing
from statelab.experiments.indexing import build_index
from tests.file_makers import zipped
from tests.support import disk_full_after


def made_up_texts(count, seed=0):
    """Common and rare words, stop words, other scripts and markup; some sentences hold only rare words."""
    random = np.random.default_rng(seed)
    words = ["the", "ship", "of", "Café", "don't", "电影", "<b>bold</b>", *(f"w{number}" for number in range(400))]

    def sentence():
        return " ".join(words[(rank - 1) % len(words)] for rank in random.zipf(1.2, random.integers(1, 9)))

    return [f"{sentence()} sails on and on. {sentence()}! {sentence()}" for _ in range(count)]


TEXTS = made_up_texts(400)
LINES = "\n".join(TEXTS)
BROKEN = [text.replace("! ", ', "so"\n\n') for text in TEXTS]
TABLE = pd.DataFrame({"id": range(400), "review": BROKEN, "title": [f"w{at} film" for at in range(400)], "stars": 3})
FILES = {
    "lines.txt": LINES.encode(),
    "lines.txt.gz": gzip.compress(LINES.encode()),
    "windows.txt": LINES.replace("\n", "\r\n").encode("utf-16"),
    "labelled.txt": "\n".join(f"{at % 2} {text}" for at, text in enumerate(TEXTS)).encode(),
    "fasttext.txt": "\n".join(f"__label__{at % 2} {text}" for at, text in enumerate(TEXTS)).encode(),
    "table.csv": TABLE.to_csv(index=False).encode("utf-8-sig"),
    "inches.csv": TABLE.to_csv(index=False).replace("\n90,", '\n400,A 5" nail sails on.,w1 film,3\n90,').encode(),
    "backslashes.csv": TABLE.replace('so"', "so", regex=True).to_csv(index=False).replace('""', '\\"').encode(),
    "titled.csv": b"Export of reviews\n\n" + TABLE.to_csv(index=False, sep=";").encode(),
    "bare.tsv": "\n".join(f"{'ab'[at % 2]}\t{text}" for at, text in enumerate(TEXTS)).encode(),
    "some-labels.txt": f"__label__a {LINES}".replace("\nthe", "\n__label__b the").encode(),
    "headings.txt": LINES.replace("\n", "\nReview" * 30 + "\n").encode(),
    "cut-in-a-letter.txt": f"{'A ship sails on.':<5999}—\n".replace("  ", "\nb").encode() + LINES.encode(),
    "page-breaks.txt": b"A ship sails on.\f\n" * 400 + LINES.encode(),
    "cyrillic.txt": "".join(f"Корабль плывёт по морю уже {at} дней.\n" for at in range(900)).encode("koi8-r"),
    "windows.json": TABLE.to_json(orient="records", lines=True).encode("utf-16"),
    "array.jsonl": TABLE.to_json(orient="records", indent=1).encode(),
    "weka.arff": "\n".join(["@relation r\n@attribute text string\n@data", *(f'"{text}"' for text in TEXTS)]).encode(),
    "records.jsonl": TABLE.to_json(orient="records", lines=True).encode(),
    "records.json": TABLE.to_json(orient="records", indent=1).encode(),
    "table.parquet": TABLE.to_parquet(row_group_size=150),
    "nested.parquet": pd.DataFrame({"page": [{"text": text, "size": 1} for text in TEXTS]}).to_parquet(),
    "folder.zip": zipped({f"{at % 2}/{at}.txt": text for at, text in enumerate(BROKEN[:60])}),
}


@pytest.fixture
def tiny_pieces(monkeypatch):
    for name, size in {"PIECE_BYTES": 9000, "SMALL_BYTES": 6000, "START_BYTES": 5000, "_PARQUET_ROWS": 20}.items():
        monkeypatch.setattr(streaming, name, size)
    monkeypatch.setattr(merging, "BAND_ENTRIES", 700)
    monkeypatch.setattr(indexing, "CORES", 1)


@pytest.fixture
def lines(tmp_path):
    (tmp_path / "lines.txt").write_text(LINES, encoding="utf-8")
    return tmp_path / "lines.txt"


def indexed(files, out, options=None, **settings):
    return last(build_index(files, out, IndexConfig(**settings), CorpusOptions(**options or {})))


def pieces_of(file):
    return list(streaming.pieces(find_sources([file], Report()), CorpusOptions(), Report()))


def whole(files, **options):
    return CORPUS.parse(list(map(str, files)), options).load()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_same_words(index, corpus, size, unit="sentence", keep_stop_words=False):
    ours, theirs = (word_matrix(each, size, unit, keep_stop_words) for each in (index, corpus))
    assert (ours.words, ours.rarer_words, ours.stop_words) == (theirs.words, theirs.rarer_words, theirs.stop_words)
    np.testing.assert_array_equal(ours.matrix.toarray(), theirs.matrix.toarray())
    np.testing.assert_array_equal(ours.unit_share, theirs.unit_share)
    for column in range(len(ours.words)):
        units = ours.units_with(column)
        np.testing.assert_array_equal(units - np.searchsorted(ours.blank, units), theirs.units_with(column))


@pytest.mark.parametrize("name", FILES)
def test_a_file_in_pieces_gives_what_it_gives_whole(tiny_pieces, tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    is_cut = len(pieces_of(tmp_path / name)) > 2
    assert is_cut == (name not in ("records.json", "array.jsonl", "weka.arff", "folder.zip"))
    assert_same_words(indexed([tmp_path / name], tmp_path / "index").corpus, whole([tmp_path / name]), 5000)


def test_long_rows_of_parquet_are_read_a_few_at_a_time(tiny_pieces, tmp_path):
    pd.DataFrame({"text": [f"{at} {LINES[:4000]}" for at in range(40)]}).to_parquet(tmp_path / "books.parquet")
    sections = [section for piece in pieces_of(tmp_path / "books.parquet") for section in piece.sections]
    assert [len(section.texts(Report())) for section in sections] == [4] * 10


def test_a_guessed_encoding_is_told(tiny_pieces, tmp_path):
    (tmp_path / "text").write_bytes(FILES["cyrillic.txt"])
    [choices] = indexed([tmp_path / "text"], tmp_path / "index").choices
    assert "Encoding: koi8-" in choices


def test_paragraphs_are_not_cut(tiny_pieces, tmp_path):
    book = tmp_path / "book.txt"
    book.write_text("\n\n".join(text.replace(" ", "\n") for text in TEXTS), encoding="utf-8")
    index = indexed([book], tmp_path / "index", {"document": "paragraph"}, unit="document", keep_stop_words=True)
    assert_same_words(index.corpus, whole([book], document="paragraph"), 5000, "document", True)


def test_a_folder_of_many_small_files(tiny_pieces, tmp_path):
    (tmp_path / "texts").mkdir()
    files = [tmp_path / "texts" / f"{at:02}.txt" for at in range(60)]
    for file, text in zip(files, ["", *BROKEN], strict=False):
        file.write_text(text, encoding="utf-8")
    (tmp_path / "texts" / "README.md").write_text("About these texts")
    (tmp_path / "texts" / ".DS_Store").write_bytes(bytes(range(256)))
    for _ in range(2):  # the second time, the index is in the folder
        assert_same_words(indexed([tmp_path / "texts"], tmp_path / "texts" / "index").corpus, whole(files), 5000)


@pytest.mark.parametrize(
    ("names", "skipped"),
    [
        (["a/1.txt", "a/2.txt", "a b/1.txt", "b/1.txt.gz", "notes.txt"], 2),
        (["a.txt", "a/1.txt", "a/2.txt", "a-2.txt"], 1),
        (["train.txt.gz", "test.txt", "a/notes.txt"], 2),
    ],
)
def test_a_folder_gives_what_it_gives_whole(tmp_path, names, skipped):
    folder = tmp_path / "texts"
    for name, text in zip(names, BROKEN, strict=False):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = text.replace(" sails ", "\nsails ").encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    (folder / "a" / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    made = indexed([folder], tmp_path / "index")
    assert_same_words(made.corpus, whole([folder]), 5000)
    assert sum(line.count(str(folder)) for line in made.notes) == skipped


def test_a_named_file_or_folder_is_no_stray_beside_class_folders(tmp_path):
    names = ["alone.txt", "flat/1.txt", "classes/a/1.txt", "classes/b/1.txt", "classes/notes.txt", "flat/README"]
    for number, name in enumerate(names):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"w{number} sails.")
    made = indexed([tmp_path / name for name in ("alone.txt", "flat", "classes")], tmp_path / "index")
    assert set(made.corpus.words()) == {"sails", "w0", "w1", "w2", "w3"}
    assert [name for line in made.notes for name in names if name in line] == ["flat/README", "classes/notes.txt"]


def test_a_folder_is_read_through_links_but_not_in_circles_nor_into_its_index(cli, lines, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (shard := tmp_path / "shard").mkdir()
    lines.rename(shard / "lines.txt")
    (folder / "linked").symlink_to(shard)
    (shard / "back").symlink_to(folder)
    index = indexed([folder], folder / "index").corpus
    assert_same_words(index, whole([folder]), 5000)
    assert cli("corpus", "inspect", folder, "--json")["documents"] == len(TEXTS)


def test_a_folder_that_cannot_be_listed_is_named(cli, tmp_path, monkeypatch):
    def refuse(_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(type(tmp_path), "iterdir", refuse)
    assert f"Cannot read {tmp_path}: Permission denied" in cli("corpus", "inspect", tmp_path, fails=True)


def test_a_cut_is_within_quotes_just_where_a_csv_reader_is():
    random = np.random.default_rng(0)
    cells = ["plain", 'a 5" nail', '"a, b"', '"a\nb"', '"\n"', '"say ""so"",\n""no"""', '""', "", 'a "b" c']
    for _ in range(100):
        lines = "".join(",".join(random.choice(cells, 3)) + "\n" for _ in range(5)).splitlines(keepends=True)
        reader, in_quotes = csv.reader(lines), False
        ends = {reader.line_num for _ in reader}
        for number, line in enumerate(lines, start=1):
            in_quotes = streaming._ends_in_quotes(line, CorpusOptions(), in_quotes)
            at_once = streaming._ends_in_quotes("".join(lines[:number]), CorpusOptions())
            assert in_quotes == at_once == (number not in ends)


@pytest.mark.parametrize(("kept", "used", "validation"), [(5000, 5000, 0), (5000, 12, 0), (30, 30, 0), (99, 12, 0.2)])
def test_a_run_is_the_same_state_for_state(tiny_pieces, lines, tmp_path, kept, used, validation):
    config = AutoencoderConfig(word="ship", vocabulary=used, rounds=300, window=3, validation=validation)
    corpora = indexed([lines], tmp_path / "index", vocabulary=kept).corpus, whole([lines])
    ours, theirs = (last(train(corpus, config)) for corpus in corpora)
    assert ours.terms == theirs.terms
    for field in ("states", "weights", "events", "curves"):
        np.testing.assert_array_equal(getattr(ours, field), getattr(theirs, field))
    ours, theirs = (count_company(word_matrix(corpus, used, "sentence", False), 1) for corpus in corpora)
    assert ours == theirs


def test_an_interrupted_run_is_no_index_and_carries_on(tiny_pieces, lines, tmp_path):
    """It is stopped at each point at which it gives way, and at last with a part damaged."""
    out = tmp_path / "index"
    steps = len(list(build_index([lines], tmp_path / "reference", IndexConfig(), CorpusOptions())))
    for stop in range(1, steps, 3):
        stream = build_index([lines], out, IndexConfig(), CorpusOptions())
        if not all(isinstance(next(stream), indexing.Progress) for _ in range(stop)):
            break
        stream.close()
        with pytest.raises(InputError, match="unfinished"):
            open_index(out)
        *parts, damaged = [None, None, *(out / layout.UNFINISHED).glob("*.npz")]
        if len(parts) > 4:
            damaged.write_bytes(damaged.read_bytes().replace(b"w1", b"w2"))
            assert indexed([lines], out).reused == len(parts) - 2
            assert contents(out) == contents(tmp_path / "reference")
            shutil.rmtree(out)
    indexed([lines], out)
    assert contents(out) == contents(tmp_path / "reference")


def test_parts_of_other_text_are_not_mixed_in(tiny_pieces, lines, tmp_path):
    stream = build_index([lines], tmp_path / "index", IndexConfig(), CorpusOptions())
    next(item for item in stream if item.note == "Choosing the vocabulary")
    stream.close()
    lines.write_text(LINES.replace("ship", "boat"), encoding="utf-8")
    assert_same_words(indexed([lines], tmp_path / "index").corpus, whole([lines]), 5000)


def test_an_index_stays_whole_until_the_one_that_replaces_it_is(tiny_pieces, lines, tmp_path):
    before = indexed([lines], tmp_path / "index", vocabulary=10).corpus
    with disk_full_after(3000), pytest.raises(InputError, match="Cannot write"):
        indexed([lines], tmp_path / "index")
    assert open_index(tmp_path / "index").manifest == before.manifest
    indexed([lines], tmp_path / "index")
    with pytest.raises(InputError, match="made anew"):
        word_matrix(before, 10, "sentence", False)


@pytest.mark.parametrize("name", [*layout.FILES, layout.MANIFEST])
@pytest.mark.parametrize("harm", ["flipped", "cut", "gone"])
def test_a_damaged_index_is_refused(lines, tmp_path, name, harm):
    indexed([lines], tmp_path / "index")
    file = tmp_path / "index" / name
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.unlink()
    if harm != "gone":
        file.write_bytes(data if harm == "flipped" else data[: len(data) // 3])
    with pytest.raises(InputError, match="index is damaged"):
        whole([tmp_path / "index"])


def test_a_copy_is_accepted_and_a_newer_version_refused(lines, tmp_path):
    made = indexed([lines], tmp_path / "index").corpus
    shutil.copytree(tmp_path / "index", tmp_path / "copy")
    assert open_index(tmp_path / "copy").fingerprint == made.fingerprint
    (tmp_path / "copy" / layout.MANIFEST).write_text(json.dumps({"version": layout.VERSION + 1}))
    with pytest.raises(InputError, match="newer Statelab"):
        open_index(tmp_path / "copy")


def test_a_worker_gets_the_path_and_no_copy(lines, tmp_path):
    data = word_matrix(indexed([lines], tmp_path / "index").corpus, 20, "sentence", False)
    packed = pickle.dumps(data)
    assert len(packed) < 1000
    assert (pickle.loads(packed).matrix != data.matrix).nnz == 0
    shutil.rmtree(tmp_path / "index")
    with pytest.raises(InputError, match="every worker needs it"):
        pickle.loads(packed)


def test_the_room_is_checked_first(lines, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(100))
    with pytest.raises(InputError, match="Make room"):
        indexed([lines], tmp_path / "index")
    assert not layout.is_index(tmp_path / "index")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FILES["lines.txt.gz"][:-900], "damaged or cut short"),
        (FILES["table.parquet"][:-9], "damaged or cut short"),
        (LINES.encode() + "café".encode("cp1252"), "not all utf-8 text"),
        (FILES["records.jsonl"] + b"{oops}\n", r"The part after line 3\d\d of .*bad, line \d+: this is not valid JSON"),
        (b"the of and", "vocabulary is empty"),
        (b"", "vocabulary is empty"),
        (bytes(range(256)), "is a binary file"),
        (TABLE[:0].to_parquet(), "None of the files holds text"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_bad_files_are_named(tiny_pieces, tmp_path, content, message):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match=message):
        indexed([tmp_path / "bad"], tmp_path / "index")


def test_commands_take_an_index_or_say_why_not(cli, lines, tmp_path):
    out = tmp_path / "index"
    made = cli("corpus", "index", lines, "--out", out, "--vocabulary", 30, "--json")
    data = word_matrix(whole([lines]), 30, "sentence", False)
    assert (made["units"], made["words"]) == (data.unit_count, 30)
    assert cli("tm", "embed", out, "--word", "ship") in cli("tm", "embed", lines, "--word", "ship", "--vocabulary", 30)
    refusals = {
        ("tm", "embed", out, "--word", data.rarer_words[4]): "anew with --vocabulary 35",
        ("tm", "embed", out, "--word", "ship", "--unit", "document"): "holds sentences",
        ("tm", "embed", out, "--word", "ship", "--keep-stop-words"): "has no stop words",
        ("tm", "embed", out, lines, "--word", "ship"): "cannot be combined",
        ("tm", "train", out): "serves only to learn words",
        ("corpus", "index", lines, "--out", tmp_path): "holds other files",
        ("corpus", "index", lines, "--out", lines): "Cannot create",
        ("corpus", "index", tmp_path / "missing.txt", "--out", out): "Cannot read",
    }
    for words, message in refusals.items():
        assert message in cli(*words, fails=True)


def test_the_word_to_try_is_one_that_some_sentence_lacks(cli, tmp_path):
    (tmp_path / "ships.txt").write_text("Ships sail. Ships sail. Ships sink.")
    assert "--word sail" in cli("corpus", "index", tmp_path / "ships.txt", "--out", tmp_path / "index")


def test_the_figures_say_which_index_they_need(cli, lines, tmp_path):
    indexed([lines], tmp_path / "index", keep_stop_words=True)
    assert "with the default flags" in cli("reproduce", "figure-8", "--corpus", tmp_path / "index", fails=True)


def test_a_run_on_an_index_is_saved_and_resumed(cli, lines, tmp_path):
    index, saved = statelab.index_corpus(lines, tmp_path / "index"), tmp_path / "run.statelab"
    cli("tm", "embed", index.folder, "--word", "ship", "--rounds", 100, "--out", saved)
    resumed = cli("tm", "embed", index.folder, "--resume", saved)
    assert resumed in cli("tm", "embed", lines, "--word", "ship", "--rounds", 100)


@pytest.mark.parametrize("limit", ["UPLOAD_BYTES", "DOCUMENTS"])
def test_a_corpus_that_is_too_large_is_told_of_the_index(cli, lines, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100)
    assert "statelab corpus index" in cli("tm", "embed", lines, "--word", "ship", fails=True)
    assert "statelab corpus index" in cli("corpus", "inspect", lines, fails=True)


_IN_SMALL_PIECES = """
from engines.text.index import streaming
from statelab.cli import main
from statelab.experiments import indexing
streaming.PIECE_BYTES = streaming.SMALL_BYTES = streaming.START_BYTES = 5000
indexing.CORES = 2
main()
"""


@pytest.mark.slow
def test_a_killed_command_leaves_no_worker_and_carries_on_to_the_same_index(tmp_path):
    file, out = tmp_path / "lines.txt", tmp_path / "index"
    file.write_text("\n".join(made_up_texts(20_000)), encoding="utf-8")
    command = [sys.executable, "-c", _IN_SMALL_PIECES, "corpus", "index", file, "--out", out, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while process.poll() is None and len(list(out.glob("*/*.npz"))) < 3:
            time.sleep(0.005)
        workers = psutil.Process(process.pid).children()
        os.kill(process.pid, 9)
        process.communicate(timeout=60)  # which returns only once the workers have let go of the pipes
    assert len(workers) >= 2
    with pytest.raises(InputError, match="unfinished"):
        open_index(out)
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["reused_pieces"] >= 3
    indexed([file], tmp_path / "in one piece")
    assert contents(out) == contents(tmp_path / "in one piece")
