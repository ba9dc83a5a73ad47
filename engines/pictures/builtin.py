"""The pictures that need no upload: two-dimensional noisy XOR, small digits, and Fashion-MNIST, which is downloaded."""

import gzip

import numpy as np

from engines.pictures.album import WHITE, Album, Shades
from engines.pictures.arrays import as_pictures, in_shades
from engines.runtime.downloads import Download, fetch
from engines.stream import Report
from engines.tables import builtin as tables
from engines.tables.pixels import FULL_INK

_FASHION_URL = "https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion/"
_FASHION_SHA256 = {
    "train-images-idx3-ubyte.gz": "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
    "train-labels-idx1-ubyte.gz": "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
    "t10k-images-idx3-ubyte.gz": "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
    "t10k-labels-idx1-ubyte.gz": "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
}
FASHION_DOWNLOADS = [
    Download("Fashion-MNIST", f"fashion-{name}", _FASHION_URL + name, sha256)
    for name, sha256 in _FASHION_SHA256.items()
]
_GARMENTS = ("top", "trousers", "pullover", "dress", "coat", "sandal", "shirt", "trainer", "bag", "ankle boot")
_LINES = {
    "diagonal": ([[1, 0], [0, 1]], [[0, 1], [1, 0]]),
    "straight": ([[1, 1], [0, 0]], [[0, 0], [1, 1]], [[1, 0], [1, 0]], [[0, 1], [0, 1]]),
}


def noisy_xor(seed: int = 0, pictures: int = 2500, noise: float = 0.4) -> Album:
    """4 × 4 random bits, whose top middle 2 × 2 are a diagonal or a straight line (Granmo et al., 2019).

    A training label is wrong with chance `noise`. The test set is four times as large, and clean.
    """
    random, classes = np.random.default_rng(seed), np.array(list(_LINES))

    def part(count: int, chance_of_flip: float, test: Album | None) -> Album:
        bits, true = random.integers(0, 2, (count, 4, 4), np.uint8), random.integers(0, 2, count)
        for number, lines in enumerate(_LINES.values()):
            bits[true == number, :2, 1:3] = random.choice(lines, np.sum(true == number))
        labels = classes[true ^ (random.random(count) < chance_of_flip)]
        return Album(bits[..., None] * np.uint8(WHITE), tuple(labels.tolist()), test)

    return part(pictures, noise, test=part(4 * pictures, 0, test=None))


def digits() -> Album:
    """The table of 1,797 handwritten digits, as pictures of 8 × 8 pixels."""
    table, shades = tables.digits(), Shades(0, FULL_INK)
    ink = as_pictures(np.column_stack(list(table.columns.values())), "The digits")
    return Album(in_shades(ink, shades), table.labels, shades=shades)


def read_idx(packed: bytes) -> np.ndarray:
    """A gzipped IDX file of bytes. Its fourth byte counts the axes, whose lengths follow."""
    data = gzip.decompress(packed)
    shape = np.frombuffer(data, ">u4", count=data[3], offset=4)
    return np.frombuffer(data, np.uint8, offset=4 + shape.nbytes).reshape(shape)


def fashion_album(pictures: np.ndarray, labels: np.ndarray, *test: np.ndarray) -> Album:
    """From the arrays of Fashion-MNIST's files, in the order of `FASHION_DOWNLOADS`."""
    names = tuple(_GARMENTS[label] for label in labels.tolist())
    return Album(pictures[..., None], names, fashion_album(*test) if test else None)


def fashion(report: Report) -> Album:
    """60,000 and 10,000 grey pictures of clothes, of 28 × 28 pixels (Xiao, Rasul and Vollgraf, 2017)."""
    return fashion_album(*(read_idx(fetch(download, report).read_bytes()) for download in FASHION_DOWNLOADS))
