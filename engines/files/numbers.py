"""Numbers as people write them in tables: 1,234.5 or 1.234,5, with a currency or a per cent sign, and with gaps."""

import math
import re
from collections.abc import Iterable, Sequence

_GAPS = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "<na>", "null", "none", "missing", "unknown"}
_DECORATION = re.compile(r"[\s'’$€£¥₹%]")
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_WITH_POINT = re.compile(rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:,\d{{3}})+|\d+)(?:\.\d*)?|\.\d+){_EXPONENT}")
_WITH_COMMA = re.compile(rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:\.\d{{3}})+|\d+)(?:,\d*)?|,\d+){_EXPONENT}")
_LEAST_READABLE = 0.9  # of a column's filled cells, for it to be a column of numbers


def is_gap(text: str) -> bool:
    """Whether a cell among numbers says that there is none. A spreadsheet's errors, such as #N/A, do."""
    return text.casefold() in _GAPS or (text.startswith("#") and not text[1:2].isdecimal())


def _bare(text: str) -> str:
    return _DECORATION.sub("", text).replace("−", "-")


def to_number(text: str, decimal_comma: bool = False) -> float:
    """NaN for anything else. `decimal_comma` only decides texts that read both ways, such as "1,250"."""
    bare = _bare(text)
    if _WITH_COMMA.fullmatch(bare) and (decimal_comma or not _WITH_POINT.fullmatch(bare)):
        number = float(bare.replace(".", "").replace(",", "."))
    else:
        number = float(bare.replace(",", "")) if _WITH_POINT.fullmatch(bare) else math.nan
    return number if math.isfinite(number) else math.nan


def uses_decimal_comma(texts: Iterable[str], separator: str) -> bool:
    """By the cells that read only one way. If there are none, commas in a file parted by semicolons are decimal."""
    marked = [bare for bare in map(_bare, texts) if "," in bare or "." in bare]
    for_comma = sum(bool(_WITH_COMMA.fullmatch(bare)) - bool(_WITH_POINT.fullmatch(bare)) for bare in marked)
    return for_comma > 0 if for_comma else separator == ";" and any("," in bare for bare in marked)


def holds_numbers(texts: Sequence[str]) -> bool:
    """Whether a column is of numbers, gaps and the odd remark aside."""
    filled = [text for text in texts if not is_gap(text)]
    readable = sum(not math.isnan(to_number(text)) for text in filled)
    return bool(filled) and readable >= _LEAST_READABLE * len(filled)
