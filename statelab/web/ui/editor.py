"""The machine editor on a page. Its drawing is one of the page's settings, and `assets/js/editor/` draws it."""

from typing import Any, NamedTuple

from engines.errors import InputError
from engines.fsm.model.kinds import MachineKind, Symbols
from engines.fsm.model.sketch import MOST_STATES, Sketch, blank, parse_sketch
from engines.settings import Setting
from statelab.figures.palette import state_colour
from statelab.web.ui.component import mount
from statelab.web.ui.page import Page

_DRAWING = Setting("", "Drawing", "")


class Alphabet(NamedTuple):
    """What a machine may be drawn with."""

    kind: MachineKind
    inputs: Symbols
    outputs: Symbols


def drawing(page: Page, name: str) -> Sketch | None:
    """The drawing that the setting `name` holds, if it holds one."""
    text = page.value(name, _DRAWING)
    try:
        sketch = parse_sketch(text) if text else None
    except InputError as problem:
        page.form.link_problems.append(f"The link's machine is left out. {problem}")
        page.form.set(**{name: None})
        return drawing(page, name)
    if sketch and sketch.private:
        page.withhold(name)
    return sketch


def _for_the_browser(sketch: Sketch) -> dict[str, Any]:
    """Its kind is described, since the scripts know none by name."""
    kind = sketch.machine.kind
    described = {"name": kind.name, "outputsOnStates": kind.outputs_on_states, "accepts": kind.accepts}
    return sketch.content() | {"kind": described}


def edit(
    page: Page, name: str, alphabet: Alphabet, action: str = "", has_locks: bool = False, subject: str = ""
) -> tuple[Sketch, bool]:
    """Returns the drawing with the latest edit, and whether the `action` button was pressed.

    Each `subject` has an undo history of its own.
    """
    form, empty = page.form, blank(alphabet.kind)
    event = mount(
        "editor",
        f"{page.name}-{name}",
        "edited",
        id=f"{page.name}-{name}-{page.about}-{subject}",
        sketch=_for_the_browser(drawing(page, name) or empty),
        revision=f"{form.revisions[name]}-{alphabet.kind}",
        blank=_for_the_browser(empty),
        alphabet=alphabet._asdict(),
        colours=[state_colour(state) for state in range(MOST_STATES)],
        action=action,
        hasLocks=has_locks,
        mostStates=MOST_STATES,
    )
    if event:
        form.values[name], form.link_problems, form.from_link = parse_sketch(str(event["text"])).text, [], False
    return drawing(page, name) or empty, bool(event and event["pressed"])
