import math
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from engines.errors import InputError
from engines.files.kinds import Kind, looks_like
from engines.files.values import to_numbers
from engines.tables.measurements import Layout
from engines.tables.reader import TableOptions, read_table, read_table_like
from engines.tables.target import other_task
from tests.file_makers import written
from tests.support import flags_offered, fruit_csv, upload


def to_number(text, decimal_comma=False):
    return to_numbers(pa.array([text]), decimal_comma)[0]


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
        ("($1,200.50)", False, -1200.5),
    ],
)
def test_numbers_as_people_write_them(text, comma, number):
    assert to_number(text, comma) == number


@pytest.mark.parametrize("text", ["", "NA", "1e999", "inf", "2024-01-05", "1.2.3", "1_000"])
def test_what_is_no_number(text):
    assert math.isnan(to_number(text))


TABLES = {
    "bits": (table_of("a,b,c,output", lambda n: f"{n % 2},{n // 2 % 2},{n // 4 % 2},{n % 3 % 2}"), "output", "a b c"),
    "points": (table_of("x,y,side", lambda n: f"{n % 7}.5,{n % 4},{'lr'[n % 2]}"), "side", "x y"),
    "label first": (table_of("kind,w,h", lambda n: f"{'ab'[n % 2]},{n}.5,{n % 3}.5"), "kind", "w h"),
    "categories": (table_of("sky,wind,go", lambda n: f"s{n % 3},w{n % 4},{['no', 'yes'][n % 2]}"), "go", "sky wind"),
    "one number": (table_of("x,label", lambda n: f"{n * 7 % 31 / 8},{'ab'[n % 2]}"), "label", "x"),
    "a number that counts": (table_of("age,label", lambda n: f"{n + 20},{'ab'[n > 9]}"), "label", "age"),
    "brackets": (table_of("w,profit,label", lambda n: f"{n}.5,({n}.3),{'ab'[n % 2]}"), "label", "w profit"),
    "one column": (table_of("heat;finding", lambda n: f"37,{n % 15};{'ab'[n % 2]}", 60), "finding", "heat"),
    "numbered columns": (table_of("0,1,2", lambda n: f"{n}.5,{n}.1,{n % 2}"), "2", "0 1"),
    "pandas index": (table_of(",w,h,target", lambda n: f"{n * 37 % 101},{n}.1,{n}.7,{n % 2}"), "target", "w h"),
    "names and ids": (
        table_of(
            "PassengerId,Survived,Name,Sex,Age,Fare,Port",
            lambda n: f'{n},{n % 2},"Doe{n}, Mr. J{n} K{n}",{"mf"[n // 2 % 2]},{n % 9 or ""},{n}.25,{"SCQ"[n % 3]}',
        ),
        "Survived",
        "Sex Age Fare Port",
    ),
}


@pytest.mark.slow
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
        (table_of("sky,wind", lambda n: "grey,calm"), "needs one column of classes"),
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
    assert as_saved_without_marks == table.layout  # so that the run can be resumed
    again = read_table_like(as_saved_without_marks, [upload("new.csv", content)]).measurements
    assert again.columns["job"][:4].tolist() == ["clerk", "NA", "?", "none"]


def reading(content, name="t.csv", **options):
    return read_table([upload(name, content)], TableOptions(**options))


@pytest.mark.parametrize(
    ("header", "row", "candidates"),
    [
        ("w,colour,size,h", lambda n: f"{n}.5,c{n % 2},s{n % 3},{n}.1", "h colour size w"),
        ("survived,class,w", lambda n: f"{n % 2},c{n % 3},{n}.1", "survived class w"),
        ("w,late,region", lambda n: f"{n}.1,{['no', 'yes'][n % 2]},r{n % 3}", "late region w"),
        ("kind,w,legs", lambda n: f"{'ab'[n % 2]},{n}.5,{n % 3}", "kind legs w"),
        ("area,rooms,worth", lambda n: f"{n}.5,{n % 4},{n * 7919 % 1000}", "worth rooms area"),
        ("price,area,age", lambda n: f"{n * 7919 % 1000},{n}.5,{n}.1", "price age area"),
        ("age,survived,price", lambda n: f"{n % 3},{n % 2},{n}.1", "survived age price"),
    ],
)
def test_a_label_in_doubt_is_asked_for(header, row, candidates):
    content = table_of(header, row)
    assert flags_offered(lambda: read(content)) == [f"--label-column {name}" for name in candidates.split()]
    assert all(read(content, label_column=name).layout.label == name for name in candidates.split())


MIXED = table_of(
    "day,seen,zip,w,passed,remark,label",
    lambda n: (
        f"{n * 7 % 30},2026-01-{n + 1:02},{1000 + n % 3},{n}.5,{n % 2},{'' if n % 9 else 'came late'},{'ab'[n % 2]}"
    ),
)


def test_what_is_left_out_is_said_with_its_reason():
    assert reading(MIXED).report.account == (
        "Learning 'label' from 'zip', 'w'. Left out: 'day' (an id: it only tells the rows apart); "
        "'seen' (dates or times); 'passed' (the label under other names); 'remark' (free text)."
    )


def test_every_role_can_be_chosen():
    table = read(MIXED, number_columns="day, passed", category_columns="zip", skip_columns="w")
    assert (table.layout.numbers, table.layout.categories) == (("day", "passed"), ("zip",))
    assert table.cells(1) == {"day": "7", "zip": "1001", "passed": "1"}


def test_a_stored_index_is_no_feature():
    frame = pd.DataFrame({"w": np.arange(30) / 4, "label": ["a", "b"] * 15}, index=np.arange(30) ** 2 % 17)
    assert reading(written(frame.to_parquet), "t.parquet").report.left_out.keys() == {"__index_level_0__"}


