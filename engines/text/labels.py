"""Labels as people store them, turned into one class name for each document. An empty name is no label."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from engines.errors import InputError
from engines.files.cells import Cell, as_list_if_written_so
from engines.files.column import Column
from engines.files.report import Report
from engines.files.table import Table
from engines.files.values import SPREADSHEET_ERRORS
from engines.text.corpus import label_key

_SET = {"1", "true", "yes", "x"}
_UNSET = {"0", "false", "no", ""}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d*)?")
_MISSING_NUMBERS = {"nan", "na", "n/a", "<na>", "null", "none", "?"}
_ONE_LABEL_EACH = "A classifier learns one label for each document"


def _flag(text: str) -> str:
    return re.sub(r"^([01])[.,]0+$", r"\1", text.lower())


def is_flag(text: str) -> bool:
    """Whether a cell could be one of a one-hot column."""
    return _flag(text) in _SET | _UNSET | set(SPREADSHEET_ERRORS) | _MISSING_NUMBERS


def is_set(text: str) -> bool:
    """Whether a one-hot cell says yes."""
    return _flag(text) in _SET


def several_labels(where: str, labels: Sequence[str], remedy: str = "keep one") -> InputError:
    """The error for a document with more than one label."""
    shown = ", ".join(repr(label[:40]) for label in labels[:5])
    return InputError(f"{where}: a document has {len(labels)} labels ({shown}). {_ONE_LABEL_EACH}: {remedy}.")


def labels_in(table: Table, columns: Sequence[Column]) -> list[str]:
    """Each row's label, from one column of labels or from several one-hot columns."""
    if len(columns) > 1:
        return _one_hot_labels(table, columns)
    cells = columns[0].values()
    parsed = {cell: _listed_labels(cell) for cell in dict.fromkeys(cells)}
    written = {label_key(labels[0]) for labels in parsed.values() if len(labels) == 1}
    parts = Counter(part for label in written for part in set(_parts(label)))
    for cell, labels in parsed.items():
        if len(labels) == 1:
            labels = _joined_labels(labels[0], parts)
        if len(labels) > 1:
            raise several_labels(table.where(cells.index(cell)), labels)
    chosen = {cell: "".join(labels) for cell, labels in parsed.items()}
    return [chosen[cell] for cell in cells]


def _listed_labels(cell: Cell) -> Sequence[str]:
    if isinstance(cell, str):
        cell = () if cell.strip() == "[]" else as_list_if_written_so(cell.strip())
    return [label.strip() for label in ([cell] if isinstance(cell, str) else cell)]


def _parts(label: str) -> list[str]:
    return [part.strip() for part in re.split(r"[|;,]", label) if part.strip()]


def _joined_labels(label: str, labels_with: Counter[str]) -> Sequence[str]:
    """`food|price` is several labels. `Arts, Crafts` is one, unless each of its parts is in another label too."""
    parts = _parts(label)
    is_decimal = re.fullmatch(r"-?\d+,\d+", label)
    are_shared = not is_decimal and all(labels_with[label_key(part)] > 1 for part in parts)
    return parts if len(parts) > 1 and ("|" in label or are_shared) else [label]


def _one_hot_labels(table: Table, columns: Sequence[Column]) -> list[str]:
    classes = _without_shared_prefix([column.name for column in columns])
    labels = []
    for row, flags in enumerate(zip(*(column.texts() for column in columns), strict=True)):
        if odd := [flag for flag in flags if not is_flag(flag)]:
            raise InputError(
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


def class_names(
    counts: Counter[str], missing_label: str, report: Report, known: Collection[str] = ()
) -> dict[str, str]:
    """Each spelling of a label → its class, or → "" if it stands for no label.

    Spellings that differ only in case, spacing or a full stop take a `known` class's, or else the commonest.
    Beside `1`, `0.0` becomes `0`.
    """
    missing = _missing_labels(counts, missing_label)
    labels = [label for label in counts if label not in missing]
    labels.sort(key=lambda label: (-counts[label], label != label.lower(), label))
    has_integers = any(re.fullmatch(r"-?\d+", label) for label in labels)
    classes = {label_key(name): name for name in known}
    for label in labels:
        key = label_key(label)
        classes.setdefault(key, key if has_integers and _NUMBER.fullmatch(key) else " ".join(label.split()))
    spelling = {label: label if label in known else classes[label_key(label)] for label in labels}
    for label, name in spelling.items():
        if label != name:
            report.note(f"label {label!r} read as {name!r}", counts[label])
    if not missing_label and set(classes) == {"-1", "0", "1"}:
        rows = sum(counts[label] for label in labels if label_key(label) == "-1")
        report.note("label -1 read as a class; if it means no label, give it as the missing label", rows)
    return spelling | dict.fromkeys(missing, "")


def _missing_labels(labels: Collection[str], missing_label: str) -> set[str]:
    """Spreadsheet errors, and the mark that was asked for. Otherwise NaN among numbers, and −1 off a scale."""
    marks = {"", *SPREADSHEET_ERRORS}
    keys = {label_key(label) for label in labels} - marks
    if missing_label:
        marks.add(label_key(missing_label))
    else:
        numbers = keys - _MISSING_NUMBERS
        if len(numbers) > 1 and all(map(_NUMBER.fullmatch, numbers)):
            marks |= _MISSING_NUMBERS
        if not _is_signed_scale(keys - marks):
            marks.add("-1")
    return {label for label in labels if label_key(label) in marks}


def _is_signed_scale(keys: set[str]) -> bool:
    """−1 is a class where it mirrors 1, as in −1, 0, 1, or where other labels are negative too."""
    others = keys - {"-1"}
    return bool(others) and (
        others <= {"0", "1", "+1"} or any(key[0] == "-" and _NUMBER.fullmatch(key) for key in others)
    )
