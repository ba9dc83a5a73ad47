import pytest

from engines.errors import InputError
from engines.files.kinds import Kind, glance, looks_like
from engines.files.options import FileOptions
from engines.fsm.trace_files import read_trace_files
from engines.text.reading.reader import CorpusOptions, read_corpus
from tests.file_makers import zipped
from tests.support import read_machine, upload

SENTENCES = ["The room was very clean", "We could not sleep at all", "Breakfast came late", "A lovely view of the sea"]
FILES = [
    (Kind.CORPUS, "a.csv", "text,label\ngood,a\nbad,b\n"),
    (Kind.CORPUS, "a.txt", "\n".join(SENTENCES)),
    (Kind.CORPUS, "a.zip", zipped({f"{at % 2}/{at}.txt": text for at, text in enumerate(SENTENCES)})),
    (Kind.TRACES, "a.txt", "0101\n0011\n\n11\n01\n"),
    (Kind.TRACES, "a.txt", "In: ab\nOut: xy\n"),
    (Kind.TRACES, "a.jsonl", '{"input": ["go", "up"], "output": ["ok", "no"]}'),
    (Kind.TRACES, "a.csv", "session,input,output\n1,coin,beep\n1,push,tea\n"),
    (Kind.TRACES, "a.csv", "session,message,response\n" + "1,HELO,250\n1,QUIT,221\n" * 3),
    (Kind.TRACES, "a.csv", "input,output\n" + "on,1\non,0\noff,0\n" * 3),
    (Kind.MACHINE, "a.txt", '// mine\ndigraph { __start0 -> a; a -> a [label="0/1"] }'),
    (Kind.SAVED_RUN, "a.zip", zipped({"run.json": "{}"})),
    (Kind.LABELLED_STRINGS, "a.txt", "+\n+ ab\n- a\n- bba\n"),
    (Kind.LABELLED_STRINGS, "a.txt", "3 2\n1 0\n0 1 1\n1 2 1 1\n"),
    (Kind.LABELLED_STRINGS, "a.csv", "word,ok\nab,1\nba,0\naab,1\nbbb,0\n"),
    (Kind.MEASUREMENTS, "a.csv", "w,h,kind\n" + "".join(f"{n}.5,{n * 3},{'ab'[n % 2]}\n" for n in range(12))),
]
READERS = {
    Kind.CORPUS: lambda file: read_corpus([file]),
    Kind.TRACES: lambda file: read_trace_files([file]),
    Kind.MACHINE: read_machine,
}


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "name", "content"), FILES, ids=lambda value: str(value)[:16])
def test_a_file_is_read_as_its_kind_and_refused_as_any_other(kind, name, content):
    file = upload(name, content)
    assert looks_like(file) == kind
    for wanted, read in READERS.items():
        if wanted == kind or (kind, wanted) == (Kind.LABELLED_STRINGS, Kind.TRACES):
            read(file)
        else:
            with pytest.raises(InputError, match=f"looks like {kind}, not {wanted}"):
                read(file)


def test_an_option_overrules_the_look():
    assert len(read_corpus([upload("a.txt", "01\n10\n")], CorpusOptions(document="line")).corpus) == 2
    file = upload("a.csv", "input,output\nab,x\ncd,y\n")
    assert read_corpus([file], CorpusOptions(text_column="input")).corpus.texts == ("ab", "cd")


def test_a_table_can_be_shown_before_its_roles_are_known():
    _, table = glance(upload("a.csv", "who,what,got\n" + "ann,coin,beep\nbob,push,tea\n" * 200), FileOptions())
    assert [(column.name, column.role) for column in table.columns] == [
        (name, "category") for name in ("who", "what", "got")
    ]
