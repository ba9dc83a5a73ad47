"""The reading options that corpora and traces share."""

from dataclasses import dataclass

from engines.files.cells import plain_name
from engines.settings import Config, setting

NO_COLUMN = "(none)"
QUOTES = {"double": '"', "single": "'", "none": ""}

# What a user may choose in place of detection, by Python's names.
_ENCODINGS = (
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("gb18030", "cp932", "euc_jp", "cp949", "cp950"),
    *("latin_1", "iso8859_2", "koi8_r", "mac_roman", "cp850", "cp866"),
)
_SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "pipe": "|", "space": " "}


@dataclass(frozen=True, kw_only=True)
class FileOptions(Config):
    """How a file's bytes become rows. Each default finds out from the file."""

    encoding: str = setting("auto", "Encoding", "How the file's bytes stand for text.", choices=("auto", *_ENCODINGS))
    separator: str = setting(
        "", "Separator", "What parts a table's columns: one character, or 'tab' or 'space'. Empty finds out."
    )
    quote: str = setting(
        "auto", "Quotes", "What surrounds a table's cells that hold a separator.", choices=("auto", *QUOTES)
    )
    header: str = setting(
        "auto", "Header row", "Whether a table's first row names its columns.", choices=("auto", "yes", "no")
    )
    sheet: str = setting("", "Excel sheet", "Which sheet to read. Empty takes the longest.")

    @property
    def separator_character(self) -> str:
        """The chosen separator itself, also where it was given by name. Empty if none was chosen."""
        return "" if self.separator == "auto" else _SEPARATOR_NAMES.get(self.separator.lower(), self.separator)

    @property
    def column_names(self) -> frozenset[str]:
        """The columns that the options ask for by name. A row that holds one of them is the header."""
        wanted = [str(value) for name, value in self.values().items() if name.endswith("_column")]
        names = {plain_name(name) for value in wanted for name in (value, *value.split(","))}
        return frozenset(name for name in names if name and name != NO_COLUMN and not name.isdecimal())
