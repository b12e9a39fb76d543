"""Binary classifiers that take the place of scikit-learn's, with its parameters and defaults.

They always reach the optimum. So `solver`, `dual`, `max_iter`, `warm_start` and `random_state`,
which say how scikit-learn searches for it, are accepted and change nothing. The one exception is
`solver="liblinear"`, which also penalises the intercept, here as there.

scikit-learn 1.10 brought `alpha`, which is 1 / C and not liblogit's `alpha`, and dropped `penalty`.
Both spellings work here, and the defaults are those of the release that is installed.
"""

import warnings
from copy import copy
from inspect import signature
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import __version__, get_config
from sklearn.metrics import get_scorer
from sklearn.model_selection import check_cv
from sklearn.utils.metadata_routing import UNUSED, MetadataRouter, MethodMapping, process_routing

from ._errors import DataError, UsageError
from ._estimator import (
    Classifier,
    is_positive,
    is_share,
    is_strength,
    is_word,
    naming_missing_values,
    read_weights,
    require,
)
from ._library import Doubles
from ._path import cross_validate_splits

__all__ = ["LogisticRegression", "LogisticRegressionCV"]

_L1_RATIOS: dict[Any, float] = {"l1": 1.0, "l2": 0.0}
_LARGEST_C, _PATH_TOLERANCE = 1e100, 1e-4

# The scorers that the library computes, as (measure, intercept, slope).
_MEASURES = {
    "accuracy": ("error", 1.0, -1.0),
    "neg_brier_score": ("brier", 0.0, -1.0),
    "neg_log_loss": ("deviance", 0.0, -0.5),
    "roc_auc": ("auc", 0.0, 1.0),
}
_ABOVE_A_HALF = np.nextafter(0.5, 1)  # scikit-learn gives a tie to the first class


def _by_release(current: Any, before_1_10: Any) -> Any:
    release = [int(part) for part in __version__.split(".")[:2]]
    return current if release >= [1, 10] else before_1_10


_C, _CS = _by_release("deprecated", 1.0), _by_release("deprecated", 10)
_DUAL, _SCALING = _by_release("deprecated", False), _by_release("deprecated", 1)
_SOLVER, _RATIOS = _by_release("auto", "lbfgs"), _by_release((0.0,), "warn")
_LEGACY = _by_release("deprecated", "warn")


def _is_default(value: Any, default: Any) -> bool:
    return is_word(value, "deprecated") or (isinstance(value, Real) and value == default)


def _inverse(values: Any) -> Any:
    with np.errstate(divide="ignore"):
        return np.divide(1.0, values)


def _refuse_metadata(method: str, params: dict[str, Any]) -> None:
    if params:
        raise UsageError(
            f"passing {', '.join(params)} to {method} is only supported if "
            "enable_metadata_routing=True, and only for a splitter or a scorer"
        )


def _knowing_classes(scorer: Any, classes: NDArray[Any]) -> Any:
    """As in scikit-learn's splits, a metric that takes `labels` has the second class positive."""
    takes = signature(scorer._score_func).parameters if hasattr(scorer, "_score_func") else ()
    if "labels" not in takes:
        return scorer
    known = {"labels": classes, "pos_label": classes[1]}
    scorer = copy(scorer)
    scorer._kwargs = {name: known[name] for name in known if name in takes} | scorer._kwargs
    return scorer


