"""Statelab's word vectors: their speed beside TMU's, and their word similarity beside gensim's skip-gram word2vec."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean

import numpy as np
from scipy import sparse
from scipy.stats import spearmanr

from benchmarks.support.common import arguments, ask_peer, heading, row, split_in
from engines.files.upload import Upload
from engines.stream import last
from engines.text.corpus import Corpus
from engines.text.reading.word_pairs import Pair, read_pairs
from engines.tsetlin.config import VectorsConfig
from engines.tsetlin.embedding.autoencoder import word_matrix_for
from statelab.experiments.embedding import covered, for_every_word
from statelab.experiments.embedding_to_file import embed_to_file, vectors_output

SETS = ("wordsim353", "mturk287")
DIMENSIONS = 300
SIZES: dict[str, dict[str, int]] = {
    "The defaults: 10,000 words, 16 clauses": {},
    "40,000 words, 32 clauses": {"vocabulary": 40_000, "clauses": 32},
    "The same at s = 5, u = 25": {"vocabulary": 40_000, "clauses": 32, "s": 5, "window": 25},
}
TMU_WORDS = 5  # spread evenly over those that are embedded


def _command_seconds(source: Path, settings: Mapping[str, int], words: int) -> tuple[float, float]:
    """`tm vectors`, from the start of Python to a whole text file: by the clock, and on all cores together."""

    def now() -> np.ndarray:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), used.ru_utime + used.ru_stime])

    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--{name}={value}" for name, value in settings.items()]
        command = ["tm", "vectors", str(source), *flags, f"--most-frequent={words}", f"--out={folder}/vectors.txt"]
        started = now()
        subprocess.run([sys.executable, "-m", "statelab", *command], check=True, stdout=subprocess.DEVNULL)
        return tuple(now() - started)


def _tmu_seconds(corpus: Corpus, config: VectorsConfig, words: int, python: str) -> float:
    """What its rounds alone would take for so many words, on the one thread that it uses."""
    job = {name: config.values()[name] for name in ("clauses", "T", "s", "rounds", "window")}
    targets = [words * (2 * part + 1) // (2 * TMU_WORDS) for part in range(TMU_WORDS)]
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(f"{folder}/units.npz", sparse.csr_matrix(word_matrix_for(corpus, config).matrix), False)
        answers = [ask_peer(python, "tmu_autoencoder", folder=folder, target=target, **job) for target in targets]
    return words * mean(answer["seconds"] for answer in answers)


def speed(corpus: Corpus, source: Path, words: int, python: str) -> None:
    heading(f"{words:,} words", "Statelab", "In processor time", "TMU's rate implies")
    for name, settings in SIZES.items():
        _command_seconds(source, settings, 1)  # compiles
        config, (clock, processor) = VectorsConfig.from_settings(settings), _command_seconds(source, settings, words)
        slow = _tmu_seconds(corpus, config, words, python)
        row(
            name,
            f"{clock:.1f} s (**{slow / clock:.0f}×**)",
            f"{processor:.1f} s ({slow / processor:.0f}×)",
            f"{slow:,.0f} s, at {words * config.rounds / slow:,.0f} rounds a second",
        )


def _cosines_in_gensim(
    corpus: Corpus, config: VectorsConfig, path: Path, dimensions: int, pairs: Sequence[Pair], python: str
) -> list[float]:
    """Those of the file that `tm vectors` writes, as gensim loads it."""
    ours = last(embed_to_file(corpus, config, vectors_output(path, ()), dimensions=dimensions)).vectors
    cosines = ask_peer(python, "gensim_cosines", path=str(path), pairs=[pair[:2] for pair in pairs])["cosines"]
    np.testing.assert_allclose(cosines, [ours.cosine(*pair[:2]) for pair in pairs], atol=1e-5)
    return cosines


def compare(corpus: Corpus, data: Path, python: str) -> None:
    """word2vec gets the same words of the same text."""
    listed = {key: read_pairs(Upload.from_path(data / "wordsim" / f"{key}.tsv")) for key in SETS}
    pairs, config = covered(corpus, VectorsConfig(), [pair for key in SETS for pair in listed[key]])
    words, everything = config.words.split(), for_every_word(VectorsConfig())
    with tempfile.TemporaryDirectory() as folder:
        long = _cosines_in_gensim(corpus, config, Path(folder, "long.txt"), 0, pairs, python)
        short = _cosines_in_gensim(corpus, everything, Path(folder, "short.bin"), DIMENSIONS, pairs, python)
        spelled = np.array(["\n", *corpus.tokens.words[1:]], object)[corpus.tokens.ids]
        Path(folder, "sentences.txt").write_text(" ".join(spelled), encoding="utf-8")
        learned = np.array(ask_peer(python, "word2vec", folder=folder, words=words)["vectors"])
    theirs = {word: vector / np.linalg.norm(vector) for word, vector in zip(words, learned, strict=True)}
    rival = [theirs[first] @ theirs[second] for first, second, _ in pairs]
    for key in SETS:
        kept = [pairs.index(pair) for pair in listed[key] if pair in pairs]
        scores = [pairs[at][2] for at in kept]
        found = (spearmanr(np.take(cosines, kept), scores).statistic for cosines in (long, short, rival))
        row(key, f"{len(kept)} of {len(listed[key])}", *(f"{each:.3f}" for each in found))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--words", type=int, default=1000, help="how many to time")
    parser.add_argument("--skip", nargs="+", default=[], choices=("speed", "similarity"), help="tables to leave out")
    given = parser.parse_args()
    imdb = split_in(given.data / "imdb")
    if "speed" not in given.skip:
        speed(imdb, given.data / "imdb" / "train.parquet", given.words, given.peers)
    if "similarity" not in given.skip:
        heading("Set", "Pairs covered", "Statelab", f"Shortened to {DIMENSIONS}", "word2vec")
        compare(imdb, given.data, given.peers)


if __name__ == "__main__":
    main()
