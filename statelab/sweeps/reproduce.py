"""Running a reproduction on the data it needs."""

from collections.abc import Mapping
from typing import Any

from engines.stream import Report, Stream
from statelab.sources import ARTIFICIAL, IMDB, NEWSGROUPS, REVIEWS, TASK_NAMES, Source, builtin_corpus
from statelab.sweeps.cells import Batch, run_cells
from statelab.sweeps.reproductions import Reproduction


def run_reproduction(
    plan: Reproduction,
    full: bool,
    supplied: Mapping[str, Source],
    report: Report,
    scheduler: str | None = None,
) -> Stream[Batch]:
    """`supplied` may replace "corpus", "imdb" and "newsgroups". Only the full size downloads anything."""
    defaults = {
        "corpus": REVIEWS,
        "artificial": ARTIFICIAL,
        "imdb": IMDB if full else REVIEWS,
        "newsgroups": NEWSGROUPS,
    }

    def load(name: str) -> Any:
        if name in TASK_NAMES:
            return TASK_NAMES[name].traces
        return (supplied.get(name) or builtin_corpus(defaults[name])).load(report)

    return run_cells(
        plan.cells,
        {name: load(name) for name in dict.fromkeys(cell.data for cell in plan.cells)},
        None,
        scheduler,
    )
