"""A page's settings as the query of its address, and back."""

from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from engines.settings import Value
from statelab.web.state.visitor import Visitor

SHELL_KEYS = ("lesson", "lesson_step", "present", "hide")
PAUSED_AT = "paused_at"  # it waits for the page's run, which may first need a file
LONGEST = 30_000  # characters; servers refuse much longer addresses


def adopt(visitor: Visitor, page: str, values: Mapping[str, str]) -> None:
    """Take the link that a tab arrives with. Each value is checked by the widget that shows it."""
    form = visitor.form(page)
    visitor.shell.replace({name: value for name, value in values.items() if name in SHELL_KEYS})
    if form.address is not None and dict(parse_qsl(form.address, keep_blank_values=True)) == values:
        form.from_link = True  # a reload: the form has all that the link has, and what it leaves out
        return
    form.replace({name: value for name, value in values.items() if name not in SHELL_KEYS})
    form.unchecked, form.from_link = set(form.values) - {PAUSED_AT}, True


def query(visitor: Visitor, shown: Mapping[str, Value]) -> str:
    """Every setting that a page has `shown`. Empty if they would not fit an address."""
    values = {**shown, **visitor.shell.values}
    text = urlencode(
        {name: str(value).lower() if isinstance(value, bool) else value for name, value in values.items()},
        safe=":,",
    )
    return text if len(text) <= LONGEST else ""
