"""Searching for settings from Python."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from engines.errors import InputError
from engines.settings import Value
from engines.stream import last
from statelab.api.drawing import Figure, as_figures
from statelab.api.figures import HasFigures
from statelab.api.inputs import Given, learner_and_spec
from statelab.api.keywords import given_for
from statelab.data.spec import silently
from statelab.experiments.search.log import search_folder
from statelab.experiments.search.plan import Effort, Search, Searched
from statelab.figures.experiments import searches
from statelab.figures.panel import Panel
from statelab.learners import learner_named
from statelab.learners.commands import flags_of
from statelab.machines import with_start_read


@dataclass(frozen=True)
class SearchResults(HasFigures):
    """What `tune` found."""

    best: dict[str, Value]  # keywords with which the learner's own call repeats the best trial
    validation_accuracy: float
    test_accuracy: float | None  # None for a learner whose data has no test set
    importance: dict[str, float]
    _found: Searched = field(repr=False)

    @property
    def trials(self) -> list[dict[str, object]]:
        """One record per trial, ready for `pandas.DataFrame`."""
        return self._found.records()

    def figures(self) -> dict[str, Figure]:
        """The `history` of the trials, the settings' `importance`, and the accuracy `by_setting`."""
        return as_figures(self._panels())

    def _panels(self) -> dict[str, Panel]:
        drawings = (searches.history, searches.importance, searches.by_setting)
        return {draw.__name__: draw(self._found) for draw in drawings}


def tune(
    data: Given,
    learner: str = "classifier",
    *,
    vary: str | Iterable[str] | Mapping[str, object] | None = None,
    test: "Given | None" = None,
    out: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    **keywords: object,
) -> SearchResults:
    """Search for the settings that do best on validation data.

    >>> found = statelab.tune("builtin:wine", vary={"s": (1, 10), "T": None, "boost": [True, False]}, trials=4)
    >>> len(found.trials), "history" in found.figures()
    (4, True)
    >>> run = statelab.train_classifier("builtin:wine", **found.best)

    Args:
        data: As for the learner's own call.
        learner: "classifier" (of text or tables), "autoencoder" or "fsm".
        vary: The settings to search, in place of the usual ones: their names, or a mapping of each to a
            (lowest, highest) tuple, a list of values, or None for its usual range.
        test: A classifier's test set, as for `train_classifier`.
        out: A folder for the trials, from which a later call resumes. Without it, no file is written.
        scheduler: The address of a Dask cluster to run on.
        keywords: `trials` (40) and `parallel` (4), and any setting or reading option of the learner's own call.
    """
    named = learner_named(learner)
    known = Effort.settings() | named.config.settings() | flags_of(named).settings()
    for name in keywords.keys() - known.keys():
        raise InputError(f"There is no setting {name!r}. Choose from: {', '.join(known)}.")
    chosen, spec = learner_and_spec(named, data, named.data.item, keywords, test)
    settings, start_files = with_start_read(given_for(chosen.config, keywords))
    if not (vary is None or isinstance(vary, Mapping)):
        vary = dict.fromkeys(vary.replace(",", " ").split() if isinstance(vary, str) else vary)
    search = Search.checked(chosen, spec, settings, vary, Effort.from_settings(given_for(Effort, keywords)))
    if out:
        with search_folder(Path(out), spec.paths + start_files) as folder:
            found = last(search.run(silently, folder.open_log, scheduler))
            folder.table.write(found.csv())
    else:
        found = last(search.run(silently, scheduler=scheduler))
    assert found.best
    return SearchResults(
        found.settings(found.best), found.best.scores[-1], found.test_accuracy, found.importance, found
    )
