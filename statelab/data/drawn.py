"""Examples that are drawn from a machine which needs no file: a built-in target, or a regex."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Self

from engines.errors import InputError
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.targets import TARGETS
from engines.fsm.formats.from_regex import from_regex, regex_notes
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Traces
from engines.settings import Config, Value, setting
from engines.stream import Report
from engines.wording import shortened
from statelab.data.spec import BUILT_IN, DataSpec, Link, Loaded, config_in

REGEX = "regex:"


@dataclass(frozen=True, kw_only=True)
class ExamplesConfig(Config):
    """`SampleConfig` under names that can stand beside a learner's own noise and seed."""

    count: int = setting(400, "How many", "How many to draw from a built-in target or a regex.", 1, 100_000)
    length: int = setting(12, "Longest", "The most symbols in one drawn example.", 1, 1000)
    label_noise: float = setting(0.0, "Noise", "The chance that a drawn label or output is made wrong.", 0, 1)
    sample_seed: int = setting(0, "Examples' seed", "Another seed draws other examples.", 0, 2**31 - 1)


@dataclass(frozen=True)
class _Drawn(DataSpec[Traces]):
    config: ExamplesConfig = field(default_factory=ExamplesConfig, kw_only=True)

    @property
    @abstractmethod
    def target(self) -> Machine: ...

    def _read(self, report: Report) -> Loaded[Traces]:
        given = self.config
        config = SampleConfig(traces=given.count, length=given.length, noise=given.label_noise, seed=given.sample_seed)
        return Loaded(sample(self.target, config))


@dataclass(frozen=True)
class BuiltInExamples(_Drawn):
    """Examples from one of `TARGETS`: `BuiltInExamples("tomita-4", config=ExamplesConfig(label_noise=0.05))`."""

    TAG = "built-in target"

    key: str

    def __post_init__(self) -> None:
        if self.key not in TARGETS:
            names = ", ".join(BUILT_IN + key for key in TARGETS)
            raise InputError(f"There is no {BUILT_IN}{self.key[:40]}. Choose from: {names}.")

    @property
    def target(self) -> Machine:
        return TARGETS[self.key].machine

    @property
    def names(self) -> tuple[str, ...]:
        return (BUILT_IN + self.key,)

    @property
    def flags(self) -> dict[str, Value]:
        return self.config.changed()

    @property
    def link(self) -> dict[str, Value]:
        return super().link | self.config.values()

    def as_in(self, link: Link) -> Self:
        return replace(self, config=config_in(link, ExamplesConfig))

    @property
    def label(self) -> str:
        return TARGETS[self.key].title


@dataclass(frozen=True)
class RegexExamples(_Drawn):
    """Strings that a regex matches whole, and strings that it does not."""

    TAG = "regex"

    regex: str
    alphabet: str = ""

    @property
    def target(self) -> Machine:
        return from_regex(self.regex, self.alphabet)

    def _read(self, report: Report) -> Loaded[Traces]:
        return Loaded(super()._read(report).data, regex_notes(self.regex))

    @property
    def flags(self) -> dict[str, Value]:
        return RegexOptions(regex=self.regex, alphabet=self.alphabet).changed() | self.config.changed()

    @property
    def link(self) -> dict[str, Value]:
        return {"data": "regex", **self.flags, **self.config.values()}

    def as_in(self, link: Link) -> Self:
        given = config_in(link, RegexOptions)
        return replace(self, regex=given.regex, alphabet=given.alphabet, config=config_in(link, ExamplesConfig))

    @property
    def label(self) -> str:
        return f"the regex {shortened(self.regex, 40)}"


@dataclass(frozen=True, kw_only=True)
class RegexOptions(Config):
    """A regex as a target."""

    regex: str = setting("", "Regex", "The strings to accept, in Python's syntax, such as (0|1)*01.")
    alphabet: str = setting("", "More symbols", "Characters that strings may hold besides those in the regex.")
