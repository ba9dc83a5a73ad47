import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engines.text.lists import Lists
from engines.tsetlin.embedding.examples import AllBut


def plain(lists):
    return [lists.at(number).tolist() for number in range(lists.size)]


@given(st.lists(st.lists(st.integers(0, 9), unique=True), min_size=1), st.integers(0, 10), st.data())
def test_lists_do_what_python_lists_do(rows, below, data):
    lists = Lists(np.cumsum([0, *map(len, rows)]), np.array([item for row in rows for item in row], np.int32))
    picks = data.draw(st.lists(st.integers(0, len(rows) - 1)))
    taken = lists.take(np.array(picks, int), below)
    assert plain(taken) == [[item for item in rows[pick] if item < below] for pick in picks]
    assert plain(lists.without_empty()) == [row for row in rows if row]
    assert plain(lists.transposed(10)) == [[at for at, row in enumerate(rows) if item in row] for item in range(10)]


@given(st.lists(st.integers(0, 29), unique=True))
def test_all_but_some_numbers(skipped):
    kept = AllBut(30, np.array(skipped, np.int32))
    assert kept[np.arange(len(kept))].tolist() == [number for number in range(30) if number not in skipped]
