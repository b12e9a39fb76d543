"""The classifiers against scikit-learn's own, which are run to a tight tolerance."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model as theirs
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import liblogit
from liblogit.sklearn import LogisticRegression, LogisticRegressionCV

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

rng = np.random.default_rng(7)
X = rng.normal(size=(160, 4)) + 0.5
y = np.where(rng.random(160) < 1 / (1 + np.exp(1.2 - X[:, 0] + X[:, 1] / 2)), "ill", "fit")
weights = rng.uniform(0, 3, 160) * (rng.random(160) > 0.1)
three = np.where(X[:, 2] + rng.normal(size=160) > 1.2, "lost", y)
EXACT = {"tol": 1e-11, "max_iter": 100_000, "random_state": 0}


@parametrize_with_checks([LogisticRegression(), LogisticRegressionCV(cv=3)])
def test_check_estimator(estimator, check):
    check(estimator)


def test_the_applicable_tests_of_scikit_learn_pass(tmp_path):
    script = Path(__file__).resolve().with_name("sklearn_suite.py")
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=tmp_path)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("name", liblogit.sklearn.__all__)
def test_parameters_and_defaults_are_the_same(name):
    def described(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return {each.name: each.default for each in parameters}

    assert described(liblogit.sklearn).items() >= described(theirs).items()


@pytest.mark.filterwarnings("ignore:Inconsistent values")
@pytest.mark.parametrize("y", [y, three], ids=["two", "three"])
@pytest.mark.parametrize("container", [np.asfortranarray, sparse.csc_array, pd.DataFrame])
@pytest.mark.parametrize(
    "parameters",
    [
        {"solver": "newton-cg"},
        {"solver": "newton-cg", "C": np.inf, "class_weight": "balanced"},
        {"solver": "newton-cg", "penalty": None, "fit_intercept": False},
        {"solver": "saga", "C": 0.1, "l1_ratio": 0.4, "class_weight": {"ill": 2.5}},
        {"solver": "saga", "C": 0.1, "penalty": "l1"},
        {"solver": "liblinear", "C": 0.05},
        {"solver": "liblinear", "C": 0.1, "l1_ratio": 1, "intercept_scaling": 3},
    ],
    ids=str,
)
def test_fits_are_the_same(parameters, container, y):
    if y is three and parameters["solver"] == "liblinear":
        with pytest.raises(ValueError, match="multiclass"):
            LogisticRegression(**parameters).fit(container(X), y)
        return
    if "penalty" in parameters and "penalty" not in theirs.LogisticRegression().get_params():
        pytest.skip("this scikit-learn has no such parameter")
    want = theirs.LogisticRegression(**parameters, **EXACT).fit(X, y, weights)
    got = LogisticRegression(**parameters).fit(container(X), y, weights)
    assert_allclose(got.coef_, want.coef_, atol=1e-6)
    assert_allclose(got.intercept_, want.intercept_, atol=1e-6)
    assert_array_equal(got.predict(container(X)), want.predict(X))
    for method in ("decision_function", "predict_proba", "predict_log_proba"):
        assert_allclose(getattr(got, method)(container(X)), getattr(want, method)(X), atol=1e-5)


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"scoring": "neg_log_loss", "class_weight": "balanced", "use_legacy_attributes": False},
        {"scoring": "roc_auc", "cv": ShuffleSplit(3, test_size=0.3, random_state=0)},
        {"scoring": "neg_brier_score", "cv": TimeSeriesSplit(3), "refit": False},
        {"scoring": "balanced_accuracy", "class_weight": {"ill": 2}, "fit_intercept": False},
        {"scoring": "neg_log_loss", "solver": "saga", "l1_ratios": [0.2, 1], "cv": 3},
        {"scoring": "neg_log_loss", "solver": "liblinear", "refit": False, "intercept_scaling": 2},
    ],
    ids=str,
)
@pytest.mark.parametrize("sample_weight", [None, weights], ids=["plain", "weighted"])
@pytest.mark.parametrize("y", [y, three], ids=["two", "three"])
def test_cross_validation_is_the_same(parameters, sample_weight, y):
    if y is three and {"roc_auc", "liblinear"} & {*map(str, parameters.values())}:
        pytest.skip("only for two classes")
    parameters = {"Cs": [0.3, 0.1, 5], "solver": "newton-cholesky", **parameters, **EXACT}
    want = theirs.LogisticRegressionCV(**parameters).fit(X, y, sample_weight)
    got = LogisticRegressionCV(**parameters).fit(X, y, sample_weight)
    for name in ("scores_", "coefs_paths_", "C_", "Cs_", "coef_", "intercept_"):
        ours, other = getattr(got, name), getattr(want, name)
        if isinstance(other, dict):
            assert list(ours) == list(other)
            ours, other = ours["ill"], other["ill"]
        assert np.shape(ours) == np.shape(other), name
        assert_allclose(ours, other, atol=1e-6, err_msg=name)
    assert_array_equal(got.l1_ratio_, want.l1_ratio_)
    assert_array_equal(got.l1_ratios_, want.l1_ratios_)
    assert got.n_iter_.shape == want.n_iter_.shape
    if parameters.get("scoring") != "neg_brier_score":  # which does not take text labels
        assert got.score(X, y) == pytest.approx(want.score(X, y))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_class_may_have_no_weight(container):
    weightless = {"class_weight": {"fit": 0}, "solver": "newton-cg", "fit_intercept": False}
    for parameters in (weightless, {"class_weight": {"ill": 0}, "solver": "liblinear"}):
        want = theirs.LogisticRegression(**parameters, **EXACT).fit(X, y)
        got = LogisticRegression(**parameters).fit(container(X), y)
        assert_allclose(got.decision_function(X), want.decision_function(X), atol=1e-6)
    for class_weight, sample_weight in (({"fit": 0}, None), ("balanced", y == "ill")):
        model = LogisticRegression(class_weight=class_weight).fit(container(X), y, sample_weight)
        assert_allclose(model.predict_proba(X)[:, 1], 1, atol=1e-8)


def test_columns_must_be_those_of_the_fit():
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = LogisticRegression().fit(frame, y)
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("bacd")])
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert_array_equal(model.predict(X), model.predict(frame))


@pytest.mark.parametrize("labels", [y, y == "ill"], ids=["text", "flags"])
@pytest.mark.parametrize("sample_weight", [None, weights], ids=["plain", "weighted"])
def test_the_score_is_the_accuracy(labels, sample_weight):
    model = LogisticRegression().fit(X, labels)
    want = get_scorer("accuracy")(model, X, labels, sample_weight=sample_weight)
    assert model.score(X, labels, sample_weight) == want


def test_alpha_is_the_inverse_of_c():
    def coef(estimator):
        return estimator.fit(X, y).coef_

    assert_array_equal(coef(LogisticRegression(alpha=4)), coef(LogisticRegression(C=0.25)))
    assert_array_equal(coef(LogisticRegression(alpha=0)), coef(LogisticRegression(C=np.inf)))
    tuned = LogisticRegressionCV(alphas=[64, 2])
    assert_array_equal(coef(tuned), coef(LogisticRegressionCV(Cs=[1 / 64, 0.5])))
    assert tuned.alpha_ * tuned.C_ == 1
    for both in (LogisticRegression(alpha=2, C=3), LogisticRegressionCV(alphas=2, Cs=3)):
        with pytest.raises(liblogit.UsageError, match="not both"):
            coef(both)


def scores(tuned):
    legacy = isinstance(tuned.scores_, dict)
    return np.ravel(tuned.scores_[tuned.classes_[1]] if legacy else tuned.scores_)


def test_a_tie_goes_to_the_first_class_in_the_scores_too():
    settings = {"Cs": [1e-4], "l1_ratios": [1], "fit_intercept": False, "cv": KFold(4)}
    tuned = LogisticRegressionCV(**settings).fit(X, y)
    assert set(tuned.predict(X)) == {"fit"}
    assert_allclose(scores(tuned), (y == "fit").reshape(4, -1).mean(axis=1))


def test_groups_reach_the_splitter_and_repeated_rows_count_twice():
    groups = np.arange(160) % 7
    splits = list(GroupKFold(3).split(X, y, groups))
    with sklearn.config_context(enable_metadata_routing=True):
        routed = LogisticRegressionCV(cv=GroupKFold(3)).fit(X, y, groups=groups)
    listed = LogisticRegressionCV(cv=splits).fit(X, y)
    assert_array_equal(scores(routed), scores(listed))

    train, test = rng.integers(160, size=(2, 160))
    drawn = LogisticRegressionCV(Cs=[2], cv=[(train, test)], scoring="neg_log_loss", tol=1e-9)
    want = get_scorer("neg_log_loss")(
        LogisticRegression(C=2).fit(X[train], y[train]), X[test], y[test]
    )
    assert scores(drawn.fit(X, y)).item() == pytest.approx(want)


def test_an_infinite_c_may_be_on_the_grid():
    tuned = LogisticRegressionCV(Cs=[1e-6, np.inf], scoring="neg_log_loss").fit(X, y)
    assert np.isinf(tuned.C_).all()
    assert_allclose(tuned.coef_[0], liblogit.fit(X, y == "ill").coef[1:])


def test_a_grid_search_over_a_pipeline_runs_in_other_processes():
    def search(estimator, n_jobs):
        steps = make_pipeline(StandardScaler(), estimator)
        grid = {"logisticregression__C": [0.01, 1]}
        return GridSearchCV(steps, grid, scoring="neg_log_loss", n_jobs=n_jobs).fit(X, y)

    got, want = search(LogisticRegression(), 2), search(theirs.LogisticRegression(**EXACT), 1)
    assert_allclose(got.cv_results_["mean_test_score"], want.cv_results_["mean_test_score"], 1e-6)


def test_small_probabilities_of_either_class_keep_their_digits():
    model = LogisticRegression().fit(X[:, :1], y)
    model.coef_, model.intercept_ = np.array([[1.0]]), 0.0
    assert_allclose(model.predict_proba([[-50], [50]])[[0, 1], [1, 0]], np.exp(-50), 1e-14)


def test_coefficients_may_change_in_place_between_predictions():
    model = LogisticRegression(fit_intercept=False).fit(X, y)
    before = model.decision_function(X)
    model.coef_ *= 2
    assert_allclose(model.decision_function(X), 2 * before)


def test_a_subclass_need_not_be_hashable():
    class Comparable(LogisticRegression):
        __hash__ = None

    assert_allclose(
        Comparable().fit(X, y).predict_proba(X), LogisticRegression().fit(X, y).predict_proba(X)
    )


def test_an_aliased_column_gets_zero_and_sparse_coefficients_predict_alike():
    twice = np.c_[X, X[:, 0]]
    model = LogisticRegression(C=np.inf).fit(twice, y)
    assert model.coef_[0, -1] == 0
    want = liblogit.fit(X, y == "ill").predict(X)
    assert_allclose(model.sparsify().predict_proba(twice)[:, 1], want)
    assert isinstance(model.densify().coef_, np.ndarray)


def test_what_cannot_be_honoured_is_refused():
    three = np.arange(160) % 3
    with pytest.raises(liblogit.DataError, match="OneVsRestClassifier"):
        LogisticRegression(solver="liblinear").fit(X, three)
    each = OneVsRestClassifier(LogisticRegression(solver="liblinear")).fit(X, three)
    assert each.predict_proba(X).shape[1] == 3
    with pytest.raises(liblogit.SeparationError):
        LogisticRegression(C=np.inf).fit(X, X[:, 0] > 0)
    one_class = [(np.arange(160), np.flatnonzero(y == "ill"))]
    with pytest.raises(liblogit.DataError, match="'roc_auc' is undefined"):
        LogisticRegressionCV(cv=one_class, scoring="roc_auc").fit(X, y)


@pytest.mark.parametrize(
    "estimator",
    [
        *(LogisticRegression(C=value) for value in (0, np.nan, "1")),
        LogisticRegression(l1_ratio=2),
        LogisticRegression(penalty="none"),
        LogisticRegression(solver="gd"),
        LogisticRegression(max_iter=0),
        LogisticRegression(fit_intercept="no"),
        *(LogisticRegressionCV(Cs=value) for value in (0, [], [1, -1], 0.5)),
        LogisticRegressionCV(l1_ratios=0.5),
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(estimator):
    name = repr(estimator).split("(")[1].split("=")[0]
    with pytest.raises(liblogit.UsageError, match=f"^{name} must be"):
        estimator.fit(X, y)


@pytest.mark.parametrize("scoring", ["f1", "recall", "precision"])
@pytest.mark.parametrize("labels", [y, np.where(y == "ill", 2, 1)], ids=["text", "1 and 2"])
def test_the_second_class_is_positive_in_the_splits(labels, scoring):
    settings = {"Cs": [0.1, 10], "cv": 3, "scoring": scoring}
    ours = LogisticRegressionCV(**settings).fit(X, labels)
    expected = theirs.LogisticRegressionCV(**settings, **EXACT).fit(X, labels)
    assert_allclose(scores(ours), scores(expected))


def test_a_ratio_alone_is_ignored_under_release_1_7():
    code = """
