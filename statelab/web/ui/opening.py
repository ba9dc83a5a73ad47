"""Opening a run in its learner's page."""

from typing import NoReturn

from engines.errors import InputError
from engines.stream import Snapshot
from statelab.data.spec import DataSpec
from statelab.learners.learner import C, D, Learner, Result, S
from statelab.web.state import session


def _page_of(learner: Learner[D, C, S]) -> str:
    if learner.page is None:
        raise InputError(f"No page shows a {learner.title.lower()}. Open the run from Python, with statelab.load.")
    return learner.page


def open_run(learner: Learner[D, C, S], spec: DataSpec[D], config: C) -> NoReturn:
    """Train it again, live; the seed makes it the same run."""
    session.go(_page_of(learner), spec.link | config.values())


def reopen(result: Result[Snapshot]) -> NoReturn:
    """Show it as it was kept."""
    session.current().reopened[_page_of(result.learner)] = result
    open_run(result.learner, result.spec, result.snapshot.config)
