"""Whether a file that was brought as training data is rather new data for a model that is trained already."""

from collections.abc import Sequence
from typing import Any

from engines.errors import InputError
from engines.files import column_names as names
from engines.files.cells import plain_name
from engines.files.kinds import NoLabels
from engines.files.report import Report, Role
from engines.files.upload import Upload
from statelab.applying.models import model_of
from statelab.learners.learner import Result

_NAMES_OF_ANSWERS = {*names.LABEL, *names.OUTCOME, *names.OUTPUT, *names.RESPONSE, *names.ACCEPTED} - {*names.RIVAL}


def could_answer(result: Result[Any], upload: Upload, problem: InputError) -> bool:
    """For a file that cannot be learned from, because of that `problem`."""
    try:
        job = model_of(result).read(upload, {})
    except InputError:
        return False
    return not job.has_answers and (job.is_recognised or isinstance(problem, NoLabels))


def taken_for_answers(report: Report) -> list[str]:
    """The columns that training would learn to give."""
    return report.having(Role.LABEL) + report.having(Role.OUTPUT)


def lacks_its_answers(result: Result[Any], report: Report) -> bool:
    """For a file that can be learned from: it has the columns that the model reads, but not the one that it gives.

    A column that is new to the model is the file's own label if it is named like one, or if the model is of built-in
    data, with which the file then only happens to share names.
    """
    read, given = map(_plain, model_of(result).sides)
    present, taken = _plain(report.columns), _plain(taken_for_answers(report))
    if not (read and given and read <= present and given.isdisjoint(present)):
        return False
    is_new = taken.isdisjoint(read.union(*map(_plain, result.columns.values())))
    return not (is_new and (taken <= _NAMES_OF_ANSWERS or not result.columns))


def _plain(columns: Sequence[str]) -> set[str]:
    return set(map(plain_name, columns))
