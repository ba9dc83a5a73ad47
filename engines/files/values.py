"""Numbers, times and gaps, as people write them in tables."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from engines.runtime.arrow import pa, pc

SPREADSHEET_ERRORS = ("#n/a", "#nv", "#na", "#ref!", "#value!", "#name?", "#div/0!", "#num!", "#null!")
NO_NUMBER = ("nan", "na", "n/a", "n.a.", "<na>", "null", "none", "?")
GAPS = ("", "-", "--", "–", "—", ".", "missing", "unknown", *NO_NUMBER, *SPREADSHEET_ERRORS)  # among numbers

# Python and Arrow read these patterns alike.
_SPACES = " \xa0\u202f\u2009"
_WITH_POINT, _WITH_COMMA = (
    rf"^[-+]?(?:(?:[1-9][0-9]{{0,2}}(?:[{group}'’{_SPACES}][0-9]{{3}})+|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    r"(?:[eE][-+]?[0-9]+)?$"
    for group, decimal in (",.", ".,")
)
# A unit goes, a dash is a minus, and so are an accountant's brackets.
_UNDRESSING = {rf"[{_SPACES}]*[$€£¥₹%][{_SPACES}]*": "", "[−–]": "-", r"^\((.*)\)$": r"-\1"}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE_OR_CLOCK = re.compile(
    rf"(?i)(?<![\d.])(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?|\d\d?:\d\d|\d{{8}}T\d{{4,6}}"
    rf"|\d\d?[-. /]*{_MONTH}[-., /]*\d{{2,4}}|{_MONTH}\.? \d\d?,? \d{{4}})(?!\d)"
)
_WORD_OF_A_TIME = re.compile(rf"(?i){_MONTH}|(mon|tue|wed|thu|fri|sat|sun)[a-z]*|[tz]|[ap]m|utc|[a-z]{{2,3}}t")
_IS_DRESSED = re.compile("|".join(_UNDRESSING))


def _bare(text: str) -> str:
    for pattern, replacement in _UNDRESSING.items() if _IS_DRESSED.search(text) else ():
        text = re.sub(pattern, replacement, text)
    return text


def is_number(text: str) -> bool:
    """Whether `to_numbers` reads the text."""
    bare = _bare(text[:100])
    return bool(re.match(_WITH_POINT, bare) or re.match(_WITH_COMMA, bare))


def is_time(text: str) -> bool:
    """Whether the text is a date, a time of day or both, and nothing else."""
    if len(text) > 60 or not _DATE_OR_CLOCK.search(text):
        return False
    return all(map(_WORD_OF_A_TIME.fullmatch, re.findall(r"[^\W\d]+", text)))


def uses_decimal_comma(texts: Iterable[str], separator: str) -> bool:
    """By the cells that read only one way. If there are none, commas in a file parted by semicolons are decimal."""
    marked = [_bare(text) for text in texts if len(text) < 40 and ("," in text or "." in text)]
    with_comma = [text for text in marked if re.match(_WITH_COMMA, text)]
    with_point = [text for text in marked if re.match(_WITH_POINT, text)]
    if len(with_comma) != len(with_point):
        return len(with_comma) > len(with_point)
    return separator == ";" and any("," in text for text in with_comma)


def to_numbers(texts: pa.Array, decimal_comma: bool = False) -> np.ndarray:
    """`1,234.5`, `1.234,5 €`, `12%` and `(1.3)` as numbers, and anything else as NaN.

    `decimal_comma` only decides the texts that read both ways, such as `1,250`.
    """
    with suppress(pa.ArrowInvalid):  # most columns hold nothing but plain numbers
        if not decimal_comma:
            return _finite(texts)
        if not pc.any(pc.match_substring(texts, ".")).as_py():
            return _finite(pc.replace_substring(texts, ",", "."))
    encoded = pc.dictionary_encode(texts)
    bare = pc.utf8_trim_whitespace(encoded.dictionary)
    for pattern, replacement in _UNDRESSING.items():
        bare = pc.replace_substring_regex(bare, pattern, replacement)
    has_point, has_comma = (pc.match_substring_regex(bare, pattern) for pattern in (_WITH_POINT, _WITH_COMMA))
    by_comma = has_comma if decimal_comma else pc.and_not(has_comma, has_point)
    swapped = pc.replace_substring(pc.replace_substring(bare, ".", ""), ",", ".")
    pointed = pc.if_else(by_comma, swapped, pc.if_else(has_point, bare, None))
    return _finite(pc.replace_substring_regex(pointed, f"[,'’{_SPACES}]", "").take(encoded.indices))


def _finite(texts: pa.Array) -> np.ndarray:
    numbers = pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(numbers), numbers, np.nan)
