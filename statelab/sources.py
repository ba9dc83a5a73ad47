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
from engines.text.corpus import Corpus
from engines.text.reader import CorpusOptions, Reading, read_corpus
from engines.wording import counted, first_few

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
        return first_few(CORPORA.get(name, name.replace("task:", "task ")) for name in self.files) or "typed examples"


@dataclass(frozen=True)
class Source:
    """Sources are equal when they name the same data. `content` tells uploads of one name apart."""

    origin: Origin
    load: Callable[[Report], Any] = field(compare=False)
    content: str = ""

    @property
    def data(self) -> Any:
        """Loaded with no word of progress."""
        return self.load(lambda _: None)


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
        traces + parse_traces(text, beside=traces),
    )


def artificial_name(config: ArtificialConfig) -> str:
    """As in `builtin:artificial:noise=0.2,planted=5`."""
    settings = ",".join(f"{name}={value}" for name, value in config.changed().items())
    return f"{ARTIFICIAL}:{settings}" if settings else ARTIFICIAL


def artificial_settings(name: str) -> dict[str, str]:
    pairs = (item.partition("=") for item in name.removeprefix(ARTIFICIAL).lstrip(":").split(",") if item)
    return {key: value for key, _, value in pairs}


def builtin_corpus(name: str) -> Source:
    base = ARTIFICIAL if name.startswith(f"{ARTIFICIAL}:") else name
    if base not in CORPORA:
        raise InputError(f"There is no corpus {name!r}. Choose from: {', '.join(CORPORA)}.")

    def load(report: Report) -> Corpus:
        report(Progress("Loading the corpus"))
        makers: dict[str, Callable[[], Corpus]] = {
            REVIEWS: builtin.reviews,
            IMDB: lambda: builtin.imdb(report),
            NEWSGROUPS: lambda: builtin.newsgroups(report),
            ARTIFICIAL: lambda: artificial(ArtificialConfig.from_settings(artificial_settings(name))),
        }
        return _builtin.get(name, makers[base])

    return Source(Origin((name,)), load)


def describe(notes: Mapping[str, int]) -> list[str]:
    return [f"{counted(count, 'row')}: {note}" for note, count in notes.items()]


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
    if len(files) > 1 and (named := next((f for f in files if f in TASK_NAMES or f.startswith("builtin:")), None)):
        raise InputError(f"{named} cannot be combined with other data. Name it alone, or name only files.")
    if learner == "fsm" and files[0] in TASK_NAMES:
        return with_examples(Origin(tuple(files)), TASK_NAMES[files[0]].traces, examples)

    flags = given | ({"test": Path(test).name} if test else {})
    origin = Origin(tuple(Path(file).name for file in files), tuple(flags.items()))
    if learner == "fsm":
        traces, notes = read_traces(
            [Upload.from_path(folder / file) for file in files], TraceOptions.from_settings(given)
        )
        for line in describe(notes):
            note(line)
        return with_examples(origin, traces, examples)

    choices = CorpusOptions.from_settings(given).for_use(labelled=learner == "classifier")
    if files[0].startswith("builtin:"):
        if not test:
            return builtin_corpus(files[0])
        reading = Reading(builtin_corpus(files[0]).data)
    else:
        reading = read_corpus([Upload.from_path(folder / file) for file in files], choices)
    corpus, lines = reading.corpus, list[str]()
    if learner == "classifier":
        corpus, lines = with_test(reading, Upload.from_path(folder / test) if test else None, choices)
    for line in describe(reading.notes) + lines:
        note(line)
    return ready(origin, corpus)
