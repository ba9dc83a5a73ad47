"""Reading pictures: image files in a folder for each class, NumPy's arrays, or a table with a column for each pixel."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.files.formats.archive import unpack
from engines.files.formats.picture_files import are_pictures, is_array, is_picture
from engines.files.kinds import Kind, NoLabels, WrongKind, glance
from engines.files.options import FileOptions
from engines.files.questions import Question
from engines.files.report import Report
from engines.files.upload import Upload
from engines.pictures.album import Album, PictureSize, Pixels, Shades
from engines.pictures.arrays import ArrayPart, array_parts, as_pictures, in_shades, is_square, shades_of
from engines.pictures.images import brought_to, decoded, suitable_size
from engines.stream import Progress
from engines.stream import Report as Reporter
from engines.tables.measurements import Layout, Measurements
from engines.tables.reader import read_table, read_table_like
from engines.text.reading.layout import place_files

_UNREADABLE = "damaged, or in a format such as HEIC; save it as JPEG or PNG"


class _Found(NamedTuple):
    """Pictures at their own sizes, with what is known of each."""

    pictures: Sequence[np.ndarray] | Pixels
    names: Sequence[str]
    labels: Sequence[str]  # "" for none
    is_test: Sequence[bool]
    shades: Shades | None = None


class PictureReading(NamedTuple):
    album: Album
    names: Sequence[str]  # of each picture's file, or of its place in an array
    report: Report


def _files(uploads: Sequence[Upload], report: Report) -> list[Upload]:
    """Of several archives, each counts as a folder, so that `cats.zip` and `dogs.zip` are two classes."""
    if len(uploads) == 1:
        return unpack(uploads, report)
    files = []
    for upload in uploads:
        members, folder = unpack([upload], report), PurePosixPath(upload.name).stem
        is_flat = members != [upload] and not any("/" in member.name for member in members)
        files += [replace(member, name=f"{folder}/{member.name}") for member in members] if is_flat else members
    return files


def _from_images(files: Sequence[Upload], report: Report, tell: Reporter) -> _Found:
    pictures, names, held = [], [], 0
    for at, file in enumerate(files):
        tell(Progress("Reading the pictures", at / len(files)))
        if (picture := decoded(file.data)) is None:
            report.skip(file.name, None, _UNREADABLE if is_picture(file) else "not a picture")
            continue
        pictures.append(picture)
        names.append(file.name)
        held += picture.nbytes
        limits.check_memory(held, "the number of pictures")
    if not pictures:
        raise InputError(f"No picture could be read. {files[0].name} is {_UNREADABLE}.")
    places = place_files(names, from_archive=True)
    folders = (PurePosixPath(name).parts[:-1] for name in names)
    labels = [place.label if place.label in own else "" for place, own in zip(places, folders, strict=True)]
    return _Found(pictures, names, labels, [place.is_test for place in places])


def _from_parts(parts: Sequence[ArrayPart], shades: Shades | None) -> _Found:
    pixels = [in_shades(part.pictures, shades) for part in parts]
    is_one_size = len({each.shape[1:] for each in pixels}) == 1
    return _Found(
        pictures=np.concatenate(pixels) if is_one_size else [picture for each in pixels for picture in each],
        names=[f"{part.name}[{at}]" for part in parts for at in range(len(part.pictures))],
        labels=[label for part in parts for label in part.labels or [""] * len(part.pictures)],
        is_test=[part.is_test for part in parts for _ in range(len(part.pictures))],
        shades=shades,
    )


def _read_pixel_table(uploads: Sequence[Upload], size: PictureSize | None) -> Measurements:
    """If the pictures' `size` is known, a table with a column for each pixel and no other has no labels."""
    kind, first_rows = glance(uploads[0], FileOptions())
    if kind != Kind.MEASUREMENTS:
        raise WrongKind(uploads[0].name, kind, Kind.PICTURES)
    if size and first_rows and len(names := tuple(first_rows.names)) == math.prod(size):
        return read_table_like(Layout((*names, "label"), "label", names, ()), uploads).measurements
    try:
        return read_table(uploads).measurements
    except Question as doubt:  # pictures have no options by which to answer it
        raise InputError(
            f"It is not clear which column of {uploads[0].name} has the classes. Name it 'label', and keep no other "
            "columns but the pixels."
        ) from doubt


def _table_part(uploads: Sequence[Upload], size: PictureSize | None) -> ArrayPart:
    table, name = _read_pixel_table(uploads, size), uploads[0].name
    pixels = len(table.layout.numbers)
    if not is_square(pixels) or (size and pixels != math.prod(size)):
        wanted = f"a picture of {size}" if size else "a square"
        raise WrongKind(name, Kind.MEASUREMENTS, Kind.PICTURES, f"Patches need a column for each pixel of {wanted}.")
    rows = np.column_stack([table.columns[column] for column in table.layout.numbers])
    return ArrayPart("row", as_pictures(rows, name), list(table.labels or ()), is_test=False)


def _find(uploads: Sequence[Upload], like: Album | None, report: Report, tell: Reporter) -> _Found:
    if not (files := _files(uploads, report)):
        raise InputError(f"{uploads[0].name} holds no files. Check that it is the right archive.")
    size = None if like is None else like.size
    if not are_pictures(files):
        parts = [_table_part(uploads, size)]
    elif any(map(is_picture, files)):
        return _from_images(files, report, tell)
    else:
        parts = array_parts(list(filter(is_array, files)), size)
    limits.check_memory(sum(part.pictures.nbytes + 4 * part.pictures.size for part in parts), "the number of pictures")
    own = None if parts[0].pictures.dtype == bool else shades_of(parts[0].pictures)
    return _from_parts(parts, own if like is None else like.shades)


def _in_one_size(found: _Found, size: PictureSize, report: Report) -> Pixels:
    report.note(f"resized to {size}", sum(picture.shape[:2] != size[:2] for picture in found.pictures))
    return brought_to(size, found.pictures)


def read_pictures(uploads: Sequence[Upload], tell: Reporter = lambda _: None) -> PictureReading:
    """Pictures to learn from. Those that are named for testing are the test set, and those without a class are left."""
    report = Report(learning="the classes from the pixels")
    found = _find(uploads, None, report, tell)
    labels, is_test = np.array(found.labels), np.array(found.is_test)
    training, testing = np.flatnonzero((labels != "") & ~is_test), np.flatnonzero((labels != "") & is_test)
    if not len(training):
        raise NoLabels(
            f"The pictures of {uploads[0].name} are not in two or more classes. Zip a folder of pictures for each "
            "class, or save an .npz with an array of pictures and one of labels."
        )
    for at in np.flatnonzero(labels == "").tolist():
        report.skip(found.names[at], None, "a picture without a class")
    report.note("set apart for testing, as their names say", len(testing))
    pixels = _in_one_size(found, suitable_size(found.pictures), report)

    def album(rows: np.ndarray, test: Album | None) -> Album:
        return Album(pixels[rows], tuple(labels[rows].tolist()), test, found.shades)

    names = [found.names[at] for at in training.tolist()]
    return PictureReading(album(training, album(testing, None) if len(testing) else None), names, report)


def read_pictures_like(like: Album, uploads: Sequence[Upload], tell: Reporter = lambda _: None) -> PictureReading:
    """Every picture, in the size and the shades of another album's. One without a class has the label ""."""
    report = Report()
    found = _find(uploads, like, report, tell)
    album = Album(_in_one_size(found, like.size, report), tuple(found.labels), shades=like.shades)
    return PictureReading(album, found.names, report)
