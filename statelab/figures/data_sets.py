"""A data set as it was read: its rows, its balance and its lengths."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence, Sized
from itertools import islice

import numpy as np

from engines.files.questions import PossibleAnswer
from engines.files.report import PREVIEW_ROWS, Report, Role
from engines.fsm.model import codec
from engines.fsm.model.kinds import Answer
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Traces
from engines.sequences.data import Sequences
from engines.text.corpus import Corpus
from engines.wording import counted, shortened
from statelab.figures.palette import ACCENT
from statelab.figures.panel import Html, Panel, axis, bars_across, plot, table, tag, text_panel

_MOST_COLUMNS = 40
_MOST_BARS = 10
_MOST_BINS = 30
_MOST_SYMBOLS = 40
_MOST_TRANSITIONS = 2000
_SHORT_CELL = 30  # characters; longer cells share the width that is left
_LONGEST_CELL = 500


def digest(summary: str, report: Report) -> str:
    """What a misreading would show in: the counts, what is learned from what, and what was left out."""
    return f"{summary}. {report.account}" if report.learning else f"{summary}."


def in_classes(balance: Sized) -> str:
    return f"in {len(balance):,} {'class' if len(balance) == 1 else 'classes'}"


def candidates(offered: Sequence[PossibleAnswer]) -> Panel:
    """A button for each answer to a question. It picks the answer's number, from 1."""

    def title(candidate: PossibleAnswer) -> str:
        return f"{candidate.option.replace('_', ' ').capitalize()}: {candidate.value}"

    buttons = [
        tag("button.lab-answer", tag("strong", title(each)), tag("span", each.meaning), type="button", data_pick=number)
        for number, each in enumerate(offered[:_MOST_COLUMNS], start=1)
    ]
    return text_panel(tag("div.lab-answers", buttons))


def one_line(name: str, text: str) -> Html:
    return tag("p.lab-data-line", tag("strong", name), ": ", text, title=text)


def headline(summary: str, report: Report) -> Html:
    """The roles are left to the table."""
    how = Report(format=report.format, encoding=report.encoding, separator=report.separator).choices
    return tag("p.lab-headline", tag("strong", summary, ". "), tag("span", how))


def _cell(text: object, style: str = "") -> Html:
    text = shortened(" ".join(str(text).split()), _LONGEST_CELL)
    if len(text) > _SHORT_CELL:
        return tag(f"td.lab-long.{style}", text, title=text)
    return tag(f"td.{style}", text)


def _sheet(header: Sequence[object], body: Sequence[Sequence[object]], note: str = "") -> Panel:
    return text_panel(tag("div.lab-sheet", table(header, body)), tag("p.lab-small", note) if note else None)


def rows(report: Report) -> Panel:
    """The file's first rows, under each column's name and role. Of many columns, those with a role come first."""
    everything = range(len(report.columns))
    by_use = sorted(everything, key=lambda at: (report.roles[at] != Role.LABEL, report.roles[at] == Role.UNUSED))
    shown = sorted(by_use[:_MOST_COLUMNS])
    styles = {column: "lab-unused" if report.columns[column] in report.left_out else "" for column in shown}
    header = [
        [shortened(report.columns[column], 40), tag(f"span.lab-role.{styles[column]}", report.roles[column])]
        for column in shown
    ]
    body = [
        [_cell(line, "lab-unused"), *(_cell(cells[column], styles[column]) for column in shown)]
        for line, cells in report.first_rows
    ]
    notes = [f"The first {PREVIEW_ROWS} rows."] if len(body) == PREVIEW_ROWS else []
    if len(shown) < len(everything):
        notes.append(f"{len(shown)} of {len(everything):,} columns.")
    return _sheet(["Line", *header], body, " ".join(notes))


def _spread(total: int, noun: str) -> tuple[range, str]:
    """Positions from all over the data, since files are often sorted by class; and a note if that is not all."""
    shown = range(0, total, math.ceil(total / PREVIEW_ROWS))
    return shown, f"{len(shown)} of {counted(total, noun)}, evenly spread." if len(shown) < total else ""


def documents(corpus: Corpus) -> Panel:
    shown, note = _spread(len(corpus), "document")
    columns = {"Class": corpus.labels, "Text": corpus.texts} if corpus.labels else {"Text": corpus.texts}
    body = [
        [_cell(at + 1, "lab-unused"), *(_cell(column[at][: 2 * _LONGEST_CELL]) for column in columns.values())]
        for at in shown
    ]
    return _sheet(["No.", *columns], body, note)


def _symbols(side: Answer) -> Html:
    chips = [tag("span.lab-symbol", "?" if symbol is None else symbol) for symbol in side[:_MOST_SYMBOLS]]
    return tag("td", chips, "…" if len(side) > _MOST_SYMBOLS else None)


def traces(found: Traces) -> Panel:
    shown, note = _spread(len(found), "trace")
    body = [[_cell(str(found.place(at)) or at + 1, "lab-unused"), *map(_symbols, found.pairs[at])] for at in shown]
    return _sheet(["From", "Input", "Output"], body, note)


def sequences(found: Sequences) -> Panel:
    shown, note = _spread(len(found), "sequence")
    return _sheet(
        ["From", "Events"], [[_cell(found.names[at], "lab-unused"), _symbols(found[at])] for at in shown], note
    )


def transitions(machine: Machine) -> Panel:
    records = codec.records(machine)
    body = [[_cell(value) for value in record.values()] for record in records[:_MOST_TRANSITIONS]]
    note = f"The first {len(body):,}." if len(body) < len(records) else ""
    return _sheet([name.capitalize() for record in records[:1] for name in record], body, note)


def skipped(report: Report, shown: slice) -> Panel:
    found = islice(report.skipped(), shown.start, shown.stop)
    body = [[_cell(file), _cell(line or "all"), _cell(reason)] for file, line, reason in found]
    return _sheet(["File", "Line", "Reason"], body)


def balance(title: str, counts: Mapping[str, int], unit: str) -> Panel:
    """The largest first. With too many to draw, the smallest is named, since that is where trouble lies."""
    ordered = sorted(counts, key=lambda name: -counts[name])
    names = ordered[:_MOST_BARS]
    values = [counts[name] for name in names]
    note = f"{len(names)} of {len(ordered):,}; the rarest has {counts[ordered[-1]]:,}" if names != ordered else ""
    bars = bars_across(values, text=[f"{value:,}" for value in values], hoverinfo="x")
    return plot(title, [bars], axis(unit), axis("", names, autorange="reversed"), note, showlegend=False)


def outputs(found: Traces, title: str) -> Panel:
    counts = Counter(symbol for trace in found.pairs for symbol in trace.output if symbol is not None)
    return balance(title, counts, "times given")


def lengths(items: Sequence[Sized], unit: str, counted_things: str) -> Panel:
    """Bins are whole numbers wide. The longest hundredth joins the last bin, so that it cannot squash the rest."""
    sizes = np.fromiter(map(len, items), int)
    low, high = int(sizes.min()), int(np.quantile(sizes, 0.99, method="higher"))
    width = math.ceil((high - low + 1) / _MOST_BINS)
    counts = np.bincount((np.minimum(sizes, high) - low) // width)
    centres = low + width * np.arange(len(counts)) + (width - 1) / 2
    bars = {"type": "bar", "x": centres, "y": counts, "width": 0.9 * width, "marker": {"color": ACCENT}}
    note = f"{low:,} to {sizes.max():,}; median {np.median(sizes):,.0f}"
    along = axis(unit, range=[low - 2 * width, high + 2 * width])
    return plot("Lengths", [bars], along, axis(counted_things), note, showlegend=False)
