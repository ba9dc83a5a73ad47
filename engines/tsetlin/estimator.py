"""The classifier as a scikit-learn estimator."""

from collections import deque
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from engines.errors import InputError
from engines.tsetlin.clause_banks import ClauseBanks, epochs_for
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.prediction import Predictor, total_votes

_QUICK = ClassifierConfig()


class TsetlinClassifier(ClassifierMixin, BaseEstimator):
    """A weighted Tsetlin Machine. The parameters are those of `ClassifierConfig`.

    X may be sparse, and stays so. With `binarize=None` it must hold only 0 and 1; with a number,
    values above that number count as present.

    >>> make_pipeline(CountVectorizer(binary=True), TsetlinClassifier()).fit(texts, labels)
    """

    def __init__(
        self,
        clauses: int = _QUICK.clauses,
        T: int = _QUICK.T,
        s: float = _QUICK.s,
        epochs: int = _QUICK.epochs,
        N: int = _QUICK.N,
        boost: bool = _QUICK.boost,
        negations: bool = _QUICK.negations,
        coalesced: bool = _QUICK.coalesced,
        clause_drop: float = _QUICK.clause_drop,
        literal_budget: int = _QUICK.literal_budget,
        average: int = _QUICK.average,
        seed: int = _QUICK.seed,
        binarize: float | None = None,
        threads: int = 0,
    ) -> None:
        self.clauses = clauses
        self.T = T
        self.s = s
        self.epochs = epochs
        self.N = N
        self.boost = boost
        self.negations = negations
        self.coalesced = coalesced
        self.clause_drop = clause_drop
        self.literal_budget = literal_budget
        self.average = average
        self.seed = seed
        self.binarize = binarize
        self.threads = threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.poor_score = True  # on continuous features
        return tags

    def _binary(self, X: Any) -> sparse.csr_array:
        if self.binarize is not None and not sparse.issparse(X):
            return sparse.csr_array(self.binarize < X)
        if self.binarize is not None and self.binarize < 0:
            raise InputError("A negative binarize threshold would fill a sparse matrix. Use 0 or more.")
        matrix = sparse.csr_array(X, copy=True)
        matrix.sum_duplicates()
        if self.binarize is None and ((matrix.data != 0) & (matrix.data != 1)).any():
            raise InputError("X holds values other than 0 and 1. Binarise it, or pass a threshold: binarize=0.")
        return matrix > (self.binarize or 0)

    def _start(self, classes: Any) -> None:
        self.classes_ = np.unique(classes)
        if len(self.classes_) < 2:
            raise InputError("The labels hold only one class. Give examples of at least two.")
        settings = {name: value for name, value in self.get_params().items() if name not in ("binarize", "threads")}
        config = ClassifierConfig.from_settings(settings)
        self.banks_ = ClauseBanks.untrained(config, self.n_features_in_, len(self.classes_))
        self.predictors_: deque[Predictor] = deque(maxlen=self.average)
        self.n_iter_ = 0

    def _learn(self, X: Any, y: np.ndarray, epochs: int) -> Self:
        if len(unknown := np.setdiff1d(y, self.classes_)):
            raise InputError(f"The label {unknown[0]!r} is new. Pass every class to the first partial_fit.")
        matrix, labels = self._binary(X), np.searchsorted(self.classes_, y)
        for _ in range(epochs):
            for _position in self.banks_.learn(matrix, labels, self.n_iter_, 0, len(labels), self.threads):
                pass  # nobody is watching
            self.predictors_.append(self.banks_.predictor())
            self.n_iter_ += 1
        return self

    def _validated(self, X: Any, y: Any, reset: bool) -> tuple[Any, np.ndarray]:
        X, y = validate_data(self, X, y, accept_sparse="csr", reset=reset)
        check_classification_targets(y)
        return X, y

    def fit(self, X: Any, y: Any) -> Self:
        """Start afresh, and train for `epochs`."""
        X, y = self._validated(X, y, reset=True)
        self._start(y)
        return self._learn(X, y, epochs_for(self.banks_.config, len(y), len(self.classes_)))

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One more epoch, on these rows. The first call needs `classes` unless `y` holds them all."""
        first = not hasattr(self, "banks_")
        X, y = self._validated(X, y, reset=first)
        if first:
            self._start(y if classes is None else classes)
        return self._learn(X, y, 1)

    def votes(self, X: Any) -> np.ndarray:
        """For each row and class, Σ weight over the clauses that fire."""
        check_is_fitted(self)
        matrix = self._binary(validate_data(self, X, accept_sparse="csr", reset=False))
        return total_votes(self.predictors_, matrix, self.threads)

    def decision_function(self, X: Any) -> np.ndarray:
        """The votes; with two classes, the second's lead over the first."""
        votes = self.votes(X).astype(float)
        return votes[:, 1] - votes[:, 0] if votes.shape[1] == 2 else votes

    def predict(self, X: Any) -> np.ndarray:
        """The class with the most votes; of tied ones, the first."""
        winners = self.votes(X).argmax(axis=1)
        return self.classes_[winners]