import numpy as np, pytest, sklearn
sklearn.__version__ = "1.7.2"
from liblogit.sklearn import LogisticRegression, LogisticRegressionCV
X = np.random.default_rng(0).normal(size=(60, 3))
y = X.sum(axis=1) > 0
ratios = {LogisticRegression: {"l1_ratio": 0.5}, LogisticRegressionCV: {"l1_ratios": [0.5]}}
for kind, ratio in ratios.items():
    with pytest.warns(UserWarning, match="only used when penalty is 'elasticnet'"):
        ignored = kind(**ratio).fit(X, y).coef_
    assert np.array_equal(ignored, kind(penalty="l2").fit(X, y).coef_)
    assert not np.allclose(ignored, kind(penalty="elasticnet", **ratio).fit(X, y).coef_)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("estimator", "names", "name"),
    [
        (LogisticRegression(penalty=None), None, "x1"),
        (LogisticRegression(C=np.inf, solver="liblinear"), None, "x1"),
        (LogisticRegressionCV(Cs=[np.inf]), ["age", "x1", "c", "d"], "x1"),
        (LogisticRegression(penalty=None), ["age", "dose", "c", "d"], "dose"),
    ],
)
def test_separation_is_told_in_the_words_of_the_classes(estimator, names, name):
    with pytest.raises(liblogit.SeparationError, match=f"{name} .*Use a penalty") as caught:
        estimator.fit(X if names is None else pd.DataFrame(X, columns=names), X[:, 1] > 0)
    assert not re.search("firth|lambda|option|x2", str(caught.value), re.IGNORECASE)
