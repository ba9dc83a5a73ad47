"""A corpus: documents, perhaps labelled."""

import hashlib
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from engines.runtime.cache import on_disk
from engines.runtime.memo import Built, Memo

if TYPE_CHECKING:
    from engines.text.tokens import Tokens


def label_key(label: str) -> str:
    """Labels that differ only in case, spacing or a closing full stop are the same label, and so are 1 and 1.0."""
    key = " ".join(unicodedata.normalize("NFKC", label).split()).casefold().replace("−", "-")
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", re.sub(r"(?<=\w)\.$", "", key))


@dataclass(frozen=True, eq=False)
class Corpus:
    """`test` is an optional second corpus that a classifier is scored on and never trained on."""

    texts: tuple[str, ...] = field(repr=False)
    labels: tuple[str, ...] | None = field(default=None, repr=False)
    test: "Corpus | None" = None
    builtin: bool = False  # so what is derived from it may be kept on disk
    _tokens: Memo = field(default_factory=lambda: Memo(1), init=False, repr=False)
    _derived: Memo = field(default_factory=lambda: Memo(8), init=False, repr=False)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def tokens(self) -> "Tokens":
        from engines.text.tokens import tokenise  # SciPy and Numba load only when text is analysed

        return self._tokens.get(None, lambda: tokenise(self.texts))

    def derived(self, key: Hashable, build: Callable[[], Built]) -> Built:
        """A matrix or a score made from this corpus. The last few are kept, and are freed with the corpus."""
        return self._derived.get(key, lambda: on_disk((self.fingerprint, key), build) if self.builtin else build())

    def already_derived(self, key: Hashable) -> Any:
        """What is kept under this key of `derived`, or else None."""

        def missing() -> None:
            raise KeyError(key)

        try:
            return self.derived(key, missing)
        except KeyError:
            return None

    @cached_property
    def characters(self) -> int:
        return sum(map(len, self.texts))

    @cached_property
    def text_bytes(self) -> int:
        """What the texts take in memory."""
        return sum(map(sys.getsizeof, self.texts))

    @cached_property
    def balance(self) -> dict[str, int]:
        """Documents per label, by label."""
        return dict(sorted(Counter(self.labels or ()).items()))

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the content, whatever file it came from."""
        digest = hashlib.sha256(self.test.fingerprint.encode() if self.test else b"")
        for column in (self.texts, self.labels or ()):
            for cell in column:
                digest.update(cell.encode() + b"\xff")
            digest.update(b"\xfe")
        return digest.hexdigest()[:16]
