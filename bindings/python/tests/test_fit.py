"""Fitting arrays. The melanoma numbers are from R's glm."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import liblogit

MELANOMA = Path(__file__).parents[3] / "examples/data/melanoma.csv"


def problem(n, p):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, p)).astype(np.float32).astype(float)
    return X, (rng.logistic(size=n) < X[:, 0] - 1).astype(float)


def test_melanoma():
    table = np.loadtxt(MELANOMA, delimiter=",", skiprows=1)
    names = ["sex", "age", "thickness", "ulcer"]
    fit = liblogit.fit(table[:, [2, 3, 5, 6]], table[:, 7], names=names)
    assert fit.names == ["(Intercept)", *names]
    assert_allclose(fit.coef, [-2.39860, 0.40767, 0.00402, 0.11253, 1.31314], atol=5e-6)
    assert_allclose(fit.std_error[:2], [0.60346757892148, 0.34668683058479], rtol=1e-8)
    assert_allclose([fit.ci_low[1], fit.or_high[1]], [-0.27182401334341, 2.9658491728343], 1e-8)
    assert_allclose(np.sqrt(np.diag(fit.covariance)), fit.std_error)
    assert fit.aic == pytest.approx(220.31062670651)
    assert fit.predict([[1, 75, 2.9, 1]]) == pytest.approx(0.4875223, abs=5e-8)
    assert "Residual deviance: 210.31 on 200" in str(fit)


@pytest.mark.parametrize(
    "view",
    [
        np.asfortranarray,
        lambda X: X.astype(np.float32),
        lambda X: np.asfortranarray(X, np.float32),
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    ],
)
def test_any_view_is_used_without_a_copy(view):
    X, y = problem(20000, 30)
    expected, other = liblogit.fit(X, y), view(X)
    tracemalloc.start()
    fit = liblogit.fit(other, y)
    risk = fit.predict(other)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < other.nbytes / 5
    assert_allclose(fit.coef, expected.coef, rtol=1e-9)
    assert_allclose(risk, 1 / (1 + np.exp(-fit.coef[0] - X @ fit.coef[1:])), rtol=1e-12)


def test_lists_booleans_weights_and_trials():
    weighted = liblogit.fit([[1], [1], [0], [0]], [True, False, True, False], [30, 70, 10, 90])
    grouped = liblogit.fit([[1], [0]], [30, 10], trials=[100, 100])
    for fit in (weighted, grouped):
        assert fit.odds_ratio[1] == pytest.approx(30 * 90 / (70 * 10))


def test_a_published_score():
    score = liblogit.Model.from_coefficients([-1, 0.5], names=["dose"])
    assert_array_equal(score.predict([[0], [4]], "log_odds"), [-1, 1])
    assert_array_equal(score.predict([[0], [4]], "class"), [0, 1])
    assert score.covariance is None


def test_failures_are_exceptions_of_their_kind():
    X, y = problem(50, 2)
    with pytest.raises(liblogit.SeparationError, match="x2") as caught:
        liblogit.fit(X, X[:, 1] > 0)
    assert caught.value.code == "separation"
    with pytest.raises(liblogit.DataError, match="row 1, column 1"):
        liblogit.fit(np.ma.masked_equal(X, X[0, 0]), y)
    with pytest.raises(liblogit.UsageError, match="50 rows"):
        liblogit.fit(X, y[1:])
    with pytest.raises(liblogit.UsageError, match="levle"):
        liblogit.fit(X, y, levle=0.9)


def test_a_model_without_a_covariance_is_saved_and_predicts_the_same(tmp_path):
    X, y = problem(3000, 5)
    weights = np.arange(3000) % 3
    liblogit.fit(X, y, weights, cov="none").save(tmp_path / "model.json")
    bare = liblogit.load(tmp_path / "model.json")
    assert np.isnan(bare.std_error).all()
    assert_allclose(bare.predict(X), liblogit.fit(X, y, weights).predict(X), rtol=1e-10)
