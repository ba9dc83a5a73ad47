"""A spec's link, read back as a page reads it, names the same data."""

from urllib.parse import parse_qsl

import pytest

from engines.fsm.examples.sample import SampleConfig
from engines.fsm.trace_files import TraceOptions
from engines.sequences.reading.options import SequenceOptions
from engines.tables.points import PointsConfig
from engines.tables.reader import TableOptions
from engines.text.artificial import ArtificialConfig
from engines.text.reading.reader import CorpusOptions
from statelab.data.corpora import CORPUS, IMDB, LABELLED_CORPUS, ArtificialCorpus, CorpusFiles, CorpusIndex, WithTestSet
from statelab.data.drawn import BuiltInExamples, ExamplesConfig, RegexExamples
from statelab.data.machines import MACHINE, Walks
from statelab.data.pictures import ALBUM, DIGIT_PICTURES, FASHION, PictureFiles
from statelab.data.registry import KINDS
from statelab.data.request import Request
from statelab.data.sequences import ORDERS, SEQUENCES, SequenceFiles, TypedSequences
from statelab.data.sets import DataSet, Shelf, held
from statelab.data.tables import DIGITS, TABLE, Points, TableFiles
from statelab.data.traces import TRACES, Plurals, PostTask, TraceFiles, TypedExamples, WithExamples
from statelab.web.state import links
from statelab.web.state.visitor import Visitor
from tests.support import upload

FILES, TEST = held([upload("a & b.csv", "a"), upload("c.csv", "c")]), held([upload("held.csv", "t")])
OPTIONS = CorpusOptions(header="no", label_column="2")
DRAWING = ExamplesConfig(count=30, label_noise=0.05)
WALKS = Walks(FILES[:1], SampleConfig(traces=6, noise=0.1, seed=3))
CASES = [
    (TRACES, TypedExamples("01\n10")),
    (TRACES, TypedExamples("aab -> ab", TraceOptions(kind="transducer"))),
    (TRACES, Plurals()),
    (TRACES, PostTask(4)),
    (TRACES, BuiltInExamples("tomita-4", config=DRAWING)),
    (TRACES, RegexExamples("a+&b", "c", config=DRAWING)),
    (TRACES, WithExamples(RegexExamples("a*"), "+ aa", "1:1=0")),
    (TRACES, TraceFiles(FILES, TraceOptions(symbols="word"))),
    (TRACES, WithExamples(TraceFiles(FILES), "x\ny")),
    (TRACES, WALKS),
    (TRACES, WithExamples(WALKS, "", "2:3=x")),
    (SEQUENCES, ORDERS),
    (SEQUENCES, TypedSequences("a b\nb", "word")),
    (SEQUENCES, SequenceFiles(FILES, SequenceOptions(lifecycle="complete"))),
    (CORPUS, IMDB),
    (CORPUS, CorpusFiles(FILES, OPTIONS, labelled=False)),
    (LABELLED_CORPUS, ArtificialCorpus(ArtificialConfig(noise=0.2, planted=5))),
    (LABELLED_CORPUS, CorpusFiles(FILES, OPTIONS)),
    (LABELLED_CORPUS, WithTestSet(CorpusFiles(FILES, OPTIONS), CorpusFiles(TEST, OPTIONS))),
    (ALBUM, DIGIT_PICTURES),
    (ALBUM, FASHION),
    (ALBUM, PictureFiles(FILES, TEST)),
    (TABLE, DIGITS),
    (TABLE, Points(PointsConfig(shape="spiral", added="0.5:-0.25:b"))),
    (TABLE, TableFiles(FILES)),
    (TABLE, TableFiles(FILES, TableOptions(skip_columns="id"), TEST)),
]


def followed(kind, link):
    """As text from an address, by a visitor who has the files, but reads them in the usual way."""
    fields, shelf = dict(parse_qsl(links.query(Visitor(), link), keep_blank_values=True)), Shelf()
    for each in KINDS:
        shelf.add(DataSet("", each, FILES if each.joins_files else FILES[:1], each.options(), TEST))
    reader = MACHINE if fields["data"] == "machine" else kind
    data_set = Request.in_link(fields, reader).answer(shelf)
    return kind.from_link(fields, shelf.spec(data_set, reader) if data_set else None)


@pytest.mark.parametrize(("kind", "spec"), CASES)
def test_a_specs_link_names_it_again(kind, spec):
    assert followed(kind, spec.link) == spec
    assert followed(kind, spec.by_name().link) == spec
    assert spec.link["data"] in kind.choices


@pytest.mark.parametrize("spec", [spec for _, spec in CASES])
def test_by_name_a_spec_holds_no_file_at_any_depth(spec):
    assert "Upload" not in repr(spec.by_name())


def test_every_spec_has_a_case():
    never_uploaded = {CorpusIndex}
    assert {type(spec) for _, spec in CASES} == {spec for kind in KINDS for spec in kind.specs} - never_uploaded


@pytest.mark.parametrize("corrections", ["", "1:2=1"])
def test_a_task_with_more_examples_comes_back_as_the_same_examples_typed(corrections):
    spec = WithExamples(PostTask(4), "01\n10", corrections)
    assert followed(TRACES, spec.link).load().pairs == spec.load().pairs


def test_accepted_and_rejected_strings_are_typed_examples():
    spec = followed(TRACES, {"data": "strings", "accepted": "0\n11", "rejected": "1"})
    assert spec.load().pairs == TypedExamples("+ 0\n+ 11\n- 1").load().pairs


def test_a_name_in_a_link_is_never_a_path(corpus_file):
    link = {"data": "upload", "corpus_file": str(corpus_file)}
    assert Request.in_link(link, CORPUS).answer(Shelf()) is None
