"""The classifier that chooses its penalty."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import get_config, linear_model
from sklearn.metrics import get_scorer
from sklearn.model_selection import check_cv
from sklearn.utils.metadata_routing import UNUSED, MetadataRouter, MethodMapping, process_routing

from .._errors import DataError, UsageError
from .._library import Doubles
from ._classifier import Classifier, read_weights
from ._messages import in_own_words
from ._parameters import (
    DEFAULT_CS,
    DEFAULT_DUAL,
    DEFAULT_LEGACY,
    DEFAULT_PENALTY,
    DEFAULT_RATIOS,
    DEFAULT_SCALING,
    DEFAULT_SOLVER,
    L1_RATIOS,
    LARGEST_C,
    RATIO_IS_PENALTY,
    by_release,
    inverse,
    is_default,
    is_positive,
    is_share,
    is_strength,
    is_word,
    refuse_metadata,
    require,
)
from ._single import LogisticRegression
from ._splits import (
    ABOVE_A_HALF,
    MEASURES,
    MULTINOMIAL_MEASURES,
    cross_validate_splits,
    knowing_classes,
)

_PATH_TOLERANCE = 1e-4


class LogisticRegressionCV(Classifier, linear_model.LogisticRegressionCV):  # type: ignore[misc]
    """`sklearn.linear_model.LogisticRegressionCV`, which is multinomial for several classes.

    The library fits the splits of any `cv`, in parallel. It also scores them, if `scoring` is
    "accuracy" (the default), "neg_log_loss", "neg_brier_score" or, for two classes, "roc_auc".

    Beside the attributes of `LogisticRegression`, a fit sets `alpha_`, `C_` and `l1_ratio_`, their
    grids `alphas_`, `Cs_` and `l1_ratios_`, and `scores_` and `coefs_paths_`.
    """

    __metadata_request__score = {"sample_weight": UNUSED}  # noqa: RUF012 (it is the scorer's)

    def __init__(
        self,
        *,
        alphas: int | ArrayLike = 10,
        Cs: int | ArrayLike = DEFAULT_CS,
        l1_ratios: ArrayLike | None = DEFAULT_RATIOS,
        fit_intercept: bool = True,
        cv: Any = None,
        dual: bool | str = DEFAULT_DUAL,
        penalty: str = DEFAULT_PENALTY,
        scoring: Any = "warn",
        solver: str = DEFAULT_SOLVER,
        tol: float = 1e-4,
        max_iter: int = 100,
        class_weight: dict[Any, float] | str | None = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        refit: bool = True,
        intercept_scaling: float | str = DEFAULT_SCALING,
        random_state: Any = None,
        use_legacy_attributes: bool | str = DEFAULT_LEGACY,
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
        return is_word(self.Cs, "deprecated") or not is_default(self.alphas, 10)

    def _strengths(self) -> tuple[Doubles, Doubles]:
        """The values to try, as alpha and as C."""
        by_alpha = self._by_alpha
        if by_alpha and not is_default(self.Cs, DEFAULT_CS):
            raise UsageError("set either 'alphas' or 'Cs', but not both")
        name, check, top = ("alphas", is_strength, -4) if by_alpha else ("Cs", is_positive, 4)
        given = getattr(self, name)
        grid = np.logspace(-top, top, max(int(given), 0)) if isinstance(given, Integral) else given
        valid = np.ndim(grid) == 1 and len(grid) and all(map(check, grid))
        require(valid, name, given, "a count, or a list of positive numbers")
        values = np.array(grid, np.float64)
        return (values, inverse(values)) if by_alpha else (inverse(values), values)

    def _ratios(self) -> Doubles:
        """The values of l1_ratio to try."""
        penalty = self.penalty
        known = is_word(penalty, "deprecated", "elasticnet", *L1_RATIOS)
        require(known, "penalty", penalty, "'l1', 'l2' or 'elasticnet'")
        ratios: Any = self.l1_ratios if self._has_ratios or penalty == "elasticnet" else [0.0]
        valid = np.ndim(ratios) == 1 and len(ratios) and all(map(is_share, ratios))
        require(valid, "l1_ratios", ratios, "a list of numbers from 0 to 1")
        if penalty in L1_RATIOS:
            if self._has_ratios:
                said = "l1_ratios parameter is only used when penalty is 'elasticnet'"
                warnings.warn(said, stacklevel=3)
            ratios = [L1_RATIOS[penalty]] * (len(ratios) if RATIO_IS_PENALTY else 1)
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
        refuse_metadata(method, params)
        return {}, weights

    def _call_scorer(
        self, X: Any, y: NDArray[Any], tests: list[Any], paths: Doubles, params: dict[str, Any]
    ) -> Doubles:
        """Scores each point of each split by a scorer that the library does not have."""
        scorer = knowing_classes(get_scorer(self._scoring), self.classes_)
        scores = np.empty(paths.shape[:-2])
        point = LogisticRegression(
            fit_intercept=self.fit_intercept, solver=self.solver, n_jobs=self.n_jobs
        )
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
        self, columns: Any, places: Doubles, weights: Any, splits: list[Any], score_weights: Any
    ) -> tuple[Doubles, dict[str, NDArray[Any]]]:
        """The coefficients and the library's measures, by split, l1_ratio and C."""
        options = self._options(
            Cs=np.minimum(self.Cs_, LARGEST_C),
            tolerance=self._tolerance(_PATH_TOLERANCE),
            threshold=None if self._is_multinomial else ABOVE_A_HALF,
        )
        if weights is not None and score_weights is None:
            score_weights = np.ones(len(places))
        runs = [
            cross_validate_splits(
                columns, places, weights, splits, score_weights, alpha=a, **options
            )
            for a in self.l1_ratios_
        ]
        coef = np.stack([[path.coef for path in paths] for paths, _ in runs], axis=1)
        coef = coef if self._is_multinomial else coef[..., None, :]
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
        pair = mean, float(inverse(mean))
        self.alpha_: Any = pair[not self._by_alpha]
        self.C_: Any = pair[self._by_alpha]
        self.l1_ratio_: Any = float(self.l1_ratios_[j].mean())

    def _use_legacy_shapes(self) -> None:
        def by_c(values: Any) -> Any:
            return np.swapaxes(values, 1, 2) if self._has_ratios else values[:, 0]

        classes = self.classes_ if self._is_multinomial else self.classes_[1:]
        paths = np.moveaxis(self.coefs_paths_, -2, 0)
        self.scores_: Any = {label: by_c(self.scores_) for label in classes}
        self.coefs_paths_: Any = dict(zip(classes, map(by_c, paths), strict=True))
        self.n_iter_: Any = by_c(self.n_iter_)[None]
        self.alpha_, self.C_ = np.full(len(classes), self.alpha_), np.full(len(classes), self.C_)
        unset = self.refit and not self._has_ratios
        self.l1_ratio_ = np.full(len(classes), None if unset else self.l1_ratio_)

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: Any = None, **params: Any
    ) -> "LogisticRegressionCV":
        """Chooses C and l1_ratio, and fits with them. From 1.10, class weights enter the scores."""
        self._check_shared_parameters()
        (self.alphas_, self.Cs_), self.l1_ratios_ = self._strengths(), self._ratios()
        X, labels, places = self._read(X, y, sample_weight)
        sample_weight = read_weights(sample_weight, len(labels))
        weights, columns = self._weights(places, sample_weight), self._columns(X)
        to_splitter, to_scorer = self._route("fit", by_release(weights, sample_weight), params)
        splits = list(check_cv(self.cv, labels, classifier=True).split(X, labels, **to_splitter))
        known = MULTINOMIAL_MEASURES if self._is_multinomial else MEASURES
        ours = is_word(self._scoring, *known)
        with in_own_words(self, X):
            score_weights = to_scorer.get("sample_weight") if ours else None
            paths, measures = self._run_splits(columns, places, weights, splits, score_weights)
            if ours:
                name, intercept, slope = known[self._scoring]
                scores = intercept + slope * measures[name]
            else:
                tests = [test for _, test in splits]
                scores = self._call_scorer(X, labels, tests, paths, to_scorer)
            j, m = self._best(scores.sum(axis=0) if self.refit else scores)
            self._choose(j, m)
            if self.refit:
                coef, _ = self._fit_once(columns, places, weights, self.C_, self.l1_ratio_)
            else:
                coef = paths[np.arange(len(splits)), j, m].mean(axis=0)
        self._set_coefficients(coef)
        self.scores_, self.coefs_paths_ = scores, paths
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
