"""Labels as people store them, turned into one class name for each document. An empty name is no label."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from engines.errors import InputError
from engines.files.cells import CellValue, as_list_if_written_so, most
from engines.files.column import Column
from engines.files.report import Report
from engines.files.table import Table
from engines.files.values import NO_NUMBER, SPREADSHEET_ERRORS
from engines.text.corpus import label_key
from engines.wording import quoted

_SET = re.compile(r"(?i)1([.,]0+)?|true|yes|x")
_UNSET = re.compile(rf"(?i)0([.,]0+)?|false|no||{'|'.join(map(re.escape, NO_NUMBER + SPREADSHEET_ERRORS))}")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d*)?")


def several_labels(where: str, labels: Sequence[str]) -> InputError:
    """The error for a document with more than one label."""
    found = f"a document has {len(labels)} labels ({quoted(label[:40] for label in labels[:5])})"
    return InputError(f"{where}: {found}. A classifier learns one label for each document: keep one.")


def one_hot_columns(columns: Sequence[Column]) -> list[Column]:
    """Those that say yes or no, if no row has two yeses and most have one."""
    flags = [each for each in columns if most(_SET.fullmatch(text) or _UNSET.fullmatch(text) for text in each.filled)]
    counts = [len(list(filter(_SET.fullmatch, row))) for row in zip(*(each.sample for each in flags), strict=True)]
    return flags if len(flags) > 1 and max(counts) == 1 and most(counts) else []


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
    return ["".join(parsed[cell]) for cell in cells]


def _listed_labels(cell: CellValue) -> Sequence[str]:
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
    """The columns `label_good` and `label_bad` give the classes `good` and `bad`."""
    prefixes = [columns[0].name[: mark.end()] for mark in re.finditer(r"[._:=]", columns[0].name)]
    shared = max((start for start in prefixes if all(each.name.startswith(start) for each in columns)), default="")
    classes, labels = [column.name.removeprefix(shared) or column.name for column in columns], []
    for row, flags in enumerate(zip(*(column.texts() for column in columns), strict=True)):
        if odd := [flag for flag in flags if not (_SET.fullmatch(flag) or _UNSET.fullmatch(flag))]:
            raise InputError(f"{table.where(row)}: {odd[0][:40]!r} stands in a one-hot column. Write 0 or 1.")
        found = [name for name, flag in zip(classes, flags, strict=True) if _SET.fullmatch(flag)]
        if len(found) > 1:
            raise several_labels(table.where(row), found)
        labels.append("".join(found))
    return labels


def class_names(counts: Counter[str], missing_label: str, report: Report, known: Collection = ()) -> dict[str, str]:
    """Each spelling of a label → a `known` class, or else its commonest spelling; or → "" if it stands for none."""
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
    numbers = keys.difference(NO_NUMBER)
    if not missing_label and len(numbers) > 1 and all(map(_NUMBER.fullmatch, numbers)):
        marks.update(NO_NUMBER)
    # −1 is a class where it mirrors 1, as in −1, 0, 1, or where other labels are negative too.
    others = keys - marks - {"-1"}
    is_scale = others and (others <= {"0", "1", "+1"} or any(re.fullmatch(r"-\d+", key) for key in others))
    marks.add(label_key(missing_label) if missing_label or is_scale else "-1")
    return {label for label in labels if label_key(label) in marks}
