"""What a run found, for its command and for Python. A learner with no function here lists its measures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from engines.files.report import Report, Role, in_words
from engines.scores import class_scores, macro_f1
from engines.stream import Snapshot
from engines.wording import counted
from statelab.data.spec import DataSpec
from statelab.learners.learner import SomeLearner

if TYPE_CHECKING:
    from engines.fsm.model.machine import Machine
    from engines.fsm.model.traces import Traces
    from engines.fsm.snapshot import Candidate, FsmSnapshot
    from engines.picture_tapes.snapshot import PictureTapeSnapshot
    from engines.pictures.album import Album
    from engines.sequences.data import Sequences
    from engines.sequences.snapshot import SequenceSnapshot
    from engines.tables.measurements import Layout, Measurements
    from engines.text.corpus import Corpus
    from engines.tsetlin.classifier.table_classifier import TableClassifierSnapshot
    from engines.tsetlin.classifier.text_classifier import TextClassifierSnapshot
    from engines.tsetlin.convolution.picture_classifier import PictureClassifierSnapshot
    from engines.tsetlin.regression.snapshot import RegressorSnapshot
    from engines.tsetlin.snapshot import AutoencoderSnapshot, ClassifierSnapshot
    from statelab.learners.classifying import ClassifyingLearner

_MOST_SUSPECTS_LISTED = 20


class PrintedTable(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Iterable[object]]


class Findings(NamedTuple):
    fields: dict[str, object]  # for programs: the command's JSON
    text: Sequence[str | PrintedTable]  # for people


def findings_of(learner: SomeLearner, snapshot: Snapshot, spec: DataSpec[Any]) -> Findings:
    """For data from files, they start with what was learned, from what, and what was left out and why."""
    fields, text = _OWN[learner.name](snapshot, spec) if learner.name in _OWN else _of_measures(learner, snapshot)
    if not (how := spec.how_read()):
        return Findings(fields, text)
    return Findings(fields | {"account": how.account, "left_out": how.left_out}, [how.account, *text])


def _of_measures(learner: SomeLearner, snapshot: Snapshot) -> Findings:
    summary = snapshot.summary()
    rows = [(title, summary[name]) for name, title in learner.measures.items()]
    return Findings({**summary, "train_seconds": snapshot.seconds}, [PrintedTable(("Measure", "Value"), rows)])


def _as_json(candidate: "Candidate") -> dict[str, object]:
    from engines.fsm.model import codec

    machine = candidate.machine
    return {"machine": codec.encode(machine), "states": len(machine.states), "errors": candidate.errors}


def _state_outputs(machine: "Machine") -> list[str]:
    from engines.fsm.model.symbols import spelled

    if machine.kind.accepts:
        return [f"It accepts in: {', '.join(machine.accepting) or 'no state'}."]
    if machine.kind.rewrites:
        endings = {state: output for state, output in machine.output_of.items() if machine.kind.symbols_in(output)}
        return [f"An input that ends in {state} also writes: {output}" for state, output in endings.items()]
    return [f"In {state} it gives {spelled([output])}." for state, output in machine.output_of.items()]


def _of_machine(snapshot: "FsmSnapshot", spec: "DataSpec[Traces]") -> Findings:
    from engines.fsm.analysis.verdict import SUSPECT_COLUMNS, judge
    from engines.fsm.model import codec
    from engines.fsm.snapshot import Candidate

    machine, histogram = snapshot.machine, snapshot.tally.named_histogram()
    verdict = judge(snapshot, spec.load(), spec.target)
    fields: dict[str, object] = {
        **_as_json(Candidate(machine, snapshot.errors)),
        "histogram": histogram,
        "machines": [
            {"machine": codec.encode(found.machine), "count": found.runs} for found in snapshot.tally.smallest
        ],
        "question": verdict.question and verdict.question.input,
        "verdict": verdict.line,
        "exact": verdict.difference is None if verdict.has_target else None,
        "proved_smallest": verdict.proved_smallest,
        "better": verdict.better and _as_json(verdict.better),
        "other_reading": verdict.other_reading and _as_json(verdict.other_reading),
        "trade_off": [_as_json(candidate) for candidate in snapshot.candidates],
        "suspects": [suspect.to_json() for suspect in verdict.suspects],
        "held_out": verdict.held_out and verdict.held_out._asdict(),
        "validation_accuracy": snapshot.validation_accuracy,
        "train_seconds": snapshot.seconds,
    }
    records = codec.records(machine)
    text: list[str | PrintedTable] = [verdict.line]
    if verdict.better and snapshot.config.recipe == "post":
        text.append("--recipe auto finds the smallest.")
    if verdict.other_reading:
        mistakes = "some" if verdict.other_reading.errors > snapshot.errors else "none"
        text.append(f"--mistakes {mistakes} picks the other machine.")
    if listed := verdict.suspects[:_MOST_SUSPECTS_LISTED]:
        cut = f" (the first {len(listed)}; --json lists all)" if len(listed) < len(verdict.suspects) else ""
        text += [f"\nSuspects{cut}:", PrintedTable(SUSPECT_COLUMNS, [suspect.row for suspect in listed])]
    text += [
        f"\nThe machine starts in {machine.start}.",
        *_state_outputs(machine),
        PrintedTable([key.capitalize() for key in next(iter(records), ())], [record.values() for record in records]),
        "\nRestarts by states used: " + ", ".join(f"{size}: {runs}" for size, runs in histogram.items()),
    ]
    if sizes := [f"{len(each.machine.states)}: {each.errors:,}" for each in snapshot.candidates]:
        text.append(f"Wrong {machine.kind.unit}s by states: " + ", ".join(sizes))
    return Findings(fields, text)


def _of_pictures(snapshot: "PictureTapeSnapshot", spec: DataSpec[Any]) -> Findings:
    from engines.fsm.model import codec
    from engines.fsm.snapshot import Candidate
    from engines.picture_tapes.encoder import SYMBOLS
    from statelab.figures.picture_tapes import verdict_parts

    verdict, records = " ".join(verdict_parts(snapshot)), codec.records(snapshot.machine)
    digits = dict(zip(SYMBOLS, snapshot.score.digits, strict=True))
    fields = _as_json(Candidate(snapshot.machine, snapshot.errors)) | {
        "verdict": verdict,
        "exact": snapshot.score.exact,
        "encoder_accuracy": snapshot.score.accuracy,
        "symbols": digits,
        "restarts": snapshot.tried,
        "train_seconds": snapshot.seconds,
    }
    reading = " and ".join(f"{digit} as {symbol}" for symbol, digit in digits.items())
    table = PrintedTable([key.capitalize() for key in records[0]], [record.values() for record in records])
    return Findings(fields, [verdict, f"\nIt reads {reading}. The machine starts in {snapshot.machine.start}.", table])


def _of_sequences(snapshot: "SequenceSnapshot", spec: "DataSpec[Sequences]") -> Findings:
    from engines.sequences import model_json
    from statelab.figures.sequences import fit, flow, odd_ones

    model, verdict = snapshot.model, " ".join(fit.judgement(snapshot))
    fields: dict[str, object] = {
        "machine": model_json.to_json(model),
        "states": model.states,
        "sequences": snapshot.sequences,
        "events": snapshot.events,
        "held_out": snapshot.held_out,
        "bits_per_symbol": snapshot.bits_per_symbol,
        "baselines": dict(snapshot.baselines),
        "trade_off": [size._asdict() for size in snapshot.sizes],
        "threshold_bits": model.threshold if snapshot.done else None,
        "verdict": verdict,
        "train_seconds": snapshot.seconds,
    }
    text: list[str | PrintedTable] = [
        verdict,
        f"It learned from {counted(snapshot.sequences, 'sequence')} with {counted(snapshot.events, 'event')}.",
        odd_ones.on_the_threshold(model.alarms),
        "",
        PrintedTable(("Model", "Bits per event"), [("this machine", snapshot.bits_per_symbol), *snapshot.baselines]),
        "\nThe busiest arrows:",
        PrintedTable(("From", "To", "Event and its chance"), flow.busiest_rows(snapshot)),
    ]
    return Findings(fields, text)


def _by_half(summary: Mapping[str, float | None], measure: str) -> dict[str, float | None]:
    """A measure of the original literals, and of the negated ones."""
    return {half: summary[f"{measure}_{half}"] for half in ("original", "negated")}


def _halves_in_words(halves: Mapping[str, float | None]) -> str:
    return ", ".join(f"{half} {'none' if value is None else round(value, 1)}" for half, value in halves.items())


def _score_table(classes: Sequence[str], confusion: np.ndarray) -> PrintedTable:
    rows = [
        (name, *(f"{share:.1%}" for share in score[:3]), score.examples)
        for name, score in zip(classes, class_scores(confusion), strict=True)
    ]
    return PrintedTable(("Class", "Precision", "Recall", "F1", "Examples"), rows)


def score_fields(classes: Sequence[str], confusion: np.ndarray) -> dict[str, object]:
    per_class = {name: score._asdict() for name, score in zip(classes, class_scores(confusion), strict=True)}
    accuracy = float(confusion.trace() / confusion.sum())
    return {"accuracy": accuracy, "macro_f1": macro_f1(confusion), "per_class": per_class}


def _baselines(snapshot: "ClassifierSnapshot") -> dict[str, float]:
    return {"commonest class": snapshot.majority_accuracy} | dict(snapshot.baselines)


def _error_baselines(snapshot: "RegressorSnapshot") -> dict[str, float]:
    return {"mean": snapshot.guessing_rmse} | dict(snapshot.baselines)


def comparison(learner: SomeLearner, snapshot: Any) -> list[str]:
    """The lines that need a Tsetlin Machine's baselines. There are none while it awaits them."""
    if snapshot.awaits_baselines:
        return []
    if learner.name == "regressor":
        from engines.tables.measurements import in_round_figures
        from statelab.figures.regression.errors import how_it_went

        others = (f"{name} {in_round_figures(rmse)}" for name, rmse in _error_baselines(snapshot).items())
        return [f"For comparison: {', '.join(others)}.", f"{how_it_went(snapshot)[0]}."]
    others = (f"{name} {accuracy:.2%}" for name, accuracy in _baselines(snapshot).items())
    return [f"For comparison: {', '.join(others)}."]


