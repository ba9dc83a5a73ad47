"""Files of any size as pieces that fit in memory. Each piece can be read without the others, by the usual reader.

A small file is a piece as it is. The start of a large one decides how all its pieces are read.
"""

import codecs
import gzip
import hashlib
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

import pyarrow as pa

from engines import limits
from engines.errors import InputError, reading
from engines.files.formats.archive import DAMAGE, is_archive, unzipped_name
from engines.files.opening import OpenedFile
from engines.files.options import NO_COLUMN, QUOTES, SEPARATORS
from engines.files.report import Report
from engines.files.upload import NotText, Upload, binary_file, detect_encoding
from engines.text.index.sources import SourceFile
from engines.text.reading.documents import CorpusOptions, from_prose, read_documents
from engines.text.reading.reader import NOT_TEXT, read_files

PIECE_BYTES = 16 * limits.MB
SMALL_BYTES = 4 * limits.MB  # a file under this is read whole; a long novel is
START_BYTES = limits.MB  # enough to tell how a larger one is read
_FILE_BYTES = 4000  # opening a file takes as long as reading so many
_LONGEST_LINE = 64 * limits.MB
_PARQUET_ROWS = 1024  # read at once, or fewer if they are long
_SPANS_LINES = ("paragraph", "sentence", "file")  # ways to cut plain text
_GZIP, _PARQUET = b"\x1f\x8b", b"PAR1"  # how such files start
_USUAL_GZIP_RATIO = 3
_BEYOND_ASCII = bytes(range(128, 256))


class Section(NamedTuple):
    """A small file, or some of a large one."""

    upload: Upload
    options: CorpusOptions
    is_prose: bool = False  # known to be plain text in UTF-8
    encoding: str = ""  # of the large file, from which it was turned into UTF-8

    def texts(self, report: Report) -> Sequence[str]:
        name, data = self.upload.name, self.upload.data
        report.encoding = self.encoding or report.encoding
        if self.is_prose:
            return from_prose(name, data.decode(), self.options.document, self.options, report).texts
        return [text for _, found in read_files([self.upload], self.options, report, False) for text in found.texts]


class CorpusPiece(NamedTuple):
    sections: tuple[Section, ...]
    done: int  # bytes of all the files, up to this piece's end

    @property
    def digest(self) -> str:
        """Of all that decides its words."""
        digest = hashlib.sha256()
        for upload, options, *known in self.sections:
            digest.update(repr((upload.suffix, len(upload.data), options.values(), known)).encode())
            digest.update(upload.data)
        return digest.hexdigest()


def _parquet_bytes(metadata: Any) -> int:
    return sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))


def unpacked_size(path: Path) -> int:
    """About how many bytes of text a file holds."""
    with reading(path) as file:
        start, size = file.read(4), path.stat().st_size
        if start == _PARQUET:
            import pyarrow.parquet as pq

            with suppress(pa.ArrowException, OSError):  # reading it will say what is wrong
                return _parquet_bytes(pq.read_metadata(file))
        return _USUAL_GZIP_RATIO * size if start.startswith(_GZIP) else size


def _in_rows(file: BinaryIO, name: str, columns: Sequence[str] | None, size: int) -> Iterator[Upload]:
    """A Parquet file as many small ones, of about `size` bytes."""
    import pyarrow.parquet as pq

    def upload(batches: list[pa.RecordBatch]) -> Upload:
        written = io.BytesIO()
        pq.write_table(pa.Table.from_batches(batches), written, compression="none", use_dictionary=False)
        return Upload(name, written.getvalue())

    source = pq.ParquetFile(file, buffer_size=limits.MB, pre_buffer=False)
    rows_that_fit = START_BYTES * source.metadata.num_rows // max(_parquet_bytes(source.metadata), 1)
    batches, held = [], 0
    for batch in source.iter_batches(min(rows_that_fit + 1, _PARQUET_ROWS), columns=columns, use_threads=False):
        batches.append(batch)
        held += batch.nbytes
        if held >= size:
            yield upload(batches)
            batches, held = [], 0
    if batches:
        yield upload(batches)


