import pytest

from engines.text.reading.reader import CorpusOptions, read_corpus
from tests.file_makers import zipped
from tests.support import upload


def folders(*paths):
    return {f"{path}/{at}.txt": f"Text {at} in {path}" for path in paths for at in range(2)}


def read(members, **options):
    return read_corpus([upload("a.zip", zipped(members))], CorpusOptions(**options))


def test_what_is_no_document_is_left_out():
    extra = {
        "set/README.md": "About",
        "set/urls.txt": "a\nb",
        "set/.git/refs/heads/main": "abc",
        "set/pos/.ipynb_checkpoints/0.txt": "copy",
        "set/pos/cover.png": b"\x89PNG\r\n\x1a\n\0\0\0\0",
    }
    reading = read(folders("set/pos", "set/neg") | {"set/neg/old/9.txt": "Older"} | extra)
    assert reading.corpus.balance == {"neg": 3, "pos": 2}
    assert {row.file for row in reading.skipped()} == {"set/README.md", "set/urls.txt", "set/pos/cover.png"}


@pytest.mark.parametrize(("train", "test"), [("set/train", "set/test"), ("news-train", "news-test")])
def test_train_and_test_folders_split_the_corpus(train, test):
    members = folders(f"{train}/pos", f"{train}/neg", f"{train}/unsup", f"{test}/pos", f"{test}/neg")
    reading = read(members)
    assert reading.corpus.balance == reading.corpus.test.balance == {"neg": 2, "pos": 2}
    assert all(test in text for text in reading.corpus.test.texts)
    assert reading.notes["skipped: no label"] == 2
    assert len(read(members, label_column="(none)").corpus) == 10


def test_train_and_test_tables_split_the_corpus():
    tables = {"train.csv": "text,label\none,a\ntwo,b\n", "test.csv": "text,label\nthree,a\n"}
    corpus = read(tables | {"submission.csv": "id,label\n1,a\n"}).corpus
    assert (corpus.texts, corpus.test.texts) == (("one", "two"), ("three",))


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [("cp866", ["плохой", "хороший"]), ("cp850", ["négatif", "positif"]), ("gbk", ["好评", "差评"])],
)
def test_names_in_a_legacy_code_page(encoding, classes):
    stand_ins = {name: letter * len(name.encode(encoding)) for name, letter in zip(classes, "QZ", strict=True)}
    data = zipped(folders(*stand_ins.values()))
    for name, stand_in in stand_ins.items():
        data = data.replace(f"{stand_in}/".encode(), f"{name}/".encode(encoding))
    assert list(read_corpus([upload("a.zip", data)]).corpus.balance) == classes
