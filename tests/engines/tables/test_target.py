"""Which column holds the amounts, and what its points mean."""

import pytest

from engines.files.questions import Question
from engines.tables.reader import TableOptions, read_table, read_table_like
from tests.engines.tables.test_table_reader import read, table_of, upload


def worth(n):
    return 100 + n * 7919 % 900


def answers(content):
    with pytest.raises(Question) as asked:
        read(content)
    return [each.value for each in asked.value.candidates]


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("x,y", lambda n: f"{n},{3 * n + 2}", {}),
        ("celsius,fahrenheit", lambda n: f"{n},{1.8 * n + 32:.1f}", {}),
        ("w,h,place", lambda n: f"{n}.5,{n}.1,{n * 7 % 61}", {"task": "regress"}),
        ("area,rooms,SalePrice", lambda n: f"{n}.5,{n % 4},{worth(n)}", {}),
        ("area,rooms,Price (EUR)", lambda n: f"{n}.5,{n % 4},{worth(n)}", {}),
    ],
)
def test_the_last_column_is_the_target_even_if_its_numbers_look_like_ids(header, row, options):
    layout = read(table_of(header, row, 60), **options).layout
    assert ([*layout.features, layout.label], layout.has_amounts) == (header.split(","), True)


@pytest.mark.parametrize(
    ("header", "row", "first_two"),
    [
        ("district,area,price", lambda n: f"d{n % 3},{n}.5,{worth(n)}", ["price", "district"]),
        ("sales,area,price", lambda n: f"{n}.1,{n}.5,{worth(n)}", ["price", "sales"]),
        ("rain,area,sewage", lambda n: f"{n}.1,{n}.5,{worth(n)}", ["sewage", "rain"]),
    ],
)
def test_where_two_columns_could_be_the_target_it_asks(header, row, first_two):
    assert answers(table_of(header, row))[:2] == first_two


def test_a_column_that_is_named_as_the_label_beats_a_price():
    assert read(table_of("species,area,price", lambda n: f"d{n % 3},{n}.5,{worth(n)}")).layout.label == "species"


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("rooms;floor;price", lambda n: f"{n % 4};{n % 7};{worth(n)}.932"),
        ("rooms,floor,price", lambda n: f"{n % 4},{n % 7},{950 if n == 9 else f'{worth(n)}.932'}"),
        ("area,floor,price", lambda n: f"{n}.5,{n % 7},{'1.250.000' if n == 9 else f'{worth(n)}.932'}"),
    ],
)
def test_a_point_that_may_part_the_thousands_is_asked_about(header, row):
    content = table_of(header, row)
    assert answers(content) == ["comma", "point"]
    assert read(content, decimal_mark="point").amounts[0] == 100.932
    options, files = TableOptions(decimal_mark="comma"), [upload("t.csv", content)]
    table = read_table(files, options).measurements
    assert table.amounts[0] == read_table_like(table.layout, files, options).measurements.amounts[0] == 100_932


@pytest.mark.parametrize(
    ("header", "row", "first"),
    [
        ("rooms,floor,price", lambda n: f"{n % 4},{n % 7},{worth(n)}.932", 100.932),
        ("area;floor;price", lambda n: f"{n}.5;{n % 7};{worth(n)}.932", 100.932),
        ("area;floor;price", lambda n: f"{n},5;{n % 7};{worth(n)}.932", 100_932),
        ("rooms;floor;price", lambda n: f"{n % 4};{n % 7};{'1.' * (n % 2)}{worth(n)}.932", 100_932),
    ],
)
def test_a_point_that_the_file_explains_is_not(header, row, first):
    assert read(table_of(header, row)).amounts[0] == first