class LogisticRegression(Classifier):
    """`sklearn.linear_model.LogisticRegression` for two classes.

    It minimises C * sum(weight * loss) + l1_ratio * |coef|_1 + (1 - l1_ratio) * |coef|^2 / 2.
    `alpha=0`, or `C=numpy.inf`, is no penalty,
    and then separated classes raise `liblogit.SeparationError`.

    A fit sets `coef_`, `intercept_`, `classes_`, `n_iter_`, `n_features_in_` and, from a DataFrame,
    `feature_names_in_`.
    """

    def __init__(
        self,
        penalty: str | None = "deprecated",
        *,
        alpha: float = 1.0,
        C: float | str = _C,
        l1_ratio: float | None = 0.0,
        dual: bool | str = _DUAL,
        tol: float = 1e-4,
        fit_intercept: bool = True,
        intercept_scaling: float | str = _SCALING,
        class_weight: dict[Any, float] | str | None = None,
        random_state: Any = None,
        solver: str = _SOLVER,
        max_iter: int = 100,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty, self.C, self.l1_ratio, self.class_weight = penalty, C, l1_ratio, class_weight
        self.fit_intercept, self.intercept_scaling = fit_intercept, intercept_scaling
        self.solver, self.dual, self.tol, self.max_iter = solver, dual, tol, max_iter
        self.random_state, self.warm_start = random_state, warm_start
        self.alpha, self.verbose, self.n_jobs = alpha, verbose, n_jobs

    def _inverse_strength(self) -> Any:
        require(is_strength(self.alpha), "alpha", self.alpha, "at least 0")
        if _is_default(self.C, _C):
            return float(_inverse(self.alpha))
        if self.alpha != 1:
            raise UsageError("set either 'alpha' or 'C', but not both")
        return self.C

    def _penalty(self) -> tuple[float, float]:
        """C and l1_ratio, which the older parameter `penalty` overrules."""
        penalty, C, ratio = self.penalty, self._inverse_strength(), self.l1_ratio
        known = penalty is None or is_word(penalty, "deprecated", "elasticnet", *_L1_RATIOS)
        require(known, "penalty", penalty, "'l1', 'l2', 'elasticnet' or None")
        require(is_positive(C), "C", C, "above 0")
        if ratio is not None or penalty == "elasticnet":
            require(is_share(ratio), "l1_ratio", ratio, "from 0 to 1")
        if penalty in ("deprecated", "elasticnet"):
            return C if C <= _LARGEST_C else np.inf, ratio or 0.0

        # These begin as scikit-learn's do, so that callers' warning filters still match.
        if ratio is not None and 0 < ratio < 1:
            said = (
                f"l1_ratio parameter is only used when penalty is 'elasticnet'. Got ({penalty=!s})"
            )
        elif penalty is None and C not in (1, np.inf):
            said = "Setting penalty=None will ignore the C that was given"
        elif penalty is not None and ratio not in (None, _L1_RATIOS[penalty]):
            said = f"Inconsistent values: {penalty=!s} with l1_ratio={ratio}; penalty is followed"
        else:
            said = ""
        if said:
            warnings.warn(said, stacklevel=3)
        return np.inf if penalty is None or C > _LARGEST_C else C, _L1_RATIOS.get(penalty, 0.0)

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: Any = None, **params: Any
    ) -> "LogisticRegression":
        """Fits to a dense or sparse X, and labels y of two classes."""
        self._check_shared_parameters()
        _refuse_metadata("fit", params)
        C, l1_ratio = self._penalty()
        X, labels, events = self._read(X, y)
        weights = self._weights(labels, events, read_weights(sample_weight, len(labels)))
        with naming_missing_values(X):
            coef, iterations = self._fit_once(self._columns(X), events, weights, C, l1_ratio)
        self._set_coefficients(coef, np.float64 if self.solver == "liblinear" else X.dtype)
        self.n_iter_ = np.array([iterations], np.int32)
        return self


