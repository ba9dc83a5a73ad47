"""How surprising a machine of sequences finds new ones, and at which step."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from engines.errors import InputError
from engines.files.options import NO_COLUMN
from engines.files.report import Report, Role, in_words
from engines.files.upload import Upload
from engines.sequences import model_json
from engines.sequences.config import SequenceConfig
from engines.sequences.data import Sequences
from engines.sequences.model import NextSymbol, SequenceModel, SequenceScores
from engines.sequences.reading.files import read_files
from engines.sequences.reading.options import Familiar, SequenceOptions, Written
from engines.settings import AUTO, setting
from engines.wording import quoted
from statelab.applying.job import Job, Lists, Model, Piece, Score, in_pieces
from statelab.data.sequences import as_sequences
from statelab.data.spec import config_in
from statelab.figures.panel import Panel
from statelab.figures.sequences import odd_ones
from statelab.figures.sequences.odd_ones import Oddity
from statelab.figures.sequences.wording import END, ON_BITS, event_name, expected
from statelab.storage import to_csv

_EXPECTED = 3  # events that are named
_LAYOUT = ("event_column", "session_column", "order_column", "rows")
_VERDICTS = {True: "yes", False: "no"}
_RATE = SequenceConfig.settings()["false_alarms"]


@dataclass(frozen=True, kw_only=True)
class NewSequenceOptions(SequenceOptions):
    false_alarms: float = setting(
        AUTO,
        _RATE.label,
        "For a machine of sequences: the share of normal ones that may be flagged. On auto, as in training.",
        _RATE.low,
        _RATE.high,
        auto_or=float,
    )


class Ranking:
    """Sequences by the surprise of their least likely step. Another rate of false alarms needs no new scores."""

    def __init__(self, machine: SequenceModel, data: Sequences) -> None:
        self.machine, self.data = machine, data
        self.scores: SequenceScores = machine.score(data)
        self.expected_after = cache(lambda start: machine.next_after(start, _EXPECTED))  # logs repeat their starts

    @cached_property
    def order(self) -> np.ndarray:
        """The most surprising first. Equals keep the data's order."""
        return np.argsort(-self.scores.worst_bits.round(9), kind="stable")

    def unusual(self, threshold: float) -> int:
        return int((self.scores.worst_bits > threshold).sum())

    def oddity(self, number: int, threshold: float) -> Oddity:
        events, step, bits = self.data[number], self.scores.worst_positions[number], self.scores.worst_bits[number]
        name = self.data.names[number] if self.data.names else f"number {number + 1:,}"
        return Oddity(
            number, name, events, int(step), float(bits), bool(bits > threshold), self.expected_after(events[:step])
        )

    def to_csv(self, threshold: float) -> bytes:
        """A row for each sequence, in order."""

        def rows() -> Iterator[Sequence[object]]:
            yield "rank", "sequence", "unusual", "bits", "position", "event", "expected", "log_probability", "events"
            for rank, number in enumerate(self.order.tolist(), start=1):
                odd = self.oddity(number, threshold)
                step = round(odd.bits, 3), odd.step + 1, odd.event or END, expected(odd.expected)
                whole = round(float(self.scores.log_probabilities[number]), 3), " > ".join(odd.events)
                yield rank, odd.name, _VERDICTS[odd.is_unusual], *step, *whole

        return to_csv(rows())


