"""A classifier's or a regressor's rules, in full, in the formats that people take away."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from engines import limits
from engines.tsetlin.reading import all_clauses
from statelab.storage import FileKind, Output, format_named, to_csv

if TYPE_CHECKING:
    from engines.tsetlin.regression.snapshot import RegressorSnapshot
    from engines.tsetlin.snapshot import ClassifierSnapshot

WithRules: TypeAlias = "ClassifierSnapshot | RegressorSnapshot"

_COLUMNS = ("class", "clause", "machine", "weight", "rule")
_FUZZY_COLUMNS = (*_COLUMNS, "fuzzy")
_COLUMNS_OF_AMOUNTS = ("amount", "rule")
_HEADERS = "|".join(map(",".join, (_COLUMNS, _FUZZY_COLUMNS, _COLUMNS_OF_AMOUNTS))).encode()
_BYTES_PER_LITERAL = 80  # as it is listed, joined and written

RULE_FORMATS = {
    "csv": FileKind("rules exported by Statelab", rb"(\xef\xbb\xbf)?(" + _HEADERS + rb")\r"),
    "json": FileKind("rules exported by Statelab", rb'\{"version": \d+, "(classes|target)": '),
}


def rule_records(snapshot: WithRules, last_epoch: bool = False) -> list[dict[str, object]]:
    """Every clause that votes or, with `last_epoch`, only the final machine's. A regressor's start with its base."""
    from engines.tsetlin.regression.snapshot import RegressorSnapshot

    voters = snapshot.voters[-1:] if last_epoch else snapshot.voters
    literals = sum(int(predictor.literal_counts().sum()) for predictor in voters)
    limits.check_memory(literals * _BYTES_PER_LITERAL, "the number of rules, by taking only the last epoch's")
    if isinstance(snapshot, RegressorSnapshot):
        return replace(snapshot.sum, voters=voters).records()
    return [clause.record(snapshot.classes) for clause in all_clauses(voters, snapshot.rule)]


def export_rules(snapshot: WithRules, format_: str, last_epoch: bool = False) -> bytes:
    from engines.tsetlin.regression.snapshot import RegressorSnapshot

    records = rule_records(snapshot, last_epoch)
    columns: tuple[str, ...]
    about: dict[str, object]
    if isinstance(snapshot, RegressorSnapshot):
        columns, about = _COLUMNS_OF_AMOUNTS, {"version": 1, "target": snapshot.layout.label}
    elif snapshot.fuzzy > 1:  # a reader of version 1 would take them for ordinary rules, and get other votes
        columns, about = _FUZZY_COLUMNS, {"version": 2, "classes": snapshot.classes}
    else:
        columns, about = _COLUMNS, {"version": 1, "classes": snapshot.classes}
    if format_ == "csv":
        return to_csv([columns, *([record[column] for column in columns] for record in records)])
    return json.dumps(about | {"rules": records}, ensure_ascii=False).encode()


def write_rules(snapshot: WithRules, path: Path, inputs: tuple[Path, ...], last_epoch: bool) -> None:
    """The suffix chooses the format."""
    format_ = format_named(path, RULE_FORMATS)
    Output(path, RULE_FORMATS[format_], inputs).write(export_rules(snapshot, format_, last_epoch))
