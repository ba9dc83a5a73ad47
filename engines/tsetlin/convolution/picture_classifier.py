"""The classifier on pictures."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from engines import limits
from engines.answers import LazyAnswers
from engines.classes import classes_of
from engines.dataset import Dataset
from engines.pictures.album import Album, Pixels, Shades
from engines.pictures.bits import EDGES, PixelQuestions
from engines.pictures.dataset import album_bytes, forest_baseline, picture_dataset
from engines.stream import Progress, Stream
from engines.tsetlin.classifier.auto_memory import RunPlan, plan_run
from engines.tsetlin.classifier.training import ClassifierTraining
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.convolution.auto_pictures import for_pictures, with_patch
from engines.tsetlin.convolution.banks import PatchPredictor
from engines.tsetlin.memory import DataSize
from engines.tsetlin.reading import Rule, rule_of_terms
from engines.tsetlin.snapshot import ClassifierSnapshot


def lazy_bitmaps(questions: PixelQuestions, pixels: Pixels) -> LazyAnswers:
    """The bitmaps of any number of pictures."""
    return LazyAnswers(lambda rows: questions.bitmaps(pixels[rows]), np.full(len(pixels), np.prod(questions.size)))


def rule_of_patch(questions: PixelQuestions, required: np.ndarray, forbidden: np.ndarray, shown: int | None) -> Rule:
    """A clause in words, without the conditions on its place that follow from others."""
    return rule_of_terms(questions.names, *questions.window.simplified(required, forbidden), shown)


@dataclass(frozen=True, eq=False, kw_only=True)
class PictureClassifierSnapshot(ClassifierSnapshot):
    TERMS_BY_MERIT: ClassVar[bool] = False

    voters: tuple[PatchPredictor, ...]
    questions: PixelQuestions
    shades: Shades | None = None  # of the arrays that it learned from

    @property
    def blank_album(self) -> Album:
        """No pictures, but the size and the shades in which new ones are read."""
        return Album(np.zeros((0, *self.questions.size), np.uint8), shades=self.shades)

    def rule(self, required: np.ndarray, forbidden: np.ndarray, shown: int | None = None) -> Rule:
        """About the pixels of a patch, and its place."""
        return rule_of_patch(self.questions, required, forbidden, shown)

    def answers_for(self, album: Album) -> LazyAnswers:
        """The bitmaps of pictures that have the size of the training pictures."""
        return lazy_bitmaps(self.questions, album.pixels)

    def predict(self, album: Album) -> list[str]:
        """A class for each picture."""
        return self.classify(self.answers_for(album))

    def check(self) -> None:
        """The questions must also be possible, and be the features."""
        super().check()
        if not self.questions.is_possible() or self.questions.window.features != len(self.terms):
            raise ValueError("the questions about pixels do not fit the features")


def dataset_for(album: Album, config: ClassifierConfig) -> Dataset[Album]:
    """The bitmaps that a snapshot with this config was trained and tested on."""
    return picture_dataset(album, config.patch, config.thresholds, config.validation)


def prepare(album: Album, config: ClassifierConfig, baseline: bool = False) -> RunPlan:
    """Choose the patch and the questions about pixels, and then the machine."""
    classes_of(album.balance)  # refuses labels that cannot be learned, before they are counted on
    config = with_patch(config, album.size)
    most_planes = config.thresholds * album.size.channels + len(EDGES)
    limits.check_memory(album_bytes(album, most_planes), "the thresholds or the number of pictures")
    data = dataset_for(album, config)
    window, held_out = data.train.matrix.window, sum(len(rows.labels) for rows in (data.test, data.validation) if rows)
    size = DataSize(window.features, len(data.classes), len(data.train.labels), held_out)
    size = size._replace(needs_trial=not data.calibration, source=album_bytes(album, window.planes))
    baselines = forest_baseline(album, data, config.validation) if baseline else None
    return plan_run(data, size, config, partial(for_pictures, window=window), baselines)


def train(
    album: Album,
    config: ClassifierConfig,
    resume: PictureClassifierSnapshot | None = None,
    threads: int = 0,
    baseline: bool = False,
    only_last: bool = False,
    result_first: bool = False,
) -> Stream[PictureClassifierSnapshot]:
    """`last(train(digits(), ClassifierConfig(patch=4))).predict(album)` trains a classifier and uses it.

    `baseline` also fits a forest, for comparison. The other options are `ClassifierTraining.run`'s.
    """
    yield Progress("Turning pixels into bits")
    data, config, baselines = prepare(album, config, baseline)
    assert isinstance(data.featuriser, PixelQuestions)
    snapshot_type = partial(PictureClassifierSnapshot, questions=data.featuriser, shades=album.shades)
    yield Progress("Compiling the learner")
    training = ClassifierTraining(data, config, snapshot_type, resume, threads)
    del resume  # its automata have been copied, and can be freed
    yield from training.run(baselines, only_last, result_first=result_first)
