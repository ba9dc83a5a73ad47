"""Embedding words into a file. Memory does not grow with their number, and a run that was killed carries on.

Finished words go to a `VectorFile` in the folder NAME.unfinished. The file NAME is made there too, and is moved out
once it is whole.
"""

import json
import os
import shutil
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.runtime.parallel import CORES
from engines.settings import Value
from engines.stream import Progress, Stream
from engines.text.corpus import Corpus
from engines.tsetlin.config import EmbeddingConfig, VectorsConfig
from engines.tsetlin.embedding import embedder, word2vec
from engines.tsetlin.embedding.autoencoder import word_matrix_for
from engines.tsetlin.embedding.shortening import shorten, shortening_bytes
from engines.tsetlin.embedding.vector_file import BLOCK_BYTES, OPENING, VectorFile, record_bytes
from engines.tsetlin.embedding.vectors import Vectors
from engines.tsetlin.memory import estimate_vectors
from engines.wording import counted
from statelab import storage
from statelab.experiments.batch.runner import Standing
from statelab.experiments.embedding import Embedded, embed_rows

_OPENINGS = {
    "txt": rb"\d+ \d+\n\S+ -?\d",
    "vec": rb"\d+ \d+\n\S+ -?\d",
    "bin": rb"\d+ \d+\n\S+ ",
    "vectors": OPENING + rb"\d",
}
_LONGEST_NAME = 240  # bytes, so that with its ending the folder's name stays under 255
_KEPT, _RESULT = "vectors.part", "result.part"


def _format(path: Path) -> str:
    return storage.format_named(path, _OPENINGS) if path.suffix else "txt"


def vectors_output(path: Path, inputs: tuple[Path, ...]) -> storage.Output:
    """Checks the name, so call it before the corpus is read."""
    return storage.Output(path, storage.FileKind("a file of word vectors", _OPENINGS[_format(path)]), inputs)


@contextmanager
def _working_folder(target: Path) -> Iterator[Path]:
    """For one process at a time. However the block ends, the folder stays only if it has words to keep."""
    name = os.fsencode(target.name)[:_LONGEST_NAME].decode(errors="ignore")
    folder = target.with_name(f"{name}.unfinished")
    with storage.reserved(folder, "embedding"):
        try:
            (folder / _RESULT).unlink(missing_ok=True)
            yield folder
        except OSError as error:
            raise InputError(
                f"Cannot write in {folder}: {error.strerror}. Mend that, and run the same again to carry on."
            ) from error
        finally:
            with suppress(OSError, InputError):
                (folder / _RESULT).unlink(missing_ok=True)
                if not (folder / _KEPT).exists() or VectorFile(folder / _KEPT).is_empty:
                    for own in (folder / _KEPT, *folder.glob(".*.lock")):
                        own.unlink(missing_ok=True)
                    folder.rmdir()


def _origin(corpus: Corpus, config: VectorsConfig) -> dict[str, Value]:
    """Everything that decides a word's vector."""
    settings = {name: config.values()[name] for name in EmbeddingConfig.settings()}
    return {"corpus": corpus.fingerprint, "method": embedder.VERSION, **settings}


def _difference(kept: VectorFile, words: tuple[str, ...], terms: tuple[str, ...], origin: Mapping[str, Value]) -> str:
    """What sets earlier work apart from this, or nothing."""
    changed = [name for name in origin if kept.origin.get(name) != origin[name]]
    if "corpus" in changed:
        return "from another corpus"
    if "method" in changed or (not changed and kept.terms != terms):
        return "by another version of Statelab"
    if changed:
        return "with " + ", ".join(f"{name} = {kept.origin.get(name)}" for name in changed)
    return "for another list of words" if kept.words != words else ""


