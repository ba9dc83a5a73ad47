"""A labelled corpus as a `Dataset` of words and phrases."""

from dataclasses import replace
from functools import partial

from engines.dataset import Dataset, LabelledRows, make_dataset
from engines.text.corpus import Corpus
from engines.text.memory import check_corpus
from engines.text.ngrams import FeatureChoice, NgramFeaturiser


def text_dataset(corpus: Corpus, choice: FeatureChoice, validation: float) -> Dataset[Corpus]:
    """`text_dataset(corpus, FeatureChoice(2, 5000), 0)` has the 5,000 best words and pairs. It is built once."""

    def build() -> Dataset[Corpus]:
        check_corpus(corpus)
        return make_dataset(corpus, partial(NgramFeaturiser.fit, choice=choice), validation)

    return corpus.derived(("dataset", choice, validation), build)


def with_first_features(data: Dataset[Corpus], count: int) -> Dataset[Corpus]:
    """Features are in order of merit, so this equals the dataset that asked for only `count` of them."""

    def narrowed(rows: LabelledRows) -> LabelledRows:
        return rows._replace(matrix=rows.matrix[:, :count])

    return replace(
        data,
        featuriser=NgramFeaturiser(data.featuriser.names[:count]),
        train=narrowed(data.train),
        validation=narrowed(data.validation) if data.validation else None,
        test=narrowed(data.test),
    )