@dataclass(frozen=True, eq=False)
class SurpriseModel(Model):
    OPTIONS = NewSequenceOptions
    COLUMN_OPTIONS = (*_LAYOUT, "symbols")

    machine: SequenceModel

    @classmethod
    def in_file(cls, upload: Upload) -> Self | None:
        """The machine in a JSON file, if that is what it holds."""
        value = None
        with suppress(ValueError, RecursionError):
            value = json.loads(upload.data) if model_json.FORMAT.encode() in upload.data else None
        value = value.get("machine", value) if isinstance(value, dict) else None  # as --json prints it
        if not (isinstance(value, dict) and model_json.is_model(value)):
            return None
        try:
            reading = value.get("reading", {})
            columns = {role: tuple(map(str, names)) for role, names in reading.get("columns", {}).items()}
            flags = SequenceOptions.from_settings(reading.get("options", {})).changed()
        except (AttributeError, TypeError) as error:
            raise InputError(f"{upload.name} is damaged where it says how to read data. Save it again.") from error
        return cls(columns, flags, model_json.from_json(value))

    @property
    def wanted(self) -> str:
        named = [name for role in (Role.SESSION, Role.EVENT) for name in self.columns.get(role, ())]
        log = f"a log with {in_words(named)}" if Role.SESSION in self.columns else "a log of sessions and their events"
        return f"Give {log}, or a sequence on each line, with events such as {quoted(self.machine.symbols[:3])}."

    @property
    def sides(self) -> tuple[Sequence[str], Sequence[str]]:
        return self.columns.get(Role.EVENT, ()), ()

    def record(self, example: Any) -> dict[str, object]:
        return as_record(example)

    @property
    def caveat(self) -> str:
        has_threshold = np.isfinite(self.machine.threshold)
        return "" if has_threshold else "This run has not ended, so it has no threshold yet, and flags nothing."

    def read(self, upload: Upload, options: Mapping[str, object]) -> "Flagging":
        report, rate = Report(), NewSequenceOptions.from_settings(options).false_alarms
        machine = self.machine if str(rate) == AUTO else self.machine.with_false_alarms(rate)
        written = read_as_in_training(upload, machine.symbols, self.columns, self.flags, options, report)
        return Flagging(machine, written, report.notes)


def read_as_in_training(
    upload: Upload,
    events: Iterable[str],
    columns: Mapping[str, Sequence[str]],
    flags: Mapping[str, object],
    options: Mapping[str, object],
    report: Report,
) -> Written:
    """By the training data's `events`, `columns` and reading `flags`, unless the `options` say otherwise.

    Columns that had names are looked for by name. The flags for those that had none suit only a file without a header.
    """
    given = {name: value for name, value in flags.items() if name in ("symbols", "lifecycle") or value == NO_COLUMN}
    given |= options
    layout = {name: flags[name] for name in flags.keys() - given.keys() if name in _LAYOUT and not columns}
    chosen = config_in(NewSequenceOptions.from_settings(given).values(), SequenceOptions)
    return read_files([upload], chosen, report, Familiar(frozenset(events), columns, layout))


def as_record(sequence: object) -> dict[str, object]:
    """One of Python's sequences as a row of a table: a text, which is cut as a file's line is, or a list of events."""
    if isinstance(sequence, str):
        return {"sequence": sequence or "ε"}
    if not isinstance(sequence, Iterable):
        raise InputError(f"One sequence is {str(sequence)[:60]!r}. Give each as a list of events, or as a text.")
    return {"sequence": [str(event) for event in sequence]}


