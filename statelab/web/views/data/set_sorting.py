"""From files that were dropped together to data sets."""

from collections.abc import Sequence
from contextlib import suppress

from engines.errors import InputError
from engines.files.formats.archive import check_together
from engines.files.kinds import glance
from engines.files.options import FileOptions
from engines.files.upload import Upload
from engines.text.reading.layout import is_named_for_testing
from statelab.web.state.data_sets import DataSet, SetKind, held, names_of
from statelab.web.views.data.set_kinds import SET_KINDS, kind_for

_MOST_SORTED = 20  # more files than this are the documents of one corpus


def as_data_sets(uploads: Sequence[Upload], kind: SetKind) -> list[DataSet]:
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
    if len(uploads) > _MOST_SORTED:
        return as_data_sets(uploads, _shape(uploads[0])[0])
    groups: dict[tuple[SetKind, tuple[str, ...]], list[Upload]] = {}
    for upload in uploads:
        groups.setdefault(_shape(upload), []).append(upload)
    return [data_set for (kind, _), group in groups.items() for data_set in as_data_sets(group, kind)]


def _shape(upload: Upload) -> tuple[SetKind, tuple[str, ...]]:
    """A file that no kind takes is kept as the first, where its problem is shown and can be mended."""
    with suppress(InputError):
        look, table = glance(upload, FileOptions())
        return kind_for(look) or SET_KINDS[0], tuple(sorted(table.names if table else ()))
    return SET_KINDS[0], (upload.name,)
