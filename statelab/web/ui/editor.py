"""The machine editor on a page. Its drawing is one of the page's settings, and `assets/js/editor/` draws it."""

from dataclasses import replace
from typing import Any, NamedTuple

import streamlit as st

from engines.errors import InputError
from engines.fsm.model.kinds import MachineKind, Symbols
from engines.fsm.model.minimise import minimise
from engines.fsm.model.sketch import MOST_STATES, Sketch, blank, parse_sketch
from engines.settings import Setting
from engines.wording import counted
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


def minimised(sketch: Sketch, inputs: Symbols) -> tuple[Sketch, str]:
    """The smallest drawing that leaves each locked transition as it is, and what was done, in words."""
    machine = sketch.machine
    locked_ends = {end for cell in sketch.locked for end in (machine.table[cell].source, machine.table[cell].target)}
    found, fewest = minimise(machine, inputs, locked_ends), len(minimise(machine, inputs).machine.states)
    on_locks = f" Without the locks, {counted(fewest, 'state')} would do." if fewest < len(found.machine.states) else ""
    return replace(sketch, machine=found.machine), found.line + on_locks


def edit(
    page: Page,
    name: str,
    alphabet: Alphabet,
    action: str = "",
    has_locks: bool = False,
    subject: str = "",
    may_minimise: bool = True,
) -> tuple[Sketch, bool]:
    """Returns the drawing with the latest edit, and whether the `action` button was pressed.

    Each `subject` has an undo history of its own.
    """
    form, empty = page.form, blank(alphabet.kind)
    done_key = f"{page.name}-{name}-minimised"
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
        mayMinimise=may_minimise,
        mostStates=MOST_STATES,
        minimised=st.session_state.get(done_key, ""),
    )
    if event:
        form.values[name], form.link_problems, form.from_link = parse_sketch(str(event["text"])).text, [], False
    if may_minimise and event and event.get("minimise"):
        smaller, st.session_state[done_key] = minimised(drawing(page, name) or empty, alphabet.inputs)
        form.set(**{name: smaller.text})  # the editor takes it as one more edit, so undo goes back
        st.rerun()
    return drawing(page, name) or empty, bool(event and event["pressed"])
