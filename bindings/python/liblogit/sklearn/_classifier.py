"""What the scikit-learn classifiers share: reading the data, one fit, and predicting."""

from typing import Any, TypeVar
from weakref import finalize

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from scipy import sparse
from sklearn import linear_model
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._coefficients import ModelHandle
from .._dataset import from_arrays
from .._errors import DataError, OutcomeError, UsageError
from .._fit import fit_monitored
from .._library import Doubles, vector
from .._matrix import COMPRESSED, FLOATS, column_labels, frame_numbers, is_sparse
from .._model import Model
from .._options import make_options
from .._pairing import check_lazy
from .._predict import BOTH_RISKS, LEVEL_PREDICTORS, LEVEL_RISKS, SCALES, predict_matrix
from ._messages import in_own_words
from ._parameters import LARGEST_C, is_positive, is_strength, is_word, require

_Self = TypeVar("_Self", bound="Classifier")

_SOLVERS = "auto lbfgs liblinear newton-cd newton-cd-gram newton-cg newton-cholesky sag saga"
_NO_CHANCE = -50.0  # log odds that are finite, so that an ensemble can average them
_TIGHTEST_TOLERANCE, _FIT_TOLERANCE = 1e-12, 1e-8

# Kept apart from the estimators, which must not change when they predict. The keys are their
# ids, since a subclass need not be hashable.
_latest_models: dict[int, tuple[Doubles, Model]] = {}


def _find_classes(y: NDArray[Any]) -> tuple[NDArray[Any], Doubles]:
    """The labels in order, and each row's place among them. Two classes need no sorting of y."""
    if y.dtype.kind not in "biuU":
        assert_all_finite(y, input_name="y")
    differs = y != y[0]
    pair = y[[0, differs.argmax()]]
    if not np.array_equal(y == pair[1], differs) and differs.any():
        check_classification_targets(y)
        classes, places = np.unique(y, return_inverse=True)
        return classes, places.astype(np.float64)
    if y.dtype.kind not in "biuU":
        check_classification_targets(pair)
    if not differs.any():
        raise OutcomeError(f"y has only one class, {y[0]!r}, but a fit needs two")
    return np.sort(pair), (differs if pair[0] < pair[1] else ~differs).astype(np.float64)


def read_weights(given: Any, n: int) -> Doubles | None:
    if given is None:
        return None
    weights = vector(np.full(n, given) if np.isscalar(given) else given, "sample_weight", n)
    if not weights.any():
        raise DataError("every sample weight is zero")
    return weights