def _of_classifier(learner: "ClassifyingLearner[Any, Any]", snapshot: "ClassifierSnapshot") -> Findings:
    from statelab.figures.tsetlin import scores

    summary = snapshot.summary()
    included = _by_half(summary, "included")
    settings = {name: value for name, value in snapshot.config.values().items() if name not in learner.unused_settings}
    fields = score_fields(snapshot.classes, snapshot.confusion) | {
        "plain_accuracy": summary["plain_accuracy"],
        "validation_accuracy": summary["validation_accuracy"],
        "baselines": _baselines(snapshot),
        "epoch_seconds": snapshot.epoch_seconds,
        "included": included,
        "settings": settings,
        "notes": snapshot.notes,
    }
    accuracy = f"{summary['accuracy']:.2%}"
    if (voting := len(snapshot.voters)) > 1:
        accuracy += f" with the votes of {voting} epochs added; the last alone has {summary['plain_accuracy']:.2%}"
    text: list[str | PrintedTable] = [
        f"Accuracy on {counted(snapshot.confusion.sum(), f'held-out {learner.example}')}: {accuracy}.",
        *comparison(learner, snapshot),
        _score_table(snapshot.classes, snapshot.confusion),
        f"The machine: {scores.machine_in_words(snapshot)}.",
        *snapshot.notes,
        f"Literals per positive clause: {_halves_in_words(included)}.",
        f"{counted(len(snapshot.epoch_seconds), 'epoch')} took {snapshot.seconds:.1f} s.",
    ]
    return Findings(fields, text)


