"""A corpus: documents, perhaps labelled."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Corpus:
    texts: tuple[str, ...] = field(repr=False)
    labels: tuple[str, ...] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def balance(self) -> dict[str, int]:
        """Documents per label, by label."""
        return dict(sorted(Counter(self.labels or ()).items()))

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the content, whatever file it came from."""
        digest = hashlib.sha256()
        for column in (self.texts, self.labels or ()):
            for cell in column:
                digest.update(cell.encode(errors="replace") + b"\xff")
            digest.update(b"\xfe")
        return digest.hexdigest()[:16]
