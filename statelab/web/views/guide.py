"""The card that leads a visitor through a lesson, above whichever page the step is about."""

from typing import NoReturn

import streamlit as st
from cachetools.func import ttl_cache

from statelab.teaching.lessons import Lesson, read_lessons
from statelab.web.state import session
from statelab.web.ui.page import Page


@ttl_cache(ttl=2)
def _lessons() -> dict[str, Lesson]:
    """An edit shows within seconds, and yet a class's every click does not read all the files."""
    return read_lessons()[0]


def open_step(name: str, number: int) -> NoReturn:
    step, visitor = read_lessons()[0][name].steps[number - 1], session.current()
    visitor.shell.set(lesson=name, lesson_step=str(number))
    session.go(step.page, step.settings)


def card(page: Page) -> None:
    shell = page.visitor.shell
    if "lesson" not in shell.values:
        return
    name, number = shell.values["lesson"], shell.values.get("lesson_step", "1")
    lesson = _lessons().get(name)
    if not (lesson and number in map(str, range(1, len(lesson.steps) + 1))):
        page.form.link_problems.append(
            f"The link names step {number[:20]!r} of the lesson {name[:40]!r}, which does not exist."
        )
        shell.set(lesson=None, lesson_step=None)
        return
    at = int(number)
    step, is_last = lesson.steps[at - 1], at == len(lesson.steps)
    if step.page != page.name:
        return
    if page.form.from_link and not page.form.values:  # a link that names only the lesson
        page.form.replace(dict(step.settings))
    with st.container(border=True, key="lesson"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{lesson.title}** · step {at} of {len(lesson.steps)}", width="stretch")
            back = st.button("Previous", disabled=at == 1)
            onward = st.button("Finish" if is_last else "Next", type="primary")
            leave = st.button("Leave", type="tertiary")
        explanation, tasks = st.columns(2)
        explanation.markdown(step.text)
        tasks.markdown(f"**Try.** {step.attempt}\n\n**Notice.** {step.notice}")
    if leave or (onward and is_last):
        shell.set(lesson=None, lesson_step=None)
        session.go(page.name if leave else "lessons")
    if back or onward:
        open_step(name, at + (1 if onward else -1))
