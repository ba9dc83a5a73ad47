"""Pictures, and the ways to name some: built-in ones, or files."""

from dataclasses import dataclass, replace
from functools import partial

from engines import limits
from engines.errors import InputError
from engines.files.kinds import Kind
from engines.pictures import builtin
from engines.pictures.album import Album
from engines.pictures.reader import PictureReading, read_pictures, read_pictures_like
from engines.runtime.memo import Memo
from engines.settings import Config, Value, setting
from engines.stream import Progress, Report
from engines.wording import counted
from statelab.data.files import File
from statelab.data.kind import Contents, DataKind
from statelab.data.spec import (
    BUILT_IN,
    TEST_FIELD,
    DataSpec,
    FilesSpec,
    ListedData,
    Listing,
    Loaded,
    names_of,
    silently,
)
from statelab.data.tables import DIGITS
from statelab.figures import data_sets as figures
from statelab.figures.pictures.thumbnails import contact_sheet

_shared = Memo(3)  # built-in pictures, for all visitors
_FASHION_BYTES = 160 * limits.MB  # as its files, and unpacked


_CATALOGUE = {
    "digit-pictures": Listing("Digits, by patches", "Handwritten digits of 8 × 8 pixels.", builtin.digits),
    "noisy-xor-2d": Listing(
        "Noisy XOR, by patches",
        "Random pictures of 4 × 4 pixels, with a diagonal or a straight line in the top middle 2 × 2. "
        "Of the training labels, 40% are flipped.",
        builtin.noisy_xor,
    ),
}


@dataclass(frozen=True)
class BuiltInPictures(ListedData[Album]):
    TAG = "built-in pictures"
    CATALOGUE = _CATALOGUE
    SHARED = _shared

    def __post_init__(self) -> None:
        if self.key not in _CATALOGUE:
            raise InputError(f"There are no pictures {self.names[0]!r}. Choose from: {', '.join(ALBUM.built_in)}.")


@dataclass(frozen=True)
class FashionMnist(DataSpec[Album]):
    TAG = "fashion-mnist"
    SLOW = True

    def _read(self, report: Report) -> Loaded[Album]:
        def load() -> Album:
            limits.claim(_FASHION_BYTES)
            return builtin.fashion(report)

        report(Progress("Loading the pictures"))
        return Loaded(_shared.get(self.TAG, load))

    @property
    def title(self) -> str:
        return "Fashion-MNIST"

    @property
    def needs_download(self) -> bool:
        return not all(download.is_cached for download in builtin.FASHION_DOWNLOADS)

    @property
    def names(self) -> tuple[str, ...]:
        return (BUILT_IN + self.TAG,)

    @property
    def label(self) -> str:
        return f"{self.title} (download)"

    @property
    def description(self) -> str:
        return "70,000 small grey pictures of ten kinds of clothes. Training takes a minute or two."


DIGIT_PICTURES, NOISY_XOR_2D = map(BuiltInPictures, _CATALOGUE)
FASHION = FashionMnist()


def _notes(reading: PictureReading, lead: str = "") -> list[str]:
    nouns = {f"skipped: {skipped.reason}": "file" for skipped in reading.report.skipped()}
    notes = reading.report.notes.items()
    return [f"{lead}{counted(count, nouns.get(note, 'picture'))}: {note}" for note, count in notes]


@dataclass(frozen=True)
class PictureFiles(FilesSpec[Album]):
    """The `test` files are brought to the size of the training pictures."""

    TAG = "picture files"
    LINK_DATA = "pictures"
    LINK_FIELD = "picture_file"

    test: tuple[File, ...] = ()

    def reading(self, report: Report = silently) -> PictureReading:
        """How the training files were understood."""
        return self._memo.get("reading", lambda: read_pictures([file.read() for file in self.files], report))

    def test_reading(self, report: Report = silently) -> PictureReading:
        """The same for the test files."""

        def read() -> PictureReading:
            found = read_pictures_like(training, [file.read() for file in self.test], report)
            if "" in found.album.balance:
                raise InputError(f"{self.test[0].name} has pictures without a class. Put each in its class's folder.")
            return found

        training = self.reading(report).album
        return self._memo.get("test", read)

    def _read(self, report: Report) -> Loaded[Album]:
        training = self.reading(report)
        if not self.test:
            return Loaded(training.album, _notes(training), training.report)
        test = self.test_reading(report)
        notes = _notes(training) + _notes(test, "Test file, ")
        return Loaded(replace(training.album, test=test.album), notes, training.report)

    @property
    def flags(self) -> dict[str, Value]:
        return {"test": self.test[0].name} if self.test else {}

    @property
    def link(self) -> dict[str, Value]:
        return super().link | {TEST_FIELD: names_of(self.test)}


@dataclass(frozen=True, kw_only=True)
class PictureFlags(Config):
    test: str = setting("", "Test file", "Score on this file; without it, on a fifth held out.")


def _contents(reading: PictureReading) -> Contents:
    album = reading.album
    summary = f"{counted(len(album), 'picture')} of {album.size} {figures.in_classes(album.balance)}"
    balance = partial(figures.balance, "Classes", album.balance, "pictures")
    return Contents(summary, reading.report, [balance], {"Pictures": partial(contact_sheet, album)})


class PictureKind(DataKind[Album]):
    title, noun = "Pictures", Kind.PICTURES
    built_in = {spec.names[0]: spec for spec in (DIGIT_PICTURES, NOISY_XOR_2D, FASHION)}
    help = f"Pictures, as a zip with a folder for each class or as an .npz, or {', '.join(built_in)}."
    formats = "A zip with a folder of PNG or JPEG pictures for each class, or an .npz with pictures and labels."
    specs = (PictureFiles, BuiltInPictures, FashionMnist)
    flags = PictureFlags
    example = f", or built-in pictures such as {DIGIT_PICTURES.names[0]}"

    upload_label = "Upload or pick pictures"
    pages = {"patterns": "Learn their patches"}

    looks = (Kind.PICTURES,)
    takes_test_set = True

    def of_files(self, files: tuple[File, ...], options: Config, test: tuple[File, ...]) -> PictureFiles:
        return PictureFiles(files, test)

    def _named(self, name: str, options: Config, test: tuple[File, ...]) -> DataSpec[Album]:
        if test:
            raise InputError(f"{name} is scored on its own test pictures. Leave the test file out.")
        if name in DIGITS.names:
            return DIGIT_PICTURES
        return self.built_in.get(name) or BuiltInPictures(name.removeprefix(BUILT_IN))

    def contents(self, spec: PictureFiles) -> Contents:
        return _contents(spec.reading())

    def test_contents(self, spec: PictureFiles) -> Contents:
        return _contents(spec.test_reading())


ALBUM = PictureKind()
