import csv
import gzip
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines import limits
from engines.errors import InputError
from engines.text.reading.reader import CorpusOptions, read_corpus
from tests.file_makers import table, tarred, workbook, written, zipped
from tests.support import flags_offered, upload

ROWS = [
    ("A fine film, and only £5 at the café", "pos"),
    ("NA", "neg"),
    ('She said "no"; it is not good', "neg"),
    ("00101", "pos"),
    ("It's the best thing I saw this year", "pos"),
    ("Dull from the start to the end", "neg"),
]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])


def read(name, content, encoding="utf-8", **options):
    return read_corpus([upload(name, content, encoding)], CorpusOptions.from_settings(options))


def rows_of(reading):
    return list(zip(reading.corpus.texts, reading.corpus.labels, strict=True))


HEADED = [("text", "label"), *ROWS]
FOLDERS = {f"reviews/{label}/{at}.txt": text for at, (text, label) in enumerate(ROWS)}
FORMS = {
    "plain.csv": table(HEADED),
    "semicolons.csv": table(HEADED, delimiter=";"),
    "declared.csv": "sep=|\n" + table(HEADED, delimiter="|"),
    "quoted.csv": table(HEADED, quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "single-quoted.csv": table(HEADED, quotechar="'", quoting=csv.QUOTE_ALL),
    "escaped.csv": table(HEADED, doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "padded.csv": "label, text\n"
    + "".join(f"{label}, {table([[text]], quoting=csv.QUOTE_ALL)}" for text, label in ROWS),
    "nul.csv": table(HEADED).replace("end,", "end\0,"),
    "headless.csv": table(ROWS),
    "odd-header.csv": table([("v2", "v1"), *ROWS]),
    "titled.csv": table(
        [("Reviews, 2024",), (), ("Exported by", "me"), (" Text ", "LABEL"), *ROWS[:3], ("", ""), *ROWS[3:]]
    ),
    "labels.csv": table([("text", "label"), *ROWS[:4], (ROWS[4][0], " Pos"), (ROWS[5][0], "NEG ")]),
    "twice.csv": table(HEADED[:4] + HEADED[:1] + HEADED[4:]),
    "indexed.csv": FRAME.to_csv(),
    "no-suffix": "".join(f"{label}\t{text}\n" for text, label in ROWS),
    "fasttext.txt": "".join(f"__label__{label} {text}\n" for text, label in ROWS),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    "by-label.json": json.dumps({label: [text for text, other in ROWS if other == label] for label in ("pos", "neg")}),
    **{f"{orient}.json": FRAME.to_json(orient=orient) for orient in ("records", "columns", "split", "index", "table")},
    "table.parquet": written(FRAME.to_parquet),
    "book.xlsx": written(lambda file: FRAME.to_excel(file, index=False, startrow=2, startcol=1)),
    "packed.csv.gz": gzip.compress(table(HEADED).encode()),
    "one.zip": zipped({"data/reviews.csv": table(HEADED), "__MACOSX/._reviews.csv": b"\0\5"}),
    "folders.zip": zipped(FOLDERS | {"reviews/README": "About", "reviews/pos/.DS_Store": b"\0"}),
    "folders.tar.gz": tarred(FOLDERS),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_corpus(name):
    assert sorted(rows_of(read(name, FORMS[name]))) == sorted(ROWS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(encoding):
    assert rows_of(read("a.csv", table(HEADED), encoding)) == ROWS


def test_other_code_pages_are_guessed_or_can_be_chosen():
    assert read("a.txt", "Очень хороший фильм", "cp1251").corpus.texts == ("Очень хороший фильм",)
    content = "这部电影非常好看".encode("gb18030")
    assert read_corpus([upload("a.txt", content)], CorpusOptions(encoding="gb18030")).corpus.texts == (
        "这部电影非常好看",
    )


@pytest.mark.parametrize("quote", ["none", "auto"])
@pytest.mark.parametrize("closing", ['six feet 2"', "nothing"])
@pytest.mark.parametrize("delimiter", ",\t")
def test_a_stray_quote_swallows_no_row(delimiter, closing, quote):
    rows = [
        ("ham", "one two"),
        ("spam", "buy it"),
        ("ham", '"open only'),
        ("spam", "win now"),
        ("ham", closing),
        ("spam", "a b"),
        ("ham", "c d"),
    ]
    reading = read("a.csv", "".join(delimiter.join(row) + "\n" for row in rows), quote=quote)
    assert rows_of(reading) == [row[::-1] for row in rows]


def test_spilled_text_is_rejoined_and_skipped_rows_are_counted():
    reading = read("a.csv", "label,text,,\npos,good,,\nneg,bad, sad, and long\n\npos,,,\n,orphan,,\nneg,poor,,\n")
    assert reading.corpus.texts == ("good", "bad, sad, and long", "poor")
    assert sorted(reading.notes.items()) == [
        ("skipped: empty row", 1),
        ("skipped: no label", 1),
        ("skipped: no text", 1),
        ("text had spilled into further columns and was rejoined", 1),
    ]


@pytest.mark.parametrize(("unit", "count"), [("auto", 3), ("paragraph", 2), ("sentence", 4), ("file", 1)])
def test_plain_text_is_cut_as_asked(unit, count):
    assert (
        len(read("a.txt", "Well, one. Yes, two\nand, three.\n\nSo, four. Five, too.\n", document=unit).corpus) == count
    )


def test_a_long_headless_table_is_known_without_its_suffix():
    rows = [(f"{text}, number {at}. " * 40, label) for at, (text, label) in enumerate(ROWS * 30)]
    assert read("a.txt", table(rows)).corpus.balance == {"neg": 90, "pos": 90}


def test_one_column_keeps_its_tabs_and_commas():
    texts = ("one\ttab", "a, b", "plain", "words")
    assert read("a.csv", table([["text"], *zip(texts)])).corpus.texts == texts


def test_files_side_by_side_are_classes():
    reading = read_corpus([upload("pos.txt", "good\nfine"), upload("neg.txt", "bad")])
    assert reading.corpus.balance == {"neg": 1, "pos": 2}
    assert read_corpus([upload("rt.pos", "good\nfine"), upload("rt.neg", "bad")]).corpus.labels == reading.corpus.labels


def test_two_possible_labels_need_a_choice():
    content = table([("mood", "genre", "words"), *((label, label + "!", text) for text, label in ROWS)])
    assert flags_offered(read("a.csv", content).labelled) == ["--label-column mood", "--label-column genre"]
    assert rows_of(read("a.csv", content, label_column="Mood")) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "looks like pictures"),
        ("a.txt", b"", "no documents"),
        ("a.csv", b"text,label\n", "no documents"),
        ("a.zip", FORMS["one.zip"][:60], "damaged"),
        ("a.gz", FORMS["packed.csv.gz"][:40], "damaged"),
        ("a.parquet", FORMS["table.parquet"][:200], "damaged"),
        ("a.docx", zipped({"[Content_Types].xml": ""}), "office document"),
        ("a.json", b"[" * 100_000 + b"]" * 100_000, "nested too deeply"),
        ("a.json", b'[{"text": ' + b"[" * 900 + b"]" * 900 + b"}]", "nested too deeply"),
        ("a.csv", b"id,label\n1,a\n2,b\n", "no column of text"),
        ("a.csv", b'text,label\n"one, two\nthree",a\n"four\nfive, six",b\n"seven', "quotes do not pair up"),
        ("a.xml", b'<?xml version="1.0"?>\n<log><trace/></log>', "is XML, a format that Statelab does not read"),
        ("a.txt", b"<reviews>\n  <review>Fine</review>\n</reviews>", "is XML, a format"),
        ("a.txt", b"# A toggle\n.i 1\n.o 1\n.s 2\n0 off on 1\n", "is KISS2, a format"),
        ("a.xlsx", workbook(("text", "label"), ("one", '=IF(1,"a","b")')), "formula in cell B2 has no saved value"),
        ("a.arff", b"@relation a\n@attribute x numeric\n@data\n1,2\n", "not ARFF that Statelab can read"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_files_get_the_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


@pytest.mark.parametrize(
    "pack",
    [
        lambda data: gzip.compress(data),
        lambda data: zipped({"a": gzip.compress(data)}),
        lambda data: zipped({"a": data}),
    ],
)
def test_an_archive_is_refused_by_its_unpacked_size(monkeypatch, pack):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read("bomb", pack(b"a" * 2 * limits.MB))


def test_an_archives_paths_are_never_written(tmp_path):
    reading = read("a.tgz", tarred({f"{tmp_path}/x/1.txt": "one", f"{tmp_path}/y/1.txt": "two"}))
    assert reading.corpus.balance == {"x": 1, "y": 1}
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@given(
    st.binary(max_size=60) | st.text('ab,;\t\n"[]{}:1 ', max_size=60).map(str.encode),
    st.sampled_from(["a.csv", "a.json", "a"]),
)
def test_any_bytes_are_read_or_refused_plainly(content, name):
    try:
        assert all(read(name, content).corpus.texts)
    except InputError as error:
        assert name in str(error)


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1254", ["Oda çok temizdi, görevliler güler yüzlüydü", "Kahvaltı soğuktu ve çalışanlar ilgisizdi"]),
        ("cp1250", ["Pokój był czysty, a śniadanie pyszne", "Łóżko było twarde i głośno skrzypiało"]),
        ("gbk", ["房间很干净，服务也很周到", "早餐不好吃，晚上太吵了"]),
        ("shift_jis", ["部屋はとてもきれいでした", "朝食がおいしくなかったです"]),
    ],
)
def test_legacy_code_pages_are_detected_and_named(encoding, texts):
    rows = list(zip(texts, ["good", "bad"], strict=True)) * 4
    reading = read("a.csv", table([("text", "label"), *rows]), encoding)
    assert rows_of(reading) == rows
    assert reading.notes == {f"read as {reading.encoding}; if accents or letters look wrong, choose the encoding": 8}


@pytest.mark.parametrize(("separator", "character"), [("tab", "\t"), ("^", "^"), (";", ";")])
def test_a_chosen_separator_is_used(separator, character):
    rows = [("one, two, three", "a"), ("four, five, six", "b")] * 4
    assert rows_of(read("a.txt", table(rows, delimiter=character), separator=separator)) == rows


def test_single_quotes_can_be_chosen():
    reading = read("a.csv", "text,class\n'one, two',a\n'three, four',b\n", quote="single")
    assert rows_of(reading) == [("one, two", "a"), ("three, four", "b")]


def test_apostrophes_do_not_quote():
    rows = [("'tis good", "a"), ("fine", "a"), ("for the dogs'", "b"), ("bad", "b"), ("good", "a")]
    assert rows_of(read("a.csv", table([("text", "label"), *rows]))) == rows


def test_rows_between_two_stray_quotes_are_not_merged():
    content = 'label,text\na,one\nb,"two\na,three\nb,four"\na,five\nb,six\n'
    assert read("a.csv", content).corpus.texts == ("one", '"two', "three", 'four"', "five", "six")
    assert len(read("a.csv", content, quote="double").corpus) == 4


def test_a_backslash_escapes_only_inside_quotes():
    content = "text,label\n" + '"He said \\"fine\\"",a\nsaved to C:\\temp\\new :\\,b\n' * 3
    assert read("a.csv", content).corpus.texts == ('He said "fine"', "saved to C:\\temp\\new :\\") * 3


def test_two_separators_that_both_fit_are_asked_about():
    content = "".join(f"red,green {n};{'ab'[n % 2]}\n" for n in range(9))
    assert flags_offered(lambda: read("a.csv", content)) == ["--separator semicolon", "--separator comma"]
    assert read("a.csv", content, separator="semicolon").corpus.balance == {"a": 5, "b": 4}


def test_a_hidden_sheet_is_read_only_by_name():
    book = openpyxl.Workbook()
    notes = book.create_sheet("notes")
    notes.sheet_state = "hidden"
    for row in HEADED:
        book.active.append(row)
    for row in [("text", "label"), *[("old", "x")] * 20]:
        notes.append(row)
    assert rows_of(read("a.xlsx", written(book.save))) == ROWS
    assert len(read("a.xlsx", written(book.save), sheet="notes").corpus) == 20


def test_a_label_before_each_line():
    def lines(*labels):
        return "".join(f"{labels[at % 2]} {text}\n" for at, text in enumerate(PROSE))

    assert rows_of(read("a.txt", lines("1", "0"))) == list(zip(PROSE, "10" * 6, strict=True))
    assert flags_offered(read("a.txt", lines("ham", "spam")).labelled) == ["--document labelled-line"]
    assert read("a.txt", lines("ham", "spam"), document="labelled-line").corpus.balance == {"ham": 6, "spam": 6}


def test_two_columns_of_sentences_are_asked_about():
    content = table([("premise", "claim", "label"), *((text, text[:40], at % 2) for at, text in enumerate(PROSE))])
    assert flags_offered(lambda: read("a.csv", content)) == ["--text-column premise", "--text-column claim"]


PROSE = tuple(f"The room on floor {at} was clean, the bed was soft{', and we slept' * (at % 3)}" for at in range(12))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "above"),
    [
        ("a.csv", ""),
        ("a.csv", "review\n"),
        ("a.csv", "feedback\n"),
        ("a.csv", "Guests, 2024\n\nreview\n"),
        ("a.txt", ""),
        ("a.txt", "Reviews\n"),
    ],
)
@pytest.mark.parametrize("texts", [PROSE, PROSE[::3] * 3, tuple(f"Well, {text}" for text in PROSE)])
def test_prose_keeps_its_commas(name, above, texts):
    corpus = read(name, above + "\n".join(texts)).corpus
    assert (corpus.texts, corpus.labels) == (texts, None)


