"""A trained picture classifier, and how a file is read for it: in the size of the pictures that it learned from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from engines.errors import InputError
from engines.files.options import FileOptions
from engines.files.table import Table
from engines.files.upload import Upload
from engines.pictures.reader import read_pictures_like
from statelab.applying.classifiers import ClassifierModel
from statelab.applying.job import Piece
from statelab.applying.labelling import Labelling
from statelab.figures.panel import Panel
from statelab.figures.pictures.matches import ShownPicture

if TYPE_CHECKING:
    from engines.tsetlin.convolution.picture_classifier import PictureClassifierSnapshot


class PictureLabelling(Labelling):
    NOUN = "picture"

    def answer(self, piece: slice) -> Piece:
        """A printed line ends with the picture's name, since nobody knows the order of the files in a zip."""
        answers, names = super().answer(piece), self.table.columns[0].cells[piece].to_pylist()

        def with_names(details: bool) -> Iterable[Iterable[object]]:
            return ((*line, name) for line, name in zip(answers.lines(details), names, strict=True))

        return answers._replace(lines=with_names)


@dataclass(frozen=True, eq=False)
class PictureModel(ClassifierModel):
    OPTIONS = FileOptions
    COLUMN_OPTIONS = ()
    TAKES_TEXT = False

    snapshot: "PictureClassifierSnapshot"

    @property
    def wanted(self) -> str:
        return "Give a picture, a zip of pictures, or an .npz. If they have classes too, the model is scored."

    @property
    def sides(self) -> tuple[Sequence[str], Sequence[str]]:
        return (), ()

    def record(self, example: Any) -> dict[str, object]:
        raise InputError("Give the pictures as a file, or as one NumPy array of [picture, row, column].")

    def read(self, upload: Upload, options: Mapping[str, object]) -> Labelling:
        snapshot, (album, names, report) = self.snapshot, read_pictures_like(self.snapshot.blank_album, [upload])
        labels = album.labels if album.labels and any(album.labels) else None
        columns = {"picture": names} | ({"label": labels} if labels else {})
        table = Table.of_texts(upload.name, columns, range(1, len(album) + 1))

        def explain(row: int, true_class: int | None) -> Panel:
            return ShownPicture(album.pixels[row], true_class=true_class).in_full(snapshot)

        answers, is_empty = snapshot.answers_for(album), np.zeros(len(album), bool)
        return PictureLabelling(snapshot, table, answers, is_empty, labels, explain, report.notes)
