import pytest

from engines.stream import last
from engines.text.vocabulary import word_matrix
from engines.tsetlin.embedding.company import count_company
from statelab.data.corpora import CORPUS, REVIEWS
from statelab.learners import AUTOENCODER
from statelab.learners.autoencoder import vector_defaults
from tests.support import as_csv


@pytest.mark.slow
def test_a_small_corpus_is_learned_with_no_setting_touched(corpus, tmp_path):
    (file := tmp_path / "topics.csv").write_text(as_csv(corpus))
    spec = CORPUS.parse([str(file)], {})
    config = AUTOENCODER.config.from_settings(AUTOENCODER.defaults_for(spec))
    guesses = [word for word, _ in last(AUTOENCODER.train(spec.load(), config)).context()]
    data = word_matrix(spec.load(), config.vocabulary, config.unit, config.keep_stop_words)
    company = count_company(data, data.find(config.word))
    assert len(company.confirmed(guesses)) == company.findable > 0
    assert vector_defaults(spec) == {"window": config.window}


def test_a_built_in_corpus_keeps_the_usual_settings():
    assert AUTOENCODER.defaults_for(REVIEWS) == vector_defaults(REVIEWS) == {}
