import pytest

from engines.errors import InputError
from engines.text.artificial import ArtificialConfig
from statelab.data.corpora import CORPUS, LABELLED_CORPUS, REVIEWS, ArtificialCorpus
from statelab.data.tables import TABLE
from statelab.data.traces import TRACES, PostTask, TypedExamples, WithExamples


@pytest.mark.parametrize(
    ("kind", "spec"),
    [
        (TRACES, TypedExamples("01\n10")),
        (TRACES, PostTask(4)),
        (TRACES, WithExamples(PostTask(4), "01\n10")),
        (TRACES, TRACES.parse(["a.csv", "b.csv"], {"symbols": "word", "examples": "x\ny"})),
        (TRACES, TRACES.parse(["builtin:tomita-4"], {"label_noise": 0.05, "examples": "+ 01"})),
        (TRACES, TRACES.parse([], {"regex": "a*b", "alphabet": "c", "count": 30})),
        (CORPUS, REVIEWS),
        (CORPUS, CORPUS.parse(["a.txt"], {"document": "sentence"})),
        (LABELLED_CORPUS, ArtificialCorpus(ArtificialConfig(noise=0.2, planted=5))),
        (LABELLED_CORPUS, LABELLED_CORPUS.parse(["a.csv"], {"test": "b.csv", "label_column": "2"})),
        (LABELLED_CORPUS, LABELLED_CORPUS.parse(["builtin:reviews"], {"test": "b.csv", "header": "no"})),
    ],
)
def test_a_specs_words_name_it_again(kind, spec):
    assert kind.parse(spec.names, spec.flags) == spec


def test_the_training_and_test_files_may_share_a_name_and_each_has_its_notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for part, rows in {"train": "a,x\nb,y\nc,\n", "test": "d,x\ne,\nf,\n"}.items():
        (tmp_path / part).mkdir()
        (tmp_path / part / "data.csv").write_text("text,label\n" + rows)
    loaded = LABELLED_CORPUS.parse(["train/data.csv"], {"test": "test/data.csv"}).read()
    assert (loaded.data.texts, loaded.data.test.texts) == (("a", "b"), ("d",))
    assert [note.partition(":")[0] for note in loaded.notes] == ["1 row", "Test file, 2 rows"]


def test_a_spec_reads_its_files_once_and_by_name_it_holds_nothing(corpus_file):
    spec = CORPUS.parse([str(corpus_file)], {})
    assert spec.load() is spec.load()
    assert spec.by_name().paths == ()
    with pytest.raises(InputError, match="holds only its name"):
        spec.by_name().load()


@pytest.mark.parametrize("kind", [TABLE, LABELLED_CORPUS])
def test_a_spec_lists_the_paths_of_its_test_set_too(kind):
    assert [path.name for path in kind.parse(["a.csv"], {"test": "b.csv"}).paths] == ["a.csv", "b.csv"]
