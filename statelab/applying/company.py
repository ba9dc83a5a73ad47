"""Which new texts keep the company of a word, by the guesses of the autoencoder that learned it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from engines.files.report import Role
from engines.files.upload import Upload
from engines.text.highlights import highlights
from engines.text.reading.reader import CorpusOptions
from engines.text.words import strip_markup, words_in
from statelab.applying.documents import NewDocuments, as_record, read_new_documents
from statelab.applying.job import Job, Lists, Model, Piece, in_pieces
from statelab.figures.panel import Panel, tag, text_panel
from statelab.figures.tsetlin.explanations import MarkedText

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import AutoencoderSnapshot

_GUESSES = 25
_LONGEST_SHOWN = 20_000  # characters


@dataclass(frozen=True, eq=False)
class WordModel(Model):
    OPTIONS = CorpusOptions
    COLUMN_OPTIONS = ("text_column", "document")

    snapshot: "AutoencoderSnapshot"

    @property
    def wanted(self) -> str:
        word = self.snapshot.terms[self.snapshot.target]
        return f"Give one sentence on each line, or a table of texts, to see which keep the company of {word!r}."

    @property
    def sides(self) -> tuple[Sequence[str], Sequence[str]]:
        return self.columns.get(Role.TEXT, ()), ()

    def record(self, example: Any) -> dict[str, object]:
        return as_record(example, self.sides[0])

    def read(self, upload: Upload, options: Mapping[str, object]) -> "Matching":
        return Matching(self.snapshot, read_new_documents(upload, CorpusOptions.from_settings(options), self.sides[0]))


class Matching(Job):
    """A text's evidence is the sum of that of the best guesses in it. The word itself counts for nothing."""

    NOUN, DONE = "row", "Searched"
    KEY = (
        f"The company words are those of the {_GUESSES} best guesses that a text holds. The evidence adds up their "
        "strengths: the higher it is, the more the text is like those that hold the word. It is no probability."
    )
    has_answers = is_recognised = False

    def __init__(self, snapshot: "AutoencoderSnapshot", documents: NewDocuments) -> None:
        self.table, self.notes, self._texts = documents.table, documents.reading.notes, documents.reading.corpus.texts
        self._word, self._evidence = snapshot.terms[snapshot.target], dict(snapshot.context(_GUESSES))

    def pieces(self) -> list[slice]:
        return in_pieces(len(self._texts))

    def _company(self, text: str) -> list[str]:
        """The strongest first."""
        words = set(words_in(strip_markup(text)))
        return [word for word in self._evidence if word in words]

    def answer(self, piece: slice) -> Piece:
        company, lines = list(map(self._company, self._texts[piece])), self.table.lines[piece].tolist()
        evidence = [sum(self._evidence[word] for word in words) for words in company]

        def columns() -> dict[str, list[str]]:
            return {"evidence": [f"{sum_:.1f}" for sum_ in evidence], "company_words": list(map(", ".join, company))}

        def fields() -> Lists:
            return {"rows": lines, "evidence": evidence, "company_words": company}

        def printed(details: bool) -> Iterable[Iterable[object]]:
            return zip(lines, *columns().values(), strict=True)

        return Piece(np.arange(piece.start, piece.stop), columns, fields, printed, np.array(0))

    def score(self, tally: np.ndarray) -> None:
        return None

    def explanation(self, row: int) -> list[Panel]:
        text = strip_markup(self._texts[row])[:_LONGEST_SHOWN]
        marks = highlights(text, self._evidence, 1)
        subject = "The marked words are" if marks else "None of its words is"
        marked = MarkedText(text, marks, self._word, "its absence", has_features=True)
        return [text_panel(marked.paragraph(), tag("p", f"{subject} among the best guesses for {self._word!r}."))]
