"""A file without answers, dropped where training data goes: the offer to use a trained model on it."""

from typing import Any

import streamlit as st

from engines.errors import InputError
from engines.files.kinds import NoLabels, WrongKind
from engines.files.questions import Question
from engines.files.report import Report, Role, in_words
from statelab.applying import offers
from statelab.applying.models import can_be_applied, model_of
from statelab.data.kind import DataKind
from statelab.data.sets import DataSet
from statelab.data.traces import TRACES
from statelab.learners.learner import Result
from statelab.web.state.new_data import NewData
from statelab.web.state.visitor import Visitor
from statelab.web.ui.component import say
from statelab.web.ui.opening import open_run, reopen
from statelab.web.ui.page import Page
from statelab.web.views.new_data.answers import show_answers
from statelab.web.views.new_data.tab import NEW_DATA


def _trained(visitor: Visitor, kind: DataKind[Any]) -> list[Result[Any]]:
    """The models of this kind of data. Those of the visitor's own files come first, and then the latest."""
    on_pages = [slot.result() for slot in reversed(visitor.slots.values())]
    results = filter(None, [*on_pages, *visitor.reopened.values(), *visitor.earlier, *reversed(visitor.pins)])
    usable = [each for each in results if each.learner.data is kind and can_be_applied(each.learner)]
    return sorted(
        (each for each in usable if each.snapshot.step),
        key=lambda each: each.spec.link["data"] != kind.files_spec.LINK_DATA,
    )


def instead_of_failing(page: Page, data_set: DataSet, kind: DataKind[Any], problem: InputError) -> bool:
    """For a file that cannot be learned from. Returns whether a model was offered."""
    if data_set.is_offered:
        return False
    upload, *others = (file.read() for file in data_set.files)
    fitting = (
        each for each in _trained(page.visitor, kind) if not others and offers.could_answer(each, upload, problem)
    )
    if result := next(fitting, None):
        _offer(page, data_set, result)
    return result is not None


def how_to_get_a_model(kind: DataKind[Any], problem: InputError) -> None:
    """Said where a lack of answers may be the problem. Inputs without outputs fail as traces in many ways."""
    asks_for_labels = isinstance(problem, Question) and problem.candidates[0].option == "label_column"
    if isinstance(problem, NoLabels) or asks_for_labels or (kind is TRACES and not isinstance(problem, WrongKind)):
        say(
            "If this is new data that you want answers for, you need a model first. Train one on examples that have "
            f"their answers, or reopen a saved one under Your work. Then drop this file in the tab “{NEW_DATA}”."
        )


def instead_of_another_column(page: Page, data_set: DataSet, kind: DataKind[Any], report: Report) -> bool:
    """For a file that training would learn the wrong thing from. Returns whether a model was offered."""
    option = kind.roles.get(Role.LABEL) or kind.roles.get(Role.OUTPUT)
    if data_set.is_offered or not option:
        return False
    if data_set.options.values()[option] or data_set.fingerprints or len(data_set.files) > 1:
        return False
    result = next((each for each in _trained(page.visitor, kind) if offers.lacks_its_answers(each, report)), None)
    if result is None or not (taken := offers.taken_for_answers(report)):
        return False
    _offer(page, data_set, result)
    if not is_accepted(page, data_set):
        say(f"Or train a new model on it, which would learn {in_words(taken)}.")
        if st.button("Train a new model on it"):
            page.visitor.shelf.set_options(data_set.key, **{option: ",".join(taken)})
            st.rerun()
    return True


def is_accepted(page: Page, data_set: DataSet) -> bool:
    new = page.visitor.new_data.get(page.name)
    return new is not None and new.data_set == data_set.key


def _offer(page: Page, data_set: DataSet, result: Result[Any]) -> None:
    """Once it is accepted, the answers stand in its place. They are also in the tab, on going back to the model."""
    kept, model = page.visitor.new_data, f"the {result.learner.title.lower()} that was trained on {result.spec.label}"
    if not is_accepted(page, data_set):
        column = in_words(model_of(result).sides[1])
        lacks = f": it has no column {column}" if column else ""
        say(f"{data_set.name} seems to have no answers to learn from{lacks}. You can get them from {model}.")
        if st.button("Get the answers from that model", type="primary"):
            kept[page.name] = NewData(data_set.files[0].read(), data_set=data_set.key)
            st.rerun()
        return
    kept[page.name].result = result
    say(f"These answers are from {model}.")
    if st.button("Back to that model"):
        _go_back(page.visitor, result)
    show_answers(page, kept[page.name], "offer")


def _go_back(visitor: Visitor, result: Result[Any]) -> None:
    """A run that is still on its page keeps its settings as they were asked for, such as those on auto."""
    slot = visitor.slots.get(result.learner.page or "")
    if slot and slot.config and not slot.reopened and slot.run.shown is result.snapshot:
        open_run(result.learner, result.spec, slot.config)
    reopen(result)
