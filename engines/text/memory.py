"""An upper bound on the memory that a corpus takes, from reading it to its features."""

from typing import NamedTuple

from engines import limits
from engines.text.corpus import Corpus
from engines.text.index.corpus import IndexedCorpus

_PER_DOCUMENT = 400
_PER_CHARACTER = 2  # what reading leaves behind, beside the text itself
_PER_TOKEN = 16  # its id, and what counting leaves behind
_PER_WORD = 150  # each different one
_COUNTING_PER_TOKEN = 48  # while the features are made
_COUNTING_PER_WORD = 600  # its spellings and its pieces
_PER_INDEXED_UNIT = 8  # in the lists of those that a run passes over
_CHARACTERS_PER_TOKEN = 5  # in the built-in corpora, at the least


class CorpusBytes(NamedTuple):
    """A built-in corpus is `common` to all runs of a server. Any other is a run's `own`."""

    own: float
    common: float


def token_count(corpus: Corpus) -> int:
    """For a built-in corpus only a bound, since its features are often cached and its tokens then never needed."""
    if isinstance(corpus, IndexedCorpus):
        return 0
    return corpus.characters // _CHARACTERS_PER_TOKEN if corpus.builtin else len(corpus.tokens.ids)


def corpus_bytes(corpus: Corpus, counting: bool = False) -> CorpusBytes:
    """Once its features are made, or while `counting` them."""
    if isinstance(corpus, IndexedCorpus):  # its files are mapped, and the system takes their pages back when it must
        return CorpusBytes(_PER_INDEXED_UNIT * corpus.manifest.units + _PER_WORD * corpus.manifest.words, 0)
    parts = [corpus, corpus.test] if corpus.test else [corpus]
    texts = sum(part.text_bytes + _PER_CHARACTER * part.characters for part in parts)
    tokens = [token_count(part) for part in parts]
    words = 0 if corpus.builtin else sum(len(part.tokens.words) for part in parts)
    size = texts + _PER_DOCUMENT * sum(map(len, parts)) + _PER_TOKEN * sum(tokens) + _PER_WORD * words
    if counting:
        size += _COUNTING_PER_TOKEN * max(tokens) + _COUNTING_PER_WORD * words
    return CorpusBytes(0, size) if corpus.builtin else CorpusBytes(size, 0)


def check_corpus(corpus: Corpus, remedy: str = "the number of documents") -> None:
    """Refuse a corpus whose features could not be made within the limit."""
    own, common = corpus_bytes(corpus, counting=True)
    limits.check_memory(own, remedy, common)
    limits.claim(_PER_TOKEN * token_count(corpus))  # which a built-in corpus takes too, while its features are made