class LogisticRegressionCV(Classifier):
    """`sklearn.linear_model.LogisticRegressionCV` for two classes.

    The library fits the splits of any `cv`, in parallel. It also scores them, if `scoring` is
    "accuracy" (the default), "neg_log_loss", "roc_auc" or "neg_brier_score".

    Beside the attributes of `LogisticRegression`, a fit sets `alpha_`, `C_` and `l1_ratio_`, their
    grids `alphas_`, `Cs_` and `l1_ratios_`, and `scores_` and `coefs_paths_`.
    """

    __metadata_request__score = {"sample_weight": UNUSED}  # noqa: RUF012 (it is the scorer's)

    def __init__(
        self,
        *,
        alphas: int | ArrayLike = 10,
        Cs: int | ArrayLike = _CS,
        l1_ratios: ArrayLike | None = _RATIOS,
        fit_intercept: bool = True,
        cv: Any = None,
        dual: bool | str = _DUAL,
        penalty: str = "deprecated",
        scoring: Any = "warn",
        solver: str = _SOLVER,
        tol: float = 1e-4,
        max_iter: int = 100,
        class_weight: dict[Any, float] | str | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        refit: bool = True,
        intercept_scaling: float | str = _SCALING,
        random_state: Any = None,
        use_legacy_attributes: bool | str = _LEGACY,
    ) -> None:
        self.penalty, self.alphas, self.Cs, self.l1_ratios = penalty, alphas, Cs, l1_ratios
        self.cv, self.scoring, self.refit, self.class_weight = cv, scoring, refit, class_weight
        self.fit_intercept, self.intercept_scaling = fit_intercept, intercept_scaling
        self.solver, self.dual, self.tol, self.max_iter = solver, dual, tol, max_iter
        self.random_state, self.verbose, self.n_jobs = random_state, verbose, n_jobs
        self.use_legacy_attributes = use_legacy_attributes

    @property
    def _scoring(self) -> Any:
        return "accuracy" if self.scoring is None or self.scoring == "warn" else self.scoring

    @property
    def _has_ratios(self) -> bool:
        return self.l1_ratios is not None and not is_word(self.l1_ratios, "warn")

    @property
    def _by_alpha(self) -> bool:
        return is_word(self.Cs, "deprecated") or not _is_default(self.alphas, 10)

    def _strengths(self) -> tuple[Doubles, Doubles]:
        """The values to try, as alpha and as C."""
        by_alpha = self._by_alpha
        if by_alpha and not _is_default(self.Cs, _CS):
            raise UsageError("set either 'alphas' or 'Cs', but not both")
        name, check, top = ("alphas", is_strength, -4) if by_alpha else ("Cs", is_positive, 4)
        given = getattr(self, name)
        grid = np.logspace(-top, top, max(int(given), 0)) if isinstance(given, Integral) else given
        valid = np.ndim(grid) == 1 and len(grid) and all(map(check, grid))
        require(valid, name, given, "a count, or a list of positive numbers")
        values = np.array(grid, np.float64)
        return (values, _inverse(values)) if by_alpha else (_inverse(values), values)

    def _ratios(self) -> Doubles:
        """The values of l1_ratio to try."""
        penalty = self.penalty
        known = is_word(penalty, "deprecated", "elasticnet", *_L1_RATIOS)
        require(known, "penalty", penalty, "'l1', 'l2' or 'elasticnet'")
        ratios: Any = self.l1_ratios if self._has_ratios or penalty == "elasticnet" else [0.0]
        valid = np.ndim(ratios) == 1 and len(ratios) and all(map(is_share, ratios))
        require(valid, "l1_ratios", ratios, "a list of numbers from 0 to 1")
        if penalty in _L1_RATIOS:
            if self._has_ratios:
                said = "l1_ratios parameter is only used when penalty is 'elasticnet'"
                warnings.warn(said, stacklevel=3)
            ratios = [_L1_RATIOS[penalty]] * len(ratios)
        return np.array(ratios, np.float64)

    def get_metadata_routing(self) -> Any:
        """Metadata, such as `groups`, may go to the splitter and to the scorer."""
        to_split = MethodMapping().add(caller="fit", callee="split")
        to_score = MethodMapping().add(caller="fit", callee="score")
        to_score.add(caller="score", callee="score")
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        router.add(splitter=self.cv, method_mapping=to_split)
        return router.add(scorer=get_scorer(self._scoring), method_mapping=to_score)

    def _route(self, method: str, sample_weight: Any, params: dict[str, Any]) -> tuple[Any, Any]:
        """The keywords for the splitter and for the scorer."""
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        if get_config()["enable_metadata_routing"]:
            routed = process_routing(self, method, **weights, **params)
            return routed.splitter.get("split", {}), routed.scorer.score
        _refuse_metadata(method, params)
        return {}, weights

    def _call_scorer(
        self, X: Any, y: NDArray[Any], tests: list[Any], paths: Doubles, params: dict[str, Any]
    ) -> Doubles:
        """Scores each point of each split by a scorer that the library does not have."""
        scorer = _knowing_classes(get_scorer(self._scoring), self.classes_)
        scores = np.empty(paths.shape[:-1])
        point = LogisticRegression(fit_intercept=self.fit_intercept, solver=self.solver)
        point.classes_, point.n_features_in_ = self.classes_, self.n_features_in_
        per_row = {name for name, value in params.items() if np.shape(value)[:1] == y.shape}
        for k, test in enumerate(tests):
            rows = X[test], y[test]
            own = {**params, **{name: np.asarray(params[name])[test] for name in per_row}}
            for j, m in np.ndindex(scores.shape[1:]):
                point.set_params(C=self.Cs_[m], l1_ratio=self.l1_ratios_[j])
                point._set_coefficients(paths[k, j, m])
                scores[k, j, m] = scorer(point, *rows, **own)
        return scores

    def _run_splits(
        self, columns: Any, events: Doubles, weights: Any, splits: list[Any], score_weights: Any
    ) -> tuple[Doubles, dict[str, NDArray[Any]]]:
        """The coefficients and the library's measures, by split, l1_ratio and C."""
        options = self._options(
            Cs=np.minimum(self.Cs_, _LARGEST_C),
            tolerance=self._tolerance(_PATH_TOLERANCE),
            threshold=_ABOVE_A_HALF,
        )
        if weights is not None and score_weights is None:
            score_weights = np.ones(len(events))
        runs = [
            cross_validate_splits(
                columns, events, weights, splits, score_weights, alpha=a, **options
            )
            for a in self.l1_ratios_
        ]
        coef = np.stack([[path.coef for path in paths] for paths, _ in runs], axis=1)
        return self._intercept_last(coef), {
            name: np.stack([table[name].reshape(len(splits), -1) for _, table in runs], axis=1)
            for name in runs[0][1]
        }

    def _best(self, scores: Doubles) -> tuple[Any, Any]:
        """The places of the best l1_ratio and C in the last two axes. Of ties, the first C wins."""
        if np.isnan(scores).any():
            raise DataError(
                f"scoring={self._scoring!r} is undefined on some split, as when its test rows have "
                "one class; use fewer or stratified splits"
            )
        by_c = np.swapaxes(scores, -1, -2).reshape(*scores.shape[:-2], -1)
        m, j = np.divmod(by_c.argmax(-1), len(self.l1_ratios_))
        return j, m

    def _choose(self, j: Any, m: Any) -> None:
        """Several choices are averaged, on the scale that the grid was given in."""
        mean = float((self.alphas_ if self._by_alpha else self.Cs_)[m].mean())
        pair = mean, float(_inverse(mean))
        self.alpha_: Any = pair[not self._by_alpha]
        self.C_: Any = pair[self._by_alpha]
        self.l1_ratio_: Any = float(self.l1_ratios_[j].mean())

    def _use_legacy_shapes(self) -> None:
        def by_c(values: Any) -> Any:
            return np.swapaxes(values, 1, 2) if self._has_ratios else values[:, 0]

        self.scores_: Any = {self.classes_[1]: by_c(self.scores_)}
        self.coefs_paths_: Any = {self.classes_[1]: by_c(self.coefs_paths_[..., 0, :])}
        self.n_iter_: Any = by_c(self.n_iter_)[None]
        self.alpha_, self.C_ = np.array([self.alpha_]), np.array([self.C_])
        unset = self.refit and not self._has_ratios
        self.l1_ratio_ = np.array([None if unset else self.l1_ratio_])

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: Any = None, **params: Any
    ) -> "LogisticRegressionCV":
        """Chooses C and l1_ratio, and fits with them. From 1.10, class weights enter the scores."""
        self._check_shared_parameters()
        (self.alphas_, self.Cs_), self.l1_ratios_ = self._strengths(), self._ratios()
        X, labels, events = self._read(X, y)
        sample_weight = read_weights(sample_weight, len(labels))
        weights, columns = self._weights(labels, events, sample_weight), self._columns(X)
        to_splitter, to_scorer = self._route("fit", _by_release(weights, sample_weight), params)
        splits = list(check_cv(self.cv, labels, classifier=True).split(X, labels, **to_splitter))
        ours = is_word(self._scoring, *_MEASURES)
        with naming_missing_values(X):
            score_weights = to_scorer.get("sample_weight") if ours else None
            paths, measures = self._run_splits(columns, events, weights, splits, score_weights)
            if ours:
                name, intercept, slope = _MEASURES[self._scoring]
                scores = intercept + slope * measures[name]
            else:
                tests = [test for _, test in splits]
                scores = self._call_scorer(X, labels, tests, paths, to_scorer)
            j, m = self._best(scores.sum(axis=0) if self.refit else scores)
            self._choose(j, m)
            if self.refit:
                coef, _ = self._fit_once(columns, events, weights, self.C_, self.l1_ratio_)
            else:
                coef = paths[np.arange(len(splits)), j, m].mean(axis=0)
        self._set_coefficients(coef)
        self.scores_, self.coefs_paths_ = scores, paths[..., None, :]
        self.n_iter_ = measures["iterations"].astype(np.int32)
        if self.use_legacy_attributes not in (False, "deprecated"):
            self._use_legacy_shapes()
        if not self._has_ratios:
            self.l1_ratios_ = np.array([None])
        return self

    def score(self, X: Any, y: ArrayLike, sample_weight: Any = None, **params: Any) -> Any:
        """The score by `scoring`."""
        _, to_scorer = self._route("score", sample_weight, params)
        return get_scorer(self._scoring)(self, X, y, **to_scorer)
