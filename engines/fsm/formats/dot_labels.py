"""The labels of edges and states in DOT, in the ways that people write them."""

import html
import re
from collections.abc import Collection

from engines.fsm.model.acceptors import EPSILON
from engines.fsm.model.symbols import UNKNOWN

_READS_NOTHING = ("ε", "ϵ", "λ", "eps", "epsilon", "lambda", "&epsilon;", "&lambda;")
_ENTITY = r"&(?:#\d+|#x[0-9a-fA-F]+|\w+);"
# What DOT, or AALpy's line-by-line loader, would take for syntax or trim away.
_SYNTAX = rf'["\\\x00-\x1f\x7f]|(?={_ENTITY})&|^[\s{{]|\s$|_(?=_start0)'
_BRACKETS = r"\([^()]*\)|\[[^\[\]]*\]"
_COMMA = rf"(?P<skip>{_ENTITY}|{_BRACKETS})|,"
_SPACED_COMMA = rf"(?P<skip>{_ENTITY}|{_BRACKETS})|[,;]\s"


class HtmlLabel(str):
    """A label that the file has between < and >, and not between quotes."""


def escaped(name: str, also: str = "") -> str:
    """A name with HTML entities for whatever would be syntax. `also` is a pattern for more such characters."""
    named = {'"': "&quot;", "&": "&amp;"}
    # AALpy calls `int` on all that `isdigit`, which makes 1 of 01 and of ١, and fails on ².
    is_odd_number = name.isdigit() and not re.fullmatch("0|[1-9][0-9]*", name)
    pattern = "|".join(filter(None, (_SYNTAX, also, "^." if is_odd_number else "")))
    return re.sub(pattern, lambda match: named.get(match[0], f"&#{ord(match[0])};"), name)


def edge_label(symbol: str, output: str | None) -> str:
    """The label that reads back as exactly this input and output."""
    commas_are_bracketed = len(_split(symbol, _COMMA)) == 1 and "&" not in symbol  # as in ACK(V,V,0)
    given = escaped(symbol, r"[/;]|^\?$" if commas_are_bracketed else r"[/;,]|^\?$")
    expected = UNKNOWN if output is None else escaped(output, r"(?<= )/|[,;](?=[^/]*/)|,$|^\?$")
    return f"{given}/{expected}"


def input_label(symbol: str) -> str:
    """The label of an edge that has no output."""
    return escaped(symbol, "^." if symbol in _READS_NOTHING else "[/,|]")


def state_label(name: str, output: str | None) -> str:
    """`name|output`, for a Moore machine."""
    record_syntax = r"[|{}<>]|^\?$"
    return f"{escaped(name, record_syntax)}|{UNKNOWN if output is None else escaped(output, record_syntax)}"


def read_output(written: str | None) -> str | None:
    """None for a bare `?`."""
    return None if written is None or written == UNKNOWN else unescaped(written)


def lines_in(label: str) -> list[str]:
    """The lines of a label, or the rows of its table."""
    return _html_texts(label) if isinstance(label, HtmlLabel) else re.split(r"\\[nlr]|\n", label)


def on_one_line(label: str) -> str:
    return " ".join(lines_in(label))


def name_and_output(label: str) -> tuple[str, str | None]:
    """The halves of `name|output`, `{name|output}`, `name/output` or two lines. The output is None if there is none."""
    text = "|".join(lines_in(label)).strip().strip("{}")
    name, mark, output = text.partition("|" if "|" in text else "/")
    return name.strip(), output.strip() if mark else None


def listed_inputs(label: str) -> list[str]:
    """The inputs of an edge that has no output. Commas, bars or line breaks part several."""
    symbols = []
    for line in filter(None, map(str.strip, lines_in(label))):
        parts = [part.strip() for part in _split(line, _COMMA + r"|\|")]
        symbols += [part for part in parts if part] or [line]
    return [EPSILON if symbol in _READS_NOTHING else unescaped(symbol) for symbol in symbols]


def unescaped(label: str) -> str:
    """Undo `escaped`."""

    def character(entity: re.Match[str]) -> str:
        control = re.fullmatch(r"&#(\d{1,2}|127|133);", entity[0])  # HTML itself drops or replaces these
        return chr(int(control[1])) if control else html.unescape(entity[0])

    return re.sub(_ENTITY, character, label.strip())


def transitions_in(label: str) -> list[str]:
    """Each `input/output` of one edge. A line break, a comma or a table row parts two."""
    lines = _html_lines(label) if isinstance(label, HtmlLabel) else _plain_lines(label)
    return [part for line in lines for part in _listed_transitions(line.strip().rstrip(","))]


def _html_texts(label: str) -> list[str]:
    parts = re.split(r"(?i)<br[^>]*>|</tr\s*>", label)
    texts = [re.sub(r"<[^>]*>", "", part) for part in parts]
    return [" ".join(text.split()) for text in texts if text.strip()]


def _html_lines(label: str) -> list[str]:
    """Table rows, lines, or `inputs<br/>output` with bars between the inputs."""
    lines = _html_texts(label)
    if len(lines) == 2 and "/" not in lines[0]:
        return [edge_label(unescaped(symbol), unescaped(lines[1])) for symbol in lines[0].split("|")]
    return lines


def _plain_lines(label: str) -> list[str]:
    """A break that leaves some line without a slash only wraps a long label."""
    parts = re.split(r"\\[nlr]|\n", label.replace("\\\\", "\0"))
    lines = [part.replace("\0", "\\") for part in parts if part.strip()]
    return lines if all("/" in line for line in lines) else [" ".join(lines)]


def _listed_transitions(line: str) -> list[str]:
    for comma in (_COMMA, _SPACED_COMMA):
        parts = _split(line, comma)
        if len(parts) > 1 and all("/" in part for part in parts):
            return parts
    return [line]


def _split(text: str, comma: str) -> list[str]:
    """Cut at commas, but not inside brackets or entities."""
    parts, start = [], 0
    for match in re.finditer(comma, text):
        if not match["skip"]:
            parts.append(text[start : match.start()])
            start = match.end()
    return [*parts, text[start:]]


def input_and_output(transition: str, all_are_spaced: bool) -> tuple[str, str] | None:
    """Cut at the slash that parts them; None if there is none, or no telling which.

    A slash between spaces does so if every label has one, or if one word comes before it.
    Otherwise the first slash does that does not start a path, as the first in `GET /cart/200 OK` does.
    """
    given, spaced_slash, expected = transition.partition(" / ")
    has_path = re.search(r"(?:^|\s)/\S", given) is not None
    if spaced_slash and (all_are_spaced or has_path or " " not in given.strip()):
        return given.strip(), expected.strip()
    slashes = [match.start() for match in re.finditer("/", transition)]
    if len(slashes) > 1 and re.match(r"(?:[^/]*\s)?/\S", transition):
        slashes = slashes[1:] if len(slashes) == 2 else []
    if not slashes:
        return None
    return transition[: slashes[0]].strip(), transition[slashes[0] + 1 :].strip()


def inputs_in(written: str, known: Collection[str]) -> list[str]:
    """`a, b` is two inputs that share an output. So is `a,b`, if one of them is `known` to stand alone elsewhere."""
    parts = [part.strip() for part in _split(written, _COMMA)]
    is_list = len(_split(written, _SPACED_COMMA)) > 1 or any(part in known for part in parts)
    return parts if is_list and all(parts) else [written]