def _of_text(snapshot: "TextClassifierSnapshot", spec: "DataSpec[Corpus]") -> Findings:
    from statelab.learners import CLASSIFIER

    fields, text = _of_classifier(CLASSIFIER, snapshot)
    how = spec.how_read() or Report()
    columns = {"label_column": ", ".join(how.having(Role.LABEL)) or None, "feature_columns": how.having(Role.TEXT)}
    return Findings(fields | columns, text)


def _with_columns(found: Findings, layout: "Layout", spec: "DataSpec[Measurements]") -> Findings:
    """What was learned from what, and how to take a target the other way if it could be classes or amounts."""
    from engines.tables.target import CLASSIFY, REGRESS, other_task

    fields, text = found
    fields["task"] = REGRESS if layout.has_amounts else CLASSIFY
    if spec.how_read() and (other := other_task(spec.load())):
        taken, otherwise = ("amounts", "classes") if layout.has_amounts else ("classes", "amounts")
        text = [f"Its numbers were taken as {taken}. To take them as {otherwise}, add --task {other}.", *text]
    unused = [name for name in layout.names if name != layout.label and name not in layout.features]
    columns = {"label": layout.label, "numbers": layout.numbers, "categories": layout.categories, "unused": unused}
    fields |= {"rows": len(spec.load()), "columns": columns}
    fields |= {"label_column": layout.label, "feature_columns": list(layout.features), "left_out": {}}
    built_in = [] if spec.how_read() else [f"Learning {layout.label!r} from {in_words(layout.features)}."]
    return Findings(fields, [*built_in, *text])