def test_arff_says_which_columns_are_categories():
    head = "% Pumps\n@RELATION pumps\n@attribute 'flow rate' real\n@attribute stage {1,2,3}\n@attribute class {a,b}\n"
    table = read(head + table_of("@data", lambda n: f"{n or '?'},{n % 3 + 1},{'ab'[n % 2]}"), "t.arff")
    assert (table.layout.categories, table.cells(0)) == (("stage",), {"flow rate": "missing", "stage": "1"})


def test_numbers_aligned_with_spaces_beside_names():
    table = read(
        table_of("", lambda n: f"{'P' * (n % 4)}_{n}".ljust(9) + f"{n}.5  {n % 7}.1   {'ab'[n % 2]}"), "t.data"
    )
    assert (table.layout.features, table.balance) == (("column 2", "column 3"), {"a": 15, "b": 15})


def test_a_test_file_may_have_its_own_names_and_spelling():
    training = read(fruit_csv())
    file = upload("new.csv", "long,weight,skin,gold\n7.5,150,red,Apple.\n")
    options = TableOptions(test_columns="length=long, label=gold")
    test, _, report = read_table_like(training.layout, [file], options, classes=training.balance)
    assert (test.cells(0)["length"], test.labels) == ("7.5", ("apple",))
    assert report.notes == {"label 'Apple.' read as 'apple'": 1}


def test_a_large_table_takes_no_python_object_for_each_cell():
    numbers = np.random.default_rng(0).random((20_000, 20)).round(6)
    file = upload(
        "t.csv", pd.DataFrame(numbers).add_prefix("x").assign(label=np.arange(20_000) % 2).to_csv(index=False)
    )
    layout = read_table([file]).measurements.layout
    tracemalloc.start()
    try:
        table = read_table_like(layout, [file], keep_all=True).measurements
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert np.array_equal(table.columns["x19"], numbers[:, 19])
    assert peak < 40 * numbers.size  # the text and the numbers take 17 bytes a cell, and a Python string 57


@pytest.mark.parametrize(
    "row", [lambda n: f"A1{n % 3} {n}.5 B{n % 4} {n % 2}", lambda n: f"{n}.1\t{n}.5\t{chr(9) * (n % 5 == 3)}7\t{n % 2}"]
)
def test_codes_between_spaces_and_numbers_between_uneven_tabs(row):
    table = read(table_of("", row), "t.data", label_column="4")
    assert (len(table.columns), table.balance) == (3, {"0": 15, "1": 15})


@pytest.mark.parametrize(
    ("header", "options", "target"),
    [
        ("area,rooms,sale_price", {}, "sale_price"),
        ("target,rooms,age", {}, "target"),
        ("area,rooms,worth", {"task": "regress"}, "worth"),
        ("area,rooms,worth", {"label_column": "area"}, "area"),
        ("x,rooms,y", {"skip_columns": "rooms"}, "y"),
    ],
)
def test_a_numeric_target_is_found(header, options, target):
    table = read(table_of(header, lambda n: f"{n}.5,{n % 4},{n * 7919 % 1000}"), **options)
    assert (table.layout.label, table.layout.has_amounts, table.labels) == (target, True, None)
    assert len(table.columns) == 2 - ("skip_columns" in options), "no column is taken for a copy of the target"


@pytest.mark.parametrize(
    ("value", "is_amounts", "other"),
    [
        (lambda n: n % 2, False, None),
        (lambda n: n % 5 + 1, False, "regress"),
        (lambda n: n % 9 / 2, False, "regress"),
        (lambda n: n % 50, False, "regress"),  # numbered classes
        (lambda n: 1000 * (n % 50) + 99, True, "classify"),  # prices that repeat
        (lambda n: 40 if n == 7 else n % 15, True, None),  # counts, of which one is rare
        (lambda n: n / 7, True, None),
    ],
)
def test_numbers_are_classes_or_amounts_and_the_task_decides_where_both_would_do(value, is_amounts, other):
    content = table_of("w,h,target", lambda n: f"{n}.5,{n % 7}.1,{value(n)}", 200)
    table = read(content)
    assert (table.layout.has_amounts, other_task(table)) == (is_amounts, other)
    if other:
        assert read(content, task=other).layout.has_amounts != is_amounts


@pytest.mark.parametrize(
    ("task", "value", "cause"), [("classify", "{}.3", "amounts, not classes"), ("regress", "c{}", "holds no numbers")]
)
def test_a_task_that_the_target_does_not_suit(task, value, cause):
    with pytest.raises(InputError, match=cause):
        read(table_of("w,h,t", lambda n: f"{n}.5,{n}.1,{value.format(n)}"), task=task, label_column="t")


def test_amounts_as_people_write_them_and_rows_without_one():
    cells = ["-1", "1.234,5 €", "", "(2,5)", "n/a", "ask", "-999"]
    content = table_of("w;same;price", lambda n: f"{n},5" + 2 * f";{cells[n] if n < 7 else n * 11}")
    table, _, report = reading(content, missing_label="-999")
    assert table.amounts[:4].tolist() == [-1, 1234.5, -2.5, 77]
    assert report.account == (
        "Learning 'price', as a number, from 'w'. "
        "Left out: 'same' (the label under other names); 4 rows (no number in 'price')."
    )
    with pytest.raises(InputError, match="lacks the column 'price'"):
        read_table_like(table.layout, [upload("test.csv", "w\n1,5\n")], TableOptions(separator=";"))
