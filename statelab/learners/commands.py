"""From a command's words to its data and its learner. `tm train` serves those of text, tables and pictures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engines.files.formats.archive import unpack
from engines.files.formats.picture_files import are_pictures
from engines.files.report import Report
from engines.settings import Config, setting
from engines.tables.reader import TableOptions, holds_measurements
from engines.tables.target import REGRESS
from statelab.data.corpora import LabelledCorpusFlags
from statelab.data.files import DiskFile, Find
from statelab.data.sequences import SequenceFlags
from statelab.data.spec import BUILT_IN, DataSpec
from statelab.data.tables import is_built_in_table
from statelab.data.traces import TraceFlags
from statelab.learners import CLASSIFIER, CONVOLUTION, FSM, PATTERNS, REGRESSOR, SEQUENCE_LEARNER
from statelab.learners.learner import SomeLearner
from statelab.learners.patterns import suited_to


@dataclass(frozen=True, kw_only=True)
class TextOrTableFlags(LabelledCorpusFlags, TableOptions):
    """What `tm train` takes, before it knows which of the two it was given."""


@dataclass(frozen=True, kw_only=True)
class TestedTraceFlags(TraceFlags):
    """What `fsm learn` takes. The test file only scores the result, and is no part of the data's spec."""

    test: str = setting("", "Test file", "Score the machine on this file of traces, which it does not learn from.")


@dataclass(frozen=True, kw_only=True)
class TestedSequenceFlags(SequenceFlags):
    """What `fsm model` takes, likewise."""

    test: str = setting("", "Test file", "Score the machine on this file of sequences, which it does not learn from.")


def flags_of(learner: SomeLearner) -> type[Config]:
    """The options of its command that say how data is read."""
    own: dict[SomeLearner, type[Config]] = {
        CLASSIFIER: TextOrTableFlags,
        FSM: TestedTraceFlags,
        SEQUENCE_LEARNER: TestedSequenceFlags,
    }
    return own.get(learner, learner.data.flags)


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
    if learner is CLASSIFIER and ("patch" in settings or _is_pictures(names, find)):
        learner = CONVOLUTION
    elif learner is CLASSIFIER and _is_table(names, TextOrTableFlags.from_settings(flags), find):
        learner = PATTERNS
    elif learner is CLASSIFIER:
        flags = {name: value for name, value in flags.items() if name != "task"}  # a corpus has only classes
    elif learner is REGRESSOR:
        flags = {"task": REGRESS, **flags}
    spec = learner.data.parse(names, flags, find)
    return suited_to(learner, spec), spec


def _is_pictures(names: Sequence[str], find: Find) -> bool:
    if not names or names[0].startswith(BUILT_IN):
        return not CONVOLUTION.data.built_in.keys().isdisjoint(names)
    first = find(names[0])
    return all(path.exists() for path in first.paths) and are_pictures(unpack([first.read()], Report()))


def _is_table(names: Sequence[str], given: TextOrTableFlags, find: Find) -> bool:
    if any(map(is_built_in_table, names)) or given.are_for_a_table:
        return True
    if given.text_column or given.document != "auto":
        return False
    corpus = CLASSIFIER.data.parse(names, {}, find)
    has_files = not corpus.SLOW and all(path.exists() for path in corpus.paths)
    return has_files and holds_measurements(find(names[0]).read(), given)
