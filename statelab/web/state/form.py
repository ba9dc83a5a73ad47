"""One page's settings, as one visitor left them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engines.settings import Config, Value
from statelab.data.sets import OFFERED

# What a page is about: one of these, or the key of one of the visitor's data sets.
PUBLIC = "public"  # data that a link can carry
AWAITED = "awaited"  # a file that is not uploaded yet


def is_private(about: str) -> bool:
    """Whether a page's texts may quote an upload. What the server offers, every visitor can see."""
    return about != PUBLIC and not about.startswith(OFFERED)


class Move(NamedTuple):
    """A slider's new value, still unchecked. It can come by two ways and out of order, so a slider counts its moves."""

    page: str
    name: str
    value: object
    number: int
    first: int  # the number of the move that began its drag

    @property
    def drag(self) -> tuple[str, int]:
        return self.name, self.first

    @classmethod
    def read(cls, sent: object) -> "Move | None":
        match sent:
            case {"page": str(page), "name": str(name), "value": value, "number": int(number), "first": int(first)}:
                return cls(page, name, value, number, first)
        return None


class Origin(NamedTuple):
    """Where a run was opened from, such as a search, and what it scored there."""

    data: Mapping[str, Value]  # as a link names it
    config: Config
    words: str


@dataclass
class Form:
    """Values from a link are text until a widget has checked them."""

    values: dict[str, Any] = field(default_factory=dict)
    revisions: Counter[str] = field(default_factory=Counter)  # a widget takes a new value with a new key
    moves: Counter[str] = field(default_factory=Counter)  # the number of each slider's latest, and each picture's click
    link_problems: list[str] = field(default_factory=list)
    unchecked: set[str] = field(default_factory=set)
    from_link: bool = False  # and untouched since
    address: str | None = None  # the query that the page last put in the address bar
    drafts: dict[str, str] = field(default_factory=dict)  # what was typed for each kind of data
    earlier_drafts: dict[str, list[str]] = field(default_factory=dict)  # those that were pushed out, the latest first
    switched_from: str = ""  # the kind of data that the visitor has just left
    picks: dict[str, str] = field(default_factory=dict)  # picker → the key of its data set
    texts: dict[str, dict[str, Any]] = field(default_factory=dict)  # data set's key → what was typed about it
    tied: dict[str, tuple[str, int]] = field(default_factory=dict)  # name → what it is about, and its revision then
    origin: Origin | None = None

    def set(self, **values: Any) -> None:
        """None returns a setting to its default."""
        self.revisions.update(values.keys())
        self.values = {name: value for name, value in (self.values | values).items() if value is not None}

    def enter(self, name: str, value: Any) -> None:
        """Take what the visitor put in a widget."""
        self.values, self.link_problems, self.from_link = self.values | {name: value}, [], False

    def replace(self, values: dict[str, Any]) -> None:
        self.set(**dict.fromkeys(self.values) | values)
        self.link_problems, self.from_link = [], False

    def tie(self, name: str, about: str) -> None:
        """Keep a text setting with the data that it is about.

        A word of one corpus is put away when another is picked, and comes back with its own.
        So it cannot linger under data whose links would carry it.
        """
        before, revision = self.tied.get(name, (about, 0))
        was_just_set = revision != self.revisions[name]
        has_arrived = before == AWAITED and is_private(about)
        stays = name in self.values and (was_just_set or has_arrived)
        if before != about and not stays:
            self.set(**{name: self.texts.get(about, {}).get(name)})
        self.tied[name] = about, self.revisions[name]
        if about not in (PUBLIC, AWAITED):
            self.texts.setdefault(about, {})[name] = self.values.get(name)

    def keep_with(self, subject: str, names: Sequence[str]) -> None:
        """Keep some settings with the data that `subject` names, be it an upload or not.

        `tie` tells only uploads apart, and a text may need both. Here, what a link brings or leaves out belongs to its
        data, and so does what was waiting for a file.
        """
        before = self.values.get("subject", subject)
        has_arrived = before == AWAITED and subject in self.picks.values()
        if before != subject and not has_arrived:
            current = {name: self.values.get(name) for name in names}
            own = {name: self.texts.get(subject, {}).get(name) for name in names}
            if before != AWAITED:
                self.texts.setdefault(before, {}).update(current)
            self.set(**{name: value for name, value in own.items() if value != current[name]})
        if self.values.get("subject") != subject:
            self.set(subject=subject)

    def forget(self, key: str) -> None:
        """Drop all that is about a data set."""
        self.set(**{name: None for name, (about, _) in self.tied.items() if about == key})
        self.texts.pop(key, None)
        self.picks = {picker: picked for picker, picked in self.picks.items() if picked != key}

    def show_draft(self, name: str, text: str | None) -> list[str]:
        """A box now holds `text`, or its default. Returns all that tasks, links and lessons have pushed out of it."""
        known = [self.drafts.pop(name, ""), *self.earlier_drafts.get(name, ())]
        if text is not None:
            self.drafts[name] = text
        self.earlier_drafts[name] = [draft for draft in dict.fromkeys(known) if draft.strip() and draft != text]
        return self.earlier_drafts[name]

    @property
    def has_typed(self) -> bool:
        return any(self.drafts.values()) or any(self.earlier_drafts.values())

    def forget_typed(self) -> None:
        if self.values.get("data", "typed") in self.drafts:
            self.set(data=None, examples=None)
        self.set(**dict.fromkeys(self.drafts.keys() & self.values.keys()))
        self.drafts.clear()
        self.earlier_drafts.clear()
