"""Running an experiment on its data with several seeds, and judging its claims over all of them."""

import shlex
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from engines.settings import Setting
from engines.stream import Progress, Report, Stream
from engines.text.corpus import Corpus
from engines.tsetlin.config import AutoencoderConfig
from statelab.data.corpora import IMDB, NEWSGROUPS, REVIEWS, ArtificialCorpus
from statelab.data.spec import Data, DataSpec
from statelab.data.traces import POST_TASKS
from statelab.experiments.batch.cells import Batch, Cell, Outcome, run_cells
from statelab.experiments.reproductions.machines import ALL_TASKS
from statelab.experiments.reproductions.parts import Experiment
from statelab.experiments.reproductions.state_spaces import WORD, check_word
from statelab.experiments.reproductions.tables import PAPER_SETS
from statelab.shell_words import shell_command

SEEDS = Setting(
    3,
    "Seeds",
    "How many times to repeat it, each time with another seed for its random choices. A claim must hold for all.",
    1,
    100,
)


class ComparedMeasure(NamedTuple):
    """One measure of one case. `ours` is the mean over the seeds, between `lowest` and `highest`."""

    data: str
    case: str
    measure: str
    published: float | str | None
    notebook_rerun: float | None
    ours: float | None
    lowest: float | None
    highest: float | None


class ClaimVerdict(NamedTuple):
    claim: str
    data: str  # what was really trained on
    seeds: int
    seeds_held: int
    filled_in: str = ""  # what stood for the details that the authors leave unsaid

    @property
    def held(self) -> bool:
        return self.seeds_held == self.seeds

    @property
    def finding(self) -> str:
        if self.held:
            return "Holds"
        return "Seeds disagree" if self.seeds_held else "Does not hold"

    @property
    def evidence(self) -> str:
        if self.seeds == 1:
            return f"Tried with one seed, on {self.data}."
        return f"True for {self.seeds_held} of {self.seeds} seeds on {self.data}."


def by_filling(verdicts: Iterable[ClaimVerdict]) -> list[tuple[list[ClaimVerdict], str]]:
    """Verdicts in a row that rest on the same `filled_in`, with that, so that it is said once beside them."""
    return [(list(alike), filled_in) for filled_in, alike in groupby(verdicts, lambda verdict: verdict.filled_in)]


def _all_succeeded(outcomes: Sequence[Outcome | None]) -> bool:
    return all(outcome and not outcome.error for outcome in outcomes)


