"""Tapes of handwritten digits. They are built in, and a few options say which."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from engines.errors import InputError
from engines.picture_tapes.tapes import LENGTH, TAPES, PictureTapeOptions, PictureTapes, picture_tapes
from engines.settings import Value
from engines.stream import Report
from statelab.data.files import DiskFile, Find
from statelab.data.kind import Contents, DataKind
from statelab.data.spec import BUILT_IN, DataSpec, Link, Loaded, config_in

LINK_DATA = "pictures"
_DIGITS = f"{BUILT_IN}digits"


@dataclass(frozen=True)
class DigitTapes(DataSpec[PictureTapes]):
    TAG = "digit tapes"

    options: PictureTapeOptions

    def _read(self, report: Report) -> Loaded[PictureTapes]:
        return Loaded(picture_tapes(self.options))

    @property
    def flags(self) -> dict[str, Value]:
        return self.options.changed()

    @property
    def link(self) -> dict[str, Value]:
        return {"data": LINK_DATA, **self.options.changed()}

    def as_in(self, link: Link) -> Self:
        return type(self)(config_in(link, PictureTapeOptions))

    @property
    def label(self) -> str:
        return f"handwritten digits ({self.options.title.lower()})"

    @property
    def description(self) -> str:
        digits = f"{self.options.other}s and {self.options.counted}s"
        return f"{TAPES} tapes of {LENGTH} handwritten {digits}. It is given only the pictures and the outputs wanted."


class PictureTapeKind(DataKind[PictureTapes]):
    title = noun = "Tapes of pictures"
    help = f"The pictures. They are always {_DIGITS}, so this may be left out."
    formats = ""  # none is uploaded
    specs = (DigitTapes,)
    options = PictureTapeOptions

    built_in = {LINK_DATA: DigitTapes(PictureTapeOptions())}
    choices = {LINK_DATA: "Handwritten digits on a tape"}
    picker = "statelab.web.views.picture_tapes:pick_tapes"

    def parse(self, names: Sequence[str], flags: Mapping[str, object], find: Find = DiskFile.at) -> DigitTapes:
        if set(names) - {_DIGITS}:
            raise InputError(
                "This learner reads only the built-in digits. Name no data, and choose the tapes with --rule. "
                "For pictures of your own, use statelab.layer from Python."
            )
        return DigitTapes(PictureTapeOptions.from_settings(flags))

    def contents(self, spec: Any) -> Contents:
        return Contents(spec.description)


PICTURE_TAPES = PictureTapeKind()
