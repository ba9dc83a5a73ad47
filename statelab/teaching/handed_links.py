"""Links to the Exercises page, as students hand them in. A link holds the work itself, so none is ever fetched."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl

from engines.errors import InputError
from engines.fsm.exercises.exercise import Exercise, from_code
from engines.fsm.model.machine import Machine
from engines.fsm.model.sketch import parse_sketch
from statelab.teaching.exercises import shipped_exercises

EXERCISE = "exercise:"  # before the name of a shipped one, where a target is named

_WORD = re.compile(r'[^\s"<>]+')
_QUERY = re.compile(r"[?&](?:code|exercise|drawing)=")


class HandedLink(NamedTuple):
    """A link's settings, and the words before or after it on its line, such as a student's name."""

    settings: dict[str, str]
    label: str = ""

    @property
    def exercise(self) -> Exercise:
        """The one that the page would open."""
        shipped, name = shipped_exercises(), self.settings.get("exercise", "")
        if name not in shipped and self.settings.get("code"):
            return from_code(self.settings["code"])
        return shipped_exercise(name or next(iter(shipped)))

    @property
    def drawing(self) -> Machine:
        if not self.settings.get("drawing"):
            raise InputError("The link holds no drawing. Ask for the link that Share gives once the machine is drawn.")
        return parse_sketch(self.settings["drawing"]).machine


def shipped_exercise(name: str) -> Exercise:
    if name not in shipped_exercises():
        raise InputError(f"There is no exercise {name[:40]!r}. Choose from: {', '.join(shipped_exercises())}.")
    return shipped_exercises()[name]


def links_in(text: str) -> list[HandedLink]:
    """Those in plain text, a table or HTML. A web page repeats its link, and there each counts once."""
    is_markup = text.lstrip().startswith("<")
    links: dict[object, HandedLink] = {}
    for number, line in enumerate(text.replace("&amp;", "&").splitlines()):
        words = [word for word in _WORD.findall(line) if "?" in word and _QUERY.search(word)]
        for word in words:
            link = word[max(word.find("http"), 0) :]
            settings = dict(parse_qsl(link.partition("?")[2].partition("#")[0]))
            label = "" if is_markup or len(words) > 1 else _label(line.replace(link, " "))
            links.setdefault(tuple(settings.items()) if is_markup else (number, link), HandedLink(settings, label))
    return list(links.values())


def exercise_linked(link: str) -> Exercise:
    if not (links := links_in(link)):
        raise InputError("That link holds no exercise. Give the whole link that the class was given.")
    return links[0].exercise


def _label(rest: str) -> str:
    return " ".join(re.sub(r'[",;:<>]', " ", rest).split())
