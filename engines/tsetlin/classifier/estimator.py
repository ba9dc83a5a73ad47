"""The classifier as a scikit-learn estimator."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from engines import limits
from engines.answers import UNKNOWN, LazyAnswers, slices, sparse_answers
from engines.errors import InputError
from engines.settings import AUTO, Config
from engines.stream import Returning, snapshots
from engines.tables.transformer import ThresholdBinarizer
from engines.tsetlin.classifier import auto_settings, auto_tables
from engines.tsetlin.classifier.audition import Audition, with_winner
from engines.tsetlin.classifier.auto_memory import machine_that_fits
from engines.tsetlin.classifier.calibration_trial import run_trial
from engines.tsetlin.classifier.explain import Explainer
from engines.tsetlin.classifier.probabilities import probabilities
from engines.tsetlin.config import ClassifierConfig
from engines.tsetlin.convolution.banks import banks_for
from engines.tsetlin.convolution.estimating import PictureInput
from engines.tsetlin.convolution.sightings import PictureExplainer, pixel_names
from engines.tsetlin.kernels.prediction import Predictor, all_votes, total_votes
from engines.tsetlin.memory import DataSize, estimate_machine
from engines.tsetlin.reading import Wording, all_clauses, rule_of_conditions, rule_of_terms

_DEFAULT = ClassifierConfig()
_SEEDS = 2**31

C = TypeVar("C", bound=Config)


def config_of(estimator: Any, kind: type[C]) -> C:
    """Those of an estimator's parameters that are settings, with a seed from its `random_state`."""
    state = estimator.random_state
    seed = state if isinstance(state, int | np.integer) else check_random_state(state).randint(_SEEDS, dtype=np.int64)
    settings = {name: value for name, value in estimator.get_params().items() if name in kind.settings()}
    return kind.from_settings(settings | {"seed": int(seed) % _SEEDS})


