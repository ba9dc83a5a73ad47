"""One run of one page's script: its settings as widgets, and its problems."""

import math
import threading
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

import streamlit as st

from engines.errors import InputError
from engines.settings import AUTO, Config, Setting, Value
from engines.stream import Snapshot
from statelab.figures.panel import number, tag
from statelab.web.state import links, session
from statelab.web.state.form import PUBLIC, is_private
from statelab.web.state.visitor import Screen, Visitor
from statelab.web.ui import folds
from statelab.web.ui.component import say
from statelab.web.ui.slider import slider

C = TypeVar("C", bound=Config)
_NOT_FOLLOWED = "The link was not followed in full."
_WITHOUT_UPLOADS = (
    "This link holds nothing from inside your files: no words, classes, columns, machines or typed text. "
    "To pass those on, save the run."
)
_running = threading.local()


def _number_or_auto(label: str, low: float, high: float, value: Value, step: float, key: str, **details: Any) -> None:
    """Empty stands for AUTO. Only a widget that starts empty can be emptied, so it keeps its starting value."""
    if key not in st.session_state:
        st.session_state[f"{key}-start"] = None if value == AUTO else value
    st.number_input(label, low, high, st.session_state[f"{key}-start"], step, key=key, **details)


def _watched(key: str, changed: Callable[[Any], None]) -> dict[str, Any]:
    """A widget's key and callback. On a quick switch of pages, Streamlit may call back after dropping the value."""

    def on_change() -> None:
        if key in st.session_state:
            changed(st.session_state[key])

    return {"key": key, "on_change": on_change}


def this_page(subtitle: str = "") -> "Page":
    """What a page's script calls first. With a subtitle, it draws the heading."""
    page: Page = _running.page
    if subtitle:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.title(session.TITLES[page.name], anchor=False, width="content")
            page.subtitle = st.container(key="subtitle")
            page.subtitle.caption("" if page.presenting else subtitle)
            page.actions = st.container(horizontal=True, width="content", gap="xsmall")
    page.notices = st.container()
    return page


def setting_widget(spec: Setting, value: Any, widget: Callable[..., Any] | None = None, **details: Any) -> None:
    """The widget that suits a setting, unless another is given."""
    details["help"] = spec.help or None
    if spec.choices:
        (widget or st.selectbox)(spec.label, spec.choices, spec.choices.index(value), **details)
    elif spec.kind in (bool, str):
        (widget or (st.checkbox if spec.kind is bool else st.text_input))(spec.label, value, **details)
    else:
        step = 1 if spec.kind is int else 0.5 if spec.high >= 10 and spec.kind(spec.default) >= 1 else 0.01
        style: dict[str, Any] = {} if spec.kind is int else {"format": "%g"}
        (widget or st.number_input)(
            spec.label, spec.kind(spec.low), spec.kind(spec.high), value, step, **style, **details
        )


