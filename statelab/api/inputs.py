"""Python's data as a data spec. The thing itself becomes a file in memory, so that one reader serves everybody."""

import io
import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from engines.errors import InputError
from engines.files.upload import Upload
from statelab.api.keywords import given_for
from statelab.applying.job import Model
from statelab.data.files import DiskFile, File, MemoryFile
from statelab.data.spec import DataSpec
from statelab.learners.commands import flags_of, for_data
from statelab.learners.learner import SomeLearner

if TYPE_CHECKING:
    import pandas as pd

Given: TypeAlias = "str | os.PathLike[str] | Iterable[object] | pd.DataFrame"


def _plain(value: object) -> object:
    """NumPy's numbers and arrays as Python's, and anything else as text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _records(rows: Sequence[object], columns: tuple[str, ...]) -> list[dict[str, object]]:
    records = []
    for number, row in enumerate(rows, start=1):
        cells = [row] if isinstance(row, str) or not isinstance(row, Iterable) else list(row)
        if not isinstance(row, Mapping) and len(cells) != len(columns):
            raise InputError(
                f"Item {number} of the data is {str(row)[:60]!r}. Give each as: {', '.join(columns)}; "
                "or give each as the Path of a file."
            )
        records.append(dict(row) if isinstance(row, Mapping) else dict(zip(columns, cells, strict=True)))
    return records


def _parquet(frame: "pd.DataFrame") -> bytes:
    import pyarrow

    try:
        return frame.rename(columns=str).to_parquet(index=False)
    except (pyarrow.ArrowException, ValueError) as error:
        raise InputError(
            f"The data cannot be made a table ({error}). Give each column its own name, and values of one type."
        ) from error


def _file_of(records: list[dict[str, object]], title: str) -> Upload:
    """Plain text makes a table, whose cells are cut into symbols as typed examples are. JSON can hold the rest."""
    if all(isinstance(cell, str) for record in records for cell in record.values()):
        import pandas as pd

        return Upload(f"{title}.parquet", _parquet(pd.DataFrame(records)))
    return Upload(f"{title}.jsonl", "\n".join(json.dumps(record, default=_plain) for record in records).encode())


def _is_pictures(data: object) -> bool:
    """An array of pictures, or a pair of that and their labels."""
    first = data[0] if isinstance(data, tuple) and len(data) == 2 else data
    return isinstance(first, np.ndarray) and first.ndim > 2


def _arrays(name: str, pictures: Any, labels: Any = None) -> Upload:
    file, labelled = io.BytesIO(), {} if labels is None else {"labels": np.array(list(labels))}
    np.savez(file, pictures=pictures, **labelled)  # type: ignore[arg-type]
    return Upload(name, file.getvalue())


def _names(data: Given, title: str, columns: tuple[str, ...], held: dict[str, File]) -> list[str]:
    """The names of the files that stand for `data`. One that is made here is added to `held`."""
    if isinstance(data, str | os.PathLike):
        return [os.fspath(data)]
    if hasattr(data, "to_parquet"):
        upload = Upload(f"{title}.parquet", _parquet(data))
    elif _is_pictures(data):
        upload = _arrays(f"{title}.npz", *(data if isinstance(data, tuple) else (data,)))
    elif isinstance(data, Iterable):
        rows = list(data.items() if isinstance(data, Mapping) else data)
        if not rows:
            raise InputError(f"The {title} is empty. Give at least one item of: {', '.join(columns)}.")
        if paths := [os.fspath(row) for row in rows if isinstance(row, os.PathLike)]:
            if len(paths) < len(rows):
                raise InputError(f"The {title} mixes paths with other things. Give each file as a Path.")
            return paths
        upload = _file_of(_records(rows, columns), title)
    else:
        raise InputError(
            f"The {title} is a {type(data).__name__}. Give a path, a built-in name, a list or a data frame."
        )
    key = f"<{upload.name}>"  # no path is mistaken for it
    held[key] = MemoryFile.holding(upload)
    return [key]


def upload_of(data: Given, columns: tuple[str, ...]) -> Upload:
    """One file, or the thing itself as one."""
    held: dict[str, File] = {}
    name, *others = _names(data, "data", columns, held)
    if others:
        raise InputError("The data is several files. Give one.")
    return (held.get(name) or DiskFile.at(name)).read()


def new_data(data: Given, model: Model) -> Upload:
    """A file or a data frame; or else examples, which may be mapped to their right answers, as a file."""
    if isinstance(data, str | os.PathLike) or hasattr(data, "to_parquet") or not isinstance(data, Iterable):
        return upload_of(data, ())
    if _is_pictures(data):
        return upload_of(data, ())
    if isinstance(data, Mapping):
        records = [model.record(example) | {model.answer_column: answer} for example, answer in data.items()]
    else:
        records = [dict(example) if isinstance(example, Mapping) else model.record(example) for example in data]
    if not records:
        raise InputError("The data is empty. Give at least one example.")
    return _file_of(records, "data")


def learner_and_spec(
    learner: SomeLearner,
    data: Given,
    columns: tuple[str, ...],
    keywords: Mapping[str, object],
    test: "Given | None" = None,
) -> tuple[SomeLearner, DataSpec[Any]]:
    """`columns` names the parts of one item, where `data` is the thing itself. Skipped rows give a warning."""
    held: dict[str, File] = {}
    names, flags = _names(data, "data", columns, held), given_for(flags_of(learner), keywords)
    if test is not None:
        flags["test"], *others = _names(test, "test", columns, held)
        if others:
            raise InputError("The test set is several files. Give one.")
    given = given_for(learner.config, keywords)
    learner, spec = for_data(learner, names, flags, lambda name: held.get(name) or DiskFile.at(name), given)
    for note in spec.read().notes:
        warnings.warn(note, stacklevel=4)  # the user's line, above a call and its `with_keywords`
    return learner, spec
