import math

import numpy as np
import pytest

from engines.errors import InputError
from engines.files.kinds import Kind, looks_like
from engines.files.numbers import to_number
from engines.tables.measurements import Layout
from engines.tables.reader import TableOptions, read_table, read_table_like
from tests.support import fruit_csv, upload


def read(content, name="t.csv", **options):
    return read_table([upload(name, content)], TableOptions(**options)).measurements


def table_of(header, row, count=30):
    return "\n".join([header] * bool(header) + [row(n) for n in range(count)]) + "\n"


def test_decimal_commas_a_gap_a_category_and_an_id():
    table = read(fruit_csv())
    layout = table.layout
    assert (layout.label, layout.numbers, layout.categories) == ("fruit", ("length", "weight"), ("skin",))
    assert table.balance == {"apple": 20, "banana": 20, "plum": 20}
    assert table.columns["length"][:2].tolist() == [8.0, 18.1]
    assert np.flatnonzero(np.isnan(table.columns["weight"])).tolist() == [7]


@pytest.mark.parametrize(
    ("text", "comma", "number"),
    [
        ("1,250", False, 1250),
        ("1,250", True, 1.25),
        ("0,250", False, 0.25),
        ("1.234,5 €", False, 1234.5),
        ("$1,234.5", True, 1234.5),
        ("1 234,5", True, 1234.5),
        ("−3e-2", False, -0.03),
        ("12%", False, 12),
    ],
)
def test_numbers_as_people_write_them(text, comma, number):
    assert to_number(text, comma) == number


@pytest.mark.parametrize("text", ["", "NA", "1e999", "inf", "2024-01-05", "1.2.3", "1_000"])
def test_what_is_no_number(text):
    assert math.isnan(to_number(text))


TABLES = {
    "bits": (table_of("a,b,c,out2", lambda n: f"{n % 2},{n // 2 % 2},{n // 4 % 2},{n % 3 % 2}"), "out2", "a b c"),
    "points": (table_of("x,y,side", lambda n: f"{n % 7}.5,{n % 2},{'lr'[n % 2]}"), "side", "x y"),
    "label first": (table_of("kind,w,legs", lambda n: f"{'ab'[n % 2]},{n}.5,{n % 3}"), "kind", "w legs"),
    "categories": (table_of("sky,wind,play", lambda n: f"s{n % 3},w{n % 4},{'ny'[n % 2]}es"), "play", "sky wind"),
    "one column": (table_of("heat;finding", lambda n: f"37,{n % 15};{'ab'[n % 2]}", 60), "finding", "heat"),
    "numbered columns": (table_of("0,1,2", lambda n: f"{n}.5,{n}.1,{n % 2}"), "2", "0 1"),
    "counts last": (table_of("digit,ink,dots", lambda n: f"{n % 3},{n}.5,{max(n - 25, 0)}"), "digit", "ink dots"),
    "pandas index": (table_of(",w,h,target", lambda n: f"{n * 37 % 101},{n}.1,{n}.7,{n % 2}"), "target", "w h"),
    "names and ids": (
        table_of(
            "PassengerId,Survived,Name,Sex,Age,Fare,Port",
            lambda n: f'{n},{n % 2},"Doe{n}, Mr. J{n} K{n}",{"mf"[n % 2]},{n % 9 or ""},{n}.25,{"SCQ"[n % 3]}',
        ),
        "Survived",
        "Sex Age Fare Port",
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_label_and_the_features_need_no_option(name):
    content, label, features = TABLES[name]
    layout = read(content).layout
    assert (layout.label, layout.features) == (label, tuple(features.split()))
    assert looks_like(upload("t.csv", content)) == Kind.MEASUREMENTS


@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_a_table_without_a_header(separator):
    table = read(table_of("", lambda n: separator.join([f"{n}.5", f"{n % 7}.1", str(n % 2)])), "t.txt")
    assert (len(table), table.layout.label, len(table.columns)) == (30, "column 3", 2)


def test_documents_with_numbers_beside_them_stay_a_corpus():
    content = table_of(
        "post,likes,shares,day,mood", lambda n: f"{f'we saw thing{n} near place{n} ' * 2},{n},{n % 5},{n % 7},m{n % 2}"
    )
    assert looks_like(upload("t.csv", content)) == Kind.CORPUS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table_of("w,colour,size,h", lambda n: f"{n}.5,c{n % 2},s{n % 3},{n}.1"), "any of 'colour', 'size'"),
        (table_of("w,h,target", lambda n: f"{n}.5,{n}.1,{n}.3"), "amounts, not classes"),
        ("w,h,label\n1.5,2,a\n1,5,2,b\n2.5,3,a\n3.5,1,b\n", "row 3 has more cells"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "content",
    ["Skin,weight,length\nred,150,7.5\n", "61;7,5;150;red\n62;3,1;9;red\n", "length;weight;skin\n7,5;150;red"],
)
def test_new_rows_are_matched_by_name_or_else_by_place(content):
    new = read_table_like(read(fruit_csv()).layout, [upload("new.csv", content)], keep_all=True).measurements
    assert (new.cells(0), new.labels) == ({"length": "7.5", "weight": "150", "skin": "red"}, None)


def test_new_rows_that_lack_a_column_are_refused():
    with pytest.raises(InputError, match="lacks the column 'weight'"):
        read_table_like(read(fruit_csv()).layout, [upload("new.csv", "length,skin\n7.5,red\n")])


def test_na_and_a_question_mark_are_gaps_among_categories_unless_the_model_learned_them():
    content = table_of("w,job,label", lambda n: f"{n}.5,{['clerk', 'NA', '?', 'none'][n % 4]},{'abc'[n % 3]}")
    table = read(content)
    assert table.columns["job"][:4].tolist() == ["clerk", "", "", "none"]
    as_saved_without_marks = Layout(table.layout.names, "label", ("w",), ("job",))
    again = read_table_like(as_saved_without_marks, [upload("new.csv", content)]).measurements
    assert again.columns["job"][:4].tolist() == ["clerk", "NA", "?", "none"]
