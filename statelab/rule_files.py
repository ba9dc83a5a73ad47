"""A classifier's rules, in full, in the formats that people take away."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from engines import limits
from engines.tsetlin.reading import all_clauses
from statelab.storage import FileKind, Output, format_named, to_csv

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import ClassifierSnapshot

_COLUMNS = ("class", "clause", "machine", "weight", "rule")
_BYTES_PER_LITERAL = 80  # as it is listed, joined and written

RULE_FORMATS = {
    "csv": FileKind("rules exported by Statelab", rb"(\xef\xbb\xbf)?" + ",".join(_COLUMNS).encode()),
    "json": FileKind("rules exported by Statelab", rb'\{"version": \d+, "classes": '),
}


def rule_records(snapshot: "ClassifierSnapshot", last_epoch: bool = False) -> list[dict[str, object]]:
    """Every clause that votes or, with `last_epoch`, only the final machine's."""
    voters = snapshot.voters[-1:] if last_epoch else snapshot.voters
    literals = sum(int(predictor.literal_counts().sum()) for predictor in voters)
    limits.check_memory(literals * _BYTES_PER_LITERAL, "the number of rules, by taking only the last epoch's")
    return [clause.record(snapshot.classes) for clause in all_clauses(voters, snapshot.rule)]


def export_rules(snapshot: "ClassifierSnapshot", format_: str, last_epoch: bool = False) -> bytes:
    records = rule_records(snapshot, last_epoch)
    if format_ == "csv":
        return to_csv([_COLUMNS, *([record[column] for column in _COLUMNS] for record in records)])
    return json.dumps({"version": 1, "classes": snapshot.classes, "rules": records}, ensure_ascii=False).encode()


def write_rules(snapshot: "ClassifierSnapshot", path: Path, inputs: tuple[Path, ...], last_epoch: bool) -> None:
    """The suffix chooses the format."""
    format_ = format_named(path, RULE_FORMATS)
    Output(path, RULE_FORMATS[format_], inputs).write(export_rules(snapshot, format_, last_epoch))
