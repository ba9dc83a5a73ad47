"""Indexing a corpus: its pieces are read on the cores or on a cluster, kept as parts, and then merged.

Only this process touches the files and the folder. A part is named for the content of its piece, so a run that was
killed is carried on by cutting the files again, and passing over the pieces whose parts are there.
"""

import shutil
from collections import defaultdict, deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from engines import limits
from engines.errors import InputError
from engines.files.formats.archive import is_hidden
from engines.files.report import Report
from engines.runtime.cache import short_digest, source_digest
from engines.runtime.parallel import CORES
from engines.stream import Frame, Progress, Stream
from engines.text.index import layout, merging, streaming
from engines.text.index.config import IndexConfig
from engines.text.index.corpus import IndexedCorpus, open_index
from engines.text.index.parts import is_intact, make_part
from engines.text.index.sources import find_sources
from engines.text.index.streaming import CorpusPiece
from engines.text.reading.documents import CorpusOptions
from engines.text.reading.reader import NOT_TEXT
from engines.wording import counted, first_few
from statelab import storage
from statelab.data.spec import describe
from statelab.experiments.batch.backends import Backend, backend_at, one_by_one
from statelab.experiments.batch.processes import on_processes

_WORKER_BYTES = 400 * limits.MB  # a process, with its libraries and a piece
_PIECES_ON_A_CLUSTER = 16  # at a time; this process holds them meanwhile
_DISK_PER_BYTE = 1.3  # of English text, for the parts and the index together; twice that with stop words


@dataclass(frozen=True, eq=False, kw_only=True)
class Indexed(Frame):
    corpus: IndexedCorpus
    reused: int  # pieces that an earlier run had read
    notes: Sequence[str]  # on files that were left out, and on rows that were skipped or mended
    choices: Sequence[str]  # each way in which files were read


def _check_folder(out: Path) -> None:
    if out.is_dir() and not layout.is_index(out) and not all(is_hidden(path.name) for path in out.iterdir()):
        raise InputError(f"Cannot write {out}: it holds other files, and is no index. Choose a new folder.")


def _backend(scheduler: str | None, text_bytes: int) -> tuple[Backend, int]:
    """Who reads the pieces, and how many are handed out at a time."""
    if scheduler:
        return backend_at(scheduler), _PIECES_ON_A_CLUSTER
    workers = min(CORES, limits.in_force().run_bytes // _WORKER_BYTES, text_bytes // streaming.PIECE_BYTES)
    return (partial(on_processes, workers), workers + 1) if workers > 1 else (one_by_one, 1)


def _read_pieces(
    pieces: Iterator[CorpusPiece], total: int, config: IndexConfig, work: Path, backend: Backend, at_a_time: int
) -> Generator[Progress, None, tuple[list[Path], int]]:
    """Returns each piece's part, and how many of them were there already. `total` is the size of the files."""
    code = source_digest(Path(limits.__file__).parent)  # another release may cut words in another way
    parts, waiting, unread = list[Path](), deque[tuple[int, CorpusPiece]](), set[int]()
    reused, now = 0, Progress("Reading", 0)

    def hand_out() -> Iterator[Progress]:
        nonlocal reused, now
        while len(unread) < at_a_time and (piece := next(pieces, None)):
            parts.append(work / f"{short_digest(f'{piece.digest} {config.unit} {config.keep_stop_words} {code}')}.npz")
            if is_intact(parts[-1]):
                reused += 1
            else:
                unread.add(len(parts) - 1)
                waiting.append((len(parts) - 1, piece))
            note = f"Reading: {piece.done // limits.MB:,} of {total // limits.MB:,} MB"
            now = Progress(note, piece.done / max(total, 1))
            yield now

    yield from hand_out()
    for news in backend(make_part, config, waiting, None) if waiting else ():
        if isinstance(news, Progress):
            yield now
            continue
        number, content = news
        unread.remove(number)
        with storage.atomically(parts[number]) as file:
            file.write(content)
        yield from hand_out()
    return parts, reused


def _publish(work: Path, out: Path, manifest: layout.Manifest) -> None:
    """An index that was there stays whole up to here, and the new one is whole only with its manifest."""
    (out / layout.MANIFEST).unlink(missing_ok=True)
    for name in layout.FILES:
        (work / name).replace(out / name)
    with storage.atomically(out / layout.MANIFEST) as file:
        file.write(manifest.to_json())
    layout.note_as_whole(out, manifest)
    shutil.rmtree(work)


def _in_words(left_out: Report) -> Iterator[str]:
    files = defaultdict[str, list[str]](list)
    for file, _, reason in left_out.skipped():
        files[reason].append(file)
    for reason, names in files.items():
        remedy = "" if reason == NOT_TEXT else " To index such a file, name it by itself."
        yield f"Left out {counted(len(names), 'file')} ({reason}): {first_few(names)}.{remedy}"


def build_index(
    named: Sequence[Path], out: Path, config: IndexConfig, options: CorpusOptions, scheduler: str | None = None
) -> Stream[Indexed]:
    """Progress, and one frame at the end. `named` are files, or folders of them."""
    work, left_out = out / layout.UNFINISHED, Report()
    sources = find_sources(named, left_out)
    text_bytes = sum(streaming.unpacked_size(source.path) for source in sources)
    file_bytes = sum(source.path.stat().st_size for source in sources)
    backend, at_a_time = _backend(scheduler, text_bytes)
    _check_folder(out)
    with storage.reserved(out, "indexing"), storage.writing(out):
        kept = sum(path.stat().st_size for path in work.glob("*"))
        storage.check_room(out, _DISK_PER_BYTE * (1 + config.keep_stop_words) * text_bytes - kept)
        work.mkdir(exist_ok=True)
        pieces = streaming.pieces(sources, options, left_out)
        parts, reused = yield from _read_pieces(pieces, file_bytes, config, work, backend, at_a_time)
        if not parts:
            raise InputError(
                "None of the files holds text. Give plain text, CSV, JSON Lines or Parquet, or their gzip."
            )
        for stale in set(work.iterdir()) - set(parts):
            stale.unlink()
        vocabulary = yield from merging.count_words(parts, config)
        storage.check_room(out, merging.merged_bytes(vocabulary))
        manifest = yield from merging.merge(parts, vocabulary, config, work)
        _publish(work, out, manifest)
    corpus = open_index(out)
    yield Indexed(
        step=1,
        fraction=1,
        caption=corpus.summary,
        corpus=corpus,
        reused=reused,
        notes=[*_in_words(left_out), *describe(vocabulary.notes)],
        choices=vocabulary.choices,
    )