@dataclass(frozen=True)
class Reproduction:
    """`supplied` may replace the data sets "corpus", "imdb" and "newsgroups". Only `full` downloads anything."""

    experiment: Experiment
    seeds: range
    full: bool = False
    supplied: Mapping[str, DataSpec[Corpus]] = field(default_factory=dict)

    @property
    def _corpus(self) -> DataSpec[Corpus]:
        return self.supplied.get("corpus", REVIEWS)

    @cached_property
    def sources(self) -> dict[str, DataSpec[Data]]:
        """What stands behind each data set that the experiment asks for."""
        specs: dict[str, DataSpec[Data]] = {
            **POST_TASKS,
            "corpus": self._corpus,
            "artificial": ArtificialCorpus(),
            "imdb": IMDB if self.full else REVIEWS,
            "newsgroups": NEWSGROUPS,
            **self.supplied,
        }
        return {data: specs[data] for data in self.experiment.data}

    def _label(self, data: str) -> str:
        if data == ALL_TASKS:
            return data
        label = self.sources[data].label
        return f"{label} (supplied for {PAPER_SETS[data]})" if data in self.supplied and data in PAPER_SETS else label

    @cached_property
    def cells(self) -> list[Cell]:
        """Every case with the first seed, then every case with the second, and so on."""
        return [
            case.cell._replace(config=case.cell.config.with_settings(seed=seed))
            for seed in self.seeds
            for case in self.experiment.cases
        ]

    def run(self, report: Report, scheduler: str | None = None) -> Stream[Batch]:
        data = {name: source.load(report) for name, source in self.sources.items()}
        if isinstance(config := self.cells[0].config, AutoencoderConfig):
            report(Progress("Counting words"))
            check_word(self._corpus.load(), config)
        return run_cells(self.cells, data, None, scheduler)

    def by_seed(self, outcomes: Sequence[Outcome | None]) -> list[Sequence[Outcome | None]]:
        """For each seed, one outcome per case."""
        cases = len(self.experiment.cases)
        return [outcomes[begin : begin + cases] for begin in range(0, len(outcomes), cases)]

    def rows_by_case(self, outcomes: Sequence[Outcome | None]) -> list[list[ComparedMeasure]]:
        """Each case's figures so far, over the seeds that have finished."""
        by_case = []
        for case, *over_seeds in zip(self.experiment.cases, *self.by_seed(outcomes), strict=True):
            finished = [outcome for outcome in over_seeds if outcome and not outcome.error]
            rows = []
            for measure in case.measures:
                values = [value for value in map(measure.read, finished) if value is not None]
                ours = [round(figure(values), 2) if values else None for figure in (statistics.fmean, min, max)]
                label = self._label(case.cell.data)
                rows.append(ComparedMeasure(label, case.name, measure.name, measure.published, measure.rerun, *ours))
            by_case.append(rows)
        return by_case

    def rows(self, outcomes: Sequence[Outcome | None]) -> list[ComparedMeasure]:
        return [row for rows in self.rows_by_case(outcomes) for row in rows]

    def averaged_over(self, outcomes: Sequence[Outcome | None]) -> str:
        """What our figures are, where there are several seeds."""
        return f"mean of {len(self.seeds)} seeds" if _all_succeeded(outcomes) else "mean so far"

    def table(self, outcomes: Sequence[Outcome | None]) -> tuple[list[str], list[list[object]]]:
        """`rows` for people: the headings and the cells of the columns that say something."""
        rows, several = self.rows(outcomes), len(self.seeds) > 1
        columns: dict[str, list[object]] = {}
        if any(data in PAPER_SETS for data in self.sources):
            columns["Our data"] = [row.data for row in rows]
        columns["Case"] = [row.case for row in rows]
        columns["Measure"] = [row.measure for row in rows]
        if any(row.published is not None for row in rows):
            columns["Published"] = [row.published for row in rows]
        if any(row.notebook_rerun is not None for row in rows):
            columns["Notebook, rerun"] = [row.notebook_rerun for row in rows]
        columns[f"Ours, {self.averaged_over(outcomes)}" if several else "Ours"] = [row.ours for row in rows]
        if several:
            columns["Lowest"] = [row.lowest for row in rows]
            columns["Highest"] = [row.highest for row in rows]
        return list(columns), [list(cells) for cells in zip(*columns.values(), strict=True)]

    def failures(self, outcomes: Sequence[Outcome | None]) -> list[str]:
        """A line for each run that failed, with its case, its seed and the cause."""
        return [
            f"{case.name}, seed {seed}: {outcome.error}"
            for seed, of_one_seed in zip(self.seeds, self.by_seed(outcomes), strict=True)
            for case, outcome in zip(self.experiment.cases, of_one_seed, strict=True)
            if outcome and outcome.error
        ]

    def verdicts(self, outcomes: Sequence[Outcome | None]) -> list[ClaimVerdict]:
        """Each claim, judged apart for every seed whose runs have all finished, none with an error."""
        answers = defaultdict(list)
        for of_one_seed in filter(_all_succeeded, self.by_seed(outcomes)):
            for claim in self.experiment.claims(list(filter(None, of_one_seed))):
                answers[claim.text, claim.data].append(claim.held)
        return [
            ClaimVerdict(text, self._label(data), len(held), sum(held), self.experiment.filled_in.get(data, ""))
            for (text, data), held in answers.items()
        ]

    @property
    def command(self) -> str:
        """The command that repeats what the Reproduce page shows."""
        corpus = self.sources.get("corpus")
        names, flags = (corpus.names, corpus.flags) if corpus else ((), {})
        start = f"reproduce {self.experiment.name} {'--full' if self.full else '--quick'}"
        word = {} if self.experiment.word in (None, WORD.default) else {"word": str(self.experiment.word)}
        line = shell_command(start, (), flags | word | {"seed": self.seeds[0], "seeds": len(self.seeds)})
        return " ".join([line, *(shlex.join(["--corpus", name]) for name in names)])
