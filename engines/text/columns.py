"""Which column of a table is the text, and which the label."""

from engines.errors import InputError
from engines.files.table import Table, looks_categorical

TEXT_NAMES = frozenset(
    {
        "text",
        "texts",
        "review",
        "reviews",
        "review text",
        "sentence",
        "message",
        "document",
        "content",
        "body",
    }
    | {"comment", "comments", "comment text", "tweet", "sms", "description", "headline", "abstract", "phrase"}
)
# In order of trust: a table with both a label and a rating is labelled by the label.
LABEL_NAMES = (
    frozenset({"label", "labels"}),
    frozenset({"class", "category", "sentiment", "target", "polarity", "topic", "intent", "emotion", "y"}),
)
FAMILIAR = TEXT_NAMES.union(*LABEL_NAMES)
NO_LABEL = "(none)"


def text_column(table: Table, wanted: str, label: str, file: str) -> int:
    """The one asked for; else the wordiest of those with a familiar name; else the wordiest."""
    if wanted:
        return table.find(wanted, file)
    labels = [table.find(label, file)] if label not in ("", NO_LABEL) else table.named(FAMILIAR - TEXT_NAMES)
    others = [column for column in range(len(table.names)) if column not in labels] or labels
    named = [column for column in table.named(TEXT_NAMES) if column in others]
    return max(named or others, key=lambda column: sum(map(len, set(table.sample(column)))))


def label_column(table: Table, wanted: str, text: int, file: str) -> int | None:
    """The one asked for; else the one with a familiar name; else the only one that looks like labels."""
    if wanted:
        column = None if wanted == NO_LABEL else table.find(wanted, file)
        if column == text:
            raise InputError(f"{file}: {wanted!r} cannot be both the text and the label. Choose another column.")
        return column
    others = [column for column in range(len(table.names)) if column != text]
    repeating = [column for column in others if looks_categorical(table.sample(column))]
    varying = [column for column in repeating if len(set(table.sample(column))) > 1]
    short = [column for column in others if len(table.rows) < 8 and not table.has_header]
    for candidates in (*map(table.named, LABEL_NAMES), varying, repeating, short):
        candidates = [column for column in candidates if column != text and any(table.sample(column))]
        if len(candidates) > 1:
            names = ", ".join(repr(table.names[column]) for column in candidates[:10])
            raise AmbiguousLabel(f"{file}: any of {names} could be the label. Choose the label column.")
        if candidates:
            return candidates[0]
    return None


class AmbiguousLabel(InputError):
    """Matters only to those who need labels."""