def _of_table(snapshot: "TableClassifierSnapshot", spec: "DataSpec[Measurements]") -> Findings:
    from statelab.learners import PATTERNS

    return _with_columns(_of_classifier(PATTERNS, snapshot), snapshot.layout, spec)


def _of_regressor(snapshot: "RegressorSnapshot", spec: "DataSpec[Measurements]") -> Findings:
    from engines.tables.measurements import in_round_figures
    from statelab.figures.regression import errors, rules
    from statelab.learners import REGRESSOR

    summary, rule_sum = snapshot.summary(), snapshot.sum
    baselines = _error_baselines(snapshot)
    leading = rules.leading_rules(snapshot, REGRESSOR.dataset(snapshot, spec.load()))
    fields: dict[str, object] = {name: summary[name] for name in ("rmse", "mae", "r2", "validation_rmse")}
    fields |= {"baselines": baselines, "base": rule_sum.base, "leading_rules": [rule.record() for rule in leading]}
    fields |= {
        "settings": snapshot.config.values(),
        "notes": snapshot.thresholds.notes,
        "train_seconds": snapshot.seconds,
    }
    rmse = in_round_figures(snapshot.error("rmse")[-1])
    text = [
        f"RMSE on {counted(snapshot.test_rows, 'held-out row')}: {rmse}. {errors.variance_explained(snapshot)}",
        *comparison(REGRESSOR, snapshot),
        f"A prediction starts from {in_round_figures(rule_sum.base, snapshot.scale.spread)}. "
        f"The most telling of {counted(len(rule_sum.amounts), 'rule')}, which `tm rules` writes in full:",
        *(f"  {rule}" for rule in leading),
        f"The machine: {errors.machine_in_words(snapshot)}.",
        *snapshot.thresholds.notes,
        f"{counted(snapshot.config.epochs, 'epoch')} took {snapshot.seconds:.1f} s.",
    ]
    return _with_columns(Findings(fields, text), snapshot.layout, spec)


def _of_patches(snapshot: "PictureClassifierSnapshot", spec: "DataSpec[Album]") -> Findings:
    from statelab.learners import CONVOLUTION

    fields, text = _of_classifier(CONVOLUTION, snapshot)
    size, side = snapshot.questions.size, snapshot.questions.side
    fields |= {"rows": len(spec.load()), "picture_size": size._asdict(), "planes": snapshot.questions.planes}
    return Findings(fields, [f"Patches of {side} × {side} pixels, on pictures of {size}.", *text])


def _of_word(snapshot: "AutoencoderSnapshot", spec: "DataSpec[Corpus]") -> Findings:
    summary = snapshot.summary()
    depth = _by_half(summary, "state")
    context = [word for word, _ in snapshot.context()]
    fields: dict[str, object] = {
        "mean_state": depth,
        "context": context,
        "events": {name: summary[name] for name in ("memorise", "forget", "invalidate")},
        "train_seconds": snapshot.seconds,
    }
    text = [
        f"Context of {snapshot.terms[snapshot.target]}: {', '.join(context)}",
        f"Mean state in positive clauses, where {snapshot.config.N} includes a literal: {_halves_in_words(depth)}.",
    ]
    return Findings(fields, text)


_OWN: dict[str, Callable[[Any, DataSpec[Any]], Findings]] = {
    "fsm": _of_machine,
    "sequences": _of_sequences,
    "classifier": _of_text,
    "patterns": _of_table,
    "regressor": _of_regressor,
    "convolution": _of_patches,
    "autoencoder": _of_word,
    "pictures": _of_pictures,
}