class Flagging(Job):
    """In a log, each row gets its own event's surprise, and its session's verdict."""

    NOUN, DONE = "sequence", "Scored"
    KEY = f"A sequence is unusual if its least likely step is very surprising. {ON_BITS}"
    has_answers = False

    def __init__(self, machine: SequenceModel, written: Written, notes: Counter[str]) -> None:
        self.machine, self.written, self.table, self.notes = machine, written, written.table, notes
        self.data = as_sequences(written)
        is_new = np.array([symbol not in machine.symbols for symbol in self.data.symbols], bool)[self.data.codes]
        self.is_recognised = 2 * is_new.sum() < len(is_new)
        if is_new.any():
            example = self.data.symbols[self.data.codes[is_new.argmax()]]
            holders = np.unique(np.searchsorted(self.data.offsets, np.flatnonzero(is_new), side="right"))
            rows = int(is_new.sum()) if written.is_log else len(holders)
            notes[f"with an event that the machine never saw, such as {example[:40]!r}"] += rows

    def pieces(self) -> list[slice]:
        return in_pieces(len(self.data))

    def answer(self, piece: slice) -> Piece:
        numbers = range(piece.start, piece.stop)
        ranking, threshold = Ranking(self.machine, self.data.take(numbers)), self.machine.threshold
        scores, lines = ranking.scores, [self.written.line(number) for number in numbers]

        def oddities() -> Iterator[Oddity]:
            return (ranking.oddity(at, threshold) for at in range(len(numbers)))

        def columns() -> dict[str, Sequence[str]]:
            cells = (row for odd in oddities() for row in self._cells(odd, scores.steps(odd.number)))
            names = ("unusual", "surprise_bits", "least_likely_step", "expected_there")
            return dict(zip(names, zip(*cells, strict=True), strict=True))

        def surprise(at: int, step: int, bits: float) -> dict[str, object]:
            events = self.written.sequences[piece.start + at]
            choices: Iterable[NextSymbol] = ranking.expected_after(tuple(events[:step])) if bits > threshold else ()
            return {
                "position": step + 1,
                "symbol": events[step] if step < len(events) else None,
                "bits": bits,
                "line": self.written.line(piece.start + at, step),
                "expected": [each._asdict() for each in choices],
            }

        def fields() -> Lists:
            worst = range(len(numbers)), scores.worst_positions.tolist(), scores.worst_bits.tolist()
            return {
                "rows": lines,
                "sessions": [name or None for name in self.written.names[piece]],
                "log_probabilities": scores.log_probabilities.tolist(),
                "unusual": scores.unusual.tolist(),
                "surprises": list(map(surprise, *worst)),
            }

        def printed(details: bool) -> Iterable[Iterable[object]]:
            for line, name, odd in zip(lines, self.written.names[piece], oddities(), strict=True):
                step = f"{odd.bits:.1f} bits at step {odd.step + 1}: {event_name(odd.event)}"
                more = [f"expected {expected(odd.expected)}"] if details or odd.is_unusual else []
                yield line, *filter(None, [name]), "unusual" if odd.is_unusual else "usual", step, *more

        rows = [row for own in self.written.rows[piece] for row in own]
        tally = np.array([scores.unusual.sum(), scores.bits.sum(), len(scores.bits)])
        return Piece(rows, columns, fields, printed, tally)

    def _cells(self, odd: Oddity, bits: np.ndarray) -> list[tuple[str, str, str, str]]:
        """For each of a sequence's rows. In a log, the least likely step is named in its own row."""
        verdict = _VERDICTS[odd.is_unusual]
        worst = verdict, f"{odd.bits:.2f}", f"{odd.step + 1}: {odd.event or END}", expected(odd.expected)
        if not self.written.is_log:
            return [worst]
        cells = [(verdict, f"{surprise:.2f}", "", "") for surprise in bits[:-1].tolist()]
        cells[min(odd.step, len(cells) - 1)] = worst
        return cells

    def score(self, tally: np.ndarray) -> Score:
        unusual, bits, steps_taken = tally.tolist()
        alarms, has_threshold = self.machine.alarms, bool(np.isfinite(self.machine.threshold))
        fields: dict[str, object] = {
            "flagged": int(unusual),
            "threshold_bits": alarms.threshold if has_threshold else None,
            "false_alarms": alarms.rate,
            "bits_per_symbol": bits / steps_taken,
        }
        in_brief = odd_ones.headline(int(unusual), len(self.data), f"in {self.table.file}")
        rule = odd_ones.on_the_threshold(alarms) if has_threshold else ""
        return Score(fields, f"{in_brief} {rule}".strip(), in_brief)

    def explanation(self, row: int) -> list[Panel]:
        from statelab.figures.sequences import steps

        number = next(number for number, own in enumerate(self.written.rows) if row in own)
        return [steps.timeline(self.machine, self.data[number])]
