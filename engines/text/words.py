"""What counts as a word, in any script."""

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

_TAG = re.compile(r"""</?[A-Za-z][A-Za-z0-9]*(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))*\s*/?>""")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTERS = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}_\u200c]--{_UNSPACED}]*"
_PIECE = regex.compile(
    rf"(?P<word>{_LETTERS}(?:['’]{_LETTERS})*|[\p{{Sc}}\p{{Emoji_Presentation}}❤])"
    rf"|(?P<unspaced>(?:[{_UNSPACED}&&[\p{{L}}\p{{N}}]]\p{{M}}*)+)"
    r"""|(?P<stop>[。！？।؟]|[.!?]["'’”)]*(?!\S))""",
    regex.VERSION1,
)
_CHARACTER = regex.compile(r"\P{M}\p{M}*")
_IDEOGRAPH = regex.compile(r"\p{Han}")
_QUOTES = "\"'‘“” "

SENTENCE_END = ""

# English words that carry grammar and little meaning. Only the word autoencoder leaves them out.
STOP_WORDS = frozenset(
    """
    a about above after again against all almost also although always am an and another any are aren't as at
    be because been before being below between both but by can can't cannot could couldn't did didn't do does
    doesn't doing don't down during each either else even ever every few for from had hadn't has hasn't have
    haven't having he he's her here hers herself him himself his how however i i'd i'll i'm i've if in into is
    isn't it it's its itself just many may me might more most much must my myself neither no nor not now of
    off on once one only or other others our ours ourselves out over own rather s same she she's should since
    so some still such than that that's the their theirs them themselves then there there's these they they're
    this those though through to too under until up upon us very was wasn't we we're were weren't what when
    where whether which while who whom whose why will with within without won't would wouldn't yet you you'll
    you're you've your yours yourself
    """.split()  # noqa: SIM905
)


class Span(NamedTuple):
    word: str
    start: int
    end: int


def strip_markup(text: str) -> str:
    """The text without HTML tags and entities: "a<br>b &amp; c" becomes "a b & c"."""
    return html.unescape(_TAG.sub(" ", text)) if "<" in text or "&" in text else text


def normalise(word: str) -> str:
    """The one spelling under which a word is counted: "Don’t" becomes "don't"."""
    return unicodedata.normalize("NFKC", word).lower().replace("’", "'")


def typed_terms(text: str) -> list[str]:
    """A list as people type it: ' "Not good"; PLOT., ' gives "not good" and "plot"."""
    parts = (" ".join(part.split()) for part in re.split("[,;、]", normalise(text)))
    bare = (part.lstrip(_QUOTES).rstrip(_QUOTES + ".!?:") for part in parts)
    return list(filter(None, bare))


def word_spans(text: str) -> Iterator[Span]:
    """The words of text without markup, and where they stand: "Go on." gives "go", "on" and `SENTENCE_END`."""
    for piece in _PIECE.finditer(text):
        if piece.lastgroup == "word":
            yield Span(normalise(piece[0]), *piece.span())
        elif piece.lastgroup == "stop":
            yield Span(SENTENCE_END, *piece.span())
        else:
            yield from _unspaced_spans(text, *piece.span())


def words_in(text: str) -> list[str]:
    """The words of `word_spans`, without their places. ASCII needs no normalising, and is several times quicker."""
    if not text.isascii():
        return [span.word for span in word_spans(text)]
    lower = text.lower()
    if lower.isalnum():
        return [lower]
    pieces = _PIECE.findall(lower, concurrent=False)  # handing over the interpreter lock would cost more than this
    return [word or SENTENCE_END for word, _, _ in pieces]


def _unspaced_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """Scripts written without spaces give each ideograph and each pair of neighbours: 电影 gives 电, 电影, 影."""
    characters = list(_CHARACTER.finditer(text, start, end))
    for this, following in zip(characters, [*characters[1:], None], strict=True):
        if _IDEOGRAPH.match(this[0]) or len(characters) == 1:
            yield Span(normalise(this[0]), *this.span())
        if following:
            yield Span(normalise(this[0] + following[0]), this.start(), following.end())
