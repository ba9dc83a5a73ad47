"""A learner with its data, from which a page starts runs."""

import threading
from collections.abc import Hashable
from typing import Any, Generic
from weakref import WeakValueDictionary

from engines.errors import InputError
from engines.stream import Report, Snapshot, Stream
from statelab.data.spec import DataSpec
from statelab.learners.learner import C, D, Learner, Result, S

_public = WeakValueDictionary[Hashable, "Training[Any, Any, Any]"]()
_finding = threading.Lock()


class Training(Generic[D, C, S]):
    """The data's `fingerprint` is known once a run has loaded it, or from the saved run that is to continue."""

    def __init__(self, learner: Learner[D, C, S], spec: DataSpec[D], fingerprint: str = "") -> None:
        self._learner, self._spec, self._fingerprint = learner, spec, fingerprint

    @staticmethod
    def public(learner: Learner[D, C, S], spec: DataSpec[D]) -> "Training[D, C, S]":
        """The same one for every visitor, as a run may get its frames from another's computation."""
        with _finding:
            return _public.setdefault((learner, spec), Training(learner, spec))

    def start(self, config: C, report: Report, resume: S | None = None) -> Stream[S]:
        data = self._spec.load(report)
        if resume and data.fingerprint != self._fingerprint:
            raise InputError("This is not the data that the saved run learned from, so it cannot continue.")
        self._fingerprint = data.fingerprint
        return self._learner.train(data, config, resume)

    def result(self, snapshot: S) -> Result[Snapshot]:
        return Result(self._learner, self._spec, self._fingerprint, snapshot)
