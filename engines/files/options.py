"""The reading options that every kind of data shares."""

from dataclasses import dataclass

from engines.files.cells import plain_name
from engines.settings import Config, setting

NO_COLUMN = "(none)"
NO_SEPARATOR = "\x1f"  # stands in no text that people write
SEPARATORS = ",;\t|"  # those that are found without being chosen
QUOTES = {"double": '"', "single": "'", "none": ""}
SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space", NO_SEPARATOR: "none"}

# What a user may choose in place of detection, by Python's names.
_ENCODINGS = (
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("gb18030", "cp932", "euc_jp", "cp949", "cp950"),
    *("latin_1", "iso8859_2", "koi8_r", "mac_roman", "cp850", "cp866"),
)
_SEPARATORS = {name: mark for mark, name in SEPARATOR_NAMES.items()} | {"\\t": "\t", "pipe": "|", "auto": ""}


@dataclass(frozen=True, kw_only=True)
class FileOptions(Config):
    """How a file's bytes become a table. Each default finds out from the file."""

    encoding: str = setting("auto", "Encoding", "How the file's bytes stand for text.", choices=("auto", *_ENCODINGS))
    separator: str = setting("", "Separator", "What parts the columns: a character, 'tab', 'space' or 'none'.")
    quote: str = setting("auto", "Quotes", "What surrounds cells that hold a separator.", choices=("auto", *QUOTES))
    header: str = setting("auto", "Header row", "Whether a row names the columns.", choices=("auto", "yes", "no"))
    sheet: str = setting("", "Excel sheet", "Which sheet to read. Empty takes the longest that is visible.")

    @property
    def separator_character(self) -> str:
        """The chosen separator itself, also where it was given by name. Empty if none was chosen."""
        return _SEPARATORS.get(self.separator.lower(), self.separator)

    @property
    def column_names(self) -> frozenset[str]:
        """The columns that the options ask for by name. A row that holds one of them is the header."""
        wanted = [str(value) for name, value in self.values().items() if name.endswith(("_column", "_columns"))]
        names = {plain_name(name) for value in wanted for name in (value, *value.split(","))}
        return frozenset(name for name in names if name and name != NO_COLUMN and "=" not in name)


@dataclass(frozen=True, kw_only=True)
class LabelOptions(FileOptions):
    """What corpora and tables of measurements share."""

    label_column: str = setting("", "Label column", "Its name, or its number counting from 1.")
    missing_label: str = setting("", "Missing label", "The label that means none. Empty takes -1, except on a scale.")
    test_columns: str = setting("", "Test columns", "The test file's own, as in 'label=gold, text=2' or 'weight=kg'.")

    @property
    def renamed_for_testing(self) -> dict[str, str]:
        """`label`, `text` or a column of the training file → the test file's column."""
        pairs = (pair.partition("=") for pair in self.test_columns.split(",") if pair.strip())
        return {ours.strip(): theirs.strip() or ours.strip() for ours, _, theirs in pairs}
