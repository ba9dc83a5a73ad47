"""Taking the answer to a verdict's question, and counting the answers that the machine guessed."""

import zlib
from contextlib import suppress

import streamlit as st

from engines.errors import InputError
from engines.fsm.analysis.verdict import Verdict, guess_at
from engines.fsm.examples.answers import parse_answer
from engines.fsm.model.symbols import spelled_input
from engines.fsm.model.traces import Trace, Traces
from statelab.data.spec import DataSpec
from statelab.web.ui.component import say
from statelab.web.ui.page import Page
from statelab.web.views.data.trace_picker import add_example


def foreseen(page: Page, traces: Traces) -> int | None:
    """How many answers in a row were guessed. The count ends with any change to the data that is not an answer."""
    form, data = page.form, zlib.crc32(traces.fingerprint.encode())
    count = form.values.get("foreseen")
    if not isinstance(count, int):
        return None
    if form.values.get("foreseen_in", data) != data:
        form.set(foreseen=None, foreseen_in=None)
        return None
    form.set(foreseen_in=data)
    return count


def take_answer(page: Page, spec: DataSpec[Traces], verdict: Verdict, typed: str) -> None:
    """Add the answer to the examples. One with a new output is more often a slip, so it has to be confirmed."""
    if not (asked := verdict.asked):
        return
    guess = guess_at(verdict.machine, asked)

    def add(pair: Trace) -> None:
        add_example(page, spec, pair)
        page.form.set(foreseen=(verdict.foreseen or 0) + 1 if pair.output == guess else 0, foreseen_in=None)

    def add_anyway(pair: Trace) -> None:
        try:
            add(pair)
        except InputError as problem:
            page.form.link_problems = [str(problem)]

    try:
        if guess is not None and typed == spelled_input(guess):
            add(Trace(asked.input, guess))
        else:
            add(parse_answer(asked.input, typed, spec.load(), allow_new=False))
    except InputError as problem:
        say(str(problem), "error")
        with suppress(InputError):
            pair = parse_answer(asked.input, typed, spec.load(), allow_new=True)
            st.button("It has a new output: add it", on_click=add_anyway, args=(pair,))
        return
    st.rerun()
