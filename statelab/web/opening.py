"""Opening a run in its learner's page."""

from typing import Any, NoReturn

from engines.fsm.sample import SampleConfig
from engines.settings import Config
from statelab.learners import Learner, Result, flag
from statelab.sources import ARTIFICIAL, CORPORA, TASK_NAMES, Origin
from statelab.web import session


def _data_fields(learner: Learner, origin: Origin) -> dict[str, Any]:
    """The pickers' settings that name the same data. A file's name is only ever compared with an upload's."""
    fields, first = dict[str, Any](origin.options), origin.files[0] if origin.files else "typed"
    if "test" in fields:
        fields["test_file"] = fields.pop("test")
    if origin.before:
        flags = dict(zip(origin.before[4::2], origin.before[5::2], strict=False))
        walks = {f"walk_{name}": flags.get(flag(name)) for name in SampleConfig.settings()}
        return fields | walks | {"data": "machine", "machine_file": "".join(origin.before[3:4]).removeprefix("./")}
    if first.startswith(ARTIFICIAL):
        recipe = (item.partition("=") for item in first.removeprefix(ARTIFICIAL).lstrip(":").split(",") if item)
        return {name: value for name, _, value in recipe} | {"data": ARTIFICIAL}
    if first in TASK_NAMES and "examples" in fields:
        return {"data": "typed", "examples": f"{TASK_NAMES[first].text}\n{fields['examples']}"}
    if first in ("typed", *CORPORA, *TASK_NAMES):
        return fields | {"data": first}
    kind = "traces" if learner.name == "fsm" else "corpus"
    return {"test_file": ""} | fields | {"data": "upload", f"{kind}_file": ", ".join(origin.files[:3])}


def open_run(learner: Learner, origin: Origin, config: Config) -> NoReturn:
    """Train it again, live; the seed makes it the same run."""
    session.go(learner.page, _data_fields(learner, origin) | config.values())


def reopen(result: Result) -> NoReturn:
    """Show it as it was kept."""
    session.current().reopened[result.learner.page] = result
    open_run(result.learner, result.origin, result.snapshot.config)
