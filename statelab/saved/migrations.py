"""Bringing the manifest of an older file up to date. Each step turns JSON into JSON, and is never edited again."""

from typing import Any

Json = dict[str, Any]


def _files(*names: str) -> list[Json]:
    return [{"name": name} for name in names]


def _traces_in_version_1(names: list[str], options: Json, before: list[str]) -> Json:
    examples = options.pop("examples", "")
    if not names:
        return {"type": "typed", "text": examples}
    base: Json
    if before:  # statelab fsm sample MACHINE --traces N --length L --noise P --seed S --out FILE
        walks = {flag.removeprefix("--"): value for flag, value in zip(before[4:-2:2], before[5:-2:2], strict=True)}
        base = {"type": "walks", "files": _files(before[3].removeprefix("./")), "config": walks}
    elif names[0] in [f"task:{number}" for number in range(10)]:
        base = {"type": "task", "number": int(names[0].removeprefix("task:"))}
    else:
        base = {"type": "trace files", "files": _files(*names), "options": options}
    return {"type": "with examples", "base": base, "text": examples} if examples else base


def _corpus_in_version_1(names: list[str], options: Json, labelled: bool) -> Json:
    test = options.pop("test", "")
    base = files = {"type": "corpus files", "files": _files(*names), "options": options, "labelled": labelled}
    match names[0].split(":", 2):
        case ["builtin", "artificial", *settings]:
            entries = filter(None, "".join(settings).split(","))
            base = {"type": "artificial", "config": dict(entry.split("=") for entry in entries)}
        case ["builtin", key]:
            base = {"type": "built in", "key": key}
    return {"type": "with test set", "base": base, "test": files | {"files": _files(test)}} if test else base


def _to_version_2(manifest: Json) -> Json:
    """Version 1 named its data by a command's words, under `origin`."""
    origin, learner = manifest["origin"], manifest["learner"]
    names, options = origin["files"], dict(origin["options"])
    if learner == "fsm":
        return manifest | {"data": _traces_in_version_1(names, options, origin["before"])}
    snapshot = dict(manifest["snapshot"])
    if (regression := snapshot.pop("regression_accuracy", None)) is not None:
        snapshot["baselines"] = [["logistic regression", regression]]
    return manifest | {
        "snapshot": snapshot,
        "data": _corpus_in_version_1(names, options, labelled=learner == "classifier"),
    }


def _to_version_3(manifest: Json) -> Json:
    """In version 2, a gap in any column of a table was compared as the median, and features' names did not say so.

    Marks such as NA and ? were categories like any other.
    """
    if manifest["learner"] != "patterns":
        return manifest
    snapshot = manifest["snapshot"]
    columns, terms, first = snapshot["thresholds"]["columns"], list(snapshot["terms"]), 0
    for column in columns:
        for feature, cut in enumerate(column["cuts"], start=first):
            if column["median"] > cut:
                terms[feature] = f"({terms[feature]} OR {column['name']} is missing)"
        first += len(column["cuts"]) + len(column["categories"]) + (1 if column["has_gaps"] else 0)
    thresholds = {"columns": [column | {"always_answers": True} for column in columns]}
    data = manifest["data"]
    if snapshot["layout"]["categories"]:
        data = data | {"options": data["options"] | {"gap_marks": ""}}
    return manifest | {"data": data, "snapshot": snapshot | {"terms": terms, "thresholds": thresholds}}


def _to_version_4(manifest: Json) -> Json:
    """Until version 3 every clause was an ordinary one, which the `auto` preset does not take for granted."""
    if manifest["learner"] not in ("classifier", "patterns"):
        return manifest
    snapshot = manifest["snapshot"]
    return manifest | {"snapshot": snapshot | {"config": snapshot["config"] | {"fuzzy": 1, "head_start": 0}}}


_STEPS = {2: _to_version_2, 3: _to_version_3, 4: _to_version_4}  # by the version that each leads to
VERSION = max(_STEPS)


def migrate(manifest: Json) -> Json:
    for version in range(manifest["version"] + 1, VERSION + 1):
        manifest = _STEPS[version](manifest)
    return manifest
