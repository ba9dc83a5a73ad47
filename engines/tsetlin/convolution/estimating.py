"""What `TsetlinClassifier` does differently when it is given a `patch`, and so takes pictures."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from engines.answers import LazyAnswers
from engines.errors import InputError
from engines.pictures.album import Pixels, Shades
from engines.pictures.arrays import as_pictures, in_shades, shades_of
from engines.pictures.bits import PixelQuestions
from engines.pictures.images import brought_to, suitable_size
from engines.tsetlin.classifier.auto_memory import Recipe
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.convolution.auto_pictures import for_pictures, with_patch
from engines.tsetlin.convolution.picture_classifier import lazy_bitmaps, rule_of_patch
from engines.tsetlin.reading import Wording


def _pictures_in(X: Any, binarize: float | None) -> np.ndarray:
    pictures = as_pictures(np.asarray(X), "X")
    return pictures if binarize is None else pictures > binarize


@dataclass(frozen=True)
class PictureInput:
    """How arrays become bitmaps, as the first one settled."""

    questions: PixelQuestions
    shades: Shades
    shape: tuple[int, ...]  # of a picture as it was given
    binarize: float | None

    @classmethod
    def fitted(cls, X: Any, patch: int | str, binarize: float | None) -> Self:
        """Suited to the training pictures."""
        pictures = _pictures_in(X, binarize)
        shades = shades_of(pictures)
        pixels = in_shades(pictures, shades)
        size = suitable_size(pixels)
        config = with_patch(ClassifierConfig.from_settings({"patch": patch}), size)
        questions = PixelQuestions.of(brought_to(size, pixels), config.patch, config.thresholds)
        return cls(questions, shades, pictures.shape[1:], binarize)

    def _pixels(self, X: Any) -> Pixels:
        pictures = _pictures_in(X, self.binarize)
        if pictures.shape[1:] != self.shape:
            raise InputError(
                f"X has pictures of the shape {pictures.shape[1:]}, and the model learned from {self.shape}. "
                "Give an array of pictures like those, even if it holds only one."
            )
        return brought_to(self.questions.size, in_shades(pictures, self.shades))

    def answers(self, X: Any) -> LazyAnswers:
        """The bitmaps of any number of pictures."""
        return lazy_bitmaps(self.questions, self._pixels(X))

    @property
    def recipe(self) -> Recipe:
        """What fills in the settings that are on auto."""
        window = self.questions.window
        return lambda config, workload: for_pictures(config.filled(patch=window.side), workload, window)

    @property
    def wording(self) -> Wording:
        """For its clauses."""
        return partial(rule_of_patch, self.questions, shown=None)
