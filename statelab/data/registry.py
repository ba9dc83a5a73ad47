"""The list of the kinds of data, and sorting files into data sets by it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from engines.errors import InputError
from engines.files.formats.archive import check_together
from engines.files.kinds import Kind, glance
from engines.files.options import FileOptions
from engines.files.upload import Upload
from engines.text.reading.layout import is_named_for_testing
from statelab.data.corpora import LABELLED_CORPUS
from statelab.data.kind import DataKind
from statelab.data.machines import MACHINE
from statelab.data.pictures import ALBUM
from statelab.data.sequences import SEQUENCES
from statelab.data.sets import DataSet, held
from statelab.data.spec import names_of
from statelab.data.tables import TABLE
from statelab.data.traces import TRACES

KINDS: list[DataKind[Any]] = [LABELLED_CORPUS, TABLE, ALBUM, TRACES, MACHINE, SEQUENCES]

MOST_SORTED = 20  # more files than this are the documents of one corpus


def kind_for(upload: Upload, look: Kind) -> DataKind[Any] | None:
    """The last listed that recognises a file, so that a new kind can take some of an older one's files."""
    return next((kind for kind in reversed(KINDS) if kind.recognises(upload, look)), None)


def as_data_sets(uploads: Sequence[Upload], kind: DataKind[Any]) -> list[DataSet]:
    """Files of one kind. Those named for testing, beside others, are the others' test set."""
    check_together(uploads)
    if not kind.joins_files:
        return [DataSet(upload.name, kind, held([upload]), kind.options()) for upload in uploads]
    test = [upload for upload in uploads if kind.takes_test_set and is_named_for_testing(upload.name)]
    if len(test) == len(uploads):
        test = []
    files = held([upload for upload in uploads if upload not in test])
    return [DataSet(names_of(files), kind, files, kind.options(), held(test))]


def sort_files(uploads: Sequence[Upload]) -> list[DataSet]:
    """Files of any kinds. They belong together if they are of one kind and have the same columns."""
    if len(uploads) > MOST_SORTED:
        return as_data_sets(uploads, _shape(uploads[0])[0])
    groups: dict[tuple[DataKind[Any], tuple[str, ...]], list[Upload]] = {}
    for upload in uploads:
        groups.setdefault(_shape(upload), []).append(upload)
    return [data_set for (kind, _), group in groups.items() for data_set in as_data_sets(group, kind)]


def _shape(upload: Upload) -> tuple[DataKind[Any], tuple[str, ...]]:
    """A file that no kind takes is kept as the first, where its problem is shown and can be mended."""
    look, columns = Kind.CORPUS, [upload.name]
    with suppress(InputError):
        look, table = glance(upload, FileOptions())
        columns = sorted(table.names if table else ())
    return kind_for(upload, look) or KINDS[0], tuple(columns)
