"""One reader for every corpus file, on the pages and on the command line."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Self

from engines import limits
from engines.errors import InputError
from engines.files.archive import unpack
from engines.files.delimited import read_delimited
from engines.files.opening import TABLE_SUFFIXES, FileOptions, open_file
from engines.files.table import Table, as_text, filled_width, looks_categorical, to_table
from engines.files.upload import Upload
from engines.settings import setting
from engines.text.columns import FAMILIAR, NO_LABEL, AmbiguousLabel, label_column, text_column
from engines.text.corpus import Corpus, label_key

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_BOUNDARIES = {
    "line": r"\n",
    "paragraph": r"\n\s*\n",
    "sentence": r"\n\s*\n|(?<=[.!?])\s+|(?<=[。！？])",
    "file": r"(?!)",
}
_MOST_CLASS_FILES = 50


@dataclass(frozen=True, kw_only=True)
class CorpusOptions(FileOptions):
    text_column: str = setting("", "Text column", "Its name, or its number counting from 1.")
    label_column: str = setting("", "Label column", f"Its name or number, or {NO_LABEL}.")
    document: str = setting(
        "auto",
        "One document per",
        "How plain text is cut. 'auto' takes a line, or a whole file where files lie in class folders.",
        choices=("auto", *_BOUNDARIES),
    )

    def for_use(self, labelled: bool) -> Self:
        """Where labels are not needed, none are looked for, so no row is skipped for lacking one."""
        return self if labelled or self.label_column else self.with_settings(label_column=NO_LABEL)


@dataclass
class Reading:
    """A corpus, and every choice that was made in reading it."""

    corpus: Corpus = field(default_factory=lambda: Corpus(()))
    format: str = ""
    encoding: str = ""
    columns: Sequence[str] = ()
    has_header: bool = False
    text_column: str = ""
    label_column: str = ""
    label_problem: str = ""  # why there are no labels although there might be
    notes: Counter[str] = field(default_factory=Counter)  # what happened → to how many rows

    @property
    def choices(self) -> str:
        header = ("yes" if self.has_header else "no") if self.columns else ""
        named = {"Format": self.format, "Encoding": self.encoding, "Header row": header}
        named |= {"Text column": self.text_column, "Label column": self.label_column}
        return " ".join(f"{name}: {value}." for name, value in named.items() if value)

    def labelled(self) -> Corpus:
        if self.corpus.labels is None:
            raise InputError(
                self.label_problem
                or "The corpus has no labels. Use a table with a label column, __label__ lines, "
                "or an archive with a folder per class."
            )
        return self.corpus


Documents = list[tuple[str, str | None]]  # text and label; None where the file has no labels


def _from_table(table: Table, options: CorpusOptions, file: str, reading: Reading) -> Documents:
    reading.notes += table.notes
    if not table.rows:
        return []
    text = text_column(table, options.text_column, options.label_column, file)
    try:
        label = label_column(table, options.label_column, text, file)
    except AmbiguousLabel as problem:
        label, reading.label_problem = None, str(problem)
    reading.columns, reading.has_header, reading.text_column = (
        table.names,
        table.has_header,
        table.names[text],
    )
    reading.label_column = "" if label is None else table.names[label]
    documents: Documents = []
    for row in table.rows:
        cells = [*row.cells, *[""] * (len(table.names) - len(row.cells))]
        spilled = filled_width(row) - len(table.names)
        if spilled > 0 and table.delimiter:
            cells[text : text + spilled + 1] = [table.delimiter.join(map(str, cells[text : text + spilled + 1]))]
            reading.notes["text had spilled into further columns and was rejoined"] += 1
        documents.append((as_text(cells[text]), None if label is None else as_text(cells[label])))
    return documents


def _from_fasttext(text: str, file: str) -> Documents:
    documents: Documents = []
    for number, line in enumerate(text.removesuffix("\n").split("\n"), start=1):
        labels = _FASTTEXT_LABEL.findall(line)
        if len(labels) > 1:
            raise InputError(f"{file}, line {number}: a document has {len(labels)} labels. Keep one per line.")
        documents.append((_FASTTEXT_LABEL.sub("", line).strip(), "".join(labels)))
    return documents


def _table_in(text: str, upload: Upload, options: CorpusOptions) -> Table | None:
    """Prose has commas too: with no table suffix, it takes a familiar header or a column of labels."""
    certain = upload.suffix in TABLE_SUFFIXES or options.text_column or options.header == "yes"
    if not certain:
        trial = to_table(read_delimited(text[:100_000], upload.suffix), FAMILIAR, options.header)
        regular = sum(filled_width(row) >= len(trial.names) for row in trial.rows) >= 0.8 * len(trial.rows)
        labels = any(
            looks_categorical(values)
            and (trial.delimiter == "\t" or 10 * sum(" " in value for value in values) <= len(values))
            for values in map(trial.sample, range(len(trial.names)))
        )
        if len(trial.names) < 2 or not (trial.named(FAMILIAR) or (regular and labels)):
            return None
    return to_table(read_delimited(text, upload.suffix), FAMILIAR, options.header)


def _from_file(upload: Upload, options: CorpusOptions, whole: bool, reading: Reading) -> Documents:
    opened = open_file(upload, options, FAMILIAR)
    reading.format = opened.format
    if reading.encoding in ("", "ascii"):
        reading.encoding = opened.encoding
    if opened.grid:
        return _from_table(to_table(opened.grid, FAMILIAR, options.header), options, upload.name, reading)
    if _FASTTEXT_LABEL.search(opened.text.lstrip().partition("\n")[0]):
        reading.format = "fastText"
        return _from_fasttext(opened.text, upload.name)
    prose = upload.suffix not in TABLE_SUFFIXES and (whole or options.document != "auto")
    if not prose and (table := _table_in(opened.text, upload, options)):
        reading.format = "table"
        return _from_table(table, options, upload.name, reading)
    unit = options.document if options.document != "auto" else "file" if whole else "line"
    reading.format = f"plain text, a document per {unit}"
    parts = [part.strip() for part in re.split(_BOUNDARIES[unit], opened.text.rstrip())]
    reading.notes["skipped: no text"] += parts.count("")
    return [(part, None) for part in parts if part]


def _one_spelling(labels: Sequence[str], notes: Counter[str]) -> tuple[str, ...]:
    """Labels that differ only in case or spacing take the commonest spelling."""
    counts, chosen = Counter(labels), dict[str, str]()
    for label in sorted(counts, key=lambda label: (-counts[label], label != label.lower(), label)):
        chosen.setdefault(label_key(label), " ".join(label.split()))
    spelling = {label: chosen[label_key(label)] for label in counts}
    for label, count in counts.items():
        notes[f"label {label!r} read as {spelling[label]!r}"] += count * (label != spelling[label])
    return tuple(map(spelling.__getitem__, labels))


def read_corpus(uploads: Sequence[Upload], options: CorpusOptions | None = None, keep_all: bool = False) -> Reading:
    """Read one or more files as one corpus.

    Unlabelled files take their folder's name as a label or, lying side by side, their own.
    Rows without a text or label are skipped and counted, unless `keep_all` asks for one document per row.
    """
    options, reading, files = options or CorpusOptions(), Reading(), unpack(uploads)
    paths = [PurePosixPath(file.name) for file in files]
    deepest = max((len(path.parts) for path in paths), default=0)
    in_folders = len({path.parent for path in paths if len(path.parts) == deepest}) > 1
    crowded = len(files) > (len({path.parent for path in paths}) if in_folders else _MOST_CLASS_FILES)
    documents: Documents = []
    for file, path in zip(files, paths, strict=True):
        if in_folders and len(path.parts) < deepest:
            reading.notes["skipped: a file outside the class folders"] += 1
            continue
        place = path.parent.name if in_folders else path.stem if len(files) > 1 and not crowded else None
        found = _from_file(file, options, crowded, reading)
        documents += [(text, place if label is None and not reading.label_problem else label) for text, label in found]
        if len(documents) > limits.DOCUMENTS:
            raise InputError(f"The corpus is over the limit of {limits.DOCUMENTS:,} documents. Use a sample of it.")

    labelled = not keep_all and options.label_column != NO_LABEL and any(label for _, label in documents)
    kept = [(text, label or "") for text, label in documents if keep_all or (text and (label or not labelled))]
    if not keep_all:
        empty = sum(not text for text, _ in documents)
        reading.notes.update({"skipped: no text": empty, "skipped: no label": len(documents) - len(kept) - empty})
    if not kept:
        raise InputError(f"{uploads[0].name} holds no documents. Check that it is the right file and text column.")
    labels = _one_spelling([label for _, label in kept], reading.notes) if labelled else None
    reading.corpus, reading.notes = Corpus(tuple(text for text, _ in kept), labels), +reading.notes
    return reading
