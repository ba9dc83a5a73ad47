"""The convolutional Tsetlin Machine, which sorts pictures into classes by the patches in them."""

from typing import TYPE_CHECKING, Any

from engines.pictures.album import Album
from engines.stream import Stream
from engines.tsetlin.config import TEXT_SETTINGS, ClassifierConfig
from statelab.data.pictures import ALBUM
from statelab.figures.panel import Panel
from statelab.learners.classifying import ClassifyingLearner

if TYPE_CHECKING:
    from engines.dataset import Dataset
    from engines.tsetlin.convolution.picture_classifier import PictureClassifierSnapshot


class ConvolutionLearner(ClassifyingLearner[Album, "PictureClassifierSnapshot"]):
    name = "convolution"
    title = "Picture classifier"
    help = "Train a convolutional classifier on pictures."
    page = "patterns"
    example = "picture"

    data = ALBUM
    unused_settings = TEXT_SETTINGS

    @property
    def snapshot_type(self) -> "type[PictureClassifierSnapshot]":
        from engines.tsetlin.convolution.picture_classifier import PictureClassifierSnapshot

        return PictureClassifierSnapshot

    def _train(self, data: Album, config: ClassifierConfig, **options: Any) -> "Stream[PictureClassifierSnapshot]":
        from engines.tsetlin.convolution.picture_classifier import train

        return train(data, config, **options)

    def dataset(self, snapshot: "PictureClassifierSnapshot", data: Album) -> "Dataset[Album]":
        from engines.tsetlin.convolution.picture_classifier import dataset_for

        return dataset_for(data, snapshot.config)

    def in_brief(self, data: Album, place: int) -> str:
        from statelab.figures.pictures.thumbnails import thumbnail

        return thumbnail((data.test or data).pixels[place], f"Picture {place + 1}")

    def explanation(self, snapshot: "PictureClassifierSnapshot", data: Album, place: int, true_class: int) -> Panel:
        from statelab.figures.pictures.matches import ShownPicture

        return ShownPicture((data.test or data).pixels[place], true_class=true_class).in_full(snapshot)


CONVOLUTION = ConvolutionLearner()
