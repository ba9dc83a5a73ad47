"""New rows with a model's answers, as a table that can be sorted, paged and opened."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engines.files.column import Column
from engines.wording import counted, shortened
from statelab.figures.panel import Html, Panel, marked_if, tag, text_panel

ROWS_PER_PAGE = 10
_MOST_OWN_COLUMNS = 20
_LONGEST_CELL = 160


class Viewing(NamedTuple):
    """Which part of the answers is on show. Columns count from the first of the model's."""

    order: np.ndarray
    first: int
    sorted_by: int | None
    descending: bool
    opened: int | None


def _button(text: str, click: dict[str, int], **attributes: object) -> Html:
    return tag("button", text, type="button", data_pick=json.dumps(click), **attributes)


def _heading(name: str, column: int, view: Viewing) -> Html:
    direction, arrow = ("descending", " ▼") if view.descending else ("ascending", " ▲")
    is_sorted = column == view.sorted_by
    button = _button(shortened(name, 40) + (arrow if is_sorted else ""), {"sort": column}, title="Sort by this column")
    return tag("th", button, scope="col", aria_sort=direction if is_sorted else None)


def pager(total: int, first: int) -> Html | None:
    """Its buttons pick the `first` row to show. One page needs none."""
    if total <= ROWS_PER_PAGE:
        return None
    last = min(first + ROWS_PER_PAGE, total)
    return tag(
        "div.lab-controls",
        _button("‹ Earlier rows", {"first": first - ROWS_PER_PAGE}, disabled=None if first else ""),
        tag("span", f"{first + 1:,} to {last:,} of {total:,}"),
        _button("Later rows ›", {"first": last}, disabled=None if last < total else ""),
    )


def table_of(added: Sequence[Column], own: Sequence[Column], lines: np.ndarray, view: Viewing) -> Panel:
    """The model's columns come first, so that they are in view beside a wide table."""
    first = view.first if 0 <= view.first < len(lines) else 0
    columns, rows = [*added, *own[:_MOST_OWN_COLUMNS]], view.order[first : first + ROWS_PER_PAGE]
    names = [column.name.replace("_", " ") for column in added] + [column.heading or column.name for column in own]
    head = [_heading(names[at], at, view) for at in range(len(columns))]
    cells = zip(*(column.cells.take(rows).to_pylist() for column in columns), strict=True)

    def cell(at: int, text: str) -> Html:
        shown = shortened(" ".join(text[: 2 * _LONGEST_CELL].split()), _LONGEST_CELL)
        return tag(marked_if(at < len(added), "td", "lab-added"), shown, title=shown if len(shown) > 30 else None)

    def line(row: int, texts: Sequence[str]) -> Html:
        is_open = str(row == view.opened).lower()
        why = _button("Why?", {"open": row}, aria_label=f"Why? Line {lines[row]}", aria_pressed=is_open)
        return tag("tr", tag("td", why), tag("td", lines[row]), map(cell, range(len(texts)), texts))

    header = tag("thead", tag("tr", tag("td"), tag("th", "line", scope="col"), head))
    body = tag("tbody", map(line, rows.tolist(), cells))
    hidden = len(own) - _MOST_OWN_COLUMNS
    return text_panel(
        tag("div.lab-scroll.lab-new-rows", tag("table", header, body), tabindex=0),
        pager(len(lines), first),
        tag("p.lab-small", f"The download has {counted(hidden, 'more column')}.") if hidden > 0 else None,
    )
