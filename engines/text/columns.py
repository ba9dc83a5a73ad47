"""Which columns of a table are the text, and which the label."""

from collections.abc import Sequence
from typing import NamedTuple

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import looks_categorical, looks_numeric, most, plain_name
from engines.files.options import NO_COLUMN
from engines.files.table import Table
from engines.text.labels import LabelProblem, is_flag, is_set


class Columns(NamedTuple):
    """Several text columns are joined, and several label columns are one-hot."""

    text: list[int]
    label: list[int]
    label_problem: str = ""  # why there is no label column although there might be


def choose_columns(table: Table, wanted_text: str, wanted_label: str) -> Columns:
    """The columns that were asked for, and otherwise those that the names and contents suggest."""
    asked_label = table.find(wanted_label) if wanted_label not in ("", NO_COLUMN) else []
    text = table.find(wanted_text) if wanted_text else [_body_column(table, asked_label)]
    if set(text) & set(asked_label):
        raise InputError(f"{table.file}: {wanted_label!r} cannot be both the text and the label. Choose another.")
    titles = [] if wanted_text else [column for column in table.named(names.TITLE) if column not in text]
    title = [column for column in titles if column not in asked_label][:1]

    # Labels are looked for even where they are not wanted, so that training and predicting see the same text.
    others = [column for column in range(len(table.names)) if column not in text + title]
    try:
        label, problem = asked_label or _label_columns(table, others) or _label_columns(table, title), ""
    except LabelProblem as ambiguity:
        label, problem = [], str(ambiguity)
    text = [column for column in title if column not in label] + text
    return Columns(text, []) if wanted_label == NO_COLUMN else Columns(text, label, problem)


def _body_column(table: Table, label: Sequence[int]) -> int:
    """The wordiest column of those with a familiar name, or else of all that are not labels."""
    labels = label or table.named(names.LABEL + names.CLASS)
    others = [column for column in range(len(table.names)) if column not in labels] or list(labels)
    named = [column for column in sorted(table.named(names.TEXT)) if column in others]
    body = max(named or others, key=lambda column: sum(map(len, set(table.sample(column)))))
    if not named and looks_numeric(table.sample(body)):
        raise InputError(
            f"{table.file} seems to have no column of text. Choose the text column from: {table.listed()}."
        )
    return body


def _label_columns(table: Table, columns: Sequence[int]) -> list[int]:
    """By the strongest sign that any column shows: a familiar name, being one-hot, or values that repeat."""
    samples = {column: table.sample(column) for column in columns}
    filled = [column for column in columns if any(samples[column])]
    for familiar in (names.LABEL, names.CLASS):
        if named := [column for column in filled if plain_name(table.names[column]) in familiar]:
            return [_only_one(table, named)]

    flags = [column for column in filled if most(is_flag(value) for value in samples[column] if value)]
    if len(flags) > 1 and table.has_header and _are_one_hot([samples[column] for column in flags]):
        return flags

    repeating = [column for column in filled if looks_categorical(samples[column])]
    varying = [column for column in repeating if len(set(samples[column])) > 1]
    nested = [column for column in filled if _is_nested_label(table.names[column])]
    nested_varying = [column for column in nested if column in varying]
    too_few_to_repeat = filled if len(table) < 8 and not table.has_header else []
    if len(flags) > 1 and set(varying) <= set(flags) and table.has_header:
        return flags  # reading them names the row that has several labels
    for candidates in (nested_varying, nested, varying, repeating, too_few_to_repeat):
        if candidates:
            return [_only_one(table, candidates)]
    return []


def _is_nested_label(name: str) -> bool:
    """As in `meta.label` or `label.name`."""
    return "." in name and any(plain_name(part) in names.LABEL + names.CLASS for part in name.split("."))


def _are_one_hot(flags: Sequence[Sequence[str]]) -> bool:
    counts = [sum(map(is_set, row)) for row in zip(*flags, strict=True)]
    return max(counts) == 1 and most(counts)


def _only_one(table: Table, candidates: Sequence[int]) -> int:
    """Columns that group the rows alike, such as a class's number and its name, count as one: the name."""
    samples = [table.sample(column) for column in candidates]
    combinations = len(set(zip(*samples, strict=True)))
    in_words = [column for column, values in zip(candidates, samples, strict=True) if not looks_numeric(values)]
    if len(candidates) == 1:
        return candidates[0]
    if len(in_words) == 1 and all(len(set(values)) == combinations for values in samples):
        return in_words[0]
    raise LabelProblem(f"{table.file}: any of {table.listed(candidates)} could be the label. Choose the label column.")