def test_unquoted_sentences_beside_labels_stay_whole():
    rows = list(zip(PROSE, ["good", "bad"] * 6, strict=True))
    assert rows_of(read("a.csv", "".join(f"{text},{label}\n" for text, label in rows))) == rows


def test_a_title_is_read_with_its_body_with_or_without_labels():
    content = table([("title", "body", "stars"), *((f"Stay {at}", text, at % 2) for at, text in enumerate(PROSE))])
    assert read("a.csv", content).corpus.texts[0] == f"Stay 0\n{PROSE[0]}"
    assert read("a.csv", content, label_column="(none)").corpus.texts[0] == f"Stay 0\n{PROSE[0]}"
    assert read("a.csv", content, text_column="body").corpus.texts == PROSE


def test_excel_line_ends():
    rows = [("text", "label"), ("one_x000D_\ntwo", "a"), ("three_x000D_four", "b")]
    assert read("a.xlsx", workbook(*rows)).corpus.texts == ("one\ntwo", "three\nfour")
    assert read("a.csv", table(rows)).corpus.texts == ("one\ntwo", "three\nfour")


def test_the_report_has_roles_first_rows_and_each_skipped_row():
    reading = read("a.csv", 'Export\nid,text,label\n1,"two\nlines",a\n\n2,,b\n3,orphan,\n4,fine,b\n')
    assert dict(zip(reading.columns, reading.roles, strict=True)) == {"id": "unused", "text": "text", "label": "label"}
    assert reading.first_rows[:2] == ((3, ("1", "two\nlines", "a")), (6, ("2", "", "b")))
    assert list(reading.skipped()) == [
        ("a.csv", 1, "title above the header"),
        ("a.csv", 5, "empty row"),
        ("a.csv", 6, "no text"),
        ("a.csv", 7, "no label"),
    ]
    assert list(reading.lines) == [3, 8]


