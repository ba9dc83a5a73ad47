"""Opening a run in its learner's page."""

from typing import Any, NoReturn

from engines.settings import Config
from engines.wording import first_few
from statelab.learners import Learner, Result
from statelab.sources import ARTIFICIAL, CORPORA, TASK_NAMES, Origin, artificial_settings
from statelab.walks import walks_of
from statelab.web import session


def _data_fields(learner: Learner, origin: Origin) -> dict[str, Any]:
    """The pickers' settings that name the same data. A file's name is only ever compared with an upload's."""
    fields, first = dict[str, Any](origin.options), origin.files[0] if origin.files else "typed"
    if "test" in fields:
        fields["test_file"] = fields.pop("test")
    if origin.before:
        file, walks = walks_of(origin)
        return (
            fields
            | {f"walk_{name}": value for name, value in walks.items()}
            | {"data": "machine", "machine_file": file}
        )
    if first.startswith(ARTIFICIAL):
        return artificial_settings(first) | {"data": ARTIFICIAL}
    if first in TASK_NAMES and "examples" in fields:
        return {"data": "typed", "examples": f"{TASK_NAMES[first].text}\n{fields['examples']}"}
    if first in ("typed", *CORPORA, *TASK_NAMES):
        return fields | {"data": first}
    kind = "traces" if learner.name == "fsm" else "corpus"
    return {"test_file": ""} | fields | {"data": "upload", f"{kind}_file": first_few(origin.files)}


def open_run(learner: Learner, origin: Origin, config: Config) -> NoReturn:
    """Train it again, live; the seed makes it the same run."""
    session.go(learner.page, _data_fields(learner, origin) | config.values())


def reopen(result: Result) -> NoReturn:
    """Show it as it was kept."""
    session.current().reopened[result.learner.page] = result
    open_run(result.learner, result.origin, result.snapshot.config)
