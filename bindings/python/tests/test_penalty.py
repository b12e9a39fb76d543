import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import liblogit

DATA = Path(__file__).parents[3] / "tests/data"
TRAIN = pd.read_csv(DATA.parents[1] / "examples/data/wdbc-hard-train.csv")
Y = TRAIN["benign"].to_numpy()
X = TRAIN.drop(columns="benign").to_numpy() * 2.0 ** np.arange(-3, 5)
GLMNET = json.loads((DATA / "path-answers.json").read_text())  # tests/reference/penalties.R


def options_of(case):
    rows = np.arange(1, len(Y) + 1)
    options = {name: case[name] for name in ("alpha", "standardize", "intercept")}
    if case["weighted"]:
        options.update(weights=rows % 4, offset=(rows % 5 - 2) / 4)
    if case["uneven"]:
        options.update(penalty_factors=[0, 1, 2, 0.5, 1, 1, 3, 1])
    return options


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, scipy.sparse.csc_array])
@pytest.mark.parametrize("case", GLMNET)
def test_fits_and_paths_match_glmnet(case, form):
    options = options_of(case)
    for strength, coef in zip(case["lambdas"], case["coef"], strict=True):
        assert_allclose(liblogit.fit(form(X), Y, lambda_=strength, **options).coef, coef, 1e-6)
    path = liblogit.path(form(X), Y, lambdas=case["lambdas"], **options)
    assert_allclose(path.coef, case["coef"], 2e-3)
    assert_allclose(path.deviance, case["deviance"], 1e-5)
    assert_allclose(liblogit.path(form(X), Y, **options).lambdas[0], case["largest"], 1e-6)


def test_an_automatic_grid_starts_where_the_first_coefficient_enters():
    path = liblogit.path(X, Y, alpha=1, n_lambdas=20, lambda_ratio=0.1)
    assert_allclose(path.lambdas, path.lambdas[0] * np.geomspace(1, 0.1, 20))
    assert path.n_nonzero[0] == 0 < path.n_nonzero[1]
    assert path.deviance[0] == pytest.approx(path.null_deviance)
    assert "lasso" in repr(path)


def test_a_grid_keeps_its_order_and_any_point_is_a_model():
    path = liblogit.path("benign ~ .", TRAIN, Cs=[0.1, 10, 1], tolerance=1e-9)
    fit = liblogit.fit("benign ~ .", TRAIN, C=1)
    assert_allclose(path.C, [0.1, 10, 1])
    assert_allclose(path[-1].predict(TRAIN), fit.predict(TRAIN), 1e-7)
    assert [list(model.coef) for model in path] == path.coef.tolist()
    assert path.names == fit.names


def test_lambda_0_is_maximum_likelihood():
    fit = liblogit.fit(X, Y)
    assert_array_equal(liblogit.fit(X, Y, lambda_=0).std_error, fit.std_error)
    assert_allclose(liblogit.path(X, Y, alpha=1, lambdas=[0, 0.1]).coef[0], fit.coef, 1e-9)
    with pytest.raises(liblogit.SeparationError, match="x9"):
        liblogit.path(np.c_[X, Y], Y, lambdas=[0.1, 0])


def test_a_saved_model_tells_of_its_penalty():
    fit = liblogit.fit("benign ~ .", TRAIN, lambda_=0.02, alpha=0.5, unpenalized="mean_symmetry")
    copy = pickle.loads(pickle.dumps(fit))
    assert repr(copy) == repr(fit)
    assert (copy.penalty.lambda_, copy.penalty.alpha, copy.objective) == (0.02, 0.5, fit.objective)
    assert copy.notes == ["Not penalised: mean_symmetry."]
    assert copy.covariance is None
    assert np.isnan([*copy.std_error, copy.aic, copy.df_residual, copy.likelihood_ratio.chi2]).all()


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        ({"lambda_": 1, "C": 1}, "give one"),
        ({"alpha": 1}, "needs a penalty"),
        ({"C": 1, "firth": True}, "Firth"),
        ({"C": 1, "cov": "hc0"}, "'cov'"),
        ({"C": 1, "penalty_factors": [1, 2]}, "8 columns"),
        ({"C": 1, "unpenalized": "age"}, "'age'"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, mention):
    with pytest.raises(liblogit.LogitError, match=mention):
        liblogit.fit(X, Y, **options)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int8, bool])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok"])