@dataclass(eq=False, repr=False)  # so that `__init__` only stores its parameters, as scikit-learn asks
class TsetlinClassifier(ClassifierMixin, BaseEstimator):
    """A Tsetlin Machine for features that are 0 or 1. After fitting, `config_` has every setting as it was used.

    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10, ["same", "differ", "differ", "same"] * 10
    >>> model = statelab.TsetlinClassifier(clauses=20).fit(X, y)
    >>> model.predict([[0, 1], [1, 1]]).tolist(), model.explain([[0, 1]])[0]["class"]
    (['differ', 'same'], 'differ')
    >>> model.votes(X).shape, model.predict_proba(X).shape, model.decision_function(X).shape
    ((40, 2), (40, 2), (40,))
    >>> rules = model.partial_fit(X, y).rules(["left", "right"])

    `X` has a row for each example, and `y` their labels. `X` may be sparse, and stays so. In a dense one that is
    predicted, a masked entry is an unknown answer: no clause that asks about it fires. Without `binarize`, so is NaN.

    Args:
        binarize: Values above this count as present. With None, `X` must hold only 0 and 1.
        class_weight: How often each class's rows are shown: "balanced", or a mapping from classes.
        patch: With the side of a patch, or "auto", the machine is convolutional, and `X` is [picture, row, column].
            It may be grey, or have a last axis of colours.
        random_state: A seed, or a `RandomState` to draw one from.
        threads: 0 is one per core. The result does not depend on it.

    The other parameters are settings that `help(statelab.train_classifier)` describes. "auto" suits one to `X`.
    """

    clauses: int | str = AUTO
    T: int | str = AUTO
    s: float | str = AUTO
    epochs: int | str = AUTO
    N: int = _DEFAULT.N
    boost: bool = _DEFAULT.boost
    negations: bool = _DEFAULT.negations
    coalesced: bool = _DEFAULT.coalesced
    clause_drop: float | str = AUTO
    literal_budget: int | str = AUTO
    average: int | str = AUTO
    random_state: int | np.random.RandomState | None = _DEFAULT.seed
    binarize: float | None = None
    threads: int = 0
    weighted: bool = _DEFAULT.weighted
    rivals: str = AUTO
    spacing: int | str = AUTO
    class_weight: str | dict[Any, float] | None = None
    fuzzy: int | str = AUTO
    head_start: int | str = AUTO
    patch: int | str | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.poor_score = True  # on continuous features
        return tags

    def _is_present(self, values: np.ndarray) -> np.ndarray:
        if self.binarize is None and ((values != 0) & (values != 1)).any():
            raise InputError("X holds values other than 0 and 1. Binarise it, or pass a threshold: binarize=0.")
        return values > (self.binarize or 0)

    def _dense_answers(self, X: np.ndarray) -> np.ndarray:
        if X.dtype.kind == "f":
            X = np.ma.masked_invalid(X)
        answers = self._is_present(np.ma.filled(X, 0)).view(np.int8)
        answers[np.ma.getmaskarray(X)] = UNKNOWN
        return answers

    def _binary(self, X: Any) -> sparse.csr_array:
        if not sparse.issparse(X):
            return sparse_answers(lambda rows: self._dense_answers(X[rows]), X.shape)
        if self.binarize is not None and self.binarize < 0:
            raise InputError("A negative binarize threshold would fill a sparse matrix. Use 0 or more.")
        matrix = sparse.csr_array(X, copy=True)
        matrix.sum_duplicates()
        matrix.data = self._is_present(matrix.data)
        matrix.eliminate_zeros()
        return matrix

    def _start(self, matrix: sparse.csr_array, y: np.ndarray, classes: Any) -> None:
        self.classes_ = np.unique(classes)
        if len(self.classes_) < 2:
            raise InputError("The labels hold only one class. Give examples of at least two.")
        config = config_of(self, ClassifierConfig)
        recipe = self.pictures_.recipe if self.pictures_ else partial(auto_tables.for_matrix, ones=matrix.nnz)
        is_dense = not (self.pictures_ or auto_tables.is_like_text(len(y), matrix.shape[1], matrix.nnz))
        if config.values()["fuzzy"] == AUTO and is_dense:
            audition = Audition(self._labels(y), matrix.shape[1], lambda rows, *_: matrix[rows], self.threads)
            config = with_winner(config, audition.winner(thresholds=1))
        size = DataSize(matrix.shape[1], len(self.classes_), len(y))  # X is the caller's, and is not counted
        self.config_ = machine_that_fits(config, recipe, size)
        weights = None
        if self.class_weight is not None:
            weights = compute_class_weight(self.class_weight, classes=self.classes_, y=y)
            if weights.min() < 0 or not weights.any():
                raise InputError("class_weight must hold no negative number, and one above 0.")
        limits.require(estimate_machine(self.config_, size))
        self.banks_ = banks_for(matrix).untrained(self.config_, size.features, len(self.classes_), weights)
        self.predictors_: deque[Predictor] = deque(maxlen=self.config_.average)
        self.n_iter_ = 0

    def _labels(self, y: np.ndarray) -> np.ndarray:
        if len(unknown := np.setdiff1d(y, self.classes_)):
            raise InputError(f"The label {unknown[0]!r} is new. Pass every class to the first partial_fit.")
        return np.searchsorted(self.classes_, y)

    def _learn(self, matrix: sparse.csr_array, labels: np.ndarray, epochs: range, voting: range) -> None:
        self.predictors_.extend(snapshots(self.banks_.learn_epochs(matrix, labels, epochs, voting, self.threads)))
        self.n_iter_ += len(epochs)
        self.temperature_: float | None = None
        self.spread_power_ = 0.0

    def _validated(self, X: Any, y: Any, reset: bool) -> tuple[sparse.csr_array, np.ndarray]:
        X, y = validate_data(self, X, y, accept_sparse="csr", allow_nd=self.patch is not None, reset=reset)
        check_classification_targets(y)
        if reset:
            self.pictures_ = None if self.patch is None else PictureInput.fitted(X, self.patch, self.binarize)
        return self.pictures_.answers(X).of(slice(None)) if self.pictures_ else self._binary(X), y

    def _answers(self, X: Any) -> LazyAnswers:
        check_is_fitted(self)
        if self.pictures_:
            return self.pictures_.answers(X)
        finite = "allow-nan" if self.binarize is None else True
        checked = validate_data(self, X, accept_sparse="csr", ensure_all_finite=finite, reset=False)
        X = np.ma.masked_array(checked, X.mask) if np.ma.isMaskedArray(X) else checked  # checking drops a mask
        sizes = np.diff(X.indptr) if sparse.issparse(X) else np.full(len(X), self.n_features_in_)
        return LazyAnswers(lambda rows: self._binary(X[rows]), sizes)

    def fit(self, X: Any, y: Any) -> Self:
        """Start afresh, train for `epochs`, and calibrate the probabilities."""
        matrix, y = self._validated(X, y, reset=True)
        self._start(matrix, y, y)
        labels = self._labels(y)
        epochs = auto_settings.epochs_for(self.config_, len(y), len(self.classes_))
        self._learn(matrix, labels, range(epochs), auto_settings.voting_epochs(self.config_, epochs))
        trial = Returning(run_trial(self.banks_, matrix, labels, self.threads))
        for _progress in trial:
            pass
        if trial.value:
            self.temperature_, self.spread_power_ = trial.value.calibration_of(self.predictors_, matrix, self.threads)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One more epoch, on these rows, with no calibration. The first call needs `classes` unless `y` has all."""
        first = not hasattr(self, "banks_")
        matrix, y = self._validated(X, y, reset=first)
        if first:
            self._start(matrix, y, y if classes is None else classes)
        next_epoch = range(self.n_iter_, self.n_iter_ + 1)
        self._learn(matrix, self._labels(y), next_epoch, voting=next_epoch)
        return self

    def votes(self, X: Any) -> np.ndarray:
        """For each row and class, Σ weight over the clauses that fire."""
        answers = self._answers(X)
        return all_votes(self.predictors_, answers, self.threads)

    def predict_proba(self, X: Any) -> np.ndarray:
        """A softmax of the votes. Without a fitted `temperature_` the margin stands in, as a rough guide."""
        votes = self.votes(X)
        return probabilities(votes, self.temperature_ or self.config_.T * len(self.predictors_), self.spread_power_)

    def decision_function(self, X: Any) -> np.ndarray:
        """The votes; with two classes, the second's lead over the first."""
        votes = self.votes(X).astype(float)
        return votes[:, 1] - votes[:, 0] if votes.shape[1] == 2 else votes

    def predict(self, X: Any) -> np.ndarray:
        """The class with the most votes; of tied ones, the first."""
        answers = self._answers(X)
        pieces = (answers.of(rows) for rows in answers.pieces(len(self.classes_)))
        winners = [total_votes(self.predictors_, piece, self.threads).argmax(axis=1) for piece in pieces]
        return self.classes_[np.concatenate(winners)]

    def _wording(self, feature_names: Any) -> tuple[list[str], Wording]:
        check_is_fitted(self)
        if self.pictures_:
            return pixel_names(self.pictures_.questions.window), self.pictures_.wording
        if isinstance(feature_names, ThresholdBinarizer):
            conditions = partial(feature_names.thresholds_.conditions, fuzzy=self.config_.fuzzy)
            return list(feature_names.thresholds_.names), lambda *halves: rule_of_conditions(conditions(*halves))
        if feature_names is None:
            feature_names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(self.n_features_in_)])
        names = list(map(str, feature_names))
        if len(names) != self.n_features_in_:
            raise InputError(f"There are {len(names)} feature names for {self.n_features_in_} features. Give one each.")
        return names, partial(rule_of_terms, names)

    def rules(self, feature_names: Any = None) -> list[dict[str, Any]]:
        """Every clause that can vote, as {"class", "clause", "machine", "weight", "rule", "required", "forbidden"}.

        `feature_names` has a name for each column of X, or is the `ThresholdBinarizer` that made them, which gives
        simplified rules. Without it, the names are a data frame's, or else x0, x1, ….
        """
        _, wording = self._wording(feature_names)
        return [clause.record(self.classes_.tolist()) for clause in all_clauses(self.predictors_, wording)]

    def explain(self, X: Any, feature_names: Any = None, most_clauses: int = 30) -> list[dict[str, Any]]:
        """For each row: its "class", each class's "votes", the heaviest "clauses" that fired, and its "features".

        A feature's number is what it added to the winner's lead over the runner-up; below 0, it spoke against.
        `feature_names` is as for `rules`, and at most `most_clauses` are listed.
        """
        (names, wording), classes = self._wording(feature_names), self.classes_.tolist()
        answers, explanations = self._answers(X), []
        for row in slices(len(answers.sizes), 1):
            example = answers.of(row)
            explainer = PictureExplainer(example) if self.pictures_ else Explainer(example.toarray()[0])
            found = explainer.explain(self.predictors_, wording, most_clauses)
            explanations.append(found.record(classes, names))
        return explanations