class Page:
    def __init__(self, visitor: Visitor, name: str, is_back: bool = False) -> None:
        self.visitor, self.name, self.form = visitor, name, visitor.form(name)
        self._is_back = is_back  # see `session.is_back`
        self.shown: dict[str, Value] = {}  # the settings on the page
        self.about = PUBLIC  # or an upload, once a picker says so
        self.harmless: set[str] = set()  # text settings that cannot quote the data, such as a list of numbers
        self._withheld: set[str] = set()
        self.labels: dict[str, str] = {}
        self.screen = visitor.next_screen = Screen(page=name)
        self._moves = self.form.moves.copy()
        self.notices: Any = st
        self.subtitle: Any = st
        self.actions: Any = None
        self.share: Callable[[], object] = self._share_the_settings  # draws what the Share button opens
        self.presenting = visitor.shell.values.get("present") in ("1", "true")
        self.hidden = set(visitor.shell.values.get("hide", "").split(",")) if self.presenting else set()

    @classmethod
    def begin(cls, visitor: Visitor, name: str, is_back: bool) -> "Page":
        _running.page = cls(visitor, name, is_back)
        return _running.page

    @property
    def linked(self) -> dict[str, Value]:
        """The settings for the page's link. Beside an upload, any text might quote it, and is left out."""
        return {name: value for name, value in self.shown.items() if name not in self._withheld}

    @property
    def is_public(self) -> bool:
        """Whether nothing on the page so far has come from an upload."""
        return not (is_private(self.about) or self._withheld)

    @property
    def is_behind(self) -> bool:
        """Whether a slider has moved since this run of the script began. Another run will then follow."""
        return self.form.moves != self._moves

    def withhold(self, name: str) -> None:
        """Leave a setting out of the link, because it may quote an upload."""
        self._withheld.add(name)

    def finish(self) -> None:
        form = self.form
        for name in sorted(form.unchecked - self.shown.keys()):
            form.link_problems.append(f"The link sets {name[:40]!r}, which this page does not use here.")
        form.unchecked = set()
        with self.notices.container():
            for problem in form.link_problems[:10]:
                say(problem, "warning")
        if self.actions and self.shown:
            with self.actions, folds.popover("Share", "share"):
                if not folds.is_out_of_sight():
                    self.share()
        self.visitor.screen = self.screen
        del _running.page

    def _share_the_settings(self) -> None:
        shell, query = self.visitor.shell, links.query(self.visitor, self.linked)
        if query:
            st.caption("This link holds every setting and the seed." if self.is_public else _WITHOUT_UPLOADS)
            st.code(f"{st.context.url}?{query}", None, wrap_lines=True, width=420)
        else:
            st.caption("The typed text is too long for a link. Save the run instead.")

        st.toggle(
            "Presentation mode",
            self.presenting,
            help="Larger type for a projector.",
            **_watched("present", lambda on: shell.set(present="1" if on else None)),
        )
        chosen = [name for name in shell.values.get("hide", "").split(",") if name in self.labels]
        st.multiselect(
            "Controls to hide while presenting",
            self.labels,
            chosen,
            lambda name: self.labels.get(name, name),
            **_watched(f"hide-{self.name}", lambda names: shell.set(hide=",".join(names) or None)),
        )

    def complain(self, problem: InputError) -> None:
        with self.notices.container():
            say(str(problem), "error")

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Bad input inside is reported on the spot, and the rest of the page is still drawn."""
        try:
            yield
        except InputError as problem:
            say(str(problem), "error")

    def viewing(self) -> folds.PageFold:
        """The sidebar's fold for controls that change what is drawn, and not what is learned."""
        with st.sidebar:
            return folds.expander("What is drawn", f"viewing-{self.name}")

    def _auto_in_words(self, name: str) -> str:
        """As in "auto: 400", once the page's run has chosen a value for that setting."""
        slot = self.visitor.slots.get(self.name)
        shown = slot.run.shown if slot else None
        in_use = shown.config.values().get(name, AUTO) if isinstance(shown, Snapshot) else AUTO
        return AUTO if in_use == AUTO else f"{AUTO}: {number(in_use)}"

    def value(self, name: str, spec: Setting) -> Any:
        """A setting's current value, with no widget."""
        if spec.is_free_text and name not in self.harmless:
            self.form.tie(name, self.about)
            if is_private(self.about):
                self.withhold(name)
        try:
            value = spec.check(self.form.values.get(name, spec.default))
        except InputError as problem:
            value = spec.default
            self.form.link_problems.append(f"{_NOT_FOLLOWED} {problem} Using {value!r} instead.")
            self.form.set(**{name: None})
        self.shown[name] = value
        return value

    def field(
        self,
        name: str,
        spec: Setting,
        widget: Callable[..., Any] | None = None,
        after: Callable[[Any], None] | None = None,
        explained: bool = False,
        **details: Any,
    ) -> Any:
        """A setting's widget and value. `after` hears of a change before the page is drawn again.

        One that is `explained` has the summary of its help under it.
        """
        value = self.value(name, spec)
        # A widget keeps its own value for as long as its key lasts, so a new default needs a new key too.
        key = f"{self.name}-{name}-{self.form.revisions[name]}-{zlib.crc32(ascii(spec.default).encode())}"
        self.labels[name] = spec.label
        if name in self.hidden or folds.is_out_of_sight():
            return value
        summary = spec.summary if explained else ""
        if spec.slider and not (widget or after):
            slider(self.visitor, self.screen, name, spec, value, self._moves[name], summary)
            return value
        if spec.auto_or:
            spec, widget = spec.about(spec.low), partial(_number_or_auto, placeholder=self._auto_in_words(name))
        elif spec.choices and value == AUTO and (in_use := self._auto_in_words(name)) != AUTO:
            summary = in_use
        form, revision = self.form, self.form.revisions[name]

        def changed(new: Any) -> None:
            if form.revisions[name] != revision:  # a late word from a widget that a lesson or a link has replaced
                return
            form.enter(name, new)
            if after:
                after(new)

        setting_widget(spec, value, widget, **details | _watched(key, changed))
        if summary:
            st.html(tag("p.lab-summary", summary))
        if self._is_back and st.session_state[key] not in (value, None):  # it changed while the tab was cut off
            changed(st.session_state[key])
            st.rerun()
        return value

    def choice(
        self,
        name: str,
        label: str,
        options: Mapping[str, str],
        default: str | None = None,
        help: str = "",
        **details: Any,
    ) -> str:
        spec = Setting(default or next(iter(options)), label, help, choices=tuple(options))
        return self.field(name, spec, format_func=options.__getitem__, **details)

    def switch(self, name: str, label: str, options: Mapping[str, str], **details: Any) -> str:
        """A `choice` with its few options in a row."""
        return self.choice(name, label, options, widget=st.radio, horizontal=True, **details)

    def pick(self, name: str, label: str, options: Sequence[str], preferred: str = "", **details: Any) -> str:
        """One of the options that a run has found: `preferred` or else the first, until the visitor chooses.

        A link's choice waits while there are none. Unlike `choice`, this keeps an upload's words out of the link.
        """
        form, wanted = self.form, self.value(name, Setting("", label, ""))
        if not options:
            self.labels[name] = label
            if name not in self.hidden:
                st.selectbox(label, (), disabled=True, placeholder="Waiting for the run")
            return wanted
        if name in form.values and wanted not in options:
            if wanted and form.from_link:
                form.link_problems.append(f"{_NOT_FOLLOWED} {label}: this run has no {wanted[:60]!r}.")
            form.set(**{name: None})
        default = preferred if preferred in options else options[0]
        return self.field(name, Setting(default, label, "", choices=tuple(options)), **details)

    def pager(self, name: str, total: int, size: int) -> slice:
        """Which of `total` items to show, `size` to a page."""
        pages = math.ceil(total / size)
        spec = Setting(1, f"Page (of {pages})", "", 1, 100_000)
        chosen = min(self.field(name, spec, width=160) if pages > 1 else self.value(name, spec), max(pages, 1))
        return slice((chosen - 1) * size, chosen * size)

    def config(
        self,
        kind: type[C],
        defaults: Mapping[str, Value] | None = None,
        skip: Collection[str] = (),
        prefix: str = "",
        widgets: Mapping[str, Callable[..., Any]] | None = None,
        main: Sequence[str] | None = None,
    ) -> C | None:
        """Widgets for a config. Skipped settings keep their defaults.

        The `main` settings come first, each with a line that explains it, and the others are folded away.
        Without `main`, only the advanced ones are folded.
        """
        declared, values, widgets = kind.settings(), dict(defaults or {}), widgets or {}
        names = [name for name, spec in declared.items() if name not in skip and not spec.has_own_editor]
        in_view = [name for name in names if not declared[name].advanced] if main is None else main
        folded = [name for name in names if name not in in_view]
        front = st.container()
        has_more, key = not self.hidden.issuperset(folded), f"more-{self.name}-{prefix}{kind.__name__}"
        fold: AbstractContextManager[Any] = folds.expander("More settings", key) if has_more else st.container()

        def draw(name: str, default: Value, **more: Any) -> None:
            spec = declared[name].about(default)
            values[name] = self.field(prefix + name, spec, widgets.get(name), explained=name in (main or ()), **more)

        if kind.PRESET in names:
            filled = dict.fromkeys(name for preset in kind.PRESETS.values() for name in preset)
            with front if kind.PRESET in in_view else fold:
                draw(
                    kind.PRESET,
                    values.get(kind.PRESET, declared[kind.PRESET].default),
                    after=lambda _: self.form.set(**filled),
                )
        base = kind.from_settings(values).values()

        def is_wide(name: str) -> bool:
            spec = declared[name]
            return name in widgets or name in (main or ()) or bool(spec.slider) or spec.kind in (str, bool)

        def group(members: Sequence[str]) -> None:
            """Boxes stand two to a row."""
            members = [name for name in members if name in names and name != kind.PRESET]
            if folds.is_out_of_sight():
                for name in members:
                    draw(name, base[name])
                return
            for wide, row in groupby(members, is_wide):
                for at, name in enumerate(row):
                    if not wide and at % 2 == 0:
                        columns = st.columns(2, gap="xsmall", vertical_alignment="bottom")
                    with st.container() if wide else columns[at % 2]:
                        draw(name, base[name])

        with front:
            group(main or sorted(in_view, key=lambda name: declared[name].kind is not str))
        with fold:
            group(sorted(folded, key=lambda name: (declared[name].advanced, not declared[name].slider, is_wide(name))))
        try:
            return kind.from_settings(values)
        except InputError as problem:
            self.complain(problem)
            return None
