"""Where a run's data comes from, in a form that a command, a link, a sweep and a saved run can all name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engines.errors import InputError
from engines.files.upload import Upload
from engines.fsm.tasks import TASKS
from engines.fsm.trace_files import TraceOptions, parse_traces, read_traces
from engines.fsm.traces import Traces
from engines.memo import Memo
from engines.settings import Value
from engines.stream import Progress, Report
from engines.text import builtin
from engines.text.artificial import ArtificialConfig, artificial
from engines.text.columns import NO_LABEL
from engines.text.corpus import Corpus
from engines.text.reader import CorpusOptions, Reading, read_corpus

REVIEWS, IMDB, NEWSGROUPS, ARTIFICIAL = (f"builtin:{name}" for name in ("reviews", "imdb", "newsgroups", "artificial"))
CORPORA = {
    REVIEWS: "Movie reviews (built in)",
    IMDB: "IMDb (download)",
    NEWSGROUPS: "20 Newsgroups (download)",
    ARTIFICIAL: "Artificial set",
}
TASK_NAMES = {f"task:{number}": task for number, task in enumerate(TASKS)}

_builtin = Memo(4)


@dataclass(frozen=True)
class Origin:
    """The command line's way to name data: its arguments, and its flags."""

    files: tuple[str, ...] = ()
    options: tuple[tuple[str, Value], ...] = ()
    before: tuple[str, ...] = ()  # a command that has to run first, to make the file

    @property
    def label(self) -> str:
        names = (CORPORA.get(name, name.replace("task:", "task ")) for name in self.files[:3])
        return ", ".join(names) or "typed examples"


@dataclass(frozen=True)
class Source:
    """Sources are equal when they name the same data. `content` tells uploads of one name apart."""

    origin: Origin
    load: Callable[[Report], Any] = field(compare=False)
    content: str = ""


def ready(origin: Origin, data: Any) -> Source:
    return Source(origin, lambda _: data, data.fingerprint)


def typed_source(text: str) -> Source:
    return ready(Origin(options=(("examples", text),)), parse_traces(text))


def with_examples(origin: Origin, traces: Traces, text: str | None) -> Source:
    """Traces, with typed examples added if there are any."""
    if not (text and text.strip()):
        return ready(origin, traces)
    return ready(
        replace(origin, options=(*origin.options, ("examples", text))),
        Traces(traces.pairs + parse_traces(text).pairs),
    )


def builtin_corpus(name: str) -> Source:
    """`builtin:artificial` may be followed by its settings: `builtin:artificial:noise=0.2,planted=5`."""
    base, _, settings = name.removeprefix("builtin:").partition(":")
    if f"builtin:{base}" not in CORPORA:
        raise InputError(f"There is no corpus {name!r}. Choose from: {', '.join(CORPORA)}.")

    def load(report: Report) -> Corpus:
        report(Progress("Loading the corpus"))
        pairs = (item.partition("=") for item in settings.split(",") if item)
        makers: dict[str, Callable[[], Corpus]] = {
            "reviews": builtin.reviews,
            "imdb": lambda: builtin.imdb(report),
            "newsgroups": lambda: builtin.newsgroups(report),
            "artificial": lambda: artificial(ArtificialConfig.of({key: value for key, _, value in pairs})),
        }
        return _builtin.get(name, makers[base])

    return Source(Origin((name,)), load)


def describe(notes: Mapping[str, int]) -> list[str]:
    return [f"{count:,} {'row' if count == 1 else 'rows'}: {note}" for note, count in notes.items()]


def with_test(reading: Reading, test: Upload | None, options: CorpusOptions) -> tuple[Corpus, list[str]]:
    """The labelled corpus with its test file, and notes on how that file was read."""
    if test is None:
        return reading.labelled(), []
    tested = read_corpus([test], options)
    return replace(reading.labelled(), test=tested.labelled()), [
        f"Test file, {note}" for note in describe(tested.notes)
    ]


def from_disk(
    learner: str,
    files: Sequence[str],
    options: Mapping[str, Any],
    note: Callable[[str], None],
    folder: Path = Path(),
) -> Source:
    """The data that a command or a sweep spec names. The pages never call this: they read no paths."""
    given = {name: value for name, value in options.items() if value is not None}
    examples, test = given.pop("examples", None), given.pop("test", None)
    if not files and (examples is None or learner != "fsm"):
        raise InputError("No data is named. Give a file or, for the FSM learner, --examples.")
    if not files:
        return typed_source(str(examples))
    if learner == "fsm" and files[0] in TASK_NAMES:
        return with_examples(Origin(tuple(files)), TASK_NAMES[files[0]].traces, examples)

    named = given | ({"test": Path(test).name} if test else {})
    origin = Origin(tuple(Path(file).name for file in files), tuple(named.items()))
    if learner == "fsm":
        traces, notes = read_traces([Upload.from_path(folder / file) for file in files], TraceOptions.of(given))
        for line in describe(notes):
            note(line)
        return with_examples(origin, traces, examples)

    choices = CorpusOptions.of(given if learner == "classifier" else {"label_column": NO_LABEL} | given)
    if files[0].startswith("builtin:"):
        if not test:
            return builtin_corpus(files[0])
        reading = Reading(builtin_corpus(files[0]).load(lambda _: None))
    else:
        reading = read_corpus([Upload.from_path(folder / file) for file in files], choices)
    corpus, lines = reading.corpus, list[str]()
    if learner == "classifier":
        corpus, lines = with_test(reading, Upload.from_path(folder / test) if test else None, choices)
    for line in describe(reading.notes) + lines:
        note(line)
    return ready(origin, corpus)