def test_any_sparse_format_fits_and_predicts_as_dense(form, dtype):
    dense = (2 * (0.5 * X.std(0) < X)).astype(dtype)
    sparse = scipy.sparse.coo_array(dense).asformat(form)
    got, want = liblogit.fit(sparse, Y), liblogit.fit(dense, Y)
    assert_allclose([got.coef, got.std_error], [want.coef, want.std_error], 1e-8)
    assert_allclose(got.predict(sparse), want.predict(dense), 1e-8)


def test_a_damaged_sparse_matrix_is_refused():
    sparse = scipy.sparse.csr_matrix(X)
    sparse.indices[3] = 8
    with pytest.raises(liblogit.UsageError, match=r"indices\[3\]"):
        liblogit.fit(sparse, Y)
    sparse.data = sparse.data[:5]
    with pytest.raises(liblogit.UsageError, match="do not match"):
        liblogit.fit(sparse, Y)


def test_a_large_factor_gives_the_fit_of_its_indicators():
    random = np.random.default_rng(1)
    n, levels = 6000, 150
    site, sex, age = random.integers(levels, size=n), random.integers(2, size=n), random.random(n)
    y = random.integers(2, size=n)
    frame = {"site": site, "sex": np.array(["f", "m"])[sex], "age": age, "y": y}
    sites = np.eye(levels)[site][:, 1:]
    dense = np.c_[sites, age, sex, sites * age[:, None], sites * sex[:, None]]
    got = liblogit.fit("y ~ factor(site) * (age + sex)", frame, C=1)
    want = liblogit.fit(dense, y, C=1)
    assert_allclose(got.coef, want.coef, atol=1e-7)
    assert_allclose(got.predict(frame), want.predict(dense), 1e-7)


def test_a_factor_too_large_to_be_dense_is_fitted():
    site = np.arange(200_000) // 2  # 160 GB as doubles
    y = (site % 2 == 0) | (np.arange(len(site)) % 2 == 0)
    frame = {"site": site, "y": y * 1}
    fit = liblogit.fit("y ~ factor(site) - 1", frame, C=1)
    # A site with two events has b = 2 / (1 + exp(b)); one with a row of each class has 0.
    assert_allclose(fit.coef[::2], 2 / (1 + np.exp(fit.coef[::2])), 1e-6)
    assert_allclose(fit.coef[1::2], 0, atol=1e-9)


@pytest.mark.parametrize("container", [np.asarray, np.asfortranarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_path_predicts_at_every_point(container, intercept):
    rng = np.random.default_rng(5)
    X, offset = rng.normal(size=(90, 30)), rng.normal(size=90)
    y = rng.logistic(size=90) < X[:, 0]
    path = liblogit.path(X, y, offset=offset, alpha=1, lambdas=[9, 0.1, 0.05], intercept=intercept)
    log_odds = path.coef @ (np.c_[np.ones(90), X] if intercept else X).T + offset
    risks = 1 / (1 + np.exp(-log_odds))
    for scale, want in {"log_odds": log_odds, "risk": risks, "class": risks >= 0.3}.items():
        got = path.predict(container(X), scale, offset=offset, threshold=0.3)
        assert_allclose(got, want, atol=1e-13)
    assert path.predict(container(X[:0]), offset=[]).shape == (3, 0)
    with pytest.raises(liblogit.UsageError, match="offset"):
        path.predict(X)


def test_a_path_of_a_formula_predicts_from_named_columns():
    data = {"y": [0, 1, 0, 1, 1], "x": [1, 2, 3, 4, 5]}
    path = liblogit.path("y ~ x", data, lambdas=[1, 0.1])
    assert_allclose(path.predict({"x": [2]}, "log_odds"), path.coef @ [[1], [2]])


def test_a_long_matrix_of_compressed_columns_keeps_every_entry():
    rng = np.random.default_rng(5)
    X = rng.normal(size=(20_011, 40)) * (rng.random((20_011, 40)) < 0.6)  # several bands
    model = liblogit.fit(X, rng.random(len(X)) < 0.4, lambda_=0.01)
    got = model.predict(scipy.sparse.csc_array(X), "log_odds")
    assert_allclose(got, model.coef[0] + X @ model.coef[1:], atol=1e-13)
