"""Labelled pictures as a `Dataset` of bitmaps, and the forest that they are compared with."""

from engines.dataset import Dataset, Indices, Labels, make_dataset
from engines.pictures.album import Album
from engines.pictures.bits import PixelQuestions
from engines.pictures.patches import Bitmaps
from engines.scores import Baseline, Comparison
from engines.tables.dataset import forest_bytes, random_forest

_BYTES_PER_LABEL = 100


def picture_dataset(album: Album, side: int, most_levels: int, validation: float) -> Dataset[Album]:
    """`picture_dataset(album, 10, 2, 0)` is for patches of 10 × 10 pixels, with two levels. It is built once."""

    def fit(examples: Album, rows: Indices, labels: Labels) -> tuple[PixelQuestions, Bitmaps]:
        questions = PixelQuestions.of(examples.pixels[rows], side, most_levels)
        return questions, questions.transform(examples)

    return album.derived(("dataset", side, most_levels, validation), lambda: make_dataset(album, fit, validation))


def album_bytes(album: Album, planes: int) -> int:
    """What the pictures take, with their bitmaps: whole, split, and in a calibration trial."""
    pictures = len(album) + len(album.test or ())
    return pictures * (_BYTES_PER_LABEL + 2 * album.pixels[0].size + 3 * 8 * planes * album.size.rows)


def forest_baseline(album: Album, data: Dataset[Album], validation: float) -> Comparison:
    """scikit-learn's random forest, on the pixels themselves."""
    rows = len(data.train.labels)

    def fit() -> tuple[Baseline, ...]:
        train, test = album.pixels[data.train.places], (album.test or album).pixels[data.test.places]
        forest = random_forest(rows).fit(train.reshape(rows, -1), data.train.labels)
        return (Baseline("random forest", float(forest.score(test.reshape(len(test), -1), data.test.labels))),)

    inputs = 5 * (rows + len(data.test.labels)) * album.pixels[0].size  # as bytes, and in single precision
    size = forest_bytes(rows, len(data.classes)) + inputs
    return Comparison(lambda: album.derived(("forest", validation), fit), size)