def _parquet_sections(file: BinaryIO, name: str, options: CorpusOptions) -> Iterator[Section]:
    if start := next(_in_rows(file, name, None, START_BYTES), None):
        columns = read_documents(start, options, Report(), options.document, False).columns
        options = options.with_settings(text_column=",".join(columns), label_column=NO_COLUMN)
        yield from (Section(upload, options) for upload in _in_rows(file, name, columns, PIECE_BYTES))


def _ends_in_quotes(lines: str, options: CorpusOptions, starts_in_quotes: bool = False) -> bool:
    """Whether the last of a table's lines ends within a quoted cell.

    A quote opens only at the start of a cell, and closes only at the end of one. That of `a 5" nail` does neither.
    """
    quote = QUOTES.get(options.quote, '"')
    if not quote:
        return False
    borders = re.escape(options.separator_character or SEPARATORS) + "\n"
    opening = rf"(?:(?<![^{borders}])|(?<=[{borders}] )){quote}"
    closing = rf"(?<!\\){quote} *(?![^{borders}])"
    inside = rf"(?:[^{quote}]++|{quote}{quote}|(?!{closing}){quote})*+"
    outside = rf"[^{quote}]++|(?!{opening}){quote}"
    closed = rf"(?:{outside}|{opening}{inside}{closing})*+"
    return not re.fullmatch(inside + closing + closed if starts_in_quotes else closed, lines)


def _runs_of_lines(text: TextIO, name: str, options: CorpusOptions, is_table: bool, size: int) -> Iterator[str]:
    """Whole lines, about `size` characters at a time. A run goes on to the end of a table's row, or of a paragraph.

    It goes on by an eighth at most, since a stray quote never closes and some text has no blank lines.
    """

    def next_line() -> str:
        line = text.readline(_LONGEST_LINE)
        if len(line) == _LONGEST_LINE:
            raise InputError(f"{name} has a line of over {_LONGEST_LINE // limits.MB} MB. Break it into shorter lines.")
        return line

    ends_at_blank = options.document in _SPANS_LINES
    while start := text.read(size):
        lines, extra = [start + next_line()], 0
        in_quotes = is_table and _ends_in_quotes(lines[0].lstrip("\ufeff"), options)
        while (in_quotes or (ends_at_blank and lines[-1].strip())) and extra < size // 8:
            if not (line := next_line()):
                break
            lines.append(line)
            extra += len(line)
            in_quotes = is_table and _ends_in_quotes(line, options, in_quotes)
        yield "".join(lines).replace("\ufeff", "").replace("\0", "")


class _PieceFormat(NamedTuple):
    """How the pieces of a large text file are read."""

    options: CorpusOptions
    is_prose: bool
    is_table: bool = False  # whose quotes may hold line ends
    head: str = ""  # starts every later piece: the lines above a table's first row, or what marks the format


def _reading_like(start: str, name: str, options: CorpusOptions) -> _PieceFormat:
    """Options that read every piece as this `start` is read. Each finds its own quotes, which a start may lack."""
    report = Report()
    found = read_documents(Upload(name, start.encode()), options, report, options.document, False)
    if report.format == "fastText":
        return _PieceFormat(options, False, head="__label__none\n")
    if not report.columns:
        document = "labelled-line" if found.labels else options.document.replace("auto", "line")
        return _PieceFormat(options.with_settings(document=document), document != "labelled-line")
    options = options.with_settings(text_column=",".join(found.columns))
    if report.format == "JSON":
        return _PieceFormat(options, False)
    options = options.with_settings(separator=report.separator or "none", header="yes" if report.has_header else "no")
    head = start.split("\n", report.first_rows[0].line - 1)[:-1] if report.first_rows else []
    return _PieceFormat(options, False, True, "".join(f"{line}\n" for line in head))


def _encoding_of(start: Upload, options: CorpusOptions) -> str | None:
    """None for a binary file. Where the start reads the same in UTF-8, that is taken: if wrong, it fails aloud."""
    if options.encoding != "auto":
        return options.encoding
    data = start.data.rstrip(_BEYOND_ASCII)  # half a character would speak against its encoding
    if (found := detect_encoding(data)) is None:
        return None
    return "utf-8" if data.decode(found, "replace") == data.decode("utf-8", "replace") else found


