"""Opening a run in its learner's page."""

from typing import NoReturn

from engines.errors import InputError
from engines.stream import Snapshot
from statelab.data.spec import DataSpec
from statelab.learners.learner import C, D, Learner, Result, S
from statelab.web.state import session
from statelab.web.state.form import Origin


def _page_of(learner: Learner[D, C, S]) -> str:
    if learner.page is None:
        raise InputError(f"No page shows a {learner.title.lower()}. Open the run from Python, with statelab.load.")
    return learner.page


def open_run(learner: Learner[D, C, S], spec: DataSpec[D], config: C, origin: str = "") -> NoReturn:
    """Train it again, live; the seed makes it the same run. Its page shows the `origin` until the run is changed."""
    session.current().form(_page_of(learner)).origin = Origin(spec.link, config, origin) if origin else None
    session.go(_page_of(learner), spec.link | config.values())


def reopen(result: Result[Snapshot]) -> NoReturn:
    """Show it as it was kept."""
    session.current().reopened[_page_of(result.learner)] = result
    open_run(result.learner, result.spec, result.snapshot.config)
