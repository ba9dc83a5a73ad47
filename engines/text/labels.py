"""Labels as people store them, turned into one class name for each document. An empty name is no label."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from engines.errors import InputError
from engines.files.cells import Cell, as_list_if_written_so, cell_text, is_number
from engines.files.report import Report
from engines.files.table import Table
from engines.text.corpus import label_key

_SET = {"1", "true", "yes", "x"}
_UNSET = {"0", "false", "no", ""}
_SPREADSHEET_ERRORS = {"#n/a", "#nv", "#na", "#ref!", "#value!", "#name?", "#div/0!", "#num!", "#null!"}
_MISSING_NUMBERS = {"nan", "na", "n/a", "<na>", "null", "none", "?"}
_ONE_LABEL_EACH = "A classifier learns one label for each document"


class LabelProblem(InputError):
    """Matters only to those who need labels."""


def _flag(text: str) -> str:
    key = text.lower()
    return f"{float(key.replace(',', '.').replace('−', '-')):g}" if is_number(key) else key


def is_flag(text: str) -> bool:
    """Whether a cell could be one of a one-hot column."""
    return _flag(text) in _SET | _UNSET | _SPREADSHEET_ERRORS | _MISSING_NUMBERS


def is_set(text: str) -> bool:
    """Whether a one-hot cell says yes."""
    return _flag(text) in _SET


def several_labels(where: str, labels: Sequence[str], remedy: str = "keep one") -> LabelProblem:
    """The error for a document with more than one label."""
    shown = ", ".join(repr(label[:40]) for label in labels[:5])
    return LabelProblem(f"{where}: a document has {len(labels)} labels ({shown}). {_ONE_LABEL_EACH}: {remedy}.")


def labels_in(table: Table, columns: Sequence[int]) -> list[str]:
    """Each row's label, from one column of labels or from several one-hot columns."""
    if len(columns) > 1:
        return _one_hot_labels(table, columns)
    cells = table.columns[columns[0]]
    parsed = {cell: _listed_labels(cell) for cell in dict.fromkeys(cells)}
    alone = {label_key(labels[0]) for labels in parsed.values() if len(labels) == 1}
    for cell, labels in parsed.items():
        if len(labels) == 1:
            labels = _joined_labels(labels[0], alone)
        if len(labels) > 1:
            raise several_labels(table.where(cells.index(cell)), labels)
    chosen = {cell: "".join(labels) for cell, labels in parsed.items()}
    return [chosen[cell] for cell in cells]


def _listed_labels(cell: Cell) -> Sequence[str]:
    if isinstance(cell, str):
        cell = () if cell.strip() == "[]" else as_list_if_written_so(cell.strip())
    return [label.strip() for label in ([cell] if isinstance(cell, str) else cell)]


def _joined_labels(label: str, alone: Collection[str]) -> Sequence[str]:
    """`food|price` is several labels if its parts also stand alone, while `Arts, Crafts` is one name."""
    parts = [part.strip() for part in re.split(r"[|;,]", label) if part.strip()]
    is_decimal = re.fullmatch(r"-?\d+,[05]0*", label)
    return parts if not is_decimal and all(label_key(part) in alone for part in parts) else [label]


def _one_hot_labels(table: Table, columns: Sequence[int]) -> list[str]:
    classes = _without_shared_prefix([table.names[column] for column in columns])
    labels = []
    for row, cells in enumerate(zip(*(table.columns[column] for column in columns), strict=True)):
        flags = [cell_text(cell) for cell in cells]
        if odd := [flag for flag in flags if not is_flag(flag)]:
            raise LabelProblem(
                f"{table.where(row)}: {odd[0][:40]!r} stands in a one-hot column. "
                "Write 0 or 1, or choose the label column."
            )
        found = [name for name, flag in zip(classes, flags, strict=True) if is_set(flag)]
        if len(found) > 1:
            raise several_labels(table.where(row), found, "keep one, or choose one column as the label column")
        labels.append("".join(found))
    return labels


def _without_shared_prefix(names: Sequence[str]) -> list[str]:
    """`label_good` and `label_bad` give `good` and `bad`."""
    ends = [mark.end() for mark in re.finditer(r"[._:=]", names[0])]
    shared = max((end for end in ends if all(name.startswith(names[0][:end]) for name in names)), default=0)
    return [name[shared:] or name for name in names]


def class_names(counts: Counter[str], missing_label: str, report: Report) -> dict[str, str]:
    """Each spelling of a label → its class, or → "" if it stands for no label.

    Spellings that differ only in case or spacing take the commonest, and beside `1`, `0.0` becomes `0`.
    """
    missing = _missing_labels(counts, missing_label)
    labels = [label for label in counts if label not in missing]
    labels.sort(key=lambda label: (-counts[label], label != label.lower(), label))
    has_integers = any(re.fullmatch(r"-?\d+", label) for label in labels)
    classes: dict[str, str] = {}
    for label in labels:
        key = label_key(label)
        classes.setdefault(key, key if has_integers and is_number(key) else " ".join(label.split()))
    spelling = {label: classes[label_key(label)] for label in labels}
    for label, name in spelling.items():
        if label != name:
            report.note(f"label {label!r} read as {name!r}", counts[label])
    if not missing_label and set(classes) == {"-1", "0", "1"}:
        rows = sum(counts[label] for label in labels if label_key(label) == "-1")
        report.note("label -1 read as a class; if it means no label, give it as the missing label", rows)
    return spelling | dict.fromkeys(missing, "")


def _missing_labels(labels: Collection[str], missing_label: str) -> set[str]:
    """Spreadsheet errors, and the mark that was asked for. Otherwise NaN among numbers, and −1 off a scale."""
    marks = {"", *_SPREADSHEET_ERRORS}
    keys = {label_key(label) for label in labels} - marks
    if missing_label:
        marks.add(label_key(missing_label))
    else:
        numbers = keys - _MISSING_NUMBERS
        if len(numbers) > 1 and all(map(is_number, numbers)):
            marks |= _MISSING_NUMBERS
        if not _is_signed_scale(keys - marks):
            marks.add("-1")
    return {label for label in labels if label_key(label) in marks}


def _is_signed_scale(keys: set[str]) -> bool:
    """−1 is a class where it mirrors 1, as in −1, 0, 1, or where other labels are negative too."""
    others = keys - {"-1"}
    return bool(others) and (others <= {"0", "1", "+1"} or any(key[0] == "-" and is_number(key) for key in others))