def _text_sections(stream: BinaryIO, name: str, encoding: str, options: CorpusOptions) -> Iterator[Section]:
    text, options = io.TextIOWrapper(stream, encoding), options.with_settings(encoding="utf_8")
    try:
        how, lines = _reading_like(next(_runs_of_lines(text, name, options, True, START_BYTES)), name, options), 0
        later_options = how.options if how.is_table else how.options.with_settings(header="no")
        text.seek(0)
        for run in _runs_of_lines(text, name, how.options, how.is_table, PIECE_BYTES):
            upload = _later(name, lines, how.head, run) if lines else Upload(name, run.encode())
            yield Section(upload, later_options if lines else how.options, how.is_prose, codecs.lookup(encoding).name)
            lines += run.count("\n")
    except UnicodeError as error:
        raise NotText(f"{name} is not all {encoding} text. Choose its encoding, or save it as UTF-8.") from error
    finally:
        text.close()


def _later(name: str, lines_before: int, head: str, run: str) -> Upload:
    """A run of lines as a file. Its name tells where it is, since a message counts its lines from 1."""
    offset = lines_before - head.count("\n")
    return Upload(f"The part after line {offset:,} of {name}", (head + run).encode())


def _can_be_cut(start: Upload, encoding: str, options: CorpusOptions) -> bool:
    """Whether a file that starts so is text, a table or JSON Lines, in which any run of lines makes sense."""
    text = start.data.decode(encoding, "ignore").lstrip("\ufeff \t\r\n")
    opened = OpenedFile(Upload(start.name, text.encode()), options.with_settings(encoding="utf_8"), Report())
    if opened.format == "JSON":
        with suppress(ValueError):
            json.loads(opened.text.partition("\n")[0], strict=False)
            return True
    return opened.format in ("text", "table")


def _sections(file: BinaryIO, name: str, options: CorpusOptions, is_one_document: bool) -> Iterable[Section] | None:
    """None for a file that is not text."""
    is_gzip = file.read(2) == _GZIP
    file.seek(0)
    stream: BinaryIO = gzip.GzipFile(fileobj=file) if is_gzip else file  # type: ignore[assignment]
    start = Upload(unzipped_name(name) if is_gzip else name, stream.read(SMALL_BYTES))
    stream.seek(0)
    if start.data.startswith(_PARQUET):
        return _parquet_sections(stream, start.name, options)
    if not is_archive(start):
        if (encoding := _encoding_of(start, options)) is None:
            return None
        if len(start.data) == SMALL_BYTES and _can_be_cut(start, encoding, options):
            return _text_sections(stream, start.name, encoding, options)
    whole = start.data if len(start.data) < SMALL_BYTES else stream.read(limits.UPLOAD_BYTES + 1)
    if len(whole) > limits.UPLOAD_BYTES:
        raise InputError(
            f"{name} is too large to be read in one go. Unpack it, or save it as text, CSV, JSON Lines or Parquet."
        )
    is_file = is_one_document and options.document == "auto"
    return [Section(Upload(start.name, whole), options.with_settings(document="file") if is_file else options)]


def pieces(sources: Sequence[SourceFile], options: CorpusOptions, report: Report) -> Iterator[CorpusPiece]:
    """The files in order, with large ones cut and small ones gathered. Those that are left out go in the `report`."""
    options = options.for_use(labelled=False)
    gathered, size, before = list[Section](), 0, 0
    for path, is_one_document, is_named in sources:
        with reading(path) as file:
            try:
                sections = _sections(file, path.as_posix(), options, is_one_document)
                if sections is None and is_named:
                    raise binary_file(str(path))
                if sections is None:
                    report.skip(str(path), None, NOT_TEXT)
                for section in sections or ():
                    gathered.append(section)
                    size += len(section.upload.data) + _FILE_BYTES
                    if size >= PIECE_BYTES // 2:
                        yield CorpusPiece(tuple(gathered), before + file.tell())
                        gathered, size = [], 0
            except (*DAMAGE, pa.ArrowException) as error:
                raise InputError(f"{path} is damaged or cut short. Copy or save it again.") from error
        before += path.stat().st_size
    if gathered:
        yield CorpusPiece(tuple(gathered), before)