def _carry_on(
    path: Path, words: tuple[str, ...], terms: tuple[str, ...], origin: Mapping[str, Value]
) -> Generator[Progress, None, tuple[VectorFile, list[int]]]:
    """The file of finished words, and the rows that it lacks. Other work is neither mixed in nor thrown away."""
    if path.exists():
        try:
            kept = VectorFile(path)
        except InputError as error:
            raise InputError(
                f"The work in {path.parent} is damaged, or from a newer Statelab. Delete that folder to start again."
            ) from error
        finished: list[bool] = []
        for _, intact in kept.scan():
            finished += intact.tolist()
            yield Progress("Checking the finished words", len(finished) / len(kept.words))
        if not (difference := _difference(kept, words, terms, origin)):
            return kept, np.flatnonzero(np.logical_not(finished)).tolist()
        if any(finished):
            raise InputError(
                f"{path.parent} holds {counted(sum(finished), 'word')} embedded {difference}. "
                "Finish that run, delete that folder, or choose another name."
            )
    VectorFile.create(path.with_name(_RESULT), words, terms, origin).path.replace(path)  # no kill leaves half of it
    return VectorFile(path), list(range(len(words)))


def _bytes_needed(kept: VectorFile, missing: int, kind: str, dimensions: int) -> int:
    """The missing words, and the result beside them, unless they are the result as they stand."""
    components = min(dimensions, len(kept.words)) or len(kept.terms)
    per_word = word2vec.TEXT_BYTES * components if kind in ("txt", "vec") else record_bytes(components)
    result = per_word * len(kept.words) + len(json.dumps(kept.words))
    return missing * record_bytes(len(kept.terms)) + (0 if kind == "vectors" and not dimensions else result)


def _result_from(kept: VectorFile, short: Vectors | None, kind: str) -> Generator[Progress, None, Path]:
    """The file that was asked for, still in the working folder. It holds the `short` vectors if there are any."""
    path = kept.path.with_name(_RESULT)
    if kind != "vectors":
        terms, blocks = (short.terms, iter([short.matrix])) if short else (kept.terms, kept.blocks())
        with path.open("wb") as file:
            for done, line in enumerate(word2vec.lines(kept.words, len(terms), blocks, kind == "bin")):
                file.write(line)
                yield Progress("Writing the file", done / len(kept.words))
    elif short:
        VectorFile.create(path, kept.words, short.terms, kept.origin).write(range(len(kept.words)), short.matrix)
    else:
        return kept.path
    return path


def _move(whole: Path, target: Path) -> None:
    """As with `storage.atomically`, a crash leaves the old file or the new one, and a file keeps its mode."""
    with whole.open("r+b") as file:
        os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, whole)
    whole.replace(target)


def _progress(now: Standing) -> Progress:
    return Progress(now.in_words("words") + now.time_left(), now.fraction)


def embed_to_file(
    corpus: Corpus, config: VectorsConfig, output: storage.Output, scheduler: str | None = None, dimensions: int = 0
) -> Stream[Embedded]:
    """One frame, at the end, whose vectors are mapped from the disk. `dimensions` shortens them."""
    yield Progress("Counting words")
    data = word_matrix_for(corpus, config)
    targets = embedder.words_to_embed(data, config)
    words, terms = tuple(data.words[target] for target in targets), data.words
    learning = estimate_vectors(corpus, data, config, min(len(words), CORES))
    needed = learning.needed + 2 * BLOCK_BYTES + shortening_bytes(len(words), len(terms), dimensions)
    limits.check_memory(needed, "the clauses, the vocabulary or the dimensions", learning.common)

    kind, target = _format(output.path), Path(os.path.realpath(output.path))
    with _working_folder(target) as folder:
        kept, missing = yield from _carry_on(folder / _KEPT, words, terms, _origin(corpus, config))
        storage.check_room(target.parent, _bytes_needed(kept, len(missing), kind, dimensions))
        yield from embed_rows(embedder.Embedder(data, config), targets, missing, kept.write, _progress, scheduler)
        short = (yield from shorten(words, len(terms), kept.blocks, dimensions)) if dimensions else None
        _move((yield from _result_from(kept, short, kind)), target)
        vectors = short or (VectorFile(target) if kind == "vectors" else kept).mapped()
        with suppress(FileNotFoundError, PermissionError):  # Windows neither moves nor deletes a file that is mapped
            kept.path.unlink()
    yield Embedded.whole(vectors, reused=len(words) - len(missing))
