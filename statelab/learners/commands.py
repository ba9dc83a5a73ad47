"""From a command's words to its data and its learner. `tm train` serves those of text, tables and pictures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import make_dataclass
from functools import cache
from typing import Any

from engines.files.report import Report
from engines.settings import Config, setting
from statelab.data.files import DiskFile, Find
from statelab.data.spec import BUILT_IN, DataSpec
from statelab.learners.learner import SomeLearner

# The learners whose test file only scores the result, and is no part of the data's spec → what that file holds.
TESTED_APART = {"fsm": "traces", "sequences": "sequences"}


@cache
def flags_of(learner: SomeLearner) -> type[Config]:
    """The options of its command that say how data is read."""
    flags = learner.data.flags
    if learner.name == "classifier":  # `tm train` does not know yet whether it is given text or a table
        from engines.tables.reader import TableOptions

        return make_dataclass("TextOrTableFlags", [], bases=(flags, TableOptions), frozen=True, kw_only=True)
    if holds := TESTED_APART.get(learner.name):
        test = setting("", "Test file", f"Score the machine on this file of {holds}, which it does not learn from.")
        return make_dataclass("TestedFlags", [("test", str, test)], bases=(flags,), frozen=True, kw_only=True)
    return flags


def for_data(
    learner: SomeLearner,
    names: Sequence[str],
    flags: Mapping[str, object],
    find: Find = DiskFile.at,
    settings: Collection[str] = (),
) -> tuple[SomeLearner, DataSpec[Any]]:
    """Who learns from the data that is named to this learner's command, and that data's spec.

    `settings` names those that are given. With a patch size, any data is taken for pictures.
    """
    if learner.command != "tm train":
        return learner, learner.data.parse(names, flags, find)
    return _for_tm_train(learner, names, flags, cache(find), settings)  # so that a pipe is one file, which is read once


def _for_tm_train(
    learner: SomeLearner, names: Sequence[str], flags: Mapping[str, object], find: Find, settings: Collection[str]
) -> tuple[SomeLearner, DataSpec[Any]]:
    from engines.tables.target import REGRESS
    from statelab.learners import CLASSIFIER, CONVOLUTION, PATTERNS, REGRESSOR
    from statelab.learners.patterns import suited_to

    if learner is CLASSIFIER and ("patch" in settings or _is_pictures(names, find)):
        learner = CONVOLUTION
    elif learner is CLASSIFIER and _is_table(names, flags_of(learner).from_settings(flags), find):
        learner = PATTERNS
    elif learner is CLASSIFIER:
        flags = {name: value for name, value in flags.items() if name != "task"}  # a corpus has only classes
    elif learner is REGRESSOR:
        flags = {"task": REGRESS, **flags}
    spec = learner.data.parse(names, flags, find)
    return suited_to(learner, spec), spec


def _is_pictures(names: Sequence[str], find: Find) -> bool:
    from engines.files.formats.archive import unpack
    from engines.files.formats.picture_files import are_pictures
    from statelab.learners import CONVOLUTION

    if not names or names[0].startswith(BUILT_IN):
        return not CONVOLUTION.data.built_in.keys().isdisjoint(names)
    first = find(names[0])
    return all(path.exists() for path in first.paths) and are_pictures(unpack([first.read()], Report()))


def _is_table(names: Sequence[str], given: Any, find: Find) -> bool:
    from engines.tables.reader import holds_measurements
    from statelab.data.tables import is_built_in_table
    from statelab.learners import CLASSIFIER

    if any(map(is_built_in_table, names)) or given.are_for_a_table:
        return True
    if given.text_column or given.document != "auto":
        return False
    corpus = CLASSIFIER.data.parse(names, {}, find)
    has_files = not corpus.SLOW and all(path.exists() for path in corpus.paths)
    return has_files and holds_measurements(find(names[0]).read(), given)
