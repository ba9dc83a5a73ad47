"""Word similarity of Statelab's vectors beside gensim's skip-gram word2vec, from the same words of the same text."""

import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from benchmarks.support.common import arguments, ask_peer, heading, row, split_in
from engines.files.upload import Upload
from engines.stream import last
from engines.text.corpus import Corpus
from engines.text.reading.word_pairs import read_pairs
from engines.tsetlin.config import VectorsConfig
from statelab.experiments.embedding import covered, embed

SETS = ("wordsim353", "mturk287")


def compare(name: str, corpus: Corpus, data: Path, python: str) -> None:
    pairs = {key: read_pairs(Upload.from_path(data / "wordsim" / f"{key}.tsv")) for key in SETS}
    kept = {key: covered(corpus, VectorsConfig(), pairs[key]) for key in SETS}
    scores = {}
    for key, (chosen, config) in kept.items():
        vectors = last(embed(corpus, config)).vectors
        scores[key] = vectors.spearman(chosen)
    words = sorted({word for _, config in kept.values() for word in config.words.split()})
    with tempfile.TemporaryDirectory() as folder:
        spelled = np.array(["\n", *corpus.tokens.words[1:]], object)[corpus.tokens.ids]
        Path(folder, "sentences.txt").write_text(" ".join(spelled), encoding="utf-8")
        Path(folder, "vectors.txt").write_text("".join(vectors.word2vec_lines()), encoding="utf-8")
        answer = ask_peer(python, "word2vec", folder=folder, words=words)
    assert tuple(answer["loaded"]) == vectors.matrix.shape, "gensim must load our export"
    theirs = {
        word: vector / np.linalg.norm(vector) for word, vector in zip(words, np.array(answer["vectors"]), strict=True)
    }
    for key, (chosen, _) in kept.items():
        rival = spearmanr([theirs[a] @ theirs[b] for a, b, _ in chosen], [score for *_, score in chosen]).statistic
        row(name, key, f"{len(chosen)} of {len(pairs[key])}", f"{scores[key]:.3f}", f"{rival:.3f}")


def main() -> None:
    given = arguments(__doc__).parse_args()
    imdb = split_in(given.data / "imdb")
    assert imdb.test
    heading("Text", "Set", "Pairs covered", "Statelab", "word2vec")
    compare("IMDb, training half", imdb, given.data, given.peers)
    compare("IMDb, all 50,000 reviews", Corpus(imdb.texts + imdb.test.texts), given.data, given.peers)


if __name__ == "__main__":
    main()