@pytest.mark.parametrize(
    ("name", "content", "first_line"),
    [
        ("a.txt", "one\n\n  \ntwo\n\n", 1),
        ("a.csv", "id,text\n1,one\n\n3,\n4,two\n,\n", 2),
        ("a.csv", 'text\none\n\n""\ntwo\n\n', 2),
        ("a.jsonl", '{"text": "one"}\n\n{}\n{"text": "two"}\n\n', 1),
        ("a.json", '["one", null, "", "two", {}]', 1),
        ("a.xlsx", workbook(["id", "text"], [1, "one"], [], [3], [4, "two"], [5]), 2),
    ],
)
def test_every_row_can_be_kept_with_its_number(name, content, first_line):
    reading = read_corpus([upload(name, content)], CorpusOptions().for_use(labelled=False), keep_all=True)
    assert reading.corpus.texts == ("one", "", "", "two", "")
    assert list(reading.lines) == list(range(first_line, first_line + 5))


@pytest.mark.parametrize("separator", ";\t|")
@pytest.mark.parametrize("header", ["", "review;stars\n", "Kommentar;Bewertung\n"])
def test_commas_in_sentences_do_not_outvote_the_separator(separator, header):
    texts = [f"Good, cheap, and fast, so order {number} came early" for number in range(8)]
    rows = "".join(f"{text};{'ab'[number % 2]}\n" for number, text in enumerate(texts))
    corpus = read_corpus([upload("a.csv", (header + rows).replace(";", separator))]).corpus
    assert (list(corpus.texts), corpus.balance) == (texts, {"a": 4, "b": 4})


def test_a_title_does_not_turn_sentences_that_start_alike_into_labels():
    texts = [f"Well, item {number} came late, again, and nobody cared." for number in range(9)]
    corpus = read_corpus([upload("a.txt", "\n".join(["Customer feedback", *texts]))]).corpus
    assert (list(corpus.texts[-9:]), corpus.labels) == (texts, None)
