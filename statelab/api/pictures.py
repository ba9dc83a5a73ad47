"""A trained picture classifier, in Python."""

from typing import TYPE_CHECKING

import numpy as np

from engines.pictures.patches import Bitmaps
from engines.tsetlin.classifier.explain import Explainer
from engines.tsetlin.convolution.sightings import PictureExplainer, pixel_names
from statelab.api.inputs import Given, upload_of
from statelab.api.runs import ClassifyingRun
from statelab.applying.pictures import PictureModel

if TYPE_CHECKING:
    from engines.answers import LazyAnswers
    from engines.tsetlin.convolution.picture_classifier import PictureClassifierSnapshot


class ConvolutionRun(ClassifyingRun["PictureClassifierSnapshot"]):
    """A classifier of pictures. Its examples are a file, or an array of [picture, row, column].

    >>> run = statelab.train_classifier("builtin:digits", patch=4, epochs=10)
    >>> import numpy as np
    >>> stroke = np.zeros((1, 8, 8))
    >>> stroke[0, :, 3:5] = 16
    >>> run.predict(stroke), run.explain(stroke)[0]["class"], run.places(stroke)[0].shape
    (['1'], '1', (10, 200, 5, 5))
    """

    snapshot: "PictureClassifierSnapshot"
    _ONE_EXAMPLE = type(None)

    def _features(self, examples: Given) -> "LazyAnswers":
        return PictureModel({}, {}, self.snapshot).read(upload_of(examples, ("picture",)), {}).answers

    def _explainer(self, example: Bitmaps) -> tuple[Explainer, list[str]]:
        return PictureExplainer(example), pixel_names(example.window)

    def places(self, examples: Given) -> list[np.ndarray]:
        """For each of the `examples`, where the final machine's clauses hold, as [class, clause, row, column].

        The row and the column are those of a patch's top left corner. A coalesced machine has one bank for all classes.
        """
        answers, machine = self._features(examples), self.snapshot.voters[-1]
        found = (machine.places(answers.of(slice(at, at + 1))) for at in range(len(answers.sizes)))
        return [places.reshape(-1, machine.clauses_per_bank, *places.shape[1:]) for places in found]