class Classifier(linear_model.LogisticRegression):  # type: ignore[misc]
    """A subclass has scikit-learn's parameters as attributes, and a `fit`.

    It inherits so as to pass for scikit-learn's, and replaces all that fits or predicts.
    """

    classes_: NDArray[Any]
    coef_: Any
    intercept_: NDArray[Any]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = not is_word(self.solver, "liblinear")
        return tags

    @property
    def _scaling(self) -> Any:
        return 1 if is_word(self.intercept_scaling, "deprecated") else self.intercept_scaling

    @property
    def _is_multinomial(self) -> bool:
        return len(self.classes_) > 2

    def _check_shared_parameters(self) -> None:
        require(is_word(self.solver, *_SOLVERS.split()), "solver", self.solver, f"in: {_SOLVERS}")
        require(is_strength(self.tol), "tol", self.tol, "at least 0")
        require(is_positive(self.max_iter), "max_iter", self.max_iter, "above 0")
        scaling, intercept = self._scaling, self.fit_intercept
        require(is_positive(scaling), "intercept_scaling", scaling, "above 0")
        require(isinstance(intercept, bool | np.bool_), "fit_intercept", intercept, "a bool")

    def _read_matrix(self, X: Any, reset: bool) -> Any:
        """scikit-learn's checks outlast a small call, so what would plainly pass skips them."""
        is_matrix = type(X) is np.ndarray or (is_sparse(X) and X.format in COMPRESSED)
        matrix = X if is_matrix else frame_numbers(X)
        if matrix is None or matrix.dtype not in FLOATS or matrix.ndim != 2 or 0 in matrix.shape:
            kinds = {"accept_sparse": COMPRESSED, "dtype": FLOATS}
            return validate_data(self, X, reset=reset, ensure_all_finite=False, **kinds)
        if reset or not self._has_fitted_columns(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
        return matrix

    def _has_fitted_columns(self, X: Any) -> bool:
        names = column_labels(X), list(getattr(self, "feature_names_in_", ()))
        return bool(X.shape[1] == getattr(self, "n_features_in_", None) and names[0] == names[1])

    def _read(self, X: Any, y: Any, sample_weight: Any) -> tuple[Any, NDArray[Any], Doubles]:
        """Sets `classes_`. Returns the matrix, the labels, and their places in `classes_`."""
        if y is None:
            raise UsageError("a fit requires y to be passed, but the target y is None")
        check_lazy({"X": X, "y": y, "sample_weight": sample_weight})
        X = self._read_matrix(X, reset=True)
        if type(y) is not np.ndarray or y.shape != X.shape[:1]:
            y = column_or_1d(y, warn=True)
            check_consistent_length(X, y)
        self.classes_, places = _find_classes(y)
        if self._is_multinomial and self.solver == "liblinear":
            raise OutcomeError(
                "The 'liblinear' solver does not support multiclass classification. Only binary "
                "classification is supported with it; drop the solver, or use OneVsRestClassifier"
            )
        return X, y, places

    def _weights(self, places: Doubles, sample_weight: Doubles | None) -> Doubles | None:
        """The sample weights times the class weights."""
        if self.class_weight is None:
            return sample_weight
        # One row for each class, with its total weight, spares scikit-learn from sorting y.
        indices = places.astype(np.intp)
        totals = np.bincount(indices, sample_weight)
        counted = totals > 0 if is_word(self.class_weight, "balanced") else totals >= 0
        classes, of_class = self.classes_[counted], np.zeros(len(totals))
        of_class[counted] = compute_class_weight(
            self.class_weight, classes=classes, y=classes, sample_weight=totals[counted]
        )
        weights: Doubles = of_class[indices]
        return weights if sample_weight is None else weights * sample_weight

    @property
    def _penalises_intercept(self) -> bool:
        return bool(self.fit_intercept and self.solver == "liblinear")

    def _columns(self, X: Any) -> Any:
        """LIBLINEAR's intercept is the coefficient of a constant column, which here comes first."""
        if not self._penalises_intercept:
            return X
        constant = np.full((X.shape[0], 1), float(self._scaling))
        if is_sparse(X):
            return sparse.hstack([sparse.csr_array(constant), X], format="csr")
        return np.hstack([constant, X])

    @property
    def _has_free_intercept(self) -> bool:
        return bool(self.fit_intercept and not self._penalises_intercept)

    @property
    def _threads(self) -> int | None:
        return None if self.n_jobs is None else effective_n_jobs(self.n_jobs)

    def _options(self, **options: Any) -> dict[str, Any]:
        return {
            "intercept": self._has_free_intercept,
            "family": "multinomial" if self._is_multinomial else None,
            "weight_kind": "frequency",
            "threads": self._threads,
            "progress": bool(self.verbose),
            **options,
        }

    def _tolerance(self, loosest: float) -> float:
        return min(max(float(self.tol), _TIGHTEST_TOLERANCE), loosest)

    def _intercept_last(self, coef: Doubles) -> Doubles:
        """The library's coefficients, along the last axis, as scikit-learn lays them out."""
        coef[np.isnan(coef)] = 0  # aliased
        if self._penalises_intercept:
            coef[..., 0] *= self._scaling
        return np.concatenate([coef[..., 1:], coef[..., :1]], -1) if self.fit_intercept else coef

    def _absent_classes(self, places: Doubles, weights: Doubles | None) -> NDArray[np.bool_]:
        """Those with no weight, as a rare one may have in a bootstrap sample."""
        if weights is None or weights.all() or not weights.any():
            return np.zeros(len(self.classes_), bool)
        return ~np.isin(range(len(self.classes_)), places[weights != 0])

    def _fit_all_classes(
        self, columns: Any, places: Doubles, weights: Doubles | None, C: float, l1_ratio: float
    ) -> tuple[Doubles, int]:
        penalty = {"C": C, "alpha": l1_ratio, "tolerance": self._tolerance(_FIT_TOLERANCE)}
        options = self._options(**penalty) if C <= LARGEST_C else self._options(cov="none")
        rows = from_arrays(columns, places, weights=weights)
        model = Model(ModelHandle.made_by(fit_monitored, rows, None, make_options("fit", options)))
        coef = self._intercept_last(np.atleast_2d(model.coef))
        if self._is_multinomial and C > LARGEST_C:  # scikit-learn has no reference class
            coef = np.vstack([np.zeros(coef.shape[1]), coef])
            coef -= coef.mean(axis=0)
        return coef, model.iterations

    def _fit_once(
        self, columns: Any, places: Doubles, weights: Doubles | None, C: float, l1_ratio: float
    ) -> tuple[Doubles, int]:
        """The coefficients, with a row for each equation, and the iterations that they took."""
        absent = self._absent_classes(places, weights)
        if weights is None or not absent.any():
            return self._fit_all_classes(columns, places, weights, C, l1_ratio)
        if not self._has_free_intercept:
            # The library wants weight in every class. A row of zeros gives that, at a fixed loss.
            stack: Any = sparse.vstack if is_sparse(columns) else np.vstack
            columns = stack([columns, np.zeros((absent.sum(), columns.shape[1]), columns.dtype)])
            weights = np.append(weights, np.full(absent.sum(), weights.max()))
            places = np.append(places, np.flatnonzero(absent))
            return self._fit_all_classes(columns, places, weights, C, l1_ratio)
        # The best intercept of such a class is minus infinity, where the others fit without it.
        coef, iterations = np.zeros((len(absent), columns.shape[1] + 1)), 0
        coef[absent, -1] = _NO_CHANCE
        if (~absent).sum() > 1:
            among = np.maximum(np.cumsum(~absent) - 1.0, 0)[places.astype(np.intp)]
            coef[~absent], iterations = self._fit_all_classes(columns, among, weights, C, l1_ratio)
        return coef if self._is_multinomial else coef[1:] - coef[:1], iterations

    def _set_coefficients(self, coef: Doubles, dtype: Any = np.float64) -> None:
        self.coef_ = coef[:, : self.n_features_in_].astype(dtype)
        self.intercept_ = (coef[:, -1] if self.fit_intercept else np.zeros(len(coef))).astype(dtype)

    def _model(self, coef: NDArray[Any]) -> Model:
        """Made again only if the caller has changed `coef_` or `intercept_`."""
        values = np.empty((len(coef), coef.shape[1] + 1))
        values[:, 0], values[:, 1:] = self.intercept_, coef
        latest = _latest_models.get(id(self))
        if latest is None:
            finalize(self, _latest_models.pop, id(self), None)
        if latest is None or not np.array_equal(latest[0], values):
            if len(values) > 1:
                model = Model.from_coefficients(values, levels=range(len(values)))
            else:
                model = Model.from_coefficients(values[0])
            _latest_models[id(self)] = latest = values, model
        return latest[1]

    def _predict(self, X: Any, of_two: int, of_several: int) -> tuple[Doubles, Any]:
        """On the scale that suits the classes. Also the type that scikit-learn would answer in."""
        if not hasattr(self, "coef_"):
            check_is_fitted(self, "coef_")
        X = self._read_matrix(X, reset=False)
        coef = self.coef_.toarray() if is_sparse(self.coef_) else np.atleast_2d(self.coef_)
        model, scale = self._model(coef), of_several if len(coef) > 1 else of_two
        with in_own_words(self, X):
            values = predict_matrix(model._handle, X, scale, None, {"threads": self._threads})
        return values, np.promote_types(X.dtype, coef.dtype)

    def decision_function(self, X: Any) -> NDArray[Any]:
        """Each row's log odds of `classes_[1]` or, of several classes, its score for each."""
        scores, dtype = self._predict(X, SCALES["log_odds"], LEVEL_PREDICTORS)
        return scores.astype(dtype, copy=False)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class for each row."""
        values = self._predict(X, SCALES["log_odds"], SCALES["class"])[0]
        places = values.astype(np.intp) if self._is_multinomial else (values > 0).view(np.uint8)
        return np.asarray(self.classes_).take(places)

    def predict_proba(self, X: Any) -> NDArray[Any]:
        """A row for each of X, with the probability of each of `classes_`."""
        risks, dtype = self._predict(X, BOTH_RISKS, LEVEL_RISKS)
        return risks.astype(dtype, copy=False)

    def predict_log_proba(self, X: Any) -> NDArray[Any]:
        """The logarithm of `predict_proba`."""
        logs: NDArray[Any] = np.log(self.predict_proba(X))
        return logs

    def sparsify(self: _Self) -> _Self:
        """Stores `coef_` as a sparse matrix."""
        check_is_fitted(self, "coef_")
        self.coef_ = sparse.csr_matrix(self.coef_)
        return self

    def densify(self: _Self) -> _Self:
        """Stores `coef_` as an array again."""
        check_is_fitted(self, "coef_")
        self.coef_ = self.coef_.toarray() if is_sparse(self.coef_) else self.coef_
        return self
